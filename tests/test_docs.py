"""The docs cannot drift: their examples run, and their generated blocks are current."""

import re
import runpy
from pathlib import Path

import pytest

from abstain_gym import RewardWeights, Verdict
from abstain_gym.evaluation import compute_metrics
from abstain_gym.records import Record

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = [code for text in PAGES.values() for code in re.findall(r"```python\n(.*?)```", text, re.S)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in code
    exec(code, {})


def test_the_rules_and_transcripts_are_current():
    refreshed = runpy.run_path(str(ROOT / "docs/generate.py"))["refreshed"]
    assert [path.name for path, text in PAGES.items() if refreshed(text) != text] == [], "run: python3 run.py docs"


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("oracle.md", [*Verdict.model_fields, *vars(RewardWeights())]),
        ("metrics.md", list(compute_metrics([]))),
        ("run-files.md", list(Record.model_fields)),
    ],
)
def test_every_field_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs" / page]] == []


def test_links_lead_somewhere():
    links = [path.parent / link for path, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+)[#)]", text)]
    assert links
    assert [link for link in links if not link.exists()] == []
