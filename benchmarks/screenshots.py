"""Make docs/images/*.png: the demo's console and portal, in real Chromium."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
from playwright.sync_api import Browser, sync_playwright

from benchmarks.console import ask, serving
from benchmarks.measure import thresher
from thresher.demo.server import SampleWeb
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

_DESK, _PHONE = (1280, 800), (390, 800)


@click.command(help=__doc__)
@click.option("--output", type=Path, default="docs/images", show_default=True)
def main(output: Path) -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        thresher("demo", folder := Path(scratch, SampleWeb.topic))
        try:
            with serving(folder) as base:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                _photograph(browser, base, WorkspaceFolder.open(folder).token_file.read_text(), output)
        finally:
            stop_node(WorkspaceFolder.open(folder))


def _photograph(browser: Browser, base: str, token: str, output: Path) -> None:
    query, waiting = SampleWeb.query, json.loads(ask("GET", f"{base}/api/queue?limit=100"))["items"]
    longest = max(waiting, key=lambda it: len(it["text"]))["url"]
    pictures = {
        "search": (f"/?q={query}", "zh-CN", _DESK),
        "today": ("/", "zh-CN", _DESK),
        "article": ("/article?" + urlencode({"url": longest, "queued": 1}), "zh-CN", _DESK),
        "portal": ("/portal/", "zh-CN", _DESK),
        "phone": (f"/?q={query}", "zh-CN", _PHONE),
    }
    for name, (path, locale, (width, height)) in pictures.items():
        with browser.new_context(locale=locale, viewport={"width": width, "height": height}) as context:
            page = context.new_page()
            page.goto(f"{base}/login?token={token}")
            page.goto(base + path)
            page.wait_for_load_state("networkidle")
            page.screenshot(path=output / f"{name}.png")
            click.echo(output / f"{name}.png")


if __name__ == "__main__":
    main()
