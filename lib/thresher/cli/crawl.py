"""`thresher crawl`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thresher.cli import options
from thresher.workspace import Workspace

if TYPE_CHECKING:
    from thresher.phases.crawl import Crawl

_COUNT = click.IntRange(min=0)


@click.command()
@options.folder
@click.option("--max-pages", type=_COUNT, metavar="N", help="Request no more pages than this in this run.")
@click.option("--rounds", type=_COUNT, metavar="N", help="Stop after N rounds. 0 only applies edits and indexes.")
@click.option("--refresh", is_flag=True, help="Make every fetched page due now.")
@click.option("--forever", is_flag=True, help="Keep going, and sleep while nothing is due.")
@options.assignments
def crawl(
    folder: Path, max_pages: int | None, rounds: int | None, refresh: bool, forever: bool, assignments: tuple[str, ...]
) -> None:
    """Crawl, rank and index, from wherever the last run stopped. Ctrl-C keeps what was fetched."""
    run_crawl(options.open_workspace(folder, assignments), max_pages, rounds, refresh, forever)


def run_crawl(
    workspace: Workspace,
    max_pages: int | None = None,
    rounds: int | None = None,
    refresh: bool = False,
    forever: bool = False,
) -> None:
    from thresher.cli.install import install_missing
    from thresher.cli.progress import progress_display
    from thresher.cli.summary import summarize
    from thresher.phases.crawl import Crawl, End
    from thresher.phases.job import open_job
    from thresher.search.connection import connect

    install_missing(with_opensearch=not workspace.settings.search.url)
    with progress_display() as display, open_job(workspace, display, creates=True) as job, connect(workspace):
        chain = Crawl(job, max_pages, rounds, forever)
        _stop_on_signals(chain)
        end = chain.run(refresh)
    click.echo(summarize(chain, end))
    if end is End.INTERRUPTED:
        raise SystemExit(128 + signal.SIGINT)


def _stop_on_signals(chain: "Crawl") -> None:
    """Let a round return what it has. Any other work is safe to cut short, and so is a round at the second signal."""

    def stop(_number: int, _frame: object) -> None:
        if chain.interrupted or not chain.is_fetching:
            raise SystemExit("thresher: interrupted; the next crawl goes on from here")
        chain.interrupt()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
