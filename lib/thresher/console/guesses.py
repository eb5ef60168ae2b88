"""The limit on wrong passwords."""

import time
from collections import deque

from thresher.errors import ThresherError
from thresher.library.accounts import name_key
from thresher.messages import msg

_SECONDS = 60.0
_FROM_ONE_ADDRESS, _FROM_ALL_ADDRESSES = 10, 60
_MOST_REMEMBERED = 10_000


class TooManyTriesError(ThresherError):
    def __init__(self) -> None:
        super().__init__(msg("too many wrong passwords: wait a minute"))


class GuessLimit:
    """Each name is counted apart, since a proxy or an office's router gives a whole team one address."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str, str]] = deque(maxlen=_MOST_REMEMBERED)

    def require_a_try_left(self, name: str, client: str) -> None:
        while self._failures and self._failures[0][0] < time.monotonic() - _SECONDS:
            self._failures.popleft()
        key = name_key(name)
        clients = [address for _, guessed, address in self._failures if guessed == key]
        if clients.count(client) >= _FROM_ONE_ADDRESS or len(clients) >= _FROM_ALL_ADDRESSES:
            raise TooManyTriesError

    def note_failure(self, name: str, client: str) -> None:
        self._failures.append((time.monotonic(), name_key(name), client))
