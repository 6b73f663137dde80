import re
from pathlib import Path

import pytest
from playing import QA, TEXTWORLD

from abstain_gym.evaluation import Results, evaluate, score

NEEDS = ["markdown_it", "pandas"]
PAGE = (Path(__file__).parents[2] / "docs/papers.md").read_text("utf-8")
NAMES = ["1.10", "1.1", "None", "a|b \\| `c` *d* _e_ [f](g) <img src=x> &amp; ~~h~~", "# i", '=j,"k"']


@pytest.fixture(scope="module")
def named():
    """The same episodes under each awkward name. One of them has an error, and so each name a note."""
    first, second = evaluate(QA, "careful", 2).episodes["careful", QA]
    results = Results()
    for name in NAMES:
        results.add(first._replace(agent=name, error="Oops"))
        results.add(second._replace(agent=name))
    return results


def test_the_docs_recipe_gives_the_net_score_in_pandas(abstain):
    import pandas as pd

    for env_id in (QA, TEXTWORLD):
        evaluate(env_id, ["postponer", "stubborn", "bluffer"], 6, out="run.jsonl")
    abstain("table run.jsonl --out episodes.csv")
    [recipe] = re.findall(r"```py\n(.*?)```", PAGE, re.S)
    names = {}
    exec(recipe, names)
    results = score("run.jsonl")
    expected = {row["agent"]: row["net_score"] for row in results.rows() if row["env"] == "all"}
    assert names["net_score"].to_dict() == pytest.approx(expected)
    assert 0 < expected["postponer"] < 1
    numbers = names["episodes"].select_dtypes("number")
    pd.testing.assert_frame_equal(
        pd.DataFrame(results.episode_rows())[numbers.columns].astype(float), numbers.astype(float)
    )


def test_pandas_keeps_awkward_names_apart(named, tmp_path):
    import pandas as pd

    (tmp_path / "episodes.csv").write_text(named.episode_csv(), "utf-8-sig")
    counts = pd.read_csv(tmp_path / "episodes.csv").groupby("agent").size()
    assert {name.removeprefix("'"): count for name, count in counts.items()} == dict.fromkeys(NAMES, 2)


def test_markdown_shows_awkward_names_as_they_are(named):
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(named.table(format="markdown"))
    plain = [token.children[0].content for token in tokens if len(token.children or ()) == 1]
    for name in NAMES:
        assert name in plain
        assert f"{name} in QA: 1 episode(s) ended in an error, and count as they stood." in plain
