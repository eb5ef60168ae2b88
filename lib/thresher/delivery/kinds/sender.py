"""What a kind of destination is given, and how it fails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thresher.errors import ThresherError
from thresher.library.outbox import Delivery


class RefusedError(ThresherError):
    """The destination did not take this one, and may take others."""

    rest: Any = None  # the payload to try next, where a part was taken


class UnavailableError(ThresherError):
    """The destination would take nothing just now."""

    retry_after = 0.0  # seconds, where it has asked for a pause


@dataclass(frozen=True)
class Event:
    id: str
    name: str
    payload: Any
    former: Delivery
    read_file: Callable[[str], tuple[bytes, str] | None]  # a stored file's bytes and media type, by its path

    @property
    def body(self) -> dict[str, Any]:
        return {"id": self.id, "event": self.name, "article": self.payload}


class Sender:
    """It lasts for one turn at a destination."""

    # A mirror is brought to an article's present state, with its stored files. Any other is told of each event.
    is_mirror = False

    def send(self, event: Event) -> Delivery:
        raise NotImplementedError

    def test(self) -> None:
        """Raise what keeps it from working. Readers of the platform see nothing of it."""
        raise NotImplementedError

    def close(self) -> None:
        pass
