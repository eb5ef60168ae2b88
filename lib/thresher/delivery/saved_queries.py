"""A search as it is saved: what chooses its articles, and not how they are shown."""

from datetime import date
from typing import Any

from thresher.search.query import Query

_CHOOSING = ("text", "site", "file_type", "categories", "date_from", "date_to", "tags", "fields", "published")


def saved_form(query: Query) -> dict[str, Any]:
    values = {name: getattr(query, name) for name in _CHOOSING} | {"tags": list(query.tags)}
    return {name: it.isoformat() if isinstance(it, date) else it for name, it in values.items() if it}


def query_of(saved: dict[str, Any]) -> Query:
    days: dict[str, Any] = {name: date.fromisoformat(it) for name, it in saved.items() if name.startswith("date_")}
    return Query(**saved | days)


def is_of_the_library(saved: dict[str, Any]) -> bool:
    """Such a search gains a match when an article is published, and not when it is first seen."""
    return bool(saved.get("published") or saved.get("tags"))
