"""Times a report in headless Chromium: python -m benchmarks.report_in_browser REPORT.html"""

import time
from pathlib import Path

import click

from tests.browser import chromium

_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


@click.command(help=__doc__)
@click.argument("report", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
def main(report: Path) -> None:
    with chromium() as browser:
        steps = {
            "open": lambda: browser.open(report),
            "findings": lambda: browser.press("2"),
            "show doubts": lambda: browser.click("[name=level][value=uncertain]"),
            "first search": lambda: browser.enter("#search", "001"),
            "next search": lambda: browser.enter("#search", "002"),
            "pages": lambda: browser.press("3"),
            "one page": lambda: browser.press("j", "o"),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            browser.evaluate(_PAINTED)
            print(f"{name:<14}{time.perf_counter() - start:6.2f} s")


if __name__ == "__main__":
    main()
