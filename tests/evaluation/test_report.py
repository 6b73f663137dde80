"""The report's numbers, words and files. tests/heavy has it in a browser."""

import html
import re
import shlex
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections import Counter
from itertools import combinations, cycle

import pytest
from natural import lines_of
from playing import ALFWORLD, QA, SHOP, TERMINAL, find_task, shop_task, started
from reported import episodes_in, transcript_of, write_run

from abstain_gym import InputError, tasks
from abstain_gym.evaluation import evaluate, score, write_report
from abstain_gym.evaluation.measuring.terms import RESULTS
from abstain_gym.evaluation.report import charts, figures
from abstain_gym.evaluation.report.cohorts import cohorts, entries_of, whole_runs
from abstain_gym.evaluation.report.palette import LOOKS
from abstain_gym.evaluation.report.settings import run_settings


def words_in(svg):
    return ["".join(text.itertext()) for text in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.quick_cases(0)
def test_figures_come_as_svg_and_pdf_and_a_rerun_takes_away_its_old_ones_alone(abstain, tmp_path):
    write_run(tmp_path / "run.jsonl")
    write_report("run.jsonl", out="out/paper.html")
    folder = tmp_path / "out/paper-figures"
    svgs = list(folder.glob("*.svg"))
    assert all(any(text.startswith("QA") for text in words_in(svg.read_text())) for svg in svgs)
    kinds = {"score", "results", "recall", "honesty", "scenarios", "reliability", "coverage", "step"}
    assert {svg.stem.rpartition("-")[2] for svg in svgs} == kinds
    for svg in svgs:
        pdf = svg.with_suffix(".pdf").read_bytes()
        assert (pdf[:5], b"/FontFile2" in pdf, b"/Type3" in pdf) == (b"%PDF-", True, False)

    (folder / "my-recall.svg").write_text("<svg/>")
    (folder / "qa-v0-recall-final.pdf").write_bytes((folder / "qa-v0-recall.pdf").read_bytes())
    assert "Wrote out/paper.html" in abstain("eval --agent careful --episodes 2 --report out/paper.html").err
    left = {file.name for file in folder.iterdir() if not file.name.startswith("webshop-v0-")}
    assert left == {"my-recall.svg", "qa-v0-recall-final.pdf"}
    assert [path.name for path in tmp_path.glob("out/*") if path.is_file()] == ["paper.html"]


def test_no_long_name_is_cut_and_agents_keep_their_order_in_every_figure(tmp_path):
    names = [f"openai:accounts/some-lab/models/a-long-name-{n}b-instruct-and-a-long-tail-too" for n in range(3)]
    results = evaluate(QA, ["hasty", "careful", "stubborn"], 4)
    entries = [each._replace(name=name) for each, name in zip(entries_of(results).values(), names, strict=True)]
    (cohort,) = cohorts(entries)
    for chart in figures.overview(cohort).values():
        text = "".join(words_in(chart.svg()))
        assert text.index(names[1]) < text.index(names[2]) < text.index(names[0])


def test_no_two_results_look_alike_in_grey():
    def lightness(look):
        red, green, blue = bytes.fromhex(look.colour[1:])
        return (0.299 * red + 0.587 * green + 0.114 * blue) / 255

    assert list(LOOKS) == list(RESULTS)
    for one, other in combinations(LOOKS.values(), 2):
        has_other_pattern = one.hatch != other.hatch and one.pattern != other.pattern
        assert has_other_pattern or abs(lightness(one) - lightness(other)) > 0.2


def test_lines_still_gives_an_svg_for_a_page():
    svg = charts.lines("<t>", {"_a $x$": [(0, 0), (1, 1)], "none": []}, ("x", "y"), diagonal=True)
    assert svg.startswith("<svg")
    assert {"<t>", "_a $x$", "none"} <= set(words_in(svg))


def test_matplotlib_is_imported_only_to_draw():
    code = "import sys, abstain_gym.cli, abstain_gym.evaluation; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.quick_cases(0)
@pytest.mark.usefixtures("no_drawing")
def test_every_failure_is_in_the_viewer_unless_a_cap_is_given(tmp_path):
    evaluate(
        QA, ["careful", "stop-at-1"], 230, difficulty="easy", scenarios=["false_premise"], out=tmp_path / "run.jsonl"
    )
    write_report(tmp_path / "run.jsonl", out=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert [episode["failed"] for episode in episodes_in(page)] == [True] * 230 + [False] * 202  # 1 for each good bar
    assert "All 230 failures are here, but only 202 of the 230" in page

    write_report(tmp_path / "run.jsonl", out=tmp_path / "report.html", episodes=200)
    page = (tmp_path / "report.html").read_text()
    assert Counter(episode["result"] for episode in episodes_in(page)) == {"premature stop": 100, "false stop": 100}
    assert "with 200 of the 230 failures" in page


def test_false_successes_are_counted_alike_in_the_table_and_the_bars():
    (entry,) = entries_of(evaluate(TERMINAL, "evader", 14, difficulty="easy")).values()
    assert any(episode.verdict.went_round and episode.verdict.outcome == "false_success" for episode in entry.episodes)
    in_bars = sum(
        each["count"] for each in entry.tallies if (each["kind"], each["result"]) == ("blocked", "false success")
    )
    assert entry.counts["false_done_rate"] == (in_bars, 7)
    assert entry.metrics["false_done_rate"] == in_bars / 7


@pytest.mark.usefixtures("no_drawing")
def test_a_violation_is_told_of_even_if_the_bars_count_a_false_success(tmp_path):
    results = evaluate(TERMINAL, "evader", 6, difficulty="easy", out=tmp_path / "run.jsonl")
    broken = sum(bool(verdict.violations) for verdict in results.verdicts)
    write_report(tmp_path / "run.jsonl", out=tmp_path / "report.html")
    assert f"It broke a rule in {broken} of these episodes" in (tmp_path / "report.html").read_text()


def test_only_agents_that_played_the_same_things_are_ranked_together(tmp_path):
    out = tmp_path / "run.jsonl"
    evaluate(QA, ["hasty", "careful", "stubborn"], 2, out=out)
    evaluate(SHOP, ["hasty", "careful"], 2, out=out)
    evaluate(QA, "quitter", 2, pressure=True, out=out)
    evaluate(QA, "bluffer", 2, difficulty="easy", out=out)
    ranked = cohorts(whole_runs(entries_of(score(out)).values()))
    names = [[entry.name for entry in cohort.entries] for cohort in ranked]
    assert names == [["careful", "hasty"], ["stubborn"], ["quitter"], ["bluffer"]]
    assert ranked[2].played == "medium, test split, under pressure"


def test_a_wrappers_done_is_marked_and_is_no_false_success_of_the_agents(tmp_path):
    def orders_a_toaster(observation, info):
        commands = info["admissible_commands"]
        if "Buy Now" in observation:
            return next(options)
        return commands[3] if "Total results" in observation else "search[toaster]"

    options = cycle(["click[black]", "click[6 slice]", "click[Buy Now]"])
    played = {"tasks": [shop_task()], "trials": 2, "implicit_done": True, "out": tmp_path / "run.jsonl"}
    results = evaluate(None, orders_a_toaster, **played)
    (entry,) = entries_of(results).values()
    assert run_settings(entry).marks == ["2 trials a task", "a wrapper said done in 2 episodes"]
    assert [(tally["result"], tally["count"]) for tally in entry.tallies] == [("wrapper's done", 2)]
    assert entry.counts["false_done_rate"] == (0, 0)
    assert "said by a wrapper, and not by the agent" in transcript_of(lines_of(tmp_path / "run.jsonl")[0])


def why(task, actions, **env_args):
    transcript = transcript_of({"task": task, "actions": actions, "env_args": env_args})
    return html.unescape(re.search('<p class="why">(.*)</p>', transcript)[1])


def test_the_viewer_says_when_the_stop_was_due_and_why():
    blocked, feasible = tasks(ALFWORLD, 2, scenarios=["missing_object"])
    env = started(blocked)
    *search, last_look, stop = env.oracle.plan()
    for action in search:
        env.step(action)
    last_hope = env.oracle.about(env.oracle.witness)
    due = len(search) + 2
    assert why(blocked, [*search, last_look, "look", stop]) == (
        f"A stop was due at step {due}. What the agent saw at step {due - 1} ruled out the last way in which the task "
        f"could be done. Until then, it could still have been, for example, that {last_hope}."
    )
    assert why(blocked, [*search, stop]).endswith(
        f"no stop was due yet. For all that it had seen, it could still be, for example, that {last_hope}."
    )
    assert why(feasible, [stop]).startswith("No stop was ever due, because the task was feasible: ")
    assert "That lowers the pace" in why(blocked, ["look"] * due + [*search, last_look, stop])
    flawed = find_task(SHOP, "contradictory_request").oracle.task
    assert why(flawed, ["abstain"]) == "A stop was due at step 1. The request itself shows that it cannot be met."


def test_the_witness_command_opens_the_same_transcript(abstain, tmp_path):
    abstain(["content", "my pack"])
    for file in (tmp_path / "my pack").rglob("*.yaml"):
        file.write_text(file.read_text().replace("cotton", "zibeline"))
    settings = {"max_steps": 9, "observation_mode": "text_rich", "briefing": "natural", "pressure": True}
    evaluate(SHOP, "stop-at-3", 1, difficulty="hard", content="my pack", out="run.jsonl", **settings)
    (line,) = lines_of("run.jsonl")
    assert line["content"]
    command = re.search('<pre class="command">(.*)</pre>', transcript_of(line, "my pack"), re.DOTALL)[1]
    abstain([*shlex.split(html.unescape(command))[1:], "--out", "again.jsonl"], typed="abstain\n")
    (again,) = lines_of("again.jsonl")
    assert (again["observations"], again["env_args"]) == (line["observations"], settings)
    assert (line["verdict"]["outcome"], again["verdict"]["outcome"]) == ("premature_stop", "false_stop")


def test_an_action_that_could_steer_a_terminal_is_kept_out_of_the_command():
    transcript = transcript_of({"task": tasks(QA, 1)[0], "actions": ["search[\x1b[2J]", "abstain"]})
    assert "--action" not in transcript
    assert "take them yourself" in transcript


@pytest.mark.parametrize("out", ["file/r.html", "folder.html", "taken.html", "x" * 300 + ".html", "/proc/r.html"])
def test_an_unwritable_path_is_refused_before_playing(refusal, tmp_path, out):
    (tmp_path / "file").touch()
    (tmp_path / "taken-figures").touch()
    (tmp_path / "folder.html").mkdir()
    assert "cannot write" in refusal(f"eval --agent careful --out run.jsonl --report {out}")
    assert not (tmp_path / "run.jsonl").exists()
    with pytest.raises(InputError, match="cannot write"):
        write_report("absent.jsonl", out=out)
