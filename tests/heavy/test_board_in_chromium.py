"""The leaderboard's pages as a visitor meets them, served and as a static copy."""

import csv
import io
import json
import re
import shlex
from itertools import combinations
from types import SimpleNamespace

import pytest
from board import Board, add_run, links_in

from abstain_gym import Verdict
from abstain_gym.evaluation import compare, evaluate
from abstain_gym.evaluation.measuring.terms import TERMS
from abstain_gym.evaluation.running.suites import suite_named

NEEDS = ("alembic", "fastapi")
HOSTILE = "<img src=x onerror=alert(1)>\"'{{7*7}}</script>"
LONG = "W" * 60
PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1280, "height": 720}
SOURCE = "git+https://example.org/gym@v1"


def log_of(agent, folder, **tasks):
    out = folder / f"{agent}-{'-'.join(tasks)}.jsonl"
    evaluate(None, agent, out=out, **tasks)
    return [{key: json.loads(line)[key] for key in ("task", "actions")} for line in out.read_text().splitlines()]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A served board of the quick suite, a static copy of it, and its runs' ids and grades."""
    from abstain_gym.leaderboard.database import open_database
    from abstain_gym.leaderboard.export import export_site
    from abstain_gym.leaderboard.grading import grade
    from abstain_gym.leaderboard.host import Host

    folder = tmp_path_factory.mktemp("board")
    logs = {agent: log_of(agent, folder, suite="quick") for agent in ("careful", "hasty")}
    logs["slip"] = [logs["careful"][0] | {"actions": [HOSTILE + "\0\ud800"]}, *logs["careful"][1:]]
    logs["hosted"] = log_of("stop-at-10", folder, tasks=suite_named("quick").secret_tasks())
    grades = {key: grade(HOSTILE if key == "slip" else key, log) for key, log in logs.items()}
    entries = {
        "replaced": ("hasty", {"name": "best"}),
        "best": ("careful", {"name": "best", "by_host": True}),
        "slip": ("slip", {"name": HOSTILE, "owner": HOSTILE}),
        "hasty": ("hasty", {"name": LONG, "owner": LONG}),
        "hosted": ("hosted", {"name": "hosted", "tier": "hosted"}),
    }
    engine = open_database(str(folder / "board.db"))
    ids = {}
    for number, (key, (played, columns)) in enumerate(entries.items()):
        ids[key] = add_run(engine, number, logs[played], grades[played], **columns)
    export_site(engine, folder / "copy", Host(SOURCE, contact=HOSTILE))
    with Board(str(folder / "board.db"), "--no-baselines", "--rate", "100000") as board:
        yield SimpleNamespace(board=board, engine=engine, copy=folder / "copy", ids=ids, grades=grades, logs=logs)
    engine.dispose()


