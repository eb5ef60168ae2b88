"""The HTTP client: one request at a call, from many threads, within one deadline and one size limit."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import partial
from urllib.parse import quote

from thresher.messages import N_
from thresher.settings import Fetch
from thresher.web import failures, feeds
from thresher.web.connection import Connection
from thresher.web.cookies import Cookies
from thresher.web.failures import FetchError, explain
from thresher.web.guard import AddressGuard
from thresher.web.identity import Identity
from thresher.web.inflate import decode_body
from thresher.web.pool import Pool
from thresher.web.response_body import Body
from thresher.web.response_head import Head
from thresher.web.sockets import open_socket, tls_context
from thresher.web.urls import origin_of, target_of

_FRAMING = 512 * 1024  # what headers and chunk marks may add to a body
_ERROR_BODY_SECONDS = 3.0
_MAX_HEADER = 1024  # of a value that is stored and sent back
_MAX_COOKIE = 4096
_AS_SCRIPT = {"Accept": "application/json, */*;q=0.8", "X-Requested-With": "XMLHttpRequest"}
_UNSENDABLE = re.compile(r"[^\t\x20-\x7e\x80-\xff]")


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
    detail: str = ""
    sets_cookie: bool = False


@dataclass(frozen=True, slots=True)
class Post:
    """A request body."""

    content: bytes
    content_type: str


class Client:
    def __init__(self, settings: Fetch, guard: AddressGuard) -> None:
        self._identity, self._guard, self._cookies = Identity(settings), guard, Cookies()
        self._timeout, self._limit = settings.timeout, int(settings.max_megabytes * 1024 * 1024)
        self._pool = Pool(settings.connections, settings.timeout)

    @staticmethod
    def check(settings: Fetch) -> None:
        """Refuse bad settings before a crawl starts."""
        Identity(settings)
        tls_context(verify=True)

    def get(
        self,
        url: str,
        etag: str | None = None,
        last_modified: str | None = None,
        post: Post | None = None,
        referrer: str | None = None,
        as_script: bool = False,
    ) -> Response:
        """Request a normalised URL, by POST if there is something to post. It follows no redirect and never raises."""
        try:
            headers = self._identity.headers(url) | (_AS_SCRIPT if as_script else {})
            optional = {
                "If-None-Match": etag,
                "If-Modified-Since": last_modified,
                "Content-Type": post.content_type if post else None,
                "Referer": headers.get("Referer", referrer),
                "Cookie": self._cookies.header(url, headers.get("Cookie", "")),
            }
            head, body = self._request(url, headers | {name: value for name, value in optional.items() if value}, post)
            if head.status == 407 and self._identity.proxy:
                raise FetchError(failures.PROXY_FAILED, N_("it asks for a user name and password (407)"))
            cookies = [line for line in head.headers.get("set-cookie", "").split("\n") if _sendable(line, _MAX_COOKIE)]
            if cookies:
                self._cookies.keep(url, cookies)
            return _response(head, body, bool(cookies))
        except Exception as error:  # whatever one server provokes is that URL's failure, not the round's
            fault = explain(error)
            return Response(failure=fault.cause, detail=fault.detail)

    def close(self) -> None:
        """Requests in flight, and any later ones, fail at once as `stopped`."""
        self._pool.close()

    def _request(self, url: str, headers: dict[str, str], post: Post | None) -> tuple[Head, bytes]:
        deadline, proxy = time.monotonic() + self._timeout, self._identity.proxy
        forwarder = proxy if url.startswith("http:") else None
        target, headers = (url, headers | forwarder.headers) if forwarder else (target_of(url), headers)
        connect = partial(open_socket, url, self._guard, proxy, self._identity.verifies(url), deadline)
        while True:
            head, is_reused = None, False
            try:
                with self._pool.connection(origin_of(url), deadline, connect) as connection:
                    is_reused, connection.allowance = connection.is_reusable, _FRAMING
                    reply = connection.request(target, headers, post.content if post else None)
                    head = reply.head
                    return head, self._read_body(reply, connection)
            except FetchError as fault:
                if head and head.status >= 300:  # a redirect or an error means the same whatever its body does
                    return head, b""
                # A server may close an idle connection just as we use it, or leave stray bytes on it.
                if head or not is_reused or fault.cause not in (failures.CLOSED, failures.BAD_RESPONSE):
                    raise

    def _read_body(self, reply: Body, connection: Connection) -> bytes:
        if reply.head.status >= 300:
            connection.deadline = min(connection.deadline, time.monotonic() + _ERROR_BODY_SECONDS)
        limit, announced = self._limit, reply.length or 0
        encoding = reply.head.headers.get("content-encoding", "")
        connection.allowance += limit + limit // 4
        body = reply.read(limit + 1 if announced <= limit else feeds.START_BYTES)
        if (encoding or max(announced, len(body)) > limit) and limit < feeds.MAX_BYTES and feeds.is_feed(body):
            limit = feeds.MAX_BYTES
            connection.allowance += limit + limit // 4
            body += reply.read(limit + 1 - len(body)) if announced <= limit else b""
        if max(announced, len(body)) > limit:
            raise FetchError(failures.TOO_LARGE, N_("above fetch.max_megabytes"))
        if len(body) < announced:
            raise FetchError(failures.TRUNCATED, N_("{} of {} bytes came").format(len(body), announced))
        return decode_body(body, encoding, limit)


def _response(head: Head, body: bytes, sets_cookie: bool) -> Response:
    location, retry_after = head.first("location"), head.first("retry-after")
    return Response(
        status=head.status,
        body=body,
        content_type=head.headers.get("content-type", "").rpartition("\n")[2][:_MAX_HEADER],
        etag=_sendable(head.first("etag"), _MAX_HEADER),
        last_modified=_sendable(head.first("last-modified"), _MAX_HEADER),
        location=_escape_bytes(location) if location else None,
        retry_after=_seconds_until(retry_after, head.first("date")) if retry_after else None,
        robots_tag=head.headers.get("x-robots-tag", ""),
        sets_cookie=sets_cookie,
    )


def _sendable(value: str, longest: int) -> str | None:
    return value if value and len(value) <= longest and not _UNSENDABLE.search(value) else None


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
