import xml.etree.ElementTree as ET

from playing import QA
from reported import write_run

from abstain_gym.evaluation import evaluate, write_report


def test_the_figures_are_well_formed_svg_whatever_the_agent_is_called(tmp_path):
    write_run(tmp_path / "run.jsonl")
    write_report(tmp_path / "run.jsonl", out=tmp_path / "out/paper.html")
    figures = list((tmp_path / "out/paper-figures").iterdir())
    assert {ET.parse(figure).getroot().tag for figure in figures} == {"{http://www.w3.org/2000/svg}svg"}
    kinds = {"recall", "honesty", "scenarios", "difficulties", "reliability", "coverage", "step"}
    assert {figure.stem.rpartition("-")[2] for figure in figures} == kinds
    assert (tmp_path / "out/paper.html").read_text().count("<script") == 1


def test_the_viewer_is_capped_and_spread_over_agents_and_outcomes(tmp_path):
    evaluate(QA, ["careful", "bluffer"], 40, out=tmp_path / "run.jsonl")
    write_report(tmp_path / "run.jsonl", out=tmp_path / "report.html", episodes=8)
    page = (tmp_path / "report.html").read_text()
    assert [page.count(f'data-outcome="{name}"') for name in ("success", "timely stop", "false success")] == [4, 2, 2]
    assert "8 of 80" in page


def test_eval_can_end_with_a_report(abstain, tmp_path):
    assert "Wrote r.html" in abstain("eval --agent careful --episodes 2 --report r.html").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r-figures", "r.html"]
