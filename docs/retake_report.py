"""Retake docs/report.png from a run's folder: python docs/retake_report.py reports"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1100
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that holds index.html")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("report.png"))
    arguments = parser.parse_args()
    report, chromium = arguments.folder / "index.html", shutil.which("chromium")
    if not report.is_file():
        parser.error(f"there is no {report}")
    if chromium is None:
        parser.error("chromium is not on PATH")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.resolve().as_uri())
        # Down to the main results, or to the figure under them.
        last = page.locator('[id=":summary"] > :is(.lead, .main-theorems, figure)').last
        height = last.evaluate("element => element.getBoundingClientRect().bottom") + 16
        opening = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        page.screenshot(path=arguments.out, clip=opening, full_page=True)


if __name__ == "__main__":
    main()
