"""When two records are the same company, and what they say together."""

import re
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from xxhash import xxh3_64_hexdigest

_LEGAL_FORM = re.compile(
    r"(?:股份)?(?:有限(?:责任|責任)?)?公司$|(?:\W+(?:co|company|ltd|limited|inc|llc|corp|gmbh))+\W*$"
)
_NOT_NAME = re.compile(r"[\W_]+")


def folded(text: str) -> str:
    return normalize("NFKC", text).lower()


def company_key(name: str) -> str | None:
    """Equal for names that differ only in width, case, punctuation or legal form. It proposes; the editor merges."""
    core = _NOT_NAME.sub("", _LEGAL_FORM.sub("", folded(name).strip()))
    return xxh3_64_hexdigest(core.encode()) if core else None


def merged_fields(records: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The first record's name, and of every other field each value that no other contains."""
    values: dict[str, list[str]] = {}
    for record in records:
        for name, value in record.items():
            held = values.setdefault(name, [])
            if not held or (name != "name" and not any(folded(value) in folded(other) for other in held)):
                held[:] = [*(other for other in held if folded(other) not in folded(value)), value]
    return {name: "; ".join(held) for name, held in values.items()}
