"""Company and table records, as the editor searches, merges and publishes them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, func, select, update
from xxhash import xxh3_64_hexdigest

from thresher.errors import StaleError, ThresherError
from thresher.library.companies import company_key, folded, merged_fields
from thresher.library.database import Database
from thresher.library.history import note
from thresher.library.schema import RECORDS, Status

Kind = Literal["company", "table"]
Chosen = Mapping[int, str | None]  # ids, each with the version that was seen, if it is to be checked
_COLUMN = RECORDS.c
_STANDING = _COLUMN.merged_into.is_(None)


@dataclass(frozen=True)
class SourceChange:
    """What has become of a record, or of one that was merged into it, on its page."""

    url: str
    before: dict[str, str]
    after: dict[str, str] | None  # None when the site no longer has it


@dataclass(frozen=True)
class Record:
    id: int
    kind: Kind
    status: Status
    fields: dict[str, str]
    urls: list[str]  # its own page, then those of the records merged into it
    original_changed: bool
    changes: list[SourceChange]
    updated_at: datetime
    version: str


@dataclass(frozen=True)
class RecordFilter:
    kind: Kind | None = None
    status: Status | None = None
    words: str = ""
    namesakes: bool = False  # only companies that seem to be there more than once
    original_changed: bool = False
    id: int | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        yield _STANDING
        if self.id is not None:
            yield _COLUMN.id == self.id
        if self.kind:
            yield _COLUMN.kind == self.kind
        if self.status:
            yield _COLUMN.status == self.status
        for word in folded(self.words).split():
            yield _COLUMN.words.contains(word, autoescape=True)
        if self.namesakes:
            repeated = select(_COLUMN.company_key).where(_STANDING).group_by(_COLUMN.company_key)
            yield _COLUMN.company_key.in_(repeated.having(func.count() > 1).correlate(None))
        if self.original_changed:
            heads = select(func.coalesce(_COLUMN.merged_into, _COLUMN.id)).where(_COLUMN.original_changed)
            yield _COLUMN.id.in_(heads.correlate(None))


class Records:
    """Each change is made to all the chosen records, or to none."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, selection: RecordFilter) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(RECORDS).where(*selection.conditions())) or 0

    def ids(self, selection: RecordFilter) -> Sequence[int]:
        with self._database.reading() as connection:
            return connection.scalars(select(_COLUMN.id).where(*selection.conditions()).order_by(_COLUMN.id)).all()

    def listed(self, selection: RecordFilter, offset: int = 0, limit: int | None = None) -> Iterator[Record]:
        order = [_COLUMN.company_key, _COLUMN.id] if selection.namesakes else [_COLUMN.id]
        query = select(RECORDS).where(*selection.conditions()).order_by(*order).offset(offset).limit(limit)
        for rows in self._database.batches(query):
            with self._database.reading() as connection:
                records = _with_members(connection, rows)
            yield from records

    def decide(self, chosen: Chosen, status: Status) -> int:
        """A decision on a merged record holds for each of its members, also when they are separated again."""
        with self._database.writing() as connection:
            records = _current(connection, chosen)
            connection.execute(update(RECORDS).where(_members_of(records)).values(status=status))
            note(connection, status, records=(it.id for it in records))
        return len(records)

    def merge(self, chosen: Chosen) -> Record:
        """Into the earliest, or the earliest that is published, which is returned. Each keeps its own status."""
        with self._database.writing() as connection:
            records = sorted(_current(connection, chosen), key=lambda it: (it.status != "published", it.id))
            if len(records) < 2 or any(it.kind != "company" for it in records):
                raise ThresherError("choose two or more companies to merge")
            if len({it.status == "rejected" for it in records}) > 1:
                raise ThresherError("a rejected company cannot be merged with one that is not: withdraw it first")
            head, *others = records
            connection.execute(update(RECORDS).where(_members_of(others)).values(merged_into=head.id))
            combine(connection, head.id)
            note(connection, "merged", records=(it.id for it in records))
        return head

    def separate(self, chosen: Chosen) -> Counter[Status]:
        """Returns how many records that gave, by status."""
        with self._database.writing() as connection:
            if not (merged := [it for it in _current(connection, chosen) if len(it.urls) > 1]):
                raise ThresherError("choose a merged company to separate")
            members = connection.execute(select(_COLUMN.id, _COLUMN.status).where(_members_of(merged))).all()
            connection.execute(update(RECORDS).where(_members_of(merged)).values(merged_into=None))
            for member in members:
                combine(connection, member.id)
            note(connection, "separated", records=(it.id for it in members))
        return Counter(member.status for member in members)

    def resolve(self, chosen: Chosen, take_changes: bool) -> int:
        """Answer the changes on the records' pages, by taking them or by keeping the fields as they are."""
        with self._database.writing() as connection:
            records = _current(connection, chosen)
            connection.execute(update(RECORDS).where(_members_of(records)).values(original_changed=False))
            note(connection, "updated" if take_changes else "kept", records=(it.id for it in records))
            if take_changes:
                changed = update(RECORDS).where(_members_of(records), _COLUMN.page_fields.is_not(None))
                connection.execute(changed.values(own_fields=_COLUMN.page_fields, page_fields=None))
                for record in records:
                    combine(connection, record.id)
        return len(records)


def combine(connection: Connection, head: int, **other_columns: Any) -> None:
    """Make a record's fields anew, from its own and its members'."""
    members = select(_COLUMN.kind, _COLUMN.own_fields).where((_COLUMN.id == head) | (_COLUMN.merged_into == head))
    rows = connection.execute(members.order_by(_COLUMN.id != head, _COLUMN.id)).all()
    columns = derived_columns(rows[0].kind, merged_fields(row.own_fields for row in rows))
    connection.execute(update(RECORDS).where(_COLUMN.id == head).values(columns | other_columns))


def derived_columns(kind: str, fields: Mapping[str, str]) -> dict[str, Any]:
    name = fields.get("name") if kind == "company" else None
    words = folded("\n".join(fields.values()))
    return {"fields": fields, "name": name, "company_key": company_key(name) if name else None, "words": words}


def _members_of(records: Sequence[Record]) -> ColumnElement[bool]:
    ids = [record.id for record in records]
    return _COLUMN.id.in_(ids) | _COLUMN.merged_into.in_(ids)


def _current(connection: Connection, chosen: Chosen) -> list[Record]:
    rows = connection.execute(select(RECORDS).where(_COLUMN.id.in_(chosen), _STANDING)).all()
    records = _with_members(connection, rows)
    versions = {record.id: record.version for record in records}
    if any(seen not in (None, versions.get(key)) for key, seen in chosen.items()):
        raise StaleError("a record has changed since it was shown, so nothing was done: reload it")
    return records


def _with_members(connection: Connection, heads: Sequence[Row[Any]]) -> list[Record]:
    groups = {head.id: [head] for head in heads}
    for member in connection.execute(select(RECORDS).where(_COLUMN.merged_into.in_(groups)).order_by(_COLUMN.id)):
        groups[member.merged_into].append(member)
    return list(map(_record, groups.values()))


def _record(rows: list[Row[Any]]) -> Record:
    head, urls = rows[0], [row.url for row in rows]
    flagged = (row for row in rows if row.original_changed)
    changes = [SourceChange(row.url, row.own_fields, row.page_fields if row.page_digest else None) for row in flagged]
    state = [(row.id, row.own_fields, row.page_fields, row.original_changed, str(row.updated_at)) for row in rows]
    version = xxh3_64_hexdigest(json.dumps(state).encode())
    return Record(head.id, head.kind, head.status, head.fields, urls, bool(changes), changes, head.updated_at, version)
