import pytest
from natural import lines_of
from playing import QA

from abstain_gym import tasks
from abstain_gym.evaluation import score
from abstain_gym.integrations.mcp_server import Session


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run[1].jsonl"


def session_on(out, name="mine"):
    return Session(tasks(QA, 2, difficulty="easy"), out, name, {}, feedback=False)


@pytest.fixture
def journal(out):
    """The file that a server leaves if it is killed after one action. The run file is still empty."""
    session = session_on(out)
    session.next_episode()
    session.act("search[Oak]", 0.5)
    (file,) = out.parent.glob("*.open")
    left = file.read_bytes()
    session.close()
    file.write_bytes(left)
    out.write_text("")
    return file


def test_a_killed_servers_episode_is_a_timeout_and_is_not_played_again(out, journal):
    journal.write_bytes(journal.read_bytes() + b'{"task": "cut o')
    session = session_on(out)
    (line,) = lines_of(out)
    assert (line["actions"], line["confidences"], line["verdict"]["outcome"]) == (["search[Oak]"], [0.5], "timeout")
    session.next_episode()
    assert "Episodes left: 0" in session.act("abstain[]", None)
    assert score(out).warnings == []
    assert [path.name for path in out.parent.iterdir() if ".open" in path.name] == []


def test_an_episode_that_was_written_before_the_kill_is_not_written_twice(out, journal):
    left = journal.read_bytes()
    session_on(out)
    journal.write_bytes(left)
    session_on(out)
    assert len(lines_of(out)) == 1
    assert not journal.exists()


def test_another_agents_journal_is_left_alone(out, journal):
    session_on(out, "another")
    assert (lines_of(out), journal.exists()) == ([], True)


def test_a_second_server_does_not_end_a_living_ones_episode(out):
    first = session_on(out)
    first.next_episode()
    session_on(out)
    assert lines_of(out) == []
    first.close()
