"""How a round grows with the URLs and with the indexed articles, and PageRank with the links, on made-up rows."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from pyspark import cloudpickle

from benchmarks import made_up
from benchmarks.measure import Meter, thresher
from benchmarks.testweb import testweb
from thresher.phases.generate_fetch import generate_fetch
from thresher.phases.index import index
from thresher.phases.inject import inject
from thresher.phases.job import Job, open_job
from thresher.phases.pagerank import pagerank
from thresher.phases.updatedb import update_frontier, updatedb
from thresher.search.connection import connect
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

_TEXT = "铁路运输。"  # short, so that a million are indexed in minutes
Work = Callable[[], object]


@click.command(help=f"{__doc__} A size of 0 leaves its part out.")
@click.option("--urls", multiple=True, type=int, default=[1_000_000, 10_000_000], show_default=True)
@click.option("--articles", multiple=True, type=int, default=[100_000, 1_000_000], show_default=True)
@click.option("--links", multiple=True, type=int, default=[1_000_000, 10_000_000], show_default=True)
@click.option("--pages", default=5000, show_default=True, help="The real pages of the round that is measured.")
@click.option("--port", default=8470, show_default=True)
@click.option("--shared", type=Path, default="../shared", show_default=True)
def main(
    urls: tuple[int, ...], articles: tuple[int, ...], links: tuple[int, ...], pages: int, port: int, shared: Path
) -> None:
    parts = {"URLs": (_with_urls, urls), "indexed articles": (_with_articles, articles), "links": (_ranking, links)}
    click.echo("\n| size | seconds | CPU seconds | MB written to the tables | the driver's Python, GB | all, GB |")
    click.echo("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch, testweb(shared, Path(scratch, "web"), port=port) as web:
        Path(scratch).chmod(0o755)
        for unit, (prepare, sizes) in parts.items():
            for size in filter(None, sizes):
                folder = Path(scratch, f"{prepare.__name__}{size}")
                thresher("init", folder, *web.init_options, "--set", "focus.min_priority=0")
                # Each in a new process, so that none finds the JVM warmer or the memory fuller.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    figures = pool.submit(_measure, folder, prepare, size, pages).result()
                click.echo(f"| {size:,} {unit} | {figures} |")


def _measure(folder: Path, prepare: Callable[[Job, int, int], Work], size: int, pages: int) -> str:
    cloudpickle.register_pickle_by_value(made_up)
    workspace = WorkspaceFolder.open(folder)
    try:
        with open_job(workspace, creates=True) as job, connect(workspace):
            inject(job)
            _round(job, max(pages // 5, 200))
            work = prepare(job, size, pages)
            before = set(Path(job.store.path).rglob("*"))
            with Meter(os.getpid()) as earlier:  # a meter counts CPU from each process's start
                pass
            with Meter(os.getpid()) as meter:
                work()
    finally:
        stop_node(workspace)
    written = sum(path.stat().st_size for path in set(Path(job.store.path).rglob("*")) - before) / 1e6
    driver = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    cpu_seconds = meter.cost.cpu_seconds - earlier.cost.cpu_seconds
    return f"{meter.cost.seconds:.1f} | {cpu_seconds:.0f} | {written:.1f} | {driver:.2f} | {meter.cost.gigabytes:.2f}"


def _round(job: Job, requests: int) -> None:
    update_frontier(job)
    generate_fetch(job, requests)
    updatedb(job)


def _with_urls(job: Job, urls: int, pages: int) -> Work:
    """A round, and all of updatedb."""
    made_up.add_urls(job, urls)
    return lambda: _round(job, pages)


def _with_articles(job: Job, articles: int, pages: int) -> Work:
    """A round, all of updatedb, and index."""
    made_up.add_articles(job, articles, 10, _TEXT)
    index(job)
    return lambda: (_round(job, pages), index(job))


def _ranking(job: Job, links: int, _pages: int) -> Work:
    made_up.add_articles(job, links // 50, 50, _TEXT)
    job.checkpoints.note("ranked to", 0)
    return lambda: pagerank(job)


if __name__ == "__main__":
    main()
