"""The one kind of failure that is shown to users."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from thresher.messages import Message, from_json, msg, to_json

_NOTE = "Thresher's message: "


class ThresherError(Exception):
    """A failure that the user can mend. Its message is one line that names the cause, written as for `msg`."""

    def __init__(self, text: str, /, **values: Any) -> None:
        super().__init__(text if isinstance(text, Message) else msg(text, **values))


class NotFoundError(ThresherError):
    """What was asked for does not exist."""


class OptionError(ThresherError):
    """The options of a call or command do not go together."""


class ForbiddenError(ThresherError):
    """It takes a higher role."""


class StaleError(ThresherError):
    """A change was made on a version that is no longer the current one."""


def full_disk(error: Exception) -> str | None:
    """What to say if the error comes of a full disk. Spark and deltalake tell of it only deep in their text."""
    is_full = "No space left on device" in str(error)
    return msg("the disk is full: free some space and run again, as nothing is lost") if is_full else None


def cause_of(error: Exception) -> str:
    """For an `OSError`, the system's own words, of which the catalogue has the usual ones."""
    return msg(error.strerror) if isinstance(error, OSError) and error.strerror else str(error)


def explain(error: Exception) -> str:
    path = error.filename if isinstance(error, OSError) else None
    return full_disk(error) or (msg("{path}: {error}", path=path, error=cause_of(error)) if path else cause_of(error))


@contextmanager
def os_errors_explained() -> Iterator[None]:
    """A full disk or a missing permission is the user's to mend."""
    try:
        yield
    except OSError as error:
        raise ThresherError(explain(error)) from error


@contextmanager
def message_noted() -> Iterator[None]:
    """On an executor, whose errors reach the driver only as the text of a traceback."""
    try:
        yield
    except ThresherError as error:
        error.add_note(_NOTE + json.dumps(to_json(str(error))))
        raise


def noted_message(traceback: str) -> str | None:
    notes = (line.strip().removeprefix(_NOTE) for line in traceback.splitlines() if line.strip().startswith(_NOTE))
    return next((from_json(json.loads(note)) for note in notes), None)
