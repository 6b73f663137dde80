"""How long the HTML report takes to write, and to open and search in Chromium, with 50 transcripts and with all.

Give it a run file, such as that of `abstain eval --suite frontier --agent baselines`. Needs the extra heavy.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from abstain_gym.evaluation import write_report

FEW = 50
ALL = 10**9
ROUNDS = 3


def seconds_to_open_and_search(browser: Browser, report: Path) -> tuple[float, float]:
    """Until the first transcript can be read, and then for a first search, which unpacks them all."""
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(report.as_uri())
    page.locator(".episode > summary").first.click()
    page.locator(".why").wait_for()
    opened = time.perf_counter()
    page.fill("[name=q]", "words that no transcript has")
    page.get_by_text("No episode here fits").wait_for(timeout=0)
    searched = time.perf_counter()
    page.close()
    return opened - start, searched - opened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_file")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    openings = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        quiet = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for most in (FEW, ALL):
            report = Path(folder) / f"{most}.html"
            start = time.perf_counter()
            results = write_report(arguments.run_file, out=report, episodes=most, workers=arguments.workers)
            written = time.perf_counter() - start
            rounds = [seconds_to_open_and_search(browser, report) for _ in range(ROUNDS)]
            opening, search = map(statistics.median, zip(*rounds, strict=True))
            openings.append(opening)
            print(
                f"{min(most, len(results.verdicts)):,} transcripts: {report.stat().st_size / 1e6:.1f} MB, "
                f"written in {written:.0f} s, opened in {opening:.1f} s, searched in {search:.1f} s"
            )
    print(f"All of them take {openings[1] / openings[0]:.1f} times as long to open.")


if __name__ == "__main__":
    main()
