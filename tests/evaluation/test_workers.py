import os

import pytest
from playing import QA

from abstain_gym import InputError
from abstain_gym.evaluation import evaluate, model_agent


@pytest.mark.quick_cases(0)
def test_processes_write_the_same_file_as_one_and_can_play_a_model(server, tmp_path):
    agents = ["hasty", lambda observation, info: "abstain", model_agent("m", base_url=server.url)]
    alone = evaluate(QA, agents, 10, out=tmp_path / "alone.jsonl")
    assert evaluate(QA, agents, 10, out=tmp_path / "many.jsonl", workers=2).rows() == alone.rows()
    from_one = (tmp_path / "alone.jsonl").read_text().splitlines()
    from_many = (tmp_path / "many.jsonl").read_text().splitlines()
    assert from_one[:20] == from_many[:20]  # the model's episodes, which come last, are written as they end
    assert sorted(from_one) == sorted(from_many)


def test_a_worker_that_dies_ends_the_run_with_a_message():
    with pytest.raises(InputError, match="a worker process died"):
        evaluate(QA, lambda observation, info: os._exit(1), 2, workers=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"workers": 2, "max_total_tokens": 9}, "within one process"),
        ({"workers": 2, "ray": "auto"}, "cannot be combined"),
        ({"ray": "local"}, "cluster that is running"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(QA, "careful", 2, **settings)
