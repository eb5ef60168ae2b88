"""Articles that the editor has corrected, published or turned down.

Once an article is corrected or published, the copy is the editor's: a recrawl only raises `original_changed`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update
from xxhash import xxh3_64_hexdigest

from thresher.errors import StaleError
from thresher.library.body import pictures_in, with_addresses
from thresher.library.content import CATEGORY, DERIVED, DETAILS, Content, is_detail, lines_of
from thresher.library.database import Database
from thresher.library.files import File, files_of, html_columns, list_files, pointing_to
from thresher.library.history import Action, Version, note_review
from thresher.library.labels import Label, count_labels, save_labels
from thresher.library.outbox import add_event
from thresher.library.rereading import MIGRATED_AT, has_other_fields, is_only_reread, snapshot_after
from thresher.library.schema import ARTICLES, QUEUE, Status, listing_day, now
from thresher.web.urls import url_id

_COLUMN = ARTICLES.c
_WATCHED = _COLUMN.status.in_(("pending", "published"))
_FACTS = ("score", "relevant", "pagerank", "site", "language", "file_type", "breadcrumb", "copies", "records", "images")


@dataclass(frozen=True)
class Review:
    url: str
    content: Content
    original_digest: str | None  # of the crawled version that the editor last saw; None once the page is gone
    # That version's `snapshot`, once the copy is the editor's. Format 1 did not keep those that were corrected.
    original: dict[str, str | None] | None = None
    status: Status = "pending"
    corrected: list[str] = field(default_factory=list)  # names, as in `Content.flat`
    original_changed: bool = False
    published_at: datetime | None = None
    updated_at: datetime | None = None
    edited_at: datetime | None = None  # unlike `updated_at`, it stays when a file is stored
    first_seen: datetime | None = None
    files: list[File] = field(default_factory=list)  # once it has been published
    # What else the crawl knew of the version that the editor saw, such as its score. Exports give it.
    crawl_facts: dict[str, Any] | None = field(default=None, compare=False)
    id: int | None = field(default=None, compare=False)  # once it is stored

    @classmethod
    def untouched(cls, url: str, crawled: Content) -> Self:
        return cls(url, crawled, crawled.digest, first_seen=crawled.first_seen)._with_facts(crawled)

    @classmethod
    def from_row(cls, row: Row[Any], files: Iterable[File] = ()) -> Self:
        content = Content.from_columns(row._asdict() | {"html": row.source_html or row.html})
        return cls(content=content, files=list(files), id=row.id, **{name: getattr(row, name) for name in _STORED})

    def published_fields(self) -> dict[str, Any]:
        """As other systems get them, with `html` pointing to the stored files."""
        html, files = pointing_to(self.files, self.content.body), [file.described() for file in self.files]
        return self.content.columns() | {"html": html, "files": files}

    def exported(self) -> dict[str, Any]:
        """Every field of an exported article, as corrected, with `files` and `published_at`. It is ready for JSON."""
        facts = dict.fromkeys((*_FACTS, "fetched_at")) | (self.crawl_facts or {})
        pictures = pictures_in(self.content.body)  # what the editor has taken out stays out
        facts["images"] = [image for image in facts["images"] or () if image["url"] in pictures]
        facts["records"] = [] if "text" in self.corrected else facts["records"] or []
        moments = {name: (it := getattr(self, name)) and it.isoformat(timespec="seconds") for name in _MOMENTS}
        return {"url": self.url, **self.published_fields(), **facts, **moments}

    def announced(self) -> dict[str, Any]:
        """As a destination gets it: exported, but with the sites' own addresses, which hold outside the console."""
        return self.exported() | {"html": self.content.body}

    def is_corrected(self, name: str) -> bool:
        """`fields` stands for the numbers and all of a template's fields."""
        return any(map(is_detail, self.corrected)) if name == "fields" else name in self.corrected

    @property
    def version(self) -> str:
        """A change names this, so that it never undoes or publishes what its maker did not see."""
        content = self.content
        shown = [content.digest, content.file_names or "", content.categories, content.own_fields, str(self.edited_at)]
        return xxh3_64_hexdigest(json.dumps(shown, sort_keys=True).encode())

    def require_version(self, version: str | None) -> None:
        if version not in (None, self.version):
            raise self.stale()

    def stale(self) -> StaleError:
        name = (self.content.title or self.url)[:100]
        return StaleError("“{name}” has changed since it was shown, so nothing was done: reload it", name=name)

    def compared_with(self, crawled: Content | None) -> Self:
        """Given what its page says now. A copy that is not yet the editor's follows the page."""
        if crawled and crawled.first_seen and not (self.first_seen and self.first_seen <= crawled.first_seen):
            return replace(self, first_seen=crawled.first_seen).compared_with(crawled)
        digest = crawled.digest if crawled else None
        if crawled and self.original is None:
            content = replace(crawled, categories=self.content.categories)
            return replace(self, content=content, original_digest=digest, original_changed=False)._with_facts(crawled)
        if crawled is None or (original := self.original) is None:
            return replace(self, original_changed=digest != self.original_digest)
        if has_other_fields(original, crawled):
            return replace(self, original_changed=True)
        if digest == self.original_digest and original.get("files") in (None, crawled.file_names):
            completed = self._completed_from(crawled)
            return replace(completed, original=snapshot_after(original, crawled), original_changed=False)
        uncorrected = {name: it for name, it in self.content.fields.items() if name not in self.corrected}
        if is_only_reread(uncorrected | original, None if self.original_changed else self.edited_at, crawled):
            return self._completed_from(crawled).keep_copy(crawled)
        return replace(self, original_changed=True)

    def correct(self, typed: Mapping[str, str | None]) -> Self:
        if html := typed.get("html"):
            typed = {**typed, "html": with_addresses(html, {it.path: it.url for it in self.files if it.path})}
        changes = self.content.differences(typed, self.url)
        review = self._as_own_copy() if any(not name.startswith(CATEGORY) for name in changes) else self
        corrected = sorted({*self.corrected, *changes} - {"html"})
        return replace(review, content=self._changed(changes), corrected=corrected)

    def restore(self, earlier: Version) -> Self:
        return replace(self._as_own_copy(), content=earlier.content, corrected=earlier.corrected)

    def decide(self, status: Status) -> Self:
        if status == "published":
            return replace(self._as_own_copy(), status=status, published_at=self.published_at or now())
        return replace(self, status=status, published_at=None)

    def site_changes(self, crawled: Content) -> dict[str, tuple[list[str], list[str]]]:
        """The lines of each field that the site has changed, before and after. A correction is no such change."""
        before = self.content.fields | crawled.only(self.corrected)
        before |= {name: it for name, it in (self.original or {}).items() if name in self.corrected}
        pairs = {name: (lines_of(before[name]), lines_of(value)) for name, value in crawled.fields.items()}
        for name in ("files", "fields"):
            if (seen := (self.original or {}).get(name)) is not None:
                pairs[name] = lines_of(seen), lines_of(crawled.snapshot[name])
        return {name: (old, new) for name, (old, new) in pairs.items() if old != new}

    def keep_copy(self, crawled: Content | None) -> Self:
        """Leave the copy as it is, having seen what became of the page."""
        if crawled is None:
            return replace(self._as_own_copy(), original_digest=None, original_changed=False)
        return replace(self, original=crawled.snapshot, original_digest=crawled.digest, original_changed=False)

    def update_copy(self, crawled: Content) -> Self:
        """Take all that the page says now, but for the corrected fields."""
        content = crawled.changed(self.content.only(self.corrected))
        return replace(self.keep_copy(crawled), content=content)._with_facts(crawled)

    def take_field(self, crawled: Content, name: str) -> Self:
        """Take one field as the page has it now, in place of any correction."""
        content = self.content.with_details_of(crawled) if name == "fields" else self._changed(crawled.only([name]))
        seen = {name: crawled.snapshot[name]}
        if name == "text":
            content, seen["files"] = replace(content, attachments=crawled.attachments), crawled.file_names
        corrected = [it for it in self.corrected if not (is_detail(it) if name == "fields" else it == name)]
        review = replace(self, content=content, corrected=corrected, original=(self.original or {}) | seen)
        return review if review.site_changes(crawled) else review.keep_copy(crawled)

    def make_again(self, name: str) -> Self:
        """Let the summary, or the tags, follow the text again."""
        corrected = [it for it in self.corrected if it != name]
        return replace(self, content=self.content.made_again(name), corrected=corrected)

    def _changed(self, changes: Mapping[str, str | None]) -> Content:
        return self.content.changed(self.content.only({*self.corrected} & {*DERIVED}) | dict(changes))

    def _with_facts(self, crawled: Content) -> Self:
        if (article := crawled.crawled) is None:
            return self
        return replace(self, crawl_facts={name: getattr(article, name) for name in (*_FACTS, "fetched_at")})

    def _completed_from(self, crawled: Content) -> Self:
        """From a page that has not changed. Format 1 kept neither its numbers nor its template's fields."""
        if MIGRATED_AT not in (self.original or {}):
            return self._with_facts(crawled)
        content = self.content.with_details_of(crawled).changed(self.content.only([*filter(is_detail, self.corrected)]))
        return replace(self, content=content)._with_facts(crawled)

    def _as_own_copy(self) -> Self:
        return self if self.original is not None else replace(self, original=self.content.snapshot)


