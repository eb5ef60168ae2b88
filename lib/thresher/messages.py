"""Marking text for translation.

A message is English wherever it goes, so that stored values, JSON and the Python API never depend on a locale.
It is translated only where a person reads it, by `thresher.translation`.
"""

from collections.abc import Iterable
from typing import Any


class Message(str):
    """English text that remembers its id in the catalogue and the values that were put into it."""

    id: str
    plural: tuple[str, int] | None = None
    values: dict[str, Any]

    def __str__(self) -> str:
        return self  # so that `str(error)` can still be translated


class StoredReason(Message):
    """A reason from the tables, as a value of a message. It may hold data, and join several reasons."""


def stored_reason(text: str) -> StoredReason:
    reason = StoredReason(text)
    reason.id, reason.values = text, {}
    return reason


def msg(text: str, /, **values: Any) -> Message:
    """`text` is a literal with `{name}` for each value. A value may be another message, or an error that holds one."""
    values = {name: str(it) if isinstance(it, BaseException) else it for name, it in values.items()}
    message = Message(text.format_map(values) if values else text)
    message.id, message.values = text, values
    return message


def ngettext(singular: str, plural: str, n: int, /, **values: Any) -> Message:
    message = msg(singular if n == 1 else plural, n=f"{n:,}", **values)
    message.id, message.plural = singular, (plural, n)
    return message


def joined(separator: str, parts: Iterable[str]) -> Message:
    """As `separator.join(parts)`, which would forget what the parts were made of."""
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return msg("{separator}".join(f"{{{name}}}" for name in values), separator=separator, **values)


def to_json(value: object) -> Any:
    """For a message that can travel only as text, as from an executor to the driver."""
    if isinstance(value, Message):
        return [value.id, value.plural, {name: to_json(it) for name, it in value.values.items()}]
    return value if isinstance(value, int | float) else str(value)


def from_json(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    text, plural, values = data
    message = msg(
        plural[0] if plural and plural[1] != 1 else text, **{key: from_json(it) for key, it in values.items()}
    )
    message.id, message.plural = text, plural and tuple(plural)
    return message


def N_(text: str) -> str:  # noqa: N802 (gettext's name for it)
    """Mark a value that is stored or compared in English, such as a reason in the tables."""
    return text
