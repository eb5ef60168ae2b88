"""Time Today and every portal page on a first day with many articles: at rest, and after a round and a decision."""

import json
import re
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.console import ask, serving, timed
from benchmarks.large_workspace import LargeWorkspace
from thresher.search.local.node import stop_node

_TODAY = ("/", "/today?tab=archive", "/today?tab=decided", "/today?category=市场行情&offset=40")
_PORTAL = (
    "", "?offset=19000", "?{category}", "?{category}&offset=2000", "?{category}&field=状态:现行", "?{tag}",
    "categories", "tags", "articles/{id}", "search?q=发展", "search?q=中国+经济&offset=100", "companies",
    "companies?q=航运", "companies/1", "feed.xml", "feed.xml?{category}", "sitemap.xml",
)  # fmt: skip


@click.command(help=__doc__)
@click.option("--articles", default=100_000, show_default=True)
@click.option("--published", default=20_000, show_default=True)
@click.option("--companies", default=2_000, show_default=True)
@click.option("--seconds", default=30, show_default=True, help="For how long after the round.")
@click.option("--documents", type=Path, default="../shared/data/topics/zh.jsonl.gz", show_default=True)
def main(articles: int, published: int, companies: int, seconds: int, documents: Path) -> None:
    with TemporaryDirectory() as scratch:
        large = LargeWorkspace(Path(scratch, "large"), documents)
        large.add_round(articles, published, companies)
        try:
            with serving(large.workspace.folder.root) as base:
                _measure(large, base, seconds)
        finally:
            stop_node(large.workspace.folder)


def _measure(large: LargeWorkspace, base: str, seconds: int) -> None:
    def load(page: str) -> float:
        time.sleep(0.2)
        return timed(lambda it: ask("GET", base + it), page)

    click.echo(f"milliseconds; the first page after the start: {load('/'):.0f}")
    ask("GET", f"{base}/review")  # returns once the library has followed the tables
    click.echo(f"the first search, which indexes all that is published: {load('/portal/search?q=港口'):.0f}")
    links = _portal_links(base)
    for page in (*_TODAY, *(f"/portal/{it}" for it in _PORTAL)):
        first, *again = (load(page.format_map(links)) for _ in range(4))
        click.echo(f"{page:44} first {first:.0f}, again {statistics.median(again):.0f}")

    waiting = json.loads(ask("GET", f"{base}/api/queue?limit=1"))["items"][0]["url"]
    ask("POST", f"{base}/api/decisions", json.dumps({"urls": [waiting], "status": "published"}).encode())
    for page in ("/", "/portal/", "/portal/search?q=发展"):
        click.echo(f"{page + ' after a decision':44} first {load(page):.0f}")
    large.add_round(500)
    times: dict[str, list[float]] = {"/": [], "/portal/": []}
    until = time.time() + seconds
    while time.time() < until:
        for page, taken in times.items():
            taken.append(load(page))
    for page, taken in times.items():
        click.echo(f"{page + ' after a round':44} median {statistics.median(taken):.0f}, longest {max(taken):.0f}")


def _portal_links(base: str) -> dict[str, str]:
    """The commonest category and tag, and the latest article."""
    home = ask("GET", f"{base}/portal/").decode()
    patterns = {"category": r'\?(category=[^"]+)', "tag": r'\?(tag=[^"]+)', "id": r"/articles/(\d+)"}
    return {name: re.findall(pattern, home)[0] for name, pattern in patterns.items()}


if __name__ == "__main__":
    main()