_STORED = [name for name in Review.__dataclass_fields__ if name not in ("content", "files", "id")]
_MOMENTS = ("published_at", "first_seen")


class Undecided(NamedTuple):
    """An article that the editor has corrected or returned to the queue."""

    id: int
    url: str
    categories: dict[str, str]
    fields: dict[str, str]


@dataclass(frozen=True)
class ReviewFilter:
    """A choice among the library's articles."""

    status: Status | None = None
    original_changed: bool = False
    since: datetime | None = None
    title: str = ""
    labels: tuple[Label, ...] = ()
    first_seen_since: datetime | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.status:
            yield _COLUMN.status == self.status
        if self.original_changed:
            yield _COLUMN.original_changed & _WATCHED
        if self.since:
            yield _COLUMN.updated_at >= self.since
        if self.first_seen_since:
            yield _COLUMN.first_seen >= self.first_seen_since
        if self.title:
            yield _COLUMN.title.icontains(self.title, autoescape=True)
        yield from (_COLUMN.id.in_(label.articles) for label in self.labels)


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def at(self, urls: Iterable[str]) -> dict[str, Review]:
        with self._database.reading() as connection:
            rows = connection.execute(select(ARTICLES).where(_COLUMN.url_id.in_(map(url_id, urls))))
            return {review.url: review for review in _with_files(connection, rows.all())}

    def with_id(self, key: int) -> Review:
        """By its `url_id`."""
        with self._database.reading() as connection:
            return _with_files(connection, [connection.execute(select(ARTICLES).where(_COLUMN.url_id == key)).one()])[0]

    def save(self, reviews: Iterable[Review], action: Action | None = None) -> None:
        """All of them, or none if another has saved one since it was read. `action` is for the history."""
        with self._database.writing() as connection:
            for review in reviews:
                before = published_review(connection, review.url)
                _save(connection, review, action)
                _announce(connection, before, published_review(connection, review.url))

    def count(self, selection: ReviewFilter) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(ARTICLES).where(*selection.conditions())) or 0

    def listed(self, selection: ReviewFilter, offset: int = 0, limit: int | None = None) -> Iterator[Review]:
        """The latest change first; but from a time on, the earliest first, as a system that follows them wants."""
        order = [_COLUMN.updated_at, _COLUMN.id] if selection.since else [_COLUMN.edited_at.desc(), _COLUMN.id.desc()]
        query = select(ARTICLES).where(*selection.conditions()).order_by(*order).offset(offset).limit(limit)
        for rows in self._database.batches(query):
            with self._database.reading() as connection:
                reviews = _with_files(connection, rows)
            yield from reviews

    def labels(self, kind: str, status: Status, within: Iterable[Label] = ()) -> dict[Label, int]:
        with self._database.reading() as connection:
            return count_labels(connection, kind, status, within)

    def with_ids(self, keys: Iterable[int]) -> Iterator[Review]:
        """By `url_id`, and without their files."""
        for rows in self._database.batches(select(ARTICLES).where(_COLUMN.url_id.in_(keys))):
            yield from map(Review.from_row, rows)

    def ids(self) -> set[int]:
        """The `url_id` of every article here."""
        with self._database.reading() as connection:
            return set(connection.scalars(select(_COLUMN.url_id)))

    def undecided(self) -> list[Undecided]:
        """The latest change first."""
        query = select(_COLUMN.url_id, _COLUMN.url, _COLUMN.categories, _COLUMN.fields).where(
            _COLUMN.status == "pending"
        )
        with self._database.reading() as connection:
            return [Undecided(*row) for row in connection.execute(query.order_by(_COLUMN.updated_at.desc()))]

    def watched_ids(self) -> list[int]:
        """The `url_id` of each article whose original matters to the editor."""
        with self._database.reading() as connection:
            return list(connection.scalars(select(_COLUMN.url_id).where(_WATCHED)))

    def flag_changes(self, originals: Mapping[int, Content | None]) -> None:
        """Given what pages say now, by `url_id`, flag those that differ from what the editor saw."""
        with self._database.writing() as connection:
            for row in connection.execute(select(ARTICLES).where(_COLUMN.url_id.in_(originals))).all():
                review = (stored := Review.from_row(row)).compared_with(originals[row.url_id])
                if all(
                    getattr(review, it) == getattr(row, it) for it in ("original_changed", "original", "first_seen")
                ):
                    continue
                values = {name: getattr(review, name) for name in _STORED if name.startswith(("original", "crawl"))}
                values |= {"first_seen": review.first_seen, "updated_at": row.updated_at}
                if review.content != stored.content:  # a copy of format 1 has been completed
                    details = {name: it for name, it in review.content.columns().items() if name in DETAILS}
                    values |= details | {"updated_at": now()}
                    save_labels(connection, row.id, review.content, review.status)
                connection.execute(update(ARTICLES).where(_COLUMN.id == row.id).values(values))


