"""One HTTP/1.1 connection, over a socket that we open, meter and can interrupt."""

import io
import re
import select
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from thresher.messages import N_
from thresher.web.failures import TOO_LARGE, FetchError
from thresher.web.response_body import Body
from thresher.web.response_head import read_head

_BUFFER = 64 * 1024  # most pages then arrive in one system call
_JUST_USED = 0.5  # seconds, within which no server closes a connection for being idle
_TARGET = re.compile(r"[!-~]+")


class Connection(io.RawIOBase):
    """Another thread calls `abort` at the deadline, as a timeout would double the system calls."""

    def __init__(self, open_socket: Callable[[], socket.socket]) -> None:
        self.deadline = 0.0
        self.allowance = 0  # bytes that may yet be received
        self.aborted: FetchError | None = None
        self._open_socket = open_socket
        self._opened: SimpleQueue[socket.socket | Exception] = SimpleQueue()
        self._socket: socket.socket | None = None
        self._body: Body | None = None  # of the latest answer
        self._heard_at = 0.0

    @property
    def is_reusable(self) -> bool:
        return not self.aborted and self._body is not None and self._body.is_read and self._body.head.keeps_alive

    def request(self, target: str, headers: Mapping[str, str], posted: bytes | None) -> Body:
        """The answer, read up to its body."""
        message, self._body = _message(target, headers, posted), None
        if self._socket is None:
            self._socket = self._open()
        elif time.monotonic() - self._heard_at > _JUST_USED and _has_input(self._socket):
            raise ConnectionResetError  # it has been closed, perhaps with a 408 that would pass for our answer
        if self.aborted:
            raise self.aborted
        self._socket.sendall(message)
        stream = io.BufferedReader(self, _BUFFER)  # a new one, so that stray bytes after an answer are dropped
        self._body = Body(read_head(stream), stream)
        return self._body

    def abort(self, fault: FetchError) -> None:
        """Make the thread that uses this fail with `fault`, whatever it waits for."""
        self.aborted = fault
        self._opened.put(fault)
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # SSLSocket's own would tear down its state

    def disconnect(self) -> None:
        self._body = None
        if self._socket:
            self._socket.close()

    def readinto(self, buffer: Any) -> int:
        assert self._socket
        received = self._socket.recv_into(buffer)
        self.allowance, self._heard_at = self.allowance - received, time.monotonic()
        if self.aborted or self.allowance < 0:  # an abort must not pass for the end of a body
            raise self.aborted or FetchError(TOO_LARGE, N_("above fetch.max_megabytes"))
        return received

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        """Each answer's stream calls this as it is dropped. `disconnect` is what closes."""

    def _open(self) -> socket.socket:
        # A name lookup can be neither timed nor interrupted, so it runs where it can be left behind.
        threading.Thread(target=self._open_aside, daemon=True).start()
        if isinstance(opened := self._opened.get(), Exception):
            raise opened
        opened.settimeout(None)
        return opened

    def _open_aside(self) -> None:
        try:
            self._opened.put(self._open_socket())
        except Exception as error:
            self._opened.put(error)


def _message(target: str, headers: Mapping[str, str], posted: bytes | None) -> bytes:
    lines = [f"{'GET' if posted is None else 'POST'} {target} HTTP/1.1", *map(": ".join, headers.items())]
    if posted is not None:
        lines.append(f"Content-Length: {len(posted)}")
    if "\n" in (whole := "".join(lines)) or "\r" in whole or not _TARGET.fullmatch(target):
        raise ValueError("the address or a header has a character that cannot be sent")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + (posted or b"")


def _has_input(sock: socket.socket) -> bool:
    watched = select.poll()
    watched.register(sock, select.POLLIN)
    return bool(watched.poll(0))
