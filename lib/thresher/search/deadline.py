"""A limit on a whole call. A socket's timeout covers neither a name's look-up nor a reply that trickles in."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")
_Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]

# Starting a thread for each call would slow every search, and a `ThreadPoolExecutor` keeps the process alive.
_idle: list[_Inbox] = []
os.register_at_fork(after_in_child=_idle.clear)


def call_within(seconds: float, call: Callable[[], Result]) -> Result:
    """Raises `TimeoutError`, and leaves the call to end in a thread that does not keep the process alive."""
    try:
        inbox = _idle.pop()
    except IndexError:
        threading.Thread(target=_work, args=(inbox := _Inbox(),), daemon=True).start()
    outcome: Future[Result] = Future()
    inbox.put((call, outcome))
    return outcome.result(seconds)


def _work(inbox: _Inbox) -> None:
    while True:
        _settle(*inbox.get())
        _idle.append(inbox)


def _settle(call: Callable[[], Result], outcome: Future[Result]) -> None:
    try:
        outcome.set_result(call())
    except Exception as error:
        outcome.set_exception(error)
