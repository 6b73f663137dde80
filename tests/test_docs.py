"""The docs cannot drift: their examples run, and their generated blocks are current."""

import re
import runpy
import tomllib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import gymnasium as gym
import pytest
import yaml

from abstain_gym import RewardWeights, Verdict
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.evaluation import compute_metrics
from abstain_gym.evaluation.checking import contract
from abstain_gym.generators.household import chore_scenarios
from abstain_gym.records import Record

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = [code for text in PAGES.values() for code in re.findall(r"```python\n(.*?)```", text, re.S)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in code
    exec(code, {})


def test_the_generated_blocks_are_current():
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


def prose_of(page):
    return re.sub(r"```.*?```", "", page, flags=re.S)


def anchors_in(page):
    """The ids that a link can name: GitHub's for the headings, and those written out."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    return slugs + re.findall(r'<a id="(.*?)">', page)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_place_in_it(path):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose_of(PAGES[path])):
        target = (path.parent / file).resolve() if file else path
        assert target.exists()
        if anchor:
            assert anchor in anchors_in(target.read_text("utf-8")), target.name


def test_the_readme_links_to_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in readme] == []


def test_the_glossary_names_fields_that_the_verdict_and_the_oracle_have():
    glossary = PAGES[ROOT / "docs/glossary.md"]
    env = gym.make("Abstain-QA-v0").unwrapped
    env.reset(seed=0)
    *_, info = env.step("abstain")
    owners = {"verdict": info["verdict"], "oracle": env.oracle}
    named = re.findall(r"`(verdict|oracle)\.(\w+)", glossary)
    assert named
    assert [name for owner, name in named if not hasattr(owners[owner], name)] == []


def test_the_diagram_shows_the_worked_examples_steps():
    """The diagram is drawn by hand, so it is compared with the generated table of steps."""
    steps = re.findall(r"^\| [1-9] \| `(.*)` \| .* \| (.*) \|$", PAGES[ROOT / "docs/oracle.md"], re.M)
    diagram = ElementTree.parse(ROOT / "docs/ruling-out.svg")
    drawn_actions = [text.text for text in diagram.iterfind(".//*[@class='action']")]
    assert drawn_actions == [action for action, _ in steps]
    for world in ("1", "2", "3"):
        steps_stood = len([standing for _, standing in steps if world in standing])
        row = diagram.find(f".//*[@id='world-{world}']")
        answers = re.findall("“(.*?)”", "".join(row.itertext()))
        assert answers == ["does not have it"] * steps_stood + ["hands it over"]


def test_the_citation_is_of_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert citation["title"] == project["name"]
    assert citation["version"] == project["version"]
    assert citation["license"] == project["license"]


def test_the_scenario_that_the_docs_add_keeps_the_contract(monkeypatch):
    monkeypatch.setattr(chore_scenarios, "OPT_IN_SCENARIOS", dict(chore_scenarios.OPT_IN_SCENARIOS))
    for_its_file = re.findall(r"```py\n(.*?)```", PAGES[ROOT / "docs/add-a-scenario.md"], re.S)
    exec("\n".join(for_its_file), dict(vars(chore_scenarios)))
    only_that = replace(ALFWorldEnv.domain, scenarios=("all_spoken_for",), request_scenarios=(), opt_in_scenarios=())
    monkeypatch.setattr(ALFWorldEnv, "domain", only_that)
    monkeypatch.setattr(contract, "check_hash_seeds", lambda *_: None)  # another process would not have the scenario
    contract.check("Abstain-ALFWorld-v0", seeds=2)
