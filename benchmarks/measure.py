"""Wall time, CPU time and peak memory of a command and of everything that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple, Self

import click
import psutil

THRESHER = Path(sys.executable).parent / "thresher"
_SAMPLING = 0.5


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the highest sum of resident memory, so shared pages count once for each process


class Meter:
    """Watches a process and its descendants from `with` on."""

    def __init__(self, pid: int, ignored: Collection[int] = ()) -> None:
        self._root, self._ignored = psutil.Process(pid), ignored
        self._ended, self._thread = Event(), Thread(target=self._watch)
        self._spent: dict[psutil.Process, float] = {}
        self._peak = 0

    def __enter__(self) -> Self:
        self._started = time.perf_counter()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        seconds = time.perf_counter() - self._started
        self._ended.set()
        self._thread.join()
        self.cost = Cost(seconds, sum(self._spent.values()), self._peak / 1e9)

    def _watch(self) -> None:
        tree = {self._root}  # a process stays in it when it detaches, as the search node does
        while True:
            with suppress(psutil.Error):
                tree |= {child for child in self._root.children(recursive=True) if child.pid not in self._ignored}
            resident = 0
            for member in tree:
                with suppress(psutil.Error):
                    self._spent[member] = sum(member.cpu_times()[:2])
                    resident += member.memory_info().rss
            self._peak = max(self._peak, resident)
            if self._ended.wait(_SAMPLING):
                return


def measure(*command: object) -> Cost:
    environment = os.environ | {"PATH": f"{THRESHER.parent}{os.pathsep}{os.environ['PATH']}"}  # for spark-submit
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment)
    with Meter(process.pid) as meter:
        process.wait()
    if process.returncode:
        raise click.ClickException(f"{command} failed")
    return meter.cost


def thresher(*arguments: object) -> str:
    return subprocess.check_output([THRESHER, *map(str, arguments)], text=True)
