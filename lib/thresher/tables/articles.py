"""The current articles, as exports, the index and the console see them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from thresher.tables.store import Store
from thresher.web.urls import url_id


@dataclass(slots=True)
class Article:
    url: str
    title: str | None
    text: str
    author: str | None
    source: str | None
    date: str | None
    time: str | None  # ISO 8601, where the page gives the time of day
    score: float
    relevant: bool
    pagerank: float  # the lowest, 0.15, until the page has been ranked
    site: str
    categories: dict[str, str]
    language: str | None
    file_type: str
    breadcrumb: list[str]
    copies: list[str]
    records: list[dict[str, Any]]  # each has a `kind` and its `fields`
    images: list[dict[str, str]]
    attachments: list[dict[str, str]]
    standard_numbers: list[str]
    document_numbers: list[str]
    fields: dict[str, str]
    fetched_at: float
    first_seen: datetime  # when it was first on topic; or first read, if it never was
    html: str = ""  # the text with its structure and pictures, sanitised; no table holds it
    summary: str = ""  # made when it is asked for, like `html`
    tags: list[str] = field(default_factory=list)

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        """From a row of the `articles` view."""
        parts = {part["part"]: part["text"] for part in row["parts"] or ()}
        details = json.loads(row["details"] or "{}")
        return cls(
            **{name: row[name] for name in _AS_STORED},
            **{name: details.get(name, []) for name in _LISTED_DETAILS},
            text="\n".join(filter(None, [row["text"], *(parts[number] for number in sorted(parts))])),
            categories=json.loads(row["categories"] or "{}"),
            first_seen=datetime.fromtimestamp(row["first_seen"], UTC),
            copies=sorted(row["copies"] or ()),
            records=json.loads(row["records"] or "[]"),
            fields=details.get("fields", {}),
        )


_AS_STORED = (
    "url", "title", "author", "source", "date", "score", "relevant", "pagerank", "site", "language",
    "file_type", "time", "breadcrumb", "fetched_at",
)  # fmt: skip
_LISTED_DETAILS = ("images", "attachments", "standard_numbers", "document_numbers")


def current_articles(store: Store, off_topic_too: bool = False, since: datetime | None = None) -> Iterator[Article]:
    return map(Article.from_row, store.rows(f"SELECT * FROM articles WHERE {chosen(off_topic_too, since)}"))


def chosen(off_topic_too: bool, since: datetime | None) -> str:
    """A SQL condition on the `articles` view."""
    return ("true" if off_topic_too else "relevant") + (f" AND first_seen >= {since.timestamp()}" if since else "")


def articles_at(store: Store, urls: Iterable[str]) -> list[Article]:
    return [Article.from_row(row) for row in store.rows(f"SELECT * FROM articles WHERE {id_among(urls)}")]


def id_among(urls: Iterable[str]) -> str:
    """A SQL condition for these URLs. It holds only their hashes, so no URL is ever read as SQL."""
    ids = ", ".join(str(url_id(url)) for url in urls)
    return f"id IN ({ids})" if ids else "false"
