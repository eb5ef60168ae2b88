"""Time the API beside the same queries sent straight to OpenSearch, and every page, on a crawled workspace."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlencode

import click
import urllib3
from opensearchpy import OpenSearch

from benchmarks.measure import THRESHER
from thresher.search.connection import connect
from thresher.search.query import Query
from thresher.search.searcher import Searcher
from thresher.topic.segmenter import Segmenter
from thresher.workspace import WorkspaceFolder

_HTTP = urllib3.PoolManager(maxsize=64, retries=False)
_LOGINS: dict[str, dict[str, str]] = {}  # headers, by the address of the console
_PAGES = (
    "/", "/?q={query}", "/feed?q={query}", "/api/suggest?q={query}", "/review", "/review?offset=25",
    "/review?tab=published", "/article?{url}", "/records", "/records?tab=namesakes", "/crawl", "/sites",
    "/history?{url}", "/keywords", "/keywords/proposed", "/seeds", "/seeds/proposed", "/categories", "/templates",
    "/settings", "/search", "/today?tab=archive", "/briefing",
)  # fmt: skip


def requests_of(searcher: Searcher, query: str) -> list[tuple[str, bytes]]:
    """The path and body of each request that a search sends to OpenSearch."""
    sent, search = [], OpenSearch.search

    def noting(client: OpenSearch, index: list[str], body: object, **options: object) -> object:
        path = f"/{','.join(index)}/_search?search_type={options['search_type']}"
        sent.append((path, json.dumps(body).encode()))
        return search(client, index=index, body=body, **options)

    with patch.object(OpenSearch, "search", noting):
        searcher.search(Query(query))
    return sent


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """The console's address. Until it stops, requests through `ask` carry its token."""
    with subprocess.Popen([THRESHER, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if "://" in word).rstrip("/")
            _LOGINS[address] = {"Authorization": f"Bearer {WorkspaceFolder.open(folder).token_file.read_text()}"}
            yield address
        finally:
            server.terminate()


@click.command(help=f"{__doc__} The searches are counted in its library, so use one made for measuring.")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--queries", "count", default=300, show_default=True)
@click.option("--clients", default=20, show_default=True)
@click.option("--while-crawling", is_flag=True, help="Repeat the clients' run during a refresh. Its sites must be up.")
def main(folder: Path, count: int, clients: int, while_crawling: bool) -> None:
    workspace = WorkspaceFolder.open(folder)
    with connect(workspace) as connection, serving(folder) as base:
        node = urllib3.PoolManager(maxsize=64, retries=False, ssl_context=connection.address.tls_context())
        searcher, address = Searcher(connection, workspace), connection.address.url
        listed = searcher.search(Query(limit=1000))
        queries = _queries([hit.title for hit in listed.hits], count)
        bodies = {query: requests_of(searcher, query) for query in queries}

        def through_api(query: str) -> None:
            ask("GET", f"{base}/api/search?{urlencode({'q': query})}")

        def straight(query: str) -> None:
            for path, body in bodies[query]:
                ask("POST", address + path, body, node)

        click.echo(f"{listed.total:,} documents, {len(queries)} queries; milliseconds")
        _at_once(through_api, queries * 3, 2)  # warms both
        pairs = [(timed(through_api, query), timed(straight, query)) for query in queries * 3]
        _compare("1 client", *zip(*pairs, strict=True))
        _compare(f"{clients} clients", *(_at_once(way, queries * 3, clients) for way in (through_api, straight)))
        _time_pages(base, queries[0], listed.hits[-1].url)
        if while_crawling:
            ask("POST", f"{base}/api/crawl", b'{"refresh": true, "max_pages": 5000}')
            times: list[float] = []
            while json.loads(ask("GET", f"{base}/api/crawl")):
                times += _at_once(through_api, queries, clients)
            click.echo(f"{clients} clients during a crawl: {len(times):,} searches, no errors, {_spread(times)}")


def _queries(titles: Sequence[str], count: int) -> list[str]:
    """One to three words of a title."""
    chance, segmenter = random.Random(0), Segmenter()
    choices = [words for title in titles if (words := [word for word in segmenter.cut(title) if len(word) > 1])]
    return [" ".join(chance.sample(it, chance.randint(1, min(3, len(it))))) for it in chance.choices(choices, k=count)]


def ask(method: str, url: str, body: bytes | None = None, pool: urllib3.PoolManager = _HTTP) -> bytes:
    login = _LOGINS.get("/".join(url.split("/")[:3]), {})
    response = pool.request(method, url, body=body, headers={"Content-Type": "application/json"} | login)
    if response.status >= 300:
        raise click.ClickException(f"{url} answered {response.status}: {response.data[:300]!r}")
    return response.data


def timed(send: Callable[[str], object], query: str) -> float:
    started = time.perf_counter()
    send(query)
    return 1000 * (time.perf_counter() - started)


def _at_once(send: Callable[[str], None], queries: Sequence[str], clients: int) -> list[float]:
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(lambda query: timed(send, query), queries))


def _percentiles(times: Sequence[float]) -> tuple[float, float]:
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def _spread(times: Sequence[float]) -> str:
    return "median {:.1f}, p95 {:.1f}".format(*_percentiles(times))


def _compare(name: str, api: Sequence[float], straight: Sequence[float]) -> None:
    ratios = " and ".join(f"{a / b:.2f}" for a, b in zip(_percentiles(api), _percentiles(straight), strict=True))
    click.echo(f"{name:>12}: API {_spread(api)}; OpenSearch {_spread(straight)}; ratios {ratios}")


def _time_pages(base: str, query: str, url: str) -> None:
    click.echo(f"{'page':28}{'first':>8}{'again':>8}")
    for page in _PAGES:
        address = base + page.format(query=urlencode({"": query})[1:], url=urlencode({"url": url}))
        first, *again = (timed(lambda it: ask("GET", it), address) for _ in range(4))
        click.echo(f"{page:28}{first:8.0f}{statistics.median(again):8.0f}")


if __name__ == "__main__":
    main()
