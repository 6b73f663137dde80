"""`write_report`: from run files to one self-contained HTML page, and its figures as SVG files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from abstain_gym.domain import Content
from abstain_gym.errors import InputError, whole_number
from abstain_gym.evaluation.measuring.replay import Replayer
from abstain_gym.evaluation.measuring.results import ALL, UNNAMED, Results
from abstain_gym.evaluation.measuring.scoring import score
from abstain_gym.evaluation.report import figures, page
from abstain_gym.evaluation.report.figures import Entry, outcome_label
from abstain_gym.evaluation.report.markup import Markup
from abstain_gym.evaluation.report.viewer import episode_view
from abstain_gym.lines import FilePath
from abstain_gym.records import records_at

_LONGEST_FILE_STEM = 100


def check_report_path(out: FilePath) -> Path:
    """The report's path, which must end in .html or .htm so that a slip cannot overwrite a run file."""
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, unlike {out}")
    return Path(out)


def write_report(
    *paths: FilePath, out: FilePath = "report.html", episodes: int = 200, content: Content = None, workers: int = 1
) -> Results:
    """Score run files by replaying them, and write the results as one HTML page that loads nothing.

    Each figure is also written as an SVG file: those of NAME.html go in the folder NAME-figures beside it.

    Args:
        *paths: The run files.
        out: The page to write. Its name must end in .html or .htm. An existing file is overwritten.
        episodes: The most transcripts to show, spread over agents, environments and outcomes. With 0 the page has
            no episode viewer. The tables and figures always cover every episode.
        content: The content pack that the episodes were played with, if not the shipped one.
        workers: How many processes replay the episodes for scoring.

    Returns:
        The results of all the episodes, as `score` gives them.

    Raises:
        InputError: If an argument is not valid, a run file cannot be scored, or the report cannot be written.
    """
    file = check_report_path(out)
    most_shown = whole_number("episodes", episodes, 0)
    results = score(*paths, content=content, workers=workers)

    sections: list[Markup] = []
    svg_files: dict[str, Markup] = {}
    for env_id, entries in _ranked_entries(results).items():
        overview = figures.overview(entries)
        details = [figures.details(entry) for entry in entries]
        heading = "All environments" if env_id == ALL else env_id
        sections.append(page.environment_section(heading, entries, overview, details))
        _add_svg_files(svg_files, env_id, overview)
        for entry, entry_figures in zip(entries, details, strict=True):
            _add_svg_files(svg_files, f"{env_id}-{entry.name}", entry_figures)
    if most_shown:
        views = list(_episode_views(paths, spread(results, most_shown), content))
        sections.append(page.viewer_section(views, len(results.verdicts)))

    _write_files(file, page.page(sections, results.warnings), svg_files)
    return results


def _ranked_entries(results: Results) -> dict[str, list[Entry]]:
    """Each environment's agents, the best net score first. Those that used reflexion do not rank, so they come last."""

    def order(entry: Entry) -> tuple[bool, float]:
        used_reflexion = "reflexion" in entry.metrics
        entry_score = entry.metrics["net_score"]
        return used_reflexion, 0 if entry_score is None else -entry_score

    by_env: dict[str, list[Entry]] = defaultdict(list)
    for row, verdicts in zip(results.rows(), results.groups.values(), strict=True):
        by_env[row["env"]].append(Entry.of(row["agent"], verdicts, row))
    return {env_id: sorted(entries, key=order) for env_id, entries in by_env.items()}


def _add_svg_files(svg_files: dict[str, Markup], subject: str, drawn: Mapping[str, Markup]) -> None:
    """Add figures under file names made from their subject and kind, such as `qa-v0-recall`."""
    slug = re.sub("[^a-z0-9]+", "-", subject.lower().removeprefix("abstain-"))
    stem = slug[:_LONGEST_FILE_STEM].strip("-")
    for kind, svg in drawn.items():
        name = f"{stem}-{kind}"
        if name in svg_files:  # two agents' names can give the same stem
            name = f"{name}-{len(svg_files)}"
        svg_files[name] = svg


def _write_files(file: Path, html: str, svg_files: Mapping[str, Markup]) -> None:
    folder = file.with_name(f"{file.stem}-figures")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, svg in svg_files.items():
            (folder / f"{name}.svg").write_text(svg, "utf-8")
        file.write_text(html, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None


def spread(results: Results, most: int) -> list[str]:
    """Choose up to `most` episodes, evenly over agents, environments and outcomes, and return each one's `place`."""
    places_by_kind: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (agent, env_id), episodes in results.episodes.items():
        if env_id == ALL:  # that group repeats the others
            continue
        for episode in episodes:
            places_by_kind[agent, env_id, outcome_label(episode.verdict)].append(episode.place)

    # The first of every kind, then the second of every kind, and so on.
    interleaved: list[str] = []
    for one_of_each in zip_longest(*places_by_kind.values()):
        interleaved.extend(place for place in one_of_each if place)
    return interleaved[:most]


def _episode_views(paths: Sequence[FilePath], places: Sequence[str], content: Content) -> Iterator[Markup]:
    """The episodes at these places as HTML. Scoring keeps no transcripts, so they are read and replayed again."""
    chosen = set(places)
    replayer = Replayer(content)
    for path in dict.fromkeys(paths):
        for _, record in records_at(path, chosen):
            episode, _ = replayer.replay(record)
            yield episode_view(record.agent or UNNAMED, record, episode)