def published_review(connection: Connection, url: str) -> Review | None:
    rows = connection.execute(select(ARTICLES).where(_COLUMN.url_id == url_id(url), _COLUMN.status == "published"))
    return next(iter(_with_files(connection, rows.all())), None)


def _announce(connection: Connection, before: Review | None, after: Review | None) -> None:
    """Given an article as it was and is published. A withdrawal tells what readers saw, and no later draft."""
    if before and not after:
        add_event(connection, "withdrawn", url_id(before.url), before.announced())
    elif after and not (before and before.content.columns() == after.content.columns()):
        add_event(connection, "updated" if before else "published", url_id(after.url), after.announced())


def _with_files(connection: Connection, rows: Sequence[Row[Any]]) -> list[Review]:
    files = files_of(connection, (row.url_id for row in rows))
    return [Review.from_row(row, files[row.url_id]) for row in rows]


def _save(connection: Connection, review: Review, action: Action | None) -> None:
    key = url_id(review.url)
    row = connection.execute(select(ARTICLES).where(_COLUMN.url_id == key)).first()
    if (row.edited_at if row else None) != review.edited_at:
        raise review.stale()
    note_review(connection, Review.from_row(row) if row else None, review, action)
    this, moment = update(ARTICLES).where(_COLUMN.url_id == key), now()
    values = {name: getattr(review, name) for name in _STORED} | review.content.columns()
    values |= {"url_id": key, "source_html": None, "updated_at": moment, "edited_at": moment}
    values["listed_on"] = listing_day(review.content.date, review.published_at)
    values["first_seen"] = review.first_seen or moment  # its page went before the editor decided
    connection.execute(this if review.edited_at else insert(ARTICLES), values)
    article_id = review.id or connection.execute(select(_COLUMN.id).where(_COLUMN.url_id == key)).one().id
    save_labels(connection, article_id, review.content, review.status)
    if review.status == "published" or review.files:
        list_files(connection, key, review.content)
        connection.execute(this, html_columns(connection, key, values["html"]) | {"updated_at": moment})
    connection.execute(delete(QUEUE).where(QUEUE.c.url_id == key))
