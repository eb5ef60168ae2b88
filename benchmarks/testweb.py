"""Starting and stopping testweb, the generated web with known answers, and reading its report."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click


@dataclass(frozen=True)
class ServedWeb:
    tool: Path
    folder: Path  # holds seeds.txt, topic.txt, truth.jsonl and requests.jsonl
    pid: int

    @property
    def init_options(self) -> list[str]:
        """What `thresher init` needs to crawl it with no pause between requests."""
        files = ["--topic", str(self.folder / "topic.txt"), "--seeds", str(self.folder / "seeds.txt")]
        return [*files, "--set", "fetch.networks=127.1.0.0/16", "--set", "fetch.delay=0"]

    def report(self, budget: int | None = None) -> dict[str, float]:
        """The server's own figures, for all requests or the first `budget`."""
        command = [sys.executable, self.tool, "report", self.folder, *([f"--budget={budget}"] if budget else [])]
        return json.loads(subprocess.check_output(command))


@contextmanager
def testweb(
    shared: Path,
    folder: Path,
    articles: int = 20_000,
    topic: str = "transport",
    seed: int = 1,
    latency: float = 0.0,
    epoch: int = 0,
    port: int = 8500,
    dressed: bool = False,
) -> Iterator[ServedWeb]:
    """On a `dressed` web, each host's pages stand in the menus, scripts and styles of a real page."""
    tool = shared / "tools/testweb"
    options = {"articles": articles, "topic": topic, "seed": seed, "latency": latency, "epoch": epoch, "port": port}
    if dressed:
        options["dress"] = shared / "data/extraction/zh.jsonl.gz"
    command = [sys.executable, tool, "serve", folder, *(f"--{name}={value}" for name, value in options.items())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not server.stdout.readline().startswith("ready"):
                raise click.ClickException(f"testweb did not start on port {port}")
            yield ServedWeb(tool, folder, server.pid)
        finally:
            server.terminate()
