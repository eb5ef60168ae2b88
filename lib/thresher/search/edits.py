"""What the editor has done in the library, as search needs to know it."""

import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from thresher.page.metadata.numbers import document_numbers, standard_numbers
from thresher.search.document import Document
from thresher.web.urls import site_of
from thresher.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from thresher.library.database import Database
    from thresher.library.reviews import Review

_CLOCK_STEP_NS = 50_000_000  # two writes this close may leave a file with one time


class Edits:
    """SQLAlchemy is loaded only where there is a library."""

    def __init__(self, workspace: WorkspaceFolder) -> None:
        self._url, self._file = workspace.library_url, workspace.library_file
        self._last: tuple[object, str] = (None, "")

    def state(self) -> str:
        """It changes with any article, and when a backup is restored. It is empty while there is none."""
        if not self._file:
            return self._read_state()
        try:
            status = self._file.stat()
        except FileNotFoundError:
            return ""
        seen, (known, state) = (status.st_ino, status.st_size, status.st_ctime_ns), self._last
        if seen != known or self._file.with_name(f"{self._file.name}-wal").exists():
            is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_STEP_NS
            state = self._read_state()
            self._last = seen if is_settled else None, state
        return state

    def times(self) -> dict[int, str]:
        """When each article last changed, by `url_id`."""
        from thresher.library.changes import change_times

        return change_times(self._database)

    def reviews(self, keys: Iterable[int]) -> Iterator["Review"]:
        from thresher.library.reviews import Reviews

        return Reviews(self._database).with_ids(keys)

    def _read_state(self) -> str:
        from thresher.library.changes import articles_state

        return articles_state(self._database) if self._database.exists() else ""

    @cached_property
    def _database(self) -> "Database":
        from thresher.library.database import Database

        held = ExitStack()
        weakref.finalize(self, held.close)
        return held.enter_context(Database(self._url))


def edited_document(review: "Review", crawled: dict[str, Any] | None) -> Document:
    """The editor's copy, with what else the crawl's document says, if there is one."""
    from thresher.library.content import Content

    known = (review.crawl_facts or {}) | (crawled or {})
    content = review.content
    if crawled and review.original is None:  # the copy is not yet the editor's, and follows the page
        said = {name: crawled[name] for name in ("title", "author", "source", "date", "text")}
        content = review.compared_with(Content(**said, own_fields=content.own_fields)).content
    words = f"{content.title}\n{content.text}"
    is_reworded = review.original is None or bool({"title", "text"} & {*review.corrected})

    def numbers(name: str, in_text: list[str]) -> list[str]:
        return in_text if is_reworded and name not in review.corrected else getattr(content, name) or in_text

    changed_at = review.updated_at.timestamp() if review.updated_at else 0.0
    return Document(
        review.url,
        content.title,
        content.text,
        content.author,
        content.source,
        content.date,
        site=known.get("site") or site_of(review.url),
        file_type=known.get("file_type") or "html",
        language=known.get("language"),
        categories=content.categories,
        standard_numbers=numbers("standard_numbers", standard_numbers(words)),
        document_numbers=numbers("document_numbers", document_numbers(words)),
        copies=known.get("copies") or [],
        attached=known.get("attached") or [],
        tags=review.content.tags,
        typed_tags=review.content.tags if "tags" in review.corrected else [],
        fields=content.own_fields,
        relevance=known.get("relevance", 0.0),
        pagerank=known.get("pagerank") or 0.0,
        importance=known.get("importance", 0.0),
        fetched_at=datetime.fromisoformat(crawled["fetched_at"]).timestamp() if crawled else changed_at,
        first_seen=datetime.fromisoformat(known["first_seen"]) if known.get("first_seen") else review.first_seen,
    )
