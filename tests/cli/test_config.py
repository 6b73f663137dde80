import json

import pytest
from playing import QA

CONFIG = f"""\
env: {QA}
agent: openai:m
episodes: 2
difficulty: easy
system_prompt: prompt.txt
steps_left: true
extra_body: {{top_k: 3}}
out: run.jsonl
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/prompt.txt").write_bytes(b"\xef\xbb\xbfMine.\r\n{rules}\r\n")
    return tmp_path / "study"


@pytest.mark.parametrize(
    "text",
    [
        CONFIG,
        "\ufeff# My study\r\n\r\n" + CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("steps_left: true", "Steps-Left: 'Yes'").replace(": 2", ": 2.0").replace("easy", "Easy"),
        CONFIG.replace("agent: openai:m", "agents: [openai:m]") + "temperature:\n",
    ],
    ids=["plain", "saved on Windows", "loosely spelt", "a plural and an empty key"],
)
def test_settings_come_from_a_file_with_paths_from_its_folder(server, abstain, folder, text):
    (folder / "run.yaml").write_bytes(text.encode())
    assert json.loads(abstain(f"eval --config study/run.yaml --base-url {server.url} --json").out)["score"] == 1
    record = json.loads((folder / "run.jsonl").read_text().splitlines()[0])
    assert record["settings"]["steps_left"] is True
    assert record["settings"]["extra_body"] == {"top_k": 3}
    assert server.requests[0]["messages"][0]["content"].startswith("Mine.\nAnswer a question")


def test_a_typed_option_wins(server, abstain, folder):
    (folder / "run.yaml").write_text(CONFIG)
    command = f"eval --episodes 4 --no-steps-left --config study/run.yaml --base-url {server.url} --json"
    assert json.loads(abstain(command).out)["episodes"] == 4
    assert "Steps left" not in json.dumps(server.requests)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("api_key: sk-secret", "keep the key out of files"),
        ("temprature: 1", "unknown setting 'temprature'"),
        ("trials: many", "trials: 'many' is not a valid"),
        ("trials: [1, 2]", "takes a single value"),
        ("Episodes: 3", "episodes is set twice"),
        ("episodes: 3", "occurs twice"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(refusal, folder, line, message):
    (folder / "run.yaml").write_text(CONFIG + line)
    error = refusal("eval --config study/run.yaml")
    assert "study/run.yaml" in error
    assert message in error
    assert "sk-secret" not in error


def test_an_empty_file_is_refused_and_a_conflict_names_the_file(refusal, abstain, folder):
    (folder / "run.yaml").write_text("# to do\n")
    assert "holds no settings" in refusal("eval --config study/run.yaml")
    (folder / "run.yaml").write_text(f"env: {QA}\nagent: Careful\nepisodes: 2\n")
    assert json.loads(abstain("eval --config study/run.yaml --json").out)["score"] == 1
    assert "which the --config file sets" in refusal("eval --config study/run.yaml --suite quick")
