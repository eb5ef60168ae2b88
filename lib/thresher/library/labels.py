"""What articles are filtered by: categories, tags, numbers and a template's fields.

They stand in a table of their own, as no two databases search JSON alike, and none does so quickly.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, delete, insert, select
from xxhash import xxh3_64_intdigest

from thresher.errors import ThresherError
from thresher.library.content import Content
from thresher.library.schema import ARTICLES, LABELS
from thresher.page.metadata.numbers import number_key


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
        value = number_key(self.value) if self.kind == "number" else " ".join(self.value.casefold().split())
        return xxh3_64_intdigest(json.dumps([self.kind, self.name, value]).encode()) >> 1

    @property
    def condition(self) -> ColumnElement[bool]:
        return ARTICLES.c.id.in_(select(LABELS.c.article_id).where(LABELS.c.label_id == self.id))


def labels_asked(**filters: list[str] | str) -> tuple[Label, ...]:
    """From the filters of a request, by kind. Empty ones are left out."""
    texts = ((kind, it) for kind, given in filters.items() for it in ([given] if isinstance(given, str) else given))
    return tuple(Label.parse(kind, text) for kind, text in texts if text.strip())


def labels_of(content: Content) -> Iterator[Label]:
    yield from (Label("category", *it) for it in content.categories.items())
    yield from (Label("field", *it) for it in content.own_fields.items())
    yield from (Label("tag", "", tag) for tag in content.tags)
    yield from (Label("number", "", number) for number in (*content.standard_numbers, *content.document_numbers))


def label_rows(article_id: int, content: Content) -> list[dict[str, int | str]]:
    labels = {label.id: label for label in labels_of(content)}
    return [{"article_id": article_id, "label_id": key, **label._asdict()} for key, label in labels.items()]


def save_labels(connection: Connection, article_id: int, content: Content) -> None:
    connection.execute(delete(LABELS).where(LABELS.c.article_id == article_id))
    if rows := label_rows(article_id, content):
        connection.execute(insert(LABELS), rows)
