"""The connections of one client: the idle ones, one for each origin, and the busy ones with their deadlines."""

import resource
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from thresher.messages import N_
from thresher.web.connection import Connection
from thresher.web.failures import STOPPED, TIMEOUT, FetchError, explain

_MAX_IDLE = 1024


class Pool:
    def __init__(self, connections: int, timeout: float) -> None:
        self._max_idle = _idle_allowance(connections)
        self._lock = threading.Lock()  # also keeps an abort from a descriptor that was closed and given out again
        self._idle: dict[str, Connection] = {}  # the longest unused first
        self._busy: set[Connection] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_deadlines, args=(min(timeout / 20, 0.25),), daemon=True).start()

    @contextmanager
    def connection(self, origin: str, deadline: float, connect: Callable[[], socket.socket]) -> Iterator[Connection]:
        """Whatever goes wrong while it is in use is raised as a FetchError, and the connection is dropped."""
        with self._lock:
            if self._closed.is_set():
                raise FetchError(STOPPED, N_("the crawl is stopping"))
            connection = self._idle.pop(origin, None) or Connection(connect)
            connection.deadline = deadline
            self._busy.add(connection)
        try:
            yield connection
        except Exception as error:
            connection.disconnect()
            raise connection.aborted or explain(error) from None
        finally:
            with self._lock:
                self._busy.remove(connection)
                if not connection.is_reusable or origin in self._idle:
                    connection.disconnect()
                else:
                    self._idle[origin] = connection
                    self._keep_idle(self._max_idle)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for connection in self._busy:
                connection.abort(FetchError(STOPPED, N_("the crawl is stopping")))
            self._keep_idle(0)

    def _keep_idle(self, most: int) -> None:
        while len(self._idle) > most:
            self._idle.pop(next(iter(self._idle))).disconnect()

    def _keep_deadlines(self, interval: float) -> None:
        while not self._closed.wait(interval):
            with self._lock:
                for connection in self._busy:
                    if connection.deadline <= time.monotonic():
                        connection.abort(FetchError(TIMEOUT, N_("no whole answer within fetch.timeout")))


def _idle_allowance(connections: int) -> int:
    """How many idle connections the process can afford, after raising its limit (256 on macOS) as far as is useful."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * (_MAX_IDLE + connections)
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(soft // 2 - connections, 1)
    return _MAX_IDLE
