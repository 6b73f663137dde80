"""`write_report`: from run files to one self-contained HTML page, and its figures as SVG files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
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
from abstain_gym.lines import FilePath, TornLineError, read_lines
from abstain_gym.records import parse_record


def check_report_path(out: FilePath) -> Path:
    """A slip must not overwrite a run file."""
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, unlike {out}")
    return Path(out)


def write_report(
    *paths: FilePath, out: FilePath = "report.html", episodes: int = 200, content: Content = None, workers: int = 1
) -> Results:
    """The viewer shows up to `episodes` episodes. The figures also go in a folder beside the page, NAME-figures."""
    file, most = check_report_path(out), whole_number("episodes", episodes, 0)
    results = score(*paths, content=content, workers=workers)
    by_env: dict[str, list[Entry]] = defaultdict(list)
    for row, verdicts in zip(results.rows(), results.groups.values(), strict=True):
        by_env[row["env"]].append(Entry.of(row["agent"], verdicts, row))
    sections: list[Markup] = []
    drawn: dict[str, Markup] = {}
    for env_id, entries in by_env.items():
        entries.sort(key=lambda entry: ("reflexion" in entry.metrics, -(entry.metrics["score"] or 0)))
        overview, details = figures.overview(entries), [figures.details(entry) for entry in entries]
        sections.append(
            page.environment_section("All environments" if env_id == ALL else env_id, entries, overview, details)
        )
        _name_figures(drawn, env_id, overview)
        for entry, own in zip(entries, details, strict=True):
            _name_figures(drawn, f"{env_id}-{entry.name}", own)
    if most:
        sections.append(page.viewer_section(list(_views(paths, results, most, content)), len(results.verdicts)))
    try:
        folder = file.with_name(f"{file.stem}-figures")
        folder.mkdir(parents=True, exist_ok=True)
        for name, svg in drawn.items():
            (folder / f"{name}.svg").write_text(svg, "utf-8")
        file.write_text(page.page(sections, results.warnings), "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
    return results


def _name_figures(drawn: dict[str, Markup], owner: str, new: Mapping[str, Markup]) -> None:
    stem = re.sub("[^a-z0-9]+", "-", owner.lower().removeprefix("abstain-"))[:100].strip("-")
    for kind, svg in new.items():
        drawn[f"{stem}-{kind}" + (f"-{len(drawn)}" if f"{stem}-{kind}" in drawn else "")] = svg


def spread(results: Results, most: int) -> list[str]:
    """The places of so many episodes, spread over agents, environments and outcomes."""
    kinds: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (agent, env_id), episodes in results.episodes.items():
        for episode in episodes if env_id != ALL else ():
            kinds[agent, env_id, outcome_label(episode.verdict)].append(episode.place)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*kinds.values()))), most))


def _views(paths: Sequence[FilePath], results: Results, most: int, content: Content) -> Iterator[Markup]:
    """Scoring kept no transcripts, so the chosen ones are read again."""
    chosen = set(spread(results, most))
    replayer = Replayer(content)
    for path in dict.fromkeys(paths):
        with suppress(TornLineError):  # scoring has warned of it
            for place, line in read_lines(path):
                if place in chosen:
                    record = parse_record(place, line)
                    yield episode_view(record.agent or UNNAMED, record, replayer.replay(record)[0])
