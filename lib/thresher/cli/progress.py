"""Showing a running job: one live line on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from thresher.tables.control import Progress

_LOG_INTERVAL = 10.0


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    logged_at, logged = 0.0, ""

    def log(progress: Progress) -> None:
        nonlocal logged_at, logged
        is_news = progress.phase != logged or (progress.phase == "fetching" and time.time() > logged_at + _LOG_INTERVAL)
        if is_news:
            console.print(describe(progress))
            logged_at, logged = time.time(), progress.phase

    if console.is_terminal:
        with console.status("starting") as status:
            yield lambda progress: status.update(describe(progress))
    else:
        yield log


def describe(progress: Progress) -> str:
    counts, seconds = progress.counts, time.time() - progress.started_at
    line = f"{seconds:4.0f} s  {progress.phase}"
    if not counts.requests:
        return line
    return (
        f"{line:18}  round {progress.round} · {counts.requests:,} pages · {counts.requests / seconds:.1f} a second · "
        f"{counts.on_topic / counts.requests:.0%} on topic · {counts.hosts:,} hosts"
    )
