"""The HTTP client: one request at a call, from many threads, within one deadline and one size limit."""

import re
import resource
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote

from thresher.errors import ThresherError
from thresher.settings import Fetch
from thresher.web import failures
from thresher.web.channel import Channel
from thresher.web.failures import FetchError, explain
from thresher.web.guard import AddressGuard
from thresher.web.heads import Head
from thresher.web.identity import Identity
from thresher.web.inflate import decode_body
from thresher.web.urls import origin_of, target_of
from thresher.web.wire import ca_bundle

_MAX_IDLE = 1024
_FRAMING = 512 * 1024  # what headers and chunk marks may add to a body
_MAX_HEADER = 1024  # of a value that is stored and sent back
_UNSENDABLE = re.compile(r"[^\x20-\x7e\x80-\xff]")


@dataclass(frozen=True, slots=True)
class Response:
    status: int = 0  # 0 on failure
    body: bytes = b""
    content_type: str = ""
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None
    retry_after: float | None = None  # seconds
    robots_tag: str = ""
    failure: str | None = None  # a short cause, fit for counting
    permanent: bool = False  # a retry cannot help
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Post:
    """A request body."""

    content: bytes
    content_type: str


class Client:
    def __init__(self, settings: Fetch, guard: AddressGuard) -> None:
        self._identity = Identity(settings)
        self._guard = guard
        self._timeout = settings.timeout
        self._limit = int(settings.max_megabytes * 1024 * 1024)
        self._max_idle = _idle_allowance(settings.connections)
        self._lock = threading.Lock()
        self._idle: dict[str, Channel] = {}  # by origin, the longest unused first
        self._deadlines: dict[Channel, float] = {}  # of the requests in flight
        self._closed = threading.Event()
        threading.Thread(target=self._keep_deadlines, name="deadlines", daemon=True).start()

    @staticmethod
    def check(settings: Fetch) -> None:
        """Refuse bad settings before a crawl starts."""
        Identity(settings)
        if not Path(ca_bundle()).exists():
            raise ThresherError(f"the environment names {ca_bundle()} as the CA bundle, and it does not exist")

    def get(
        self, url: str, etag: str | None = None, last_modified: str | None = None, post: Post | None = None
    ) -> Response:
        """Request a normalised URL, by POST if there is something to post. It follows no redirect and never raises."""
        try:
            headers = self._identity.headers(url)
            if etag:
                headers["If-None-Match"] = etag
            if last_modified:
                headers["If-Modified-Since"] = last_modified
            if post:
                headers |= {"Content-Type": post.content_type, "Content-Length": str(len(post.content))}
            head, body = self._request(url, headers, post.content if post else None)
            return _response(head, body, self._limit)
        except Exception as error:  # whatever one server provokes is that URL's failure, not the round's
            fault = explain(error)
            return Response(failure=fault.cause, permanent=fault.permanent, detail=fault.detail)

    def release(self, origin: str) -> None:
        """Drop the idle connection to an origin."""
        with self._lock:
            channel = self._idle.pop(origin, None)
        if channel:
            channel.close()

    def close(self) -> None:
        """Requests in flight, and any later ones, fail at once as `stopped`."""
        with self._lock:
            self._closed.set()
            for channel in self._deadlines:
                channel.wire.abort(failures.STOPPED)
            while self._idle:
                self._idle.popitem()[1].close()

    def _request(self, url: str, headers: dict[str, str], body: bytes | None) -> tuple[Head, bytes]:
        deadline = time.monotonic() + self._timeout
        with self._lock:
            kept = self._idle.pop(origin_of(url), None)
        if kept:
            try:
                return self._exchange(kept, url, headers, body, deadline)
            except FetchError as fault:
                # A server may close an idle connection just as we use it, or leave stray bytes on it.
                if fault.cause not in (failures.CLOSED, failures.BAD_RESPONSE) or kept.head:
                    raise
        return self._exchange(Channel(), url, headers, body, deadline)

    def _exchange(
        self, channel: Channel, url: str, headers: dict[str, str], body: bytes | None, deadline: float
    ) -> tuple[Head, bytes]:
        proxy, wire = self._identity.proxy, channel.wire
        forwarder = proxy if url.startswith("http:") else None
        wire.allowance = self._limit + self._limit // 4 + _FRAMING
        answer = None
        try:
            with self._lock:
                if self._closed.is_set():
                    raise FetchError(failures.STOPPED, "the crawl is stopping")
                self._deadlines[channel] = deadline
            if not channel.used:
                wire.open(url, self._guard, proxy, self._identity.verifies(url), deadline)
            target, headers = (url, headers | forwarder.headers) if forwarder else (target_of(url), headers)
            answer = channel.exchange(target, headers, body, self._limit)
        except Exception as error:
            if not wire.aborted:
                raise explain(error) from None
        finally:
            aborted = self._put_away(channel, origin_of(url) if answer else None)
        if aborted or not answer:  # a body that runs until the connection closes looks whole after an abort
            raise FetchError(aborted or failures.STOPPED, "no whole answer within fetch.timeout, or before the stop")
        if forwarder and answer[0].status == 407:
            raise FetchError(failures.PROXY_FAILED, "it asks for a user name and password (407)")
        return answer

    def _put_away(self, channel: Channel, origin: str | None) -> str | None:
        """Keep the channel for its origin if it is fit for more. Returns why it was aborted, if it was."""
        spare: Channel | None = channel
        with self._lock:
            self._deadlines.pop(channel, None)
            aborted = channel.wire.aborted
            if origin and channel.reusable and origin not in self._idle:
                self._idle[origin] = channel
                spare = self._idle.pop(next(iter(self._idle))) if len(self._idle) > self._max_idle else None
        if spare:
            spare.close()
        return aborted

    def _keep_deadlines(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            now = time.monotonic()
            with self._lock:
                for channel, deadline in self._deadlines.items():
                    if deadline <= now:
                        channel.wire.abort(failures.TIMEOUT)
                nearest = min((deadline for deadline in self._deadlines.values() if deadline > now), default=now + 1)
            pause = min(nearest - now, self._timeout / 10, 1)  # a retry enters with part of its time gone


def _idle_allowance(connections: int) -> int:
    """How many idle connections the process can afford, after raising its limit (256 on macOS) as far as is useful."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * (_MAX_IDLE + connections)
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(soft // 2 - connections, 1)
    return _MAX_IDLE


def _response(head: Head, body: bytes, limit: int) -> Response:
    headers = head.headers
    try:
        body = decode_body(body, headers.get("content-encoding", ""), limit)
    except FetchError:
        if not head.speaks_for_itself:
            raise
        body = b""
    location, retry_after = headers.get("location"), headers.get("retry-after")
    return Response(
        status=head.status,
        body=body,
        content_type=headers.get("content-type", "").rpartition("\n")[2][:_MAX_HEADER],
        etag=_validator(headers.get("etag")),
        last_modified=_validator(headers.get("last-modified")),
        location=_escape_bytes(location.partition("\n")[0]) if location else None,
        retry_after=_seconds_until(retry_after.partition("\n")[0], headers.get("date", "")) if retry_after else None,
        robots_tag=headers.get("x-robots-tag", ""),
    )


def _validator(header: str | None) -> str | None:
    value = header and header.partition("\n")[0]
    return value if value and len(value) <= _MAX_HEADER and not _UNSENDABLE.search(value) else None


def _escape_bytes(location: str) -> str:
    """Raw bytes go back as the same bytes, so it does not matter whether they are GBK or UTF-8."""
    # The second byte of a GBK character may be a backslash, which a URL parser would turn into a slash.
    return re.sub(r"[\x80-\xff]+\\?", lambda run: quote(run[0], encoding="latin-1"), location)


def _seconds_until(retry_after: str, date: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", retry_after):
        return float(retry_after)
    # The server's own clock is the measure, as it may be hours off.
    until, now = _timestamp(retry_after), _timestamp(date) or time.time()
    return None if until is None else max(until - now, 0.0)


def _timestamp(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
