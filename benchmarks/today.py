"""Time Today on a first day with many articles: at rest, and while the console takes in a round."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.console import ask, serving, timed
from benchmarks.large_workspace import LargeWorkspace
from thresher.search.local.node import stop_node

_PAGES = ("/", "/today?tab=archive", "/today?tab=decided", "/today?category=市场行情&offset=40")


@click.command(help=__doc__)
@click.option("--articles", default=100_000, show_default=True)
@click.option("--published", default=20_000, show_default=True)
@click.option("--seconds", default=30, show_default=True, help="For how long after the round.")
@click.option("--documents", type=Path, default="../shared/data/topics/zh.jsonl.gz", show_default=True)
def main(articles: int, published: int, seconds: int, documents: Path) -> None:
    with TemporaryDirectory() as scratch:
        large = LargeWorkspace(Path(scratch, "large"), documents)
        large.add_round(articles, published)
        try:
            with serving(large.workspace.folder.root) as base:
                _measure(large, base, seconds)
        finally:
            stop_node(large.workspace.folder)


def _measure(large: LargeWorkspace, base: str, seconds: int) -> None:
    def load(page: str) -> float:
        time.sleep(0.5)
        return timed(lambda it: ask("GET", base + it), page)

    click.echo(f"milliseconds; the first page after the start: {load('/'):.0f}")
    ask("GET", f"{base}/review")  # returns once the library has followed the tables
    for page in _PAGES:
        first, *again = (load(page) for _ in range(4))
        click.echo(f"{page:40} first {first:.0f}, again {statistics.median(again):.0f}")
    large.add_round(500)
    times, until = [], time.time() + seconds
    while time.time() < until:
        times.append(load("/"))
    click.echo(f"after a round: first {times[0]:.0f}, median {statistics.median(times):.0f}, longest {max(times):.0f}")


if __name__ == "__main__":
    main()
