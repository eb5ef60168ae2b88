"""Requesting an article's pictures and attachments as the crawl would: its guard, robots.txt, headers and limits."""

import re
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from thresher.crawler.fetch.downloader import REDIRECTS, Downloader, Request, read_robots
from thresher.crawler.fetch.failures import cause_of
from thresher.messages import N_
from thresher.settings import DAY
from thresher.tables.schemas import Reason
from thresher.topic.marks import read_marks
from thresher.web.client import Response
from thresher.web.failures import PERMANENT
from thresher.web.guard import AddressGuard
from thresher.web.pictures import picture_type
from thresher.web.robots import Robots
from thresher.web.seeds import read_seeds
from thresher.web.urls import normalize, origin_of, resolve, site_of, target_of
from thresher.workspace import WorkspaceFolder

ATTACHMENT_TYPE = "application/octet-stream"
_MOST_REDIRECTS = 5
_ROBOTS_SECONDS = 600.0
_HEAD = 4096
_SUFFIX = re.compile(r"\.[a-z][a-z\d]{1,4}$|\.7z$")


class Fetched(NamedTuple):
    content: bytes
    media_type: str
    suffix: str


class FileMissingError(Exception):
    def __init__(self, problem: str, may_pass: bool = False, wait: float = 0.0) -> None:
        self.problem, self.may_pass, self.wait = problem, may_pass, wait


class SiteTurns:
    """One request to a site at a time, with a pause after each."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._locks: dict[str, threading.Lock] = {}
        self._free_at: dict[str, float] = {}

    def request(self, site: str, pause: float, longest_wait: float, get: Callable[[], Response]) -> Response:
        with self._locks.setdefault(site, threading.Lock()):
            if (wait := self._free_at.get(site, 0.0) - time.monotonic()) > longest_wait:
                raise FileMissingError(N_("its site asks for a pause"), may_pass=True, wait=wait)
            self.stopping.wait(max(wait, 0.0))
            response = get()
            self._free_at[site] = time.monotonic() + max(pause, min(response.retry_after or 0.0, DAY))
            return response


class FileFetcher:
    """For a workspace as it is now. The scope and the URL rules choose pages, and do not bind their files."""

    def __init__(self, workspace: WorkspaceFolder, turns: SiteTurns) -> None:
        self._settings, self._turns = workspace.settings.fetch, turns
        guard = AddressGuard(self._settings.networks, (seed.url for seed in read_seeds(workspace.seeds_file)))
        self._downloader = Downloader(workspace.settings, guard)
        self._marks = read_marks(workspace.sites_file)
        self._robots: dict[str, tuple[float, Robots]] = {}

    def fetch(self, address: str, article: str, is_picture: bool, in_turn: bool = True) -> Fetched:
        """A picture that an editor is waiting to see is not fetched `in_turn`, but at once, as by a browser."""
        url = normalize(address)
        for _ in range(_MOST_REDIRECTS + 1):
            if url is None:
                raise FileMissingError(N_("no web address"))
            pause = self._permission(url, in_turn)
            get = partial(self._downloader.get, Request(url, article))
            response = self._request(url, pause, get, in_turn)
            if response.status not in REDIRECTS or not response.location:
                return _file_in(response, url, is_picture)
            url = resolve(response.location, url)
        raise FileMissingError(N_("too many redirects"))

    def forget_robots(self) -> None:
        self._robots.clear()

    def close(self) -> None:
        self._downloader.close()

    def _permission(self, url: str, in_turn: bool) -> float:
        """The seconds to pause after requesting it."""
        if self._marks.mark_of(site_of(url), url) == "never":
            raise FileMissingError(N_("marked never (sites.txt)"))
        until, robots = self._robots.get(origin := origin_of(url), (0.0, None))
        if robots is None or until < time.monotonic():
            response = self._request(url, self._settings.delay, partial(self._downloader.robots, origin), in_turn)
            if (robots := read_robots(response)) is None:
                raise _failure(response)
            self._robots[origin] = time.monotonic() + _ROBOTS_SECONDS, robots
        if not robots.allows(url):
            raise FileMissingError(Reason.ROBOTS)
        if (pause := max(self._settings.delay, robots.crawl_delay or 0.0)) > self._longest_wait:
            raise FileMissingError(N_("asks for {} s between requests (fetch.max_crawl_delay)").format(f"{pause:g}"))
        return pause

    def _request(self, url: str, pause: float, get: Callable[[], Response], in_turn: bool) -> Response:
        return self._turns.request(site_of(url), pause, self._longest_wait, get) if in_turn else get()

    @property
    def _longest_wait(self) -> float:
        return max(self._settings.max_crawl_delay, self._settings.delay)


def _file_in(response: Response, url: str, is_picture: bool) -> Fetched:
    """Sites answer for a file that they have lost, or will not give, with an ordinary page."""
    if response.failure or response.status not in (200, 203):
        raise _failure(response)
    head = response.body[:_HEAD]
    if kind := picture_type(head):
        return Fetched(response.body, *kind)
    if is_picture:
        raise FileMissingError(N_("not a picture"))
    suffix = "".join(_SUFFIX.findall(target_of(url).partition("?")[0].lower()))
    is_page = "html" in response.content_type.lower() and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    if not head or (is_page and suffix not in (".htm", ".html")):
        raise FileMissingError(N_("an empty or error page"))
    return Fetched(response.body, ATTACHMENT_TYPE, suffix)


def _failure(response: Response) -> FileMissingError:
    may_pass = (
        response.failure not in PERMANENT if response.failure else response.status == 429 or response.status >= 500
    )
    return FileMissingError(cause_of(response), may_pass, min(response.retry_after or 0.0, DAY))
