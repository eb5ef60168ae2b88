"""requests' transport adapter, narrowed to one origin and one connection."""

import http.client
from typing import Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPConnectionPool
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from thresher.web.failures import TOO_LARGE, TRUNCATED, FetchError
from thresher.web.heads import Head, read_head
from thresher.web.wire import Wire

_NO_HEADERS = http.client.HTTPMessage()


class Channel(HTTPAdapter):
    """Requests over one wire, one at a time. The adapter's work for each URL is done once, or not needed."""

    def __init__(self) -> None:
        super().__init__()
        self.wire = Wire()
        self.used = False
        self.head: Head | None = None  # of the latest response
        self._pool = _Pool("origin", wire=self.wire)
        self._connection: _Connection = self._pool.connection

    @property
    def reusable(self) -> bool:
        return not (self._connection.is_closed or self.wire.aborted)

    def exchange(self, target: str, headers: dict[str, str], body: bytes | None, limit: int) -> tuple[Head, bytes]:
        """Send a GET, or a POST of `body`. The answer's body comes as it was sent, and is at most `limit` bytes."""
        self.used, self.head, self._connection.target = True, None, target
        request = PreparedRequest()
        request.method, request.body = "GET" if body is None else "POST", body
        request.headers = headers  # type: ignore[assignment]
        response: Any = self.send(request, stream=True)
        reply: _Reply = response._original_response
        self.head = reply.head
        try:
            return reply.head, _read_body(response, reply, limit)
        except (FetchError, HTTPError):
            if not reply.head.speaks_for_itself:
                raise
            self._connection.close()
            return reply.head, b""

    def close(self) -> None:
        self.wire.hang_up()

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        """There is one pool only."""

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> HTTPConnectionPool:
        return self._pool

    def cert_verify(self, *args: Any) -> None:
        """The wire has done so."""

    def request_url(self, *args: Any) -> str:
        """urllib3 would respell the target's escapes, so the connection is handed the real one."""
        return "/"

    def build_response(self, req: PreparedRequest, resp: BaseHTTPResponse) -> Any:
        """No cookie jar, and no second copy of the headers."""
        return resp


class _Reply(http.client.HTTPResponse):
    head: Head

    def begin(self) -> None:
        self.head = read_head(self.fp)
        self.version, self.status, headers = self.head
        self.headers = self.msg = _NO_HEADERS
        self.chunk_left = None
        self.chunked = "chunked" in headers.get("transfer-encoding", "").lower()
        lengths = set(headers.get("content-length", "").replace(",", " ").split())
        length = lengths.pop() if len(lengths) == 1 else ""
        self.length = int(length[:20]) if length.isdecimal() and not self.chunked else None
        if self.status in (204, 304):
            self.chunked, self.length = False, 0
        connection = headers.get("connection", "").lower()
        kept = "close" not in connection if self.version == 11 else "keep-alive" in connection
        self.will_close = not kept or (self.length is None and not self.chunked)


def _read_body(response: BaseHTTPResponse, reply: _Reply, limit: int) -> bytes:
    if (reply.length or 0) > limit or len(content := response.read(limit + 1)) > limit:
        raise FetchError(TOO_LARGE, "above fetch.max_megabytes")
    if reply.length:
        raise FetchError(TRUNCATED, f"{len(content)} of {len(content) + reply.length} bytes came")
    reply.close()
    response.release_conn()
    return content


class _Connection(HTTPConnection):
    response_class = _Reply
    target = "/"

    def connect(self) -> None:
        raise ConnectionResetError("the server closed the idle connection")

    def putrequest(self, method: str, url: str, skip_host: bool = False, skip_accept_encoding: bool = False) -> None:
        super().putrequest(method, self.target, skip_host, skip_accept_encoding)


class _Pool(HTTPConnectionPool):
    def __init__(self, host: str, wire: Wire) -> None:
        super().__init__(host)
        self.connection = _Connection(host)
        self.connection.sock = wire

    def _new_conn(self) -> Any:
        return self.connection
