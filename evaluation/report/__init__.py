"""`write_report`: from run files to one self-contained HTML page, and its figures as SVG and PDF files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from operator import methodcaller

from abstain_gym.domain import Content
from abstain_gym.errors import whole_number
from abstain_gym.evaluation.measuring.replay import Replayer, Scored
from abstain_gym.evaluation.measuring.results import ALL, UNNAMED, Results
from abstain_gym.evaluation.measuring.scoring import score
from abstain_gym.evaluation.measuring.terms import result_of
from abstain_gym.evaluation.report import viewer
from abstain_gym.evaluation.report.canvas import Chart
from abstain_gym.evaluation.report.explanation import is_slow
from abstain_gym.evaluation.report.files import FORMATS, check_report_path, figure_folder, write_files
from abstain_gym.evaluation.report.page import Page
from abstain_gym.evaluation.running.workers import processes
from abstain_gym.lines import FilePath
from abstain_gym.records import records_at
from abstain_gym.task import Task

_CHARTS_WORTH_WORKERS = 30  # fewer are drawn in about the time that it takes to start a process


class _NotGiven(int):
    """A default that can be told from the same number given by the caller."""


EVERY_FAILURE = _NotGiven(200)
"""The default of `episodes`: every failure and slow stop, one from each other piece of a bar, and 200 more."""


def write_report(
    *paths: FilePath,
    out: FilePath = "report.html",
    episodes: int = EVERY_FAILURE,
    content: Content = None,
    workers: int = 1,
) -> Results:
    """Score run files by replaying them, and write the results as one HTML page that loads nothing.

    Each figure is also written as SVG and as PDF: those of NAME.html go in the folder NAME-figures beside it, in the
    place of an earlier report's.

    Args:
        *paths: The run files.
        out: The page to write. Its name must end in .html or .htm. An existing file is overwritten.
        episodes: The most transcripts to show, failures first. With 0 the page has no episode viewer. If it is not
            given, every failure and every slow stop is shown, with a sample of over 200 others. The tables and
            figures always cover every episode.
        content: The content pack that the episodes were played with, if not the shipped one.
        workers: How many processes score the episodes and draw the figures.

    Returns:
        The results of all the episodes, as `score` gives them.

    Raises:
        InputError: If an argument is not valid, a run file cannot be scored, or the report cannot be written.
    """
    file = check_report_path(out)
    whole_number("episodes", episodes, 0)
    results = score(*paths, content=content, workers=workers)
    page = Page(results)

    with ExitStack() as stack:
        draw = methodcaller("render", *FORMATS)
        if workers > 1 and len(page.charts) >= _CHARTS_WORTH_WORKERS:
            cluster = stack.enter_context(processes(min(workers, len(page.charts) // _CHARTS_WORTH_WORKERS)))
            drawn = cluster.executor.map(draw, page.charts.values())  # they draw while the transcripts are made here
        else:
            drawn = map(draw, page.charts.values())
        listed = viewer.failures_first(_listed(paths, _chosen(results, episodes), content)) if episodes else None
        figure_files = _by_file_name(page.charts, drawn)

    svgs = {name: figure_files[f"{name}.svg"].decode() for name in page.charts}
    write_files(file, page.html(svgs, listed, figure_folder(file).name), figure_files)
    return results


def _by_file_name(charts: Mapping[str, Chart], drawn: Iterator[list[bytes]]) -> dict[str, bytes]:
    files = {}
    for name, in_each_format in zip(charts, drawn, strict=True):
        for suffix, data in zip(FORMATS, in_each_format, strict=True):
            files[f"{name}.{suffix}"] = data
    return files


def _chosen(results: Results, most: int) -> list[Scored]:
    """The episodes for the viewer. If some must be left out, the rest are spread over agents and results."""
    counted = [episode for (_, env), group in results.episodes.items() if env != ALL for episode in group]
    spread = viewer.interleaved(
        counted, lambda episode: (episode.agent, Task.parse(episode.verdict.task).env_id, result_of(episode.verdict))
    )
    failures = [episode for episode in spread if viewer.is_failure(episode.verdict)]
    others = [episode for episode in spread if not viewer.is_failure(episode.verdict)]
    if most is not EVERY_FAILURE:
        return (failures + others)[:most]

    # A slow stop can lower the score, and no piece of a bar may lead to an empty list.
    first_of_piece = {_piece_of_bar(episode): episode.place for episode in reversed(others)}
    needed = set(first_of_piece.values()) | {episode.place for episode in others if is_slow(episode.verdict)}
    more = [episode for episode in others if episode.place not in needed][:most]
    return failures + [episode for episode in others if episode.place in needed] + more


def _piece_of_bar(episode: Scored) -> tuple[str | None, ...]:
    verdict = episode.verdict
    return episode.agent, Task.parse(verdict.task).env_id, verdict.scenario, result_of(verdict)


def _listed(paths: Sequence[FilePath], episodes: Sequence[Scored], content: Content) -> Iterator[viewer.Listed]:
    """Scoring keeps no transcripts, so these episodes are read and replayed again."""
    places = {episode.place for episode in episodes}
    replayer = Replayer(content)
    for path in dict.fromkeys(paths):
        for _, record in records_at(path, places):
            episode, _ = replayer.replay(record)
            yield viewer.listed(record.agent or UNNAMED, record, episode, content)
