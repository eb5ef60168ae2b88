"""Crawl webs of awkward shapes to their end: a giant host, many slow hosts, and hosts that must be asked politely."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

import click

from benchmarks.measure import THRESHER, measure, thresher
from tests.support.sites import TOPIC, article
from thresher.search.local.node import stop_node
from thresher.workspace import WorkspaceFolder

_PORT, _BRANCHES = 8471, 10
_LEADS_ON = 20  # the page of a host that links to another host


class Shape(NamedTuple):
    sizes: list[int]  # each host's pages
    latency: float
    delay: float = 0.0
    seeds: int | None = None  # if only the first hosts are seeds; each host then leads to one more


class Asked(NamedTuple):
    host: str
    at: float
    leads_to: str | None  # another host


SHAPES = {
    "even": Shape([100] * 200, 0.0),
    "giant": Shape([18_000] + [10] * 200, 0.0),
    "alone": Shape([20_000], 0.0),
    "slow": Shape([20] * 1000, 2.0),
    "polite": Shape([60] * 200, 0.0, delay=1.0, seeds=50),
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(SHAPES)))
def main(names: tuple[str, ...]) -> None:
    for name in names or SHAPES:
        with shaped_crawl(SHAPES[name]) as (folder, asked):
            cost = measure(THRESHER, "crawl", folder)
        busy = f" hosts busy {busy_share(asked, delay):.0%} |" if (delay := SHAPES[name].delay) else ""
        click.echo(f"| {name} | {len(asked):,} pages | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB |{busy}")


def busy_share(asked: list[Asked], delay: float) -> float:
    """The time that the delay demands, over the time from the first link to each host until its last page."""
    known = {it.leads_to: it.at for it in reversed(asked)}
    last, pages = {it.host: it.at for it in asked}, Counter(it.host for it in asked)
    return (
        delay
        * sum(count - 1 for count in pages.values())
        / sum(at - known.get(it, asked[0].at) for it, at in last.items())
    )


@contextmanager
def shaped_crawl(shape: Shape) -> Iterator[tuple[Path, list[Asked]]]:
    """Yields a new workspace for a web of this shape, and the pages asked for so far."""
    with TemporaryDirectory() as scratch, _serving(shape) as (hosts, asked):
        folder = Path(scratch)
        folder.chmod(0o755)
        (folder / "topic.txt").write_text(TOPIC, encoding="utf-8")
        (folder / "seeds.txt").write_text("\n".join(f"http://{host}:{_PORT}/0" for host in hosts[: shape.seeds]))
        files = ["--topic", folder / "topic.txt", "--seeds", folder / "seeds.txt"]
        settings = ["--set", f"fetch.delay={shape.delay}", "--set", "fetch.networks=127.3.0.0/16"]
        settings += [] if shape.delay else ["--set", "focus.min_priority=0"]
        thresher("init", folder / "crawl", *files, *settings)
        yield folder / "crawl", asked
        stop_node(WorkspaceFolder.open(folder / "crawl"))


@contextmanager
def _serving(shape: Shape) -> Iterator[tuple[list[str], list[Asked]]]:
    """A host's pages are numbered, and form a tree."""
    sizes = {f"127.3.{place // 250}.{place % 250 + 1}": size for place, size in enumerate(shape.sizes)}
    following = dict(zip(sizes, list(sizes)[shape.seeds or len(sizes) :], strict=False))
    asked: list[Asked] = []

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number, body = (await reader.readuntil(b"\r\n\r\n")).split()[1][1:], b""
                if number.isdigit():
                    first = int(number) * _BRANCHES + 1
                    links = [f"/{child}" for child in range(first, min(first + _BRANCHES, sizes[host]))]
                    if other := following.get(host) if int(number) == _LEADS_ON else None:
                        links.append(f"http://{other}:{_PORT}/0")
                    asked.append(Asked(host, time.monotonic(), other))
                    body = article(f"{host}/{int(number)}", *links).encode()
                await asyncio.sleep(shape.latency)
                writer.write(b"HTTP/1.1 %d\r\nContent-Length: %d\r\n\r\n%b" % (200 if body else 404, len(body), body))
        writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, list(sizes), _PORT))
    Thread(target=loop.run_forever, daemon=True).start()
    yield list(sizes), asked
    loop.call_soon_threadsafe(server.close)


if __name__ == "__main__":
    main()
