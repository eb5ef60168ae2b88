"""The whole of `thresher crawl` beside the Scrapy peers, one after the other on the same generated web."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.measure import THRESHER, Cost, measure, thresher
from benchmarks.testweb import ServedWeb, testweb
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

# The least that any crawl on this stack must do: start Spark and OpenSearch, and write one Delta row.
_FLOOR = """
import sys
from pathlib import Path
from thresher.search.connection import connect
from thresher.spark.session import spark_session
from thresher.workspace import WorkspaceFolder
workspace = WorkspaceFolder.open(Path(sys.argv[1]))
with connect(workspace) as connection, spark_session("", workspace.logs_folder / "spark.log") as spark:
    spark.range(1).write.format("delta").save(str(workspace.root / "one-row"))
    connection.address
"""
# The same with Spark as it comes: none of our settings, and no class archive.
_STOCK_FLOOR = """
import sys
from pathlib import Path
from pyspark.sql import SparkSession
from thresher.search.connection import connect
from thresher.spark.jars import CORE_JARS
from thresher.workspace import WorkspaceFolder
workspace = WorkspaceFolder.open(Path(sys.argv[1]))
settings = {key: value for key, value in CORE_JARS.settings().items() if "io.delta" in value or "DeltaCatalog" in value}
settings |= {"spark.jars": ",".join(map(str, CORE_JARS.install())), "spark.driver.host": "127.0.0.1"}
with connect(workspace) as connection:
    spark = SparkSession.builder.config(map=settings | {"spark.ui.enabled": False}).getOrCreate()
    spark.range(1).write.format("delta").save(str(workspace.root / "one-row"))
    connection.address
"""
_FLOORS = {"bare start": _FLOOR, "bare start, stock Spark": _STOCK_FLOOR}
_VARIANTS = {"Thresher, not learning": ["--set", "topic.model=cosine", "--set", "focus.strategy=parent"]}


class Run(NamedTuple):
    pages: int
    others: list[str]  # what is timed beside Thresher
    latency: float = 0.0
    dressed: bool = False


RUNS = {
    "plain": Run(100_000, ["fast"]),
    "dressed": Run(30_000, ["fast"], dressed=True),
    "small": Run(500, [*_FLOORS]),
    "models": Run(20_000, [*_VARIANTS, "usual"]),
    "latency": Run(20_000, [], latency=0.2),
}
_USUAL_RUNS = ("small", "plain", "dressed")
_FEWEST_ARTICLES = 20_000


@click.command(help=f"{__doc__} With no run named: {', '.join(_USUAL_RUNS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(RUNS)))
@click.option("--plain-pages", type=click.IntRange(1), default=RUNS["plain"].pages, show_default=True)
@click.option("--dressed-pages", type=click.IntRange(1), default=RUNS["dressed"].pages, show_default=True)
@click.option("--seed", default=1, show_default=True, help="Another one gives another web.")
@click.option("--without", multiple=True, type=click.Choice(["usual", "fast"]), help="Leave a peer out.")
@click.option(
    "--keep",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Move each run's workspace into this folder, for the other benchmarks.",
)
@click.option("--shared", type=Path, default="../shared", show_default=True)
def main(
    names: tuple[str, ...],
    plain_pages: int,
    dressed_pages: int,
    seed: int,
    without: tuple[str, ...],
    keep: Path | None,
    shared: Path,
) -> None:
    thresher("setup")
    click.echo("| run | pages | crawler | seconds | pages a second | CPU seconds | peak GB | Thresher is |")
    click.echo("|---|---|---|---|---|---|---|---|")
    for name in names or _USUAL_RUNS:
        run = RUNS[name]
        pages = {"plain": plain_pages, "dressed": dressed_pages}.get(name, run.pages)
        others, articles = [it for it in run.others if it not in without], max(pages, _FEWEST_ARTICLES)
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            folder.chmod(0o755)  # so that the index lies in the workspace, and goes with it, for root too
            shape = {"seed": seed, "latency": run.latency, "dressed": run.dressed}
            with testweb(shared, folder / "web", articles, port=8470, **shape) as web:
                ours = None
                for crawler, cost in _run(web, folder, shared, pages, others):
                    ours = ours or cost
                    ratio = f"{cost.seconds / ours.seconds:.2f} times as fast" if cost is not ours else ""
                    figures = "{:.1f} | {:.0f} | {:.0f} | {:.2f}".format(cost.seconds, pages / cost.seconds, *cost[1:])
                    click.echo(f"| {name} | {pages:,} | {crawler} | {figures} | {ratio} |")
            if keep:
                shutil.move(folder / "crawl", keep / name)


def _run(web: ServedWeb, folder: Path, shared: Path, pages: int, others: list[str]) -> Iterator[tuple[str, Cost]]:
    def in_new_workspace(name: str, *command: object) -> Cost:
        thresher("init", folder / name, *web.init_options, "--set", "focus.min_priority=0")
        cost = measure(*command, folder / name)
        stop_node(WorkspaceFolder.open(folder / name))
        return cost

    ours = in_new_workspace("crawl", THRESHER, "crawl", "--max-pages", pages)
    if (requested := web.report()["requests"]) != pages:
        raise click.ClickException(f"Thresher made {requested} requests, not {pages}")
    yield "Thresher", ours
    for other in others:
        if other in _FLOORS:
            yield other, in_new_workspace(other, sys.executable, "-c", _FLOORS[other])
        elif other in _VARIANTS:
            yield other, in_new_workspace(other, THRESHER, "crawl", "--max-pages", pages, *_VARIANTS[other])
        else:
            peer = [sys.executable, shared / "tools/peer_scrapy.py", web.folder / "seeds.txt", folder / "peer.jsonl"]
            yield f"Scrapy, {other}", measure(*peer, "--pages", pages, *(["--fast"] if other == "fast" else []))


if __name__ == "__main__":
    main()
