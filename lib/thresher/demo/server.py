"""Serves the sample web on loopback."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any

from xxhash import xxh3_64_hexdigest

from thresher.demo.content import SITE_FILES, Article, read_sites
from thresher.demo.pages import File, site_files

USUAL_PORT = 8471
_TEMPLATES = Path(__file__).with_name("site-templates.toml")


@dataclass(frozen=True)
class SampleWeb:
    seeds: list[str]
    articles: list[Article]  # each once: a split article whole, a Word attachment too, and no reprints
    reprints: dict[str, str]  # a reprint's URL -> the original's
    companies: list[dict[str, str]]  # the records of the association's directory
    networks: str = "127.0.0.0/28"
    topic: str = "port-logistics"
    templates: Path = _TEMPLATES
    query: str = "海铁联运"


@contextmanager
def sample_web(ports: Sequence[int] = (), today: date | None = None) -> Iterator[SampleWeb]:
    """Serve the sites on `ports`, or on the usual one so that their URLs stay the same. A busy port is passed over.

    Given `today`, they have news of the last days beside their archives.
    """
    with ExitStack() as stack:
        wanted = enumerate(ports or [USUAL_PORT] * len(SITE_FILES))
        servers = [stack.enter_context(_listen(number, port)) for number, port in wanted]
        sites = read_sites(["http://{}:{}".format(*server.socket.getsockname()) for server in servers], today)
        for server, site in zip(servers, sites, strict=True):
            server.files = site_files(site, sites)
            Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
        everything = [article for site in sites for section in site.sections for article in section.articles]
        originals = {article.title: article for article in everything if not article.reprint}
        yield SampleWeb(
            seeds=[f"{site.origin}/" for site in sites],
            articles=list(originals.values()),
            reprints={article.url: originals[article.title].url for article in everything if article.reprint},
            companies=[company for site in sites for company in site.companies],
        )


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    files: dict[str, File]


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a stopped crawl hangs up
            super().handle()

    def do_GET(self) -> None:
        file = self.server.files.get(self.path.partition("?")[0])
        if file is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        tag = f'"{xxh3_64_hexdigest(file.content)}"'
        is_unchanged = self.headers["If-None-Match"] == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if is_unchanged else HTTPStatus.OK)
        self.send_header("ETag", tag)
        self.send_header("Content-Type", file.content_type)
        self.send_header("Content-Length", str(len(file.content)))
        self.end_headers()
        if not is_unchanged:
            self.wfile.write(file.content)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged: the terminal is for the crawl's progress."""


def _listen(number: int, port: int) -> _Server:
    """A site has a loopback address of its own; on macOS, which has only one, it has a port of its own."""
    own = f"127.0.0.{11 + number}"
    for address in ((own, port), (own, 0), ("127.0.0.1", port), ("127.0.0.1", port + number)):
        with suppress(OSError):
            return _Server(address, _Handler)
    return _Server(("127.0.0.1", 0), _Handler)
