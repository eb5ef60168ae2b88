"""A full crawl of a generated web: undisturbed, then refreshed after edits, then again with kills at random moments."""

import json
import os
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil

from benchmarks.measure import THRESHER, thresher
from benchmarks.testweb import ServedWeb, testweb
from thresher.tables.control import Control

_EVERYTHING = ["--set", "focus.min_priority=0", "--set", "topic.threshold=0"]
# A phase that is done does not come again, so a kill that is meant for it falls to the next.
_TARGETS = [["injecting", "fetching"], ["fetching", "ranking"], ["updating"], ["ranking", "indexing"], ["indexing"]]


@click.command(help=__doc__)
@click.option("--articles", default=3000, show_default=True)
@click.option("--kills", default=20, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--shared", type=Path, default="../shared", show_default=True)
def main(articles: int, kills: int, seed: int, shared: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)
        calm, killed = folder / "calm", folder / "killed"
        with testweb(shared, folder / "web", articles, seed=seed, port=8469) as web:
            thresher("init", calm, *web.init_options, *_EVERYTHING)
            thresher("crawl", calm)
            expected = _report("undisturbed", calm, web)
        with testweb(shared, folder / "web", articles, seed=seed, epoch=1, port=8469) as web:
            thresher("crawl", calm, "--refresh")
            _report("refreshed", calm, web)
        with testweb(shared, folder / "web", articles, seed=seed, port=8469) as web:
            thresher("init", killed, *web.init_options, *_EVERYTHING)
            chance = Random(seed)
            hit = Counter(_kill(killed, _TARGETS[n * len(_TARGETS) // kills], chance) for n in range(kills))
            thresher("crawl", killed)
            same = _report(f"killed {dict(hit)}", killed, web) == expected
        time.sleep(20)  # the search node lingers
        left = [it for it in psutil.process_iter(["cmdline"]) if scratch in " ".join(it.info["cmdline"] or ())]
        click.echo(f"same articles: {same}; processes left: {len(left)}")


def _kill(workspace: Path, phases: list[str], chance: Random) -> str:
    """Kill the driver alone, or all of its process group, at a random moment once one of the phases has begun."""
    control, started, seen = Control(str(workspace / "tables")), time.time(), None
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([THRESHER, "crawl", workspace], start_new_session=True, **quiet) as crawl:
        while crawl.poll() is None and not (seen and seen.started_at > started and seen.phase in phases):
            time.sleep(0.1)
            seen = control.progress()
        with suppress(subprocess.TimeoutExpired):
            crawl.wait(chance.uniform(0, 6 if "fetching" in phases else 3))
            return "ended first"
        seen = control.progress()
        chance.choice([os.kill, os.killpg])(crawl.pid, signal.SIGKILL)
    return seen.phase if seen else "ending"


def _report(name: str, workspace: Path, web: ServedWeb) -> dict[str, str]:
    thresher("export", workspace, "--format", "jsonl", "--output", workspace / "out.jsonl")
    rows, truth = _rows(workspace / "out.jsonl"), {it["url"]: it["text"] for it in _rows(web.folder / "truth.jsonl")}
    found, report = {row["url"]: row["text"] for row in rows}, web.report()
    edited = json.loads(thresher("search", workspace, '"次修订时补充了最新进展"', "--json"))["total"]
    figures = {
        "articles": len(truth),
        "exported": len(rows),
        "with the true text": sum(truth.get(url) == text for url, text in found.items()),
        "in the index": json.loads(thresher("search", workspace, "", "--json"))["total"],
        "edits found by search": f"{edited} of {sum('次修订时' in text for text in truth.values())}",
    }
    kept = ("requests", "not_modified", "repeat_requests", "trap_requests", "session_id_requests", "robots_violations")
    click.echo(f"{name}: {figures | {key: report[key] for key in kept}}")
    return found


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


if __name__ == "__main__":
    main()