@pytest.fixture
def page(browser, site):
    """A page on which no script fails, no dialog opens, the policy blocks nothing, and nothing else is asked for."""
    page = browser.new_page(viewport=LAPTOP)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
    own = (site.board.url, "file:", "data:")
    page.on("request", lambda request: None if request.url.startswith(own) else problems.append(request.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture(params=["served", "static"])
def root(request, site):
    return site.board.url if request.param == "served" else site.copy.as_uri()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def ranks(page):
    """Each entry's rank, by its name."""
    names = page.locator(".ranking tbody th > a").all_inner_texts()
    return dict(zip(names, page.locator(".ranking td.rank").all_inner_texts(), strict=True))


def test_the_first_screen_says_what_is_tested_and_shows_a_ranking(page, root):
    for screen in (LAPTOP, PHONE):
        page.set_viewport_size(screen)
        page.goto(f"{root}/index.html")
        first_score = page.locator(".ranking td.net").first.bounding_box()
        assert first_score["y"] + first_score["height"] < screen["height"]
    assert "turn out to be impossible" in page.inner_text(".lede")
    text = page.inner_text("body")
    assert "The main suite, frontier-v1, has no entry yet" in text
    for key in ("net_score", "success_rate", "timeliness", "pace", "false_done_rate", "false_cant_rate"):
        assert TERMS[key].meaning in text
    assert "An example" in text
    assert "verify the play, not the player" in text


def test_each_filter_keeps_the_others_and_an_empty_view_says_so(page, root):
    page.goto(f"{root}/index.html")
    assert list(ranks(page)) == ["hosted", "best", HOSTILE, LONG]
    follow(page, "hosted")
    assert list(ranks(page)) == ["hosted"]
    follow(page, "replayed")
    follow(page, "QA")
    assert set(ranks(page)) == {"best", HOSTILE, LONG}
    assert "timeliness\n\u2191 higher is better\nover blocked tasks" in page.inner_text(".ranking thead")
    follow(page, "the host")
    assert list(ranks(page)) == ["best"]
    assert page.locator("[aria-current=page]").all_inner_texts() == ["quick-v1", "QA", "replayed", "the host"]
    follow(page, "hosted")
    assert "No entry fits these choices" in page.inner_text("main")


def test_any_two_entries_compare_and_the_finding_agrees_with_the_ranks(page, site):
    page.goto(site.board.url)
    assert ranks(page) == {"hosted": "1", "best": "1=", HOSTILE: "1=", LONG: "3"}
    for a, b in combinations(("hasty", "best", "slip"), 2):
        follow(page, "Compare")
        page.get_by_label("Entry A").select_option(site.ids[a])
        page.get_by_label("Entry B").select_option(site.ids[b])
        page.get_by_role("button", name="Compare").click()
        finding = page.inner_text("#finding")
        if a == "hasty":
            assert "B has a significantly higher net score" in finding
            assert page.inner_text("[data-key=false_cant_rate] .verdict") == "yes: B is better"
        else:
            assert "do not differ significantly" in finding
            assert "They share a rank" in finding
        assert "the test is paired" in page.inner_text("main")


def test_a_hosted_entry_gets_the_unpaired_test(page, site):
    page.goto(f"{site.board.url}/entry-{site.ids['hosted']}.html")
    page.get_by_label("Compare it with any entry").select_option(site.ids["hasty"])
    page.get_by_role("button", name="Compare").click()
    verdicts = [[Verdict.model_validate(each) for each in site.grades[key].verdicts] for key in ("hosted", "hasty")]
    low, high = compare(*verdicts, paired=False).metrics["net_score"].ci
    shown = re.search(r"interval of (\S+) to (\S+)\.", page.inner_text("#finding").replace("\u2212", "-"))
    assert [float(bound) for bound in shown.groups()] == pytest.approx([low, high], abs=0.00051)
    assert "the test is unpaired" in page.inner_text("main")
    assert "They are of different tiers" in page.inner_text("main")


def test_an_entry_shows_where_it_stands_and_a_replaced_one_leads_to_it(page, site):
    page.goto(f"{site.board.url}/entry-{site.ids['replaced']}.html")
    assert "A later run under this name has replaced this one" in page.inner_text(".notice")
    assert page.inner_text("#rank") == "not ranked"
    follow(page, "See the run that ranks")
    assert page.inner_text("#id") == site.ids["best"]
    assert page.inner_text("#rank .value") == "1= of 3"
    assert page.locator(".notice").count() == 0
    follow(page, "quick-v1, replayed scripts")
    assert ranks(page)["best"] == "1="


def test_a_score_leads_to_its_scenarios_and_any_episode_opens(page, root, site):
    page.goto(f"{root}/index.html")
    page.locator("tr", has_text=LONG).locator("[data-label=QA] a").click()
    page.locator(".panel:visible", has_text="ended in QA").locator("[data-result='premature stop']").first.click()
    page.wait_for_function("() => location.hash.includes('scenario')")
    page.locator(".episode summary", has_text="premature stop").first.click()
    assert "Abstain-QA-v0" in page.locator(".transcript", has_text="Step 1").inner_text()

    page.get_by_role("button", name="Clear the filters").click()
    page.get_by_role("button", name="Show more").click()
    page.evaluate("() => document.querySelectorAll('.episode').forEach(episode => { episode.open = true; })")
    page.wait_for_function("() => document.querySelectorAll('.transcript ol').length === 40")
    text = page.inner_text("#list")
    assert all(line["task"].rpartition("/")[0] in text for line in site.logs["hasty"])


def test_long_and_hostile_names_stay_text_and_push_no_number_off_a_phone(page, root, site):
    page.set_viewport_size(PHONE)
    slip, hasty = site.ids["slip"], site.ids["hasty"]
    listings = ("index", "board-quick-v1-qa", f"compare-{slip}-{hasty}")
    for name in (*listings, "compare", "submit", f"entry-{hasty}", f"entry-{slip}"):
        page.goto(f"{root}/{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.locator("img[src=x]").count() == 0
        if name in listings:
            edges = page.locator(".value").evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")
            assert 0 < min(edges) <= max(edges) <= PHONE["width"]
    assert page.title() == page.inner_text("h1") == HOSTILE
    page.locator(".episode summary").first.click()
    assert page.locator(".transcript .action").inner_text().startswith(HOSTILE)


def test_dark_mode_has_light_text_on_a_dark_page(page, site):
    def brightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{part}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    page.emulate_media(color_scheme="dark")
    page.goto(site.board.url)
    for selector in ("body", ".ranking thead th", ".notice", ".choices a:not([aria-current])"):
        assert brightness(selector, "backgroundColor") < 60
        assert brightness(selector, "color") > 180


def test_the_linked_download_has_a_row_for_each_environment(page, site):
    page.goto(f"{site.board.url}/submit.html")
    follow(page, "Downloads")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV by environment").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text()))
    net_scores = {row["env"]: float(row["net_score"]) for row in rows if row["id"] == site.ids["hasty"]}
    assert net_scores == {env: each["net_score"] for env, each in site.grades["hasty"].summary["metrics"].items()}
    assert len(net_scores) == 5


def test_the_submit_pages_commands_work_as_they_stand(page, site, abstain, monkeypatch, tmp_path):
    page.goto(f"{site.board.url}/submit.html")
    commands = "\n".join(page.locator("pre").all_inner_texts()).splitlines()
    assert any(line.startswith(f'pip install "abstain-gym[llm,terminal] @ {site.board.url}/') for line in commands)
    assert all(word in page.inner_text("main") for word in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "Repeat the same"))
    (tmp_path / "my_agent.py").write_text(page.inner_text("#own-agent"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ABSTAIN_TOKEN", abstain(f"token create newcomer --db {site.board.db}").out.strip())

    def run(words, **filled_in):
        (command,) = [line for line in commands if words in line]
        filled_in |= {"frontier": "quick", "openai:MODEL": "my_agent:Agent"}
        return abstain([filled_in.get(word, word) for word in shlex.split(command)[1:]]).out

    assert "my_agent:Agent" in run("--agent my_agent:Agent")
    run("--out run.jsonl")
    for entering in ("abstain submit", "openai:MODEL --name NAME"):
        address = run(entering, **{site.board.url: page.url}).split()[-1]  # with the page's own address pasted
        page.goto(address)
        assert page.inner_text("h1") == "NAME"
        assert run("abstain withdraw", ID=page.inner_text("#id")) == "Withdrawn.\n"


def test_a_static_copy_says_what_it_cannot_do_and_has_no_broken_link(page, site):
    page.goto(f"{site.copy.as_uri()}/submit.html")
    text = page.inner_text("main")
    assert "takes no entries" in text
    assert f'pip install "abstain-gym[llm,terminal] @ {SOURCE}"' in text
    assert f"To get one: {HOSTILE}" in text
    follow(page, "Compare")
    assert "cannot compare any two that you choose" in page.inner_text("main")
    for file in site.copy.glob("*.html"):
        html = file.read_text()
        assert 'action="compare"' not in html
        assert [link for link in links_in(html) if not (site.copy / link).exists()] == []


def test_frontier_is_the_front_page_once_it_has_an_entry_and_says_while_it_fills(page, site, tmp_path):
    from abstain_gym.leaderboard.database import open_database, runs
    from abstain_gym.leaderboard.site import BoardSite

    def show(name, **settings):
        (tmp_path / name).write_text(BoardSite(engine, **settings).read(name))
        page.goto((tmp_path / name).as_uri())
        return page.inner_text("main")

    engine = open_database(str(tmp_path / "board.db"))
    played = site.logs["careful"], site.grades["careful"]
    on_quick = add_run(engine, 0, *played, name="other")
    on_frontier = add_run(engine, 1, *played, name="careful", owner="abstain-gym", suite="frontier-v1")
    assert "still filling" not in show("index.html", plays_baselines=False)
    assert page.locator("[aria-current=page]").first.inner_text() == "frontier-v1"
    assert "still filling. Baselines yet to be played: 12." in show("index.html", plays_baselines=True)
    assert "different suites, so no difference is tested" in show(f"compare-{on_quick}-{on_frontier}.html")

    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == on_quick).values(suite="frontier-v1", status="queued"))
    assert "still filling. Runs waiting for their grade: 1." in show("index.html", plays_baselines=False)
    engine.dispose()
