"""The site as a folder of static files."""

from pathlib import Path

import sqlalchemy as sa

from abstain_gym.errors import InputError
from abstain_gym.evaluation.running.suites import suites
from abstain_gym.leaderboard.file_names import FILE_OF_RUNS, comparison_file, entry_file, log_file
from abstain_gym.leaderboard.host import UNCONFIGURED, Host
from abstain_gym.leaderboard.protocol import RefusalError
from abstain_gym.leaderboard.ranking import Board, Standing, nearest
from abstain_gym.leaderboard.site import BoardSite

_MARKER = "leaderboard.json"  # tells an export from any other folder, so it is written first


def export_site(engine: sa.Engine, folder: Path, host: Host = UNCONFIGURED) -> int:
    """Write the site to a folder that is empty or holds an earlier export, and return the number of files.

    Files of entries that have left the board are removed, and nothing else in the folder is. If one leaves meanwhile,
    whatever named it is written again. An entry is compared only with those nearest to it: all pairs are too many.
    """
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} is neither empty nor an earlier export")
    folder.mkdir(parents=True, exist_ok=True)
    site = BoardSite(engine, host, is_static=True)
    general_files = sorted(site.general_files, key=lambda name: name != _MARKER)
    board = Board(engine)
    while True:
        _remove_files_of_others(folder, board)  # first, so that an export that fails has still removed them
        for name in general_files:
            _write(folder / name, site.read(name, board))
        names = _files_of_entries(board)
        try:
            for name in names:
                _write(folder / name, site.read(name, board))
            is_whole = True
        except RefusalError:  # an entry has left the board
            is_whole = False
        exported = board
        board = Board(engine)
        if is_whole and exported.graded_at.keys() <= board.graded_at.keys():
            break

    for file in folder.iterdir():
        if FILE_OF_RUNS.fullmatch(file.name) and file.name not in names:
            file.unlink()
    return len(general_files) + len(names)


def _files_of_entries(board: Board) -> dict[str, None]:
    """The names of each entry's page and of the files that it links to, as an ordered set."""
    names = []
    for suite_id in suites():
        standings = board.standings_in(suite_id)
        for standing in standings:
            names += _files_of_entry(standing, standings)
    return dict.fromkeys(names)


def _files_of_entry(standing: Standing, standings: list[Standing]) -> list[str]:
    card = standing.card
    rivals = nearest(card.id, card.table.tier, card.net_score, standings)
    comparisons = [comparison_file(card.id, rival.card.id) for rival in rivals]
    return [entry_file(card.id), log_file(card.id), *comparisons]


def _remove_files_of_others(folder: Path, board: Board) -> None:
    """Remove each file that tells of a run which is not on the board."""
    for file in folder.iterdir():
        if parts := FILE_OF_RUNS.fullmatch(file.name):
            run_ids = filter(None, parts.group("id", "other_id"))
            if not all(run_id in board.graded_at for run_id in run_ids):
                file.unlink()


def _write(file: Path, content: str | bytes) -> None:
    file.write_bytes(content.encode() if isinstance(content, str) else content)
