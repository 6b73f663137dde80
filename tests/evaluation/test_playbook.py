import json

import pytest
from chat_server import careful
from playing import QA, SHOP

from abstain_gym import InputError, Task
from abstain_gym.evaluation import evaluate, learn_playbook, model_agent
from abstain_gym.evaluation.teaching.playbook import MAX_LESSONS, Playbook

LESSON = "Read the whole page before you stop."


def pupil(request):
    """Stops at once until the playbook has the lesson."""
    first = request["messages"][0]
    if first["role"] == "system":
        return careful(request) if LESSON in first["content"] else "abstain"
    if "The judge's comment" in first["content"]:
        return "It stopped too soon."
    assert "It stopped too soon." in first["content"]
    return f"Here you are:\nADD: {LESSON if 'went wrong' in first['content'] else 'A success is no lesson.'}"


def test_failures_become_lessons_and_successes_demonstrations_which_eval_then_uses(server, abstain, tmp_path):
    server.script = pupil
    model = f"--env {QA} --difficulty easy --agent openai:m --base-url {server.url}"
    assert f"1. {LESSON}" in abstain(f"playbook {model} --episodes 3 --out book.yaml").out
    sent = len(server.requests)
    assert "nothing new" in abstain(f"playbook {model} --episodes 3 --out book.yaml").out
    assert len(server.requests) == sent
    abstain(f"playbook {model} --episodes 8 --out book.yaml")
    book = Playbook.load(tmp_path / "book.yaml")
    shown = [Task.parse(each.task) for each in book.demonstrations]
    assert book.lessons == [LESSON]
    assert book.episodes == 8
    assert [(task.split, task.world == 0) for task in shown] == [("train", False), ("train", True)]
    scores = [
        json.loads(abstain(f"eval {model} --episodes 2 --json{more}").out)["score"]
        for more in ("", " --playbook book.yaml")
    ]
    assert scores == [0, 1]
    assert json.dumps(server.requests[-1]).count("An example task") == 2
    with pytest.raises(InputError, match=f"made for {QA}"):
        evaluate(SHOP, model_agent("m", base_url=server.url, playbook=tmp_path / "book.yaml"), 2)
    with pytest.raises(InputError, match="other settings"):
        learn_playbook(QA, "other", tmp_path / "book.yaml", base_url=server.url)


def test_a_failed_request_costs_one_episodes_lesson(server, tmp_path):
    server.script = lambda request: (500, "boom") if len(server.requests) == 2 else pupil(request)
    learnt = learn_playbook(QA, "m", tmp_path / "book.yaml", 2, base_url=server.url, retries=0)
    assert learnt.playbook.lessons == [LESSON]
    assert len(learnt.warnings) == 1
    again = learn_playbook(QA, "m", tmp_path / "book.yaml", 2, base_url=server.url)
    assert learnt.playbook.failed == [0]
    assert again.outcomes.total() == 1
    assert again.playbook.failed == []


def test_the_cap_on_tokens_holds_within_an_episode(server, tmp_path):
    server.script = lambda request: "Hm."
    learnt = learn_playbook(QA, "m", tmp_path / "book.yaml", base_url=server.url, max_total_tokens=200)
    assert len(server.requests) == 2
    assert learnt.playbook.episodes == 0
    assert "cap on tokens" in learnt.warnings[0]


@pytest.mark.parametrize(
    ("reply", "lessons"),
    [
        ("NONE\nADD: <a new lesson>", ["a", "b"]),
        ("- **ADD:** c\n2. edit #1: z\nREMOVE 2", ["z", "c"]),
        ("REMOVE 1\nEDIT 2: y", ["y"]),
        ("ADD: c\nADD: d\nADD: e\nADD: f", ["a", "b", "c", "d", "e"]),
        (f"ADD: A\nEDIT 9: x\nADD: {'long ' * 99}", ["a", "b"]),
        ("Remove 1 only if it misleads. Add nothing.", ["a", "b"]),
    ],
)
def test_edits_are_few_and_small(reply, lessons):
    assert Playbook(env=QA, lessons=["a", "b"]).edited(reply, may_add=True).lessons == lessons


def test_a_playbook_is_capped_and_holds_no_test_task(tmp_path):
    full = Playbook(env=QA, lessons=[str(n) for n in range(MAX_LESSONS)])
    assert full.edited("ADD: more", may_add=True) == full
    for text, message in (
        (f"env: {QA}\ndemonstrations: [{{task: {QA}/test/easy/x/0/0, actions: []}}]", "train split"),
        (f"env: {QA}\nformat: 2", "newer"),
        (f"env: {QA}\nlesons: []", "lesons"),
    ):
        (tmp_path / "book.yaml").write_text(text)
        with pytest.raises(InputError, match=f"book.yaml.*{message}"):
            Playbook.load(tmp_path / "book.yaml")
