"""What articles are filtered by: categories, tags, numbers and a template's fields.

They stand in a table of their own, as no two databases search JSON alike, and none does so quickly.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self

from sqlalchemy import Connection, Select, delete, desc, func, insert, select
from xxhash import xxh3_64_intdigest

from thresher.errors import ThresherError
from thresher.library.content import Content
from thresher.library.schema import LABELS, Status
from thresher.page.metadata.numbers import number_key

_COLUMN = LABELS.c
_MOST_COUNTED = 300
_MOST_CHOICES, _LONGEST_CHOICE = 12, 30


class Label(NamedTuple):
    kind: str  # category, field, tag or number
    name: str  # the facet's or the field's
    value: str

    @classmethod
    def parse(cls, kind: str, text: str) -> Self:
        """From a filter as it is typed. That for a category or a field is `NAME:VALUE`."""
        if kind in ("tag", "number"):
            return cls(kind, "", text.strip())
        name, _, value = text.replace("：", ":", ":" not in text).partition(":")
        if not (name.strip() and value.strip()):
            raise ThresherError("write the filter as NAME:VALUE, not {text!r}", text=text[:100])
        return cls(kind, name.strip(), value.strip())

    @property
    def id(self) -> int:
        """The same in any case of letters, and however a number is punctuated."""
        return xxh3_64_intdigest(json.dumps([self.kind, self._key]).encode()) >> 1

    def matches(self, other: "Label") -> bool:
        return (self.kind, self._key) == (other.kind, other._key)

    @property
    def _key(self) -> str:
        return number_key(self.value) if self.kind == "number" else " ".join(self.text.casefold().split())

    @property
    def text(self) -> str:
        return f"{self.name}:{self.value}" if self.name else self.value

    @property
    def articles(self) -> Select[int]:
        """The `id` of each that has it."""
        return select(_COLUMN.article_id).where(_COLUMN.label_id == self.id).correlate(None)


def labels_asked(**filters: list[str] | str) -> tuple[Label, ...]:
    """From the filters of a request, by kind. Empty ones are left out."""
    texts = ((kind, it) for kind, given in filters.items() for it in ([given] if isinstance(given, str) else given))
    return tuple(Label.parse(kind, text) for kind, text in texts if text.strip())


def labels_of(content: Content) -> Iterator[Label]:
    yield from (Label("category", *it) for it in content.categories.items())
    yield from (Label("field", *it) for it in content.own_fields.items())
    yield from (Label("tag", "", tag) for tag in content.tags)
    yield from (Label("number", "", number) for number in (*content.standard_numbers, *content.document_numbers))


def save_labels(connection: Connection, article_id: int, content: Content, status: Status) -> None:
    connection.execute(delete(LABELS).where(_COLUMN.article_id == article_id))
    if labels := {label.id: label for label in labels_of(content)}:
        own = {"article_id": article_id, "status": status}
        connection.execute(insert(LABELS), [own | {"label_id": key, **it._asdict()} for key, it in labels.items()])


def count_labels(
    connection: Connection, kind: str, status: Status, within: Iterable[Label] = (), most: int = _MOST_COUNTED
) -> dict[Label, int]:
    """The commonest first, among the articles that have all of the labels `within`."""
    chosen = _COLUMN.status == status, _COLUMN.kind == kind, *(_COLUMN.article_id.in_(it.articles) for it in within)
    counts = select(_COLUMN.label_id, func.count().label("n"), func.min(_COLUMN.article_id).label("example"))
    top = counts.where(*chosen).group_by(_COLUMN.label_id).order_by(desc("n"), _COLUMN.label_id).limit(most).subquery()
    spelling = (_COLUMN.label_id == top.c.label_id) & (_COLUMN.article_id == top.c.example)
    query = select(_COLUMN.name, _COLUMN.value, top.c.n).join_from(top, LABELS, spelling)
    rows = sorted(connection.execute(query), key=lambda row: (-row.n, row.name, row.value))
    return {Label(kind, name, value): count for name, value, count in rows}


def choices_among(counts: Mapping[Label, int]) -> dict[str, dict[Label, int]]:
    """By name, the fields that are worth a menu: those with a few short values, as a status has and a date has not."""
    fields: defaultdict[str, dict[Label, int]] = defaultdict(dict)
    for label, count in counts.items():
        if len(label.value) <= _LONGEST_CHOICE and not any(map(str.isdigit, label.value)):
            fields[label.name][label] = count
    return {name: values for name, values in fields.items() if len(values) <= _MOST_CHOICES}
