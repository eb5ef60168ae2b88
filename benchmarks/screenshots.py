"""Make docs/images/*.png: the console on the sample web, in real Chromium."""

import shutil
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
import requests
from playwright.sync_api import Browser, sync_playwright

from benchmarks.console import serving
from benchmarks.measure import thresher
from thresher.demo.server import sample_web
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

_DESK, _PHONE = (1280, 800), (390, 800)


@click.command(help=__doc__)
@click.option("--output", type=Path, default="docs/images", show_default=True)
def main(output: Path) -> None:
    with TemporaryDirectory() as scratch, sample_web(today=date.today()) as web, sync_playwright() as playwright:
        seeds, folder = Path(scratch, "seeds.txt"), Path(scratch, web.topic)
        seeds.write_text("\n".join(web.seeds))
        settings = (f"fetch.networks={web.networks}", "fetch.delay=0")
        thresher("init", folder, "--topic", web.topic, "--seeds", seeds, *(f"--set={it}" for it in settings))
        try:
            thresher("crawl", folder)
            with serving(folder) as base:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                _photograph(browser, base, WorkspaceFolder.open(folder).token_file.read_text(), web.query, output)
        finally:
            stop_node(WorkspaceFolder.open(folder))


def _photograph(browser: Browser, base: str, token: str, query: str, output: Path) -> None:
    first, second, *_ = (hit["url"] for hit in requests.get(f"{base}/api/search", {"q": query}).json()["hits"])
    decision = {"urls": [second], "status": "published"}
    requests.post(
        f"{base}/api/decisions", json=decision, headers={"Authorization": f"Bearer {token}"}
    ).raise_for_status()
    pictures = {
        "search": (f"/?q={query}", "zh-CN", _DESK),
        "today": ("/", "zh-CN", _DESK),
        "article": ("/article?" + urlencode({"url": first, "queued": 1}), "zh-CN", _DESK),
        "phone": (f"/?q={query}", "zh-CN", _PHONE),
    }
    for name, (path, locale, (width, height)) in pictures.items():
        with browser.new_context(locale=locale, viewport={"width": width, "height": height}) as context:
            page = context.new_page()
            page.goto(f"{base}/login?token={token}")
            page.goto(base + path)
            page.screenshot(path=output / f"{name}.png")
            click.echo(output / f"{name}.png")


if __name__ == "__main__":
    main()
