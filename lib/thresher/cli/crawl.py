"""`thresher crawl`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from thresher.cli import options
from thresher.cli.demo import sample_sites_of
from thresher.cli.text import say
from thresher.messages import msg

if TYPE_CHECKING:
    from thresher.phases.crawl import Crawl

_COUNT = click.IntRange(min=0)
_INTERRUPTED = 128 + signal.SIGINT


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
    with sample_sites_of(folder):
        run_crawl(folder, assignments, max_pages, rounds, refresh, forever)


def run_crawl(
    folder: Path,
    assignments: tuple[str, ...] = (),
    max_pages: int | None = None,
    rounds: int | None = None,
    refresh: bool = False,
    forever: bool = False,
) -> None:
    with _Interrupter() as interrupter:
        from thresher.cli.summary import summarize
        from thresher.phases.crawl import End

        with options.with_progress(folder, assignments) as workspace:
            result = workspace.crawl(
                max_pages, rounds=rounds, refresh=refresh, forever=forever, on_start=interrupter.watch
            )
        click.echo(summarize(workspace, result))
    if result.end is End.INTERRUPTED:
        raise SystemExit(_INTERRUPTED)


class _CutShort(BaseException):
    """Raised wherever the work stands when a signal comes."""


class _Interrupter:
    """On Ctrl-C or SIGTERM, lets a round return what it has. Any other work, start-up included, is safe to cut short.

    So is a round, at a second Ctrl-C. SIGTERM may come twice unmeant: from a service manager and from the console.
    """

    def __init__(self) -> None:
        self._chain: Crawl | None = None
        self._is_exiting = False

    def __enter__(self) -> Self:
        self._formerly = {number: signal.signal(number, self._handle) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._formerly.items():
            signal.signal(number, handler)
        if self._is_exiting:  # whatever error the work that was cut short has made of it
            say(msg("thresher: interrupted; the next crawl goes on from here"), err=True)
            raise SystemExit(_INTERRUPTED)

    def watch(self, chain: "Crawl") -> None:
        if self._is_exiting:  # Python drops an exception that is raised within a finalizer
            raise _CutShort
        self._chain = chain

    def _handle(self, number: int, _frame: object) -> None:
        chain = self._chain
        if chain and chain.is_fetching and not (chain.interrupted and number == signal.SIGINT):
            chain.interrupt()
        else:
            self._is_exiting = True
            raise _CutShort
