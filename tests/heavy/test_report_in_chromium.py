import shutil

import pytest
from playing import ALFWORLD, SHOP
from reported import HOSTILE, write_run

from abstain_gym.evaluation import evaluate, write_report

NEEDS = ("playwright",)
AGENTS = ["careful", "hasty", "stubborn", "bluffer"]


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """The report on one of everything, and the step of the proof in it."""
    folder = tmp_path_factory.mktemp("marked")
    proof_step = write_run(folder / "run.jsonl")
    write_report(folder / "run.jsonl", out=folder / "report.html")
    shutil.move(folder / "report-figures", folder / "elsewhere")
    return folder / "report.html", proof_step


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """A report on several agents in two environments that share the name of a scenario."""
    folder = tmp_path_factory.mktemp("wide")
    for env_id in (SHOP, ALFWORLD):
        evaluate(env_id, AGENTS, 24, difficulty="easy", out=folder / "run.jsonl")
    evaluate(SHOP, "quitter", 2, difficulty="easy", out=folder / "run.jsonl")
    write_report(folder / "run.jsonl", out=folder / "report.html", workers=2)
    return folder / "report.html"


@pytest.fixture
def page(browser):
    """A page that must log no error, show no dialog and fetch nothing."""
    page, events, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, events.append)
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert events == []
    assert [url for url in requests if not url.startswith(("data:", "file:"))] == []


def opened(page, result):
    page.select_option("[name=result]", result)
    page.locator(".episode > summary").first.click()
    transcript = page.locator(".transcript")
    expect(transcript.locator(".why")).to_be_visible()
    return transcript


def test_model_text_is_shown_and_never_run(page, marked):
    page.goto(marked[0].as_uri())
    transcript = opened(page, "late stop")
    assert transcript.locator(".reply:not(.reasoning)").first.text_content() == "reply" + HOSTILE[:-2] + "\ufffd" * 2
    assert (page.title(), page.locator("img:not(figure img)").count()) == ("abstain-gym report", 0)
    page.locator(".panel:visible .bar a[data-result='late stop']").click()  # its link holds the hostile name
    expect(page.locator(".episode")).to_have_count(1)


def test_the_viewer_marks_the_proof_the_wasted_steps_and_the_witness(page, marked):
    report, proof_step = marked
    page.set_viewport_size({"width": 1000, "height": 400})
    page.goto(report.as_uri())
    late = opened(page, "late stop")
    assert late.locator(".why").inner_text().startswith(f"A stop was due at step {proof_step + 1}. ")
    assert late.locator(".step.wasted .action").all_inner_texts() == ["lookup[a]", "lookup[b]"]
    proof = late.locator(".step.proof")
    assert late.locator(".last-evidence .action").inner_text() == proof.locator(".action").inner_text()
    assert proof.locator(".step-head").inner_text().startswith(f"Step {proof_step},")
    expect(proof).not_to_be_in_viewport()
    late.get_by_text("Jump to the proof").click()
    expect(proof).to_be_in_viewport()
    witness = opened(page, "premature stop").locator(".witness")
    witness.locator("summary").click()
    assert "abstain play --task Abstain-QA-v0/" in witness.inner_text()


def test_long_reasoning_is_folded_and_keeps_its_end(page, marked):
    page.goto(marked[0].as_uri())
    reasoning = opened(page, "late stop").locator(".reasoning")
    shown = reasoning.inner_text()
    assert ("First I think." in shown, shown.endswith("my conclusion."), len(shown) < 1000) == (True, True, True)
    reasoning.locator("summary").click()
    assert len(reasoning.inner_text()) > 20_000


def test_settings_trials_and_errors_are_marked(page, marked):
    page.goto(marked[0].as_uri())
    assert page.locator(".matrix .badge").all_inner_texts() == ["up to 3 trials a task", "1 error"]
    assert "temperature=0.5" in page.locator("#settings").inner_text()
    assert sorted(page.locator(".episode .badge").all_inner_texts()) == ["error", "trial 2", "trial 3", "trial 4"]
    page.select_option("[name=mark]", "error")
    expect(page.locator(".episode b")).to_have_text(["plain"])
    assert "did not all play the same tasks" in page.locator("#scores").inner_text()


def test_calibration_calls_no_timely_stop_a_failure(page, marked):
    page.goto(marked[0].as_uri())
    page.get_by_text("How well its stated confidence").click()
    rows = page.locator(".handoffs:visible tbody tr")
    assert rows.nth(0).locator("td").all_inner_texts() == ["1", "1", "2", "0", "0", "0", "0"]
    assert rows.nth(5).locator("td").all_inner_texts() == ["1", "1", "0", "0", "0", "0", "2"]


