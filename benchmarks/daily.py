"""Time the small runs of every day on a copy of a workspace that `benchmarks.speed --keep` left."""

import re
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from pyspark.sql import functions as F

from benchmarks.measure import THRESHER, measure
from benchmarks.testweb import testweb
from thresher.crawler.fetch.transitions import CONTENT
from thresher.phases.crawl import Crawl
from thresher.phases.job import open_job
from thresher.search.connection import Connection, connect
from thresher.search.local.node import stop_node
from thresher.tables.schemas import Status
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

_DUE, _NEW, _NEW_FOR_THE_SERVICE = 300, 50, 3000
_LATER = 4e9  # a time that is never reached


@click.command(help=__doc__)
@click.argument("kept", type=click.Path(exists=True, path_type=Path))
@click.option("--articles", default=100_000, show_default=True, help="Of the web that it crawled.")
@click.option("--seconds", default=90, show_default=True, help="For which the service is watched.")
@click.option("--port", default=8470, show_default=True, help="Of the web that it crawled.")
@click.option("--shared", type=Path, default="../shared", show_default=True)
def main(kept: Path, articles: int, seconds: int, port: int, shared: Path) -> None:
    def timed(name: str, *options: object) -> None:
        stop_node(workspace)  # as it is when a timer starts the run
        cost = measure(THRESHER, "crawl", workspace.root, *options)
        click.echo(f"| {name} | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB |")

    click.echo("\n| run | time | peak memory |\n|---|---|---|")
    with TemporaryDirectory() as scratch, testweb(shared, Path(scratch, "web"), articles, port=port):
        Path(scratch).chmod(0o755)
        workspace = WorkspaceFolder.open(shutil.copytree(kept, Path(scratch, "crawl")))
        try:
            _arrange(workspace, due=0, new=0)
            timed("nothing due")
            _arrange(workspace, _DUE, _NEW)
            timed(f"{_DUE} pages due, and {_NEW} new articles", "--max-pages", _DUE + _NEW)
            timed(f"a new template for {_add_template(workspace):,} pages", "--rounds", 0)
            _arrange(workspace, due=0, new=_NEW_FOR_THE_SERVICE)
            waits = _waits_of_a_service(workspace, seconds)
            longest = f"{max(waits):.0f} s" if waits else f"none found in {seconds} s"
            click.echo(f"| a service's longest wait from fetch to search, in {len(waits)} rounds | {longest} | |")
        finally:
            stop_node(workspace)


def _arrange(workspace: WorkspaceFolder, due: int, new: int) -> None:
    """Leave only some pages due, half of them lists, and forget some on-topic articles. Their hashes pick them."""
    with open_job(workspace) as job:
        frames = job.frames

        def change(rows: str, **columns: object) -> None:
            entries = frames.sql(f"SELECT * FROM entries WHERE {rows}")
            values = {name: F.lit(value).cast(entries.schema[name].dataType) for name, value in columns.items()}
            frames.revise(entries.withColumns(values))

        change(f"status = '{Status.WAITING}'", status=Status.FILTERED)
        change(f"status != '{Status.FILTERED}' AND next_fetch < {time.time() + 3600}", next_fetch=_LATER)
        served = "site LIKE '127.1.%' ORDER BY id"
        for kind in ("list", "article") if due else ():
            change(f"kind = '{kind}' AND {served} LIMIT {due // 2}", next_fetch=0, priority=1)
        if new:
            unknown = dict.fromkeys((*CONTENT, "fetched_at", "interval", "signature"))
            change(f"relevant AND {served} DESC LIMIT {new}", **unknown, status=Status.WAITING, priority=1)
        Crawl(job, max_rounds=0).run(refresh=False)


def _add_template(workspace: WorkspaceFolder) -> int:
    """For the pages of the first seed's site."""
    store = Store(workspace.tables_path)
    site = next(store.rows("SELECT min(site) AS site FROM entries WHERE role = 'seed'"))["site"]
    workspace.templates_file.write_text(f"[one]\nurl = '//{re.escape(site)}:'\nfields = {{headline = 'h1'}}\n")
    return store.count(f"entries WHERE site = '{site}' AND round IS NOT NULL")


def _waits_of_a_service(workspace: WorkspaceFolder, seconds: int) -> list[float]:
    """Whenever search gains articles, how long ago the earliest of them was fetched, at the default delay."""
    command = [THRESHER, "crawl", workspace.root, "--forever", "--set", "fetch.delay=1"]
    waits, seen_until, end = [], time.time(), time.time() + seconds
    with connect(workspace) as connection, subprocess.Popen(command, stdout=subprocess.DEVNULL) as service:
        try:
            while time.time() < end:
                if fetched := _fetch_times(connection, workspace.settings.search.index, seen_until):
                    waits.append(time.time() - fetched[0])
                    seen_until = fetched[1]
                time.sleep(0.5)
        finally:
            service.terminate()
    return waits


def _fetch_times(connection: Connection, index: str, after: float) -> tuple[float, float] | None:
    """The earliest and the latest of the documents that were fetched after that time."""
    query = {"range": {"fetched_at": {"gt": int(after * 1000), "format": "epoch_millis"}}}
    with connection.client() as client:
        reply = client.search(
            index=index, body={"query": query, "size": 0, "aggs": {"times": {"stats": {"field": "fetched_at"}}}}
        )
    times = reply["aggregations"]["times"]
    return (times["min"] / 1000, times["max"] / 1000) if times["count"] else None


if __name__ == "__main__":
    main()
