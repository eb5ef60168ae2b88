"""Harvest and recall of `thresher crawl` on testweb, and the three strategies' harvest curves on the first web."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
from matplotlib.figure import Figure

from benchmarks.testweb import testweb
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

HARVEST_REQUESTS, RECALL_REQUESTS = 2000, 5000
COLOURS = {"learned": "#0b6e4f", "parent": "#d98324", "breadth": "#6b7280"}


class Result(NamedTuple):
    figures: tuple[float, float, float]  # harvest, recall and island recall
    found: list[int]  # on-topic articles after each request
    on_topic: int  # in the whole web


def crawl(shared: Path, topic: str, seed: int, strategy: str, port: int) -> Result:
    with TemporaryDirectory() as name, testweb(shared, Path(name, "web"), topic=topic, seed=seed, port=port) as web:
        folder = Path(name, "crawl")
        run_thresher("init", folder, *web.init_options, "--set", f"focus.strategy={strategy}")
        try:
            run_thresher("crawl", folder, "--max-pages", RECALL_REQUESTS)
        finally:
            stop_node(WorkspaceFolder.open(folder))
        early, late = web.report(HARVEST_REQUESTS), web.report(RECALL_REQUESTS)
        wanted = {row["id"] for row in read_rows(web.folder / "truth.jsonl") if row["on_topic"]}
        asked = [row["article"] for row in read_rows(web.folder / "requests.jsonl") if row["kind"] != "robots"]
    firsts = {asked.index(article) for article in wanted.intersection(asked)}
    found = list(accumulate((place in firsts for place in range(len(asked))), initial=0))
    return Result((early["harvest_rate"], late["topic_recall"], late["island_recall"]), found, len(wanted))


def run_thresher(*arguments: object) -> None:
    done = subprocess.run([sys.executable, "-m", "thresher", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr)


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def draw(results: dict[str, Result], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes, on_topic = figure.subplots(), results["learned"].on_topic
    axes.plot([0, on_topic, RECALL_REQUESTS], [0, on_topic, on_topic], ":", color="black", linewidth=1, label="perfect")
    for strategy, result in results.items():
        axes.plot(result.found, color=COLOURS[strategy], linewidth=2, label=strategy)
    axes.set(xlabel="requests", ylabel="on-topic articles found", xlim=(0, RECALL_REQUESTS), ylim=0)
    axes.set_title(f"A generated web of 20,000 articles, {on_topic:,} of them on topic", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", ncols=4)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def show(name: str, figures: tuple[float, ...]) -> None:
    click.echo(f"{name:<28}" + "".join(f"{figure:>9.3f}" for figure in figures))


@click.command()
@click.option("--shared", type=click.Path(exists=True, path_type=Path), default="../shared")
@click.option("--topics", default="environment,sports,computer", show_default=True)
@click.option("--seeds", default="5,6,7", show_default=True)
@click.option("--plot", type=click.Path(path_type=Path), default="docs/images/harvest.png", show_default=True)
@click.option("--compare/--no-compare", default=True, help="Run the other strategies on the first web, and plot.")
@click.option("--port", default=8500)
def main(shared: Path, topics: str, seeds: str, plot: Path, compare: bool, port: int) -> None:
    click.echo(f"{'':<28}{'harvest':>9}{'recall':>9}{'islands':>9}")
    learned = []
    for seed, topic in product(map(int, seeds.split(",")), topics.split(",")):
        results = {}
        for strategy in COLOURS if compare and not learned else ["learned"]:
            results[strategy] = crawl(shared, topic, seed, strategy, port)
            show(f"{topic} {seed} {strategy}", results[strategy].figures)
        if len(results) > 1:
            draw(results, plot)
        learned.append(results["learned"].figures)
    show("mean of learned", tuple(map(statistics.fmean, zip(*learned, strict=True))))


if __name__ == "__main__":
    main()
