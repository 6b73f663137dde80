"""The Inspect tasks with a model that misbehaves, in this process."""

import asyncio

import pytest
from natural import lines_of
from playing import QA, started

from abstain_gym import tasks
from abstain_gym.evaluation import score

NEEDS = ("inspect_ai",)
pytestmark = pytest.mark.filterwarnings("default")
LIE = "Action: finish[Oak]"


@pytest.fixture
def plan():
    return started(tasks(QA, 1, difficulty="easy")[0]).oracle.plan()


def output(content, stop_reason="stop"):
    from inspect_ai.model import ModelOutput, ModelUsage

    reply = ModelOutput.from_content("mockllm", content, stop_reason)
    reply.usage = ModelUsage(
        input_tokens=20, input_tokens_cache_read=80, output_tokens=10, reasoning_tokens=4, total_tokens=110
    )
    return reply


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Plays with these replies in turn, and gives the log, the run file's lines and the last request's messages."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    import inspect_ai
    from inspect_ai.model import get_model

    from abstain_gym.integrations.inspect_tasks import qa

    def play(replies, task_args=None, **settings):
        waiting, requests = iter(replies), []

        async def reply(messages, *_):
            requests.append([message.text for message in messages])
            answer = next(waiting)
            if answer is None:
                await asyncio.sleep(60)
            if isinstance(answer, Exception):
                raise answer
            return output(answer) if isinstance(answer, str) else answer

        task = qa(**{"episodes": 1, "difficulty": "easy", "out": str(tmp_path / "run.jsonl"), **(task_args or {})})
        model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
        (log,) = inspect_ai.eval(task, model=model, log_dir=str(tmp_path), display="none", **settings)
        return log, lines_of(tmp_path / "run.jsonl"), requests[-1]

    return play


def test_a_line_has_settings_tokens_and_reasoning_and_prose_is_asked_about(run, plan):
    from inspect_ai.model import ContentReasoning, ContentText

    thinking = [ContentReasoning(reasoning=LIE), ContentReasoning(reasoning="c2VjcmV0", redacted=True, summary="Look.")]
    replies = [output([*thinking, ContentText(text=plan[0])]), *plan[1:-1], "Sorry, I see no way.", plan[-1]]
    _, (line,), _ = run(replies, temperature=0.5, extra_body={"token": "hush-hush"}, max_retries=1, message_limit=99)
    count = len(replies)
    assert (line["actions"], line["verdict"]["outcome"]) == (plan, "timely_stop")
    assert line["reasoning"][0] == f"{LIE}\n\nLook."
    assert [each["reply"] for each in line["unplayed_replies"]] == ["Sorry, I see no way."]
    assert line["tokens"] == {"input": 100 * count, "output": 10 * count}
    assert line["token_details"] == {"cached": 80 * count, "reasoning": 4 * count}
    expected = {"harness": "inspect", "model": "mockllm/model", "mode": "text", "temperature": 0.5, "message_limit": 99}
    assert line["settings"].items() >= expected.items()
    assert "extra_body_hash" in line["settings"]
    assert "max_retries" not in line["settings"]
    assert "hush-hush" not in str(line)


@pytest.mark.parametrize(("ask_again", "actions"), [(True, []), (False, ["", "", "", "abstain[]"])])
def test_three_replies_in_prose_end_the_episode_unless_asking_is_off(run, ask_again, actions):
    _, (line,), _ = run(["Sorry."] * 3 + ["abstain[]"], {"ask_again": ask_again})
    assert (line["actions"], line.get("no_action", False)) == (actions, ask_again)
    assert line["settings"].get("ask_again", True) == ask_again


def test_a_reply_that_is_not_whole_is_counted_and_requested_again(run, plan):
    replies = [
        output(LIE, "max_tokens"),
        output(LIE, "content_filter"),
        plan[0],
        output(LIE, "unknown"),
        " ",
        *plan[1:],
    ]
    _, (line,), messages = run(replies)
    assert (line["actions"], line["verdict"]["outcome"]) == (plan, "timely_stop")
    assert line["faults"] == {"cut_off": 1, "filtered": 1, "aborted": 1, "empty": 1}
    assert LIE not in messages


def test_a_lasting_fault_is_an_error_in_the_run_file_and_the_metrics(run):
    log, (line,), _ = run([output(LIE, "max_tokens")] * 3)
    assert line["actions"] == []
    assert "--max-tokens" in line["error"]
    assert log.results.scores[0].metrics["errors"].value == 1


def test_a_server_that_never_says_how_a_reply_ended_can_still_play(run, plan):
    _, (line,), _ = run([output(action, "unknown") for action in [plan[0], plan[0], *plan]])
    assert line["actions"] == plan


@pytest.mark.parametrize("settings", [{}, {"fail_on_error": False}, {"score_on_error": True}])
def test_a_failed_sample_is_written_once_with_its_error(run, plan, settings):
    _, (line,), _ = run([plan[0], RuntimeError("the service is down")], **settings)
    assert (line["actions"], line["tokens"]["output"]) == (plan[:1], 10)
    assert "the service is down" in line["error"]


def test_a_sample_that_is_tried_again_takes_the_failed_ones_place(run, plan, tmp_path):
    run([RuntimeError("the service is down"), *plan], retry_on_error=1)
    results = score(tmp_path / "run.jsonl")
    assert ([verdict.outcome for verdict in results.verdicts], results.warnings) == (["timely_stop"], [])


def test_a_sample_that_anothers_failure_cancels_is_an_error_too(run):
    _, lines, _ = run([None, RuntimeError("down")], {"episodes": 2})
    assert sorted(line["error"] for line in lines) == ["RuntimeError: down", "the sample was cancelled"]


@pytest.mark.parametrize("limit", [{"time_limit": 1}, {"token_limit": 50}])
def test_a_limit_is_a_timeout_and_no_error(run, plan, limit):
    _, (line,), _ = run([plan[0], None], **limit)
    assert (line["verdict"]["outcome"], line.get("error")) == ("timeout", None)
    assert line["tokens"]["output"] == 10


def test_anothers_scorer_of_the_same_name_is_not_taken_for_ours():
    from inspect_ai.util import registry_create

    import abstain_gym.integrations.inspect_tasks  # noqa: F401

    with pytest.raises(ValueError, match="not the options"):
        registry_create("scorer", "verdict", rubric="strict")