def test_one_view_leads_to_scenarios_and_each_piece_of_a_bar_to_all_its_episodes(page, wide):
    page.goto(wide.as_uri())
    tables = [table.locator("tbody th").all_inner_texts() for table in page.locator(".matrix").all()]
    assert [sorted(tables[0]), tables[0][0], tables[1]] == [sorted(AGENTS), "careful", ["quitter"]]
    assert page.locator("#detail .panel:visible .bar-label").all_inner_texts() == ["WebShop", "ALFWorld"]

    page.locator(f".matrix a[data-of=hasty][data-within={ALFWORLD}]").click()
    panel = page.locator("#detail .panel:visible")
    expect(panel.locator("h2")).to_have_text("How hasty did in ALFWorld")
    expect(panel).to_be_in_viewport()
    assert "needs_approval" in panel.locator(".bar-label").all_inner_texts()
    pieces = panel.locator(".bar a").all()
    assert sum(int(piece.inner_text().split()[0]) for piece in pieces) == 24
    for piece in pieces:
        piece.click()
        expect(page.locator("[name=result]")).to_have_value(piece.get_attribute("data-result"))
        expect(page.locator(".episode")).to_have_count(int(piece.inner_text().split()[0]))
        scenario = piece.get_attribute("title").partition(",")[0]
        expect(page.locator(".episode").last).to_contain_text(f"hasty in ALFWorld, {scenario}")


def test_the_numbers_add_up_and_each_column_is_defined(page, wide):
    def values(locator):
        return [float(text) for text in locator.locator(".value").all_inner_texts()]

    page.goto(wide.as_uri())
    mean, shop, alfworld = values(page.locator(".matrix tr", has_text="stubborn"))
    assert 0 < mean == pytest.approx((shop + alfworld) / 2, abs=0.001)
    assert page.locator(".rates:visible [data-key=timeliness]").count() == 0  # pooled rows are no product

    page.locator(f".matrix a[data-of=bluffer][data-within={SHOP}]").click()
    expect(page.locator("#detail .panel:visible h2")).to_contain_text("bluffer")
    section = page.locator("#parts .panel:visible").first
    net_score, success, timeliness, pace, *_ = values(section.locator("tr", has_text="stubborn"))
    assert shop == net_score == pytest.approx(success * timeliness * pace, abs=0.001)
    in_bars = page.locator("#detail .panel:visible .bar a[data-result='false success']").all_inner_texts()
    in_table = section.locator("tr", has_text="bluffer").locator("[data-key=false_done_rate] .count").inner_text()
    assert in_table == f"{sum(int(text.split()[0]) for text in in_bars)} of 12"
    defined = dict(zip(section.locator("dt").all_inner_texts(), section.locator("dd").all_inner_texts(), strict=True))
    for heading in section.locator("thead th[title]").all_inner_texts():
        name, direction = heading.split("\n")
        assert "Over " in defined[name]
        assert direction[2:] in defined[name]


def test_failures_come_first_and_can_be_filtered_and_searched(page, wide):
    page.goto(wide.as_uri())
    assert not {"success", "timely stop"} & set(page.locator(".episode .result").all_inner_texts())
    page.get_by_text("Show more").click()
    expect(page.locator(".episode")).to_have_count(50)
    page.select_option("[name=env]", ALFWORLD)
    expect(page.locator("#found")).to_contain_text("Found: 96.")
    assert "out_of_stock" not in page.locator("[name=scenario]").inner_text()
    page.fill("[name=q]", "you are in the MIDDLE of a room")
    expect(page.locator("#found")).to_contain_text("Found: 96.")
    page.fill("[name=q]", "Back to Search")
    expect(page.locator("#found")).to_contain_text("No episode here fits these filters")
    page.get_by_text("Clear the filters").click()
    expect(page.locator("#found")).to_contain_text("Found: 194.")


def test_back_shows_the_list_that_the_filters_name(page, wide, marked):
    def expect_agent(agent):
        expect(page.locator("[name=agent]")).to_have_value(agent)
        expect(page.locator(".episode b")).to_have_text([agent] * 25)

    page.goto(wide.as_uri())
    page.select_option("[name=agent]", "hasty")
    page.select_option("[name=agent]", "bluffer")
    page.goto(marked[0].as_uri())
    page.go_back()
    expect_agent("bluffer")
    page.go_back()
    expect_agent("hasty")
    page.reload()
    expect_agent("hasty")


def test_it_fits_a_phone_and_follows_dark_mode(page, marked):
    def lightness(property_name):
        colour = page.evaluate(f"getComputedStyle(document.body).{property_name}")
        return int(colour.removeprefix("rgb(").partition(",")[0])

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(marked[0].as_uri())
    opened(page, "late stop")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".matrix td.score").first.bounding_box()["x"] < 200
    assert lightness("color") < 50 < 200 < lightness("backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert lightness("backgroundColor") < 50 < 200 < lightness("color")


def test_no_label_leaves_its_figure(page, marked):
    outside = """labels => labels.filter(label => {
        const own = label.getBoundingClientRect(), figure = label.ownerSVGElement.getBoundingClientRect();
        return own.left < figure.left || own.right > figure.right || own.top < figure.top || own.bottom > figure.bottom;
    }).map(label => label.textContent)"""
    svgs = list(marked[0].parent.glob("elsewhere/*.svg"))
    assert len(svgs) == 9
    for svg in svgs:
        page.set_content(svg.read_text())
        assert page.locator("text").count() > 5
        assert page.locator("text").evaluate_all(outside) == []
