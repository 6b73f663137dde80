import shutil

import pytest
from reported import HOSTILE, write_run

from abstain_gym.evaluation import write_report

NEEDS = ("playwright",)


@pytest.fixture(scope="module")
def opened(tmp_path_factory, browser):
    folder, events, page = tmp_path_factory.mktemp("report"), [], browser.new_page()
    proof_step = write_run(folder / "run.jsonl")
    write_report(folder / "run.jsonl", out=folder / "report.html")
    shutil.rmtree(folder / "report-figures")
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, events.append)
    page.goto((folder / "report.html").as_uri())
    return page, events, proof_step


def test_it_loads_nothing_runs_no_model_text_and_shows_that_text(opened):
    page, events, _ = opened
    assert [event.url for event in events] == [page.url]
    assert (page.title(), page.locator("img").count()) == ("abstain-gym report", 0)
    assert page.locator("pre.reply").first.text_content() == HOSTILE[:-2] + "\ufffd" * 2


def test_the_viewer_marks_the_proof_the_wasted_steps_and_the_witness(opened):
    page, _, proof_step = opened
    page.select_option("[name=outcome]", "late stop")
    late = page.locator(".episode:visible")
    late.locator("summary").click()
    assert late.locator(".step.proof .step-head").inner_text().startswith(f"Step {proof_step},")
    assert late.locator(".step.wasted .action").all_inner_texts() == ["lookup[a]", "lookup[b]"]
    assert late.locator(".step.proof").evaluate("step => getComputedStyle(step).borderLeftColor") == "rgb(0, 114, 178)"
    page.select_option("[name=outcome]", "premature stop")
    page.locator(".episode:visible summary").click()
    assert "abstain play --task Abstain-QA-v0/" in page.locator(".witness:visible").inner_text()


def test_it_fits_a_phone_and_no_label_leaves_its_figure(opened):
    page, _, _ = opened
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    outside = """labels => labels.filter(label => {
        const own = label.getBoundingClientRect(), figure = label.ownerSVGElement.getBoundingClientRect();
        return own.width && (own.left < figure.left || own.right > figure.right || own.bottom > figure.bottom);
    }).map(label => label.textContent)"""
    assert (page.locator("svg:visible").count(), page.locator("svg text").evaluate_all(outside)) == (9, [])
