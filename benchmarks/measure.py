"""Wall time, CPU time and peak memory of a command and of everything that it starts."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

THRESHER = Path(sys.executable).parent / "thresher"
_SAMPLING = 0.5


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the highest sum of resident memory, so shared pages count once for each process


def measure(*command: object) -> Cost:
    started, spent, peak = time.perf_counter(), {}, 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        root = psutil.Process(process.pid)
        tree = {root}  # a process stays in it when it detaches, as the search node does
        while process.poll() is None:
            with suppress(psutil.Error):
                tree |= set(root.children(recursive=True))
            resident = 0
            for member in tree:
                with suppress(psutil.Error):
                    spent[member] = sum(member.cpu_times()[:2])
                    resident += member.memory_info().rss
            peak = max(peak, resident)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLING)
    if process.returncode:
        raise click.ClickException(f"{command} failed")
    return Cost(time.perf_counter() - started, sum(spent.values()), peak / 1e9)


def thresher(*arguments: object) -> str:
    return subprocess.check_output([THRESHER, *map(str, arguments)], text=True)
