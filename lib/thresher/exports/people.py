"""Spreadsheets for people: headings in their language, and a column for each facet and each field."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import count
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

from thresher.exports.headings import COMPANY_FIELDS, FACETS, STATUSES
from thresher.exports.sheets import Row
from thresher.exports.tables import MOST_FIELDS, Table
from thresher.messages import msg
from thresher.translation import Language

if TYPE_CHECKING:
    from thresher.library.records import Record


class _Column(NamedTuple):
    group: int  # columns stand in the order of their groups
    heading: str


_Cells = dict[_Column, Any]
_LEADING, _FACETS, _ABOUT, _FIELDS, _OTHER_FIELDS, _TRAILING = range(6)


def articles_for_people(table: Table, language: Language) -> Table:
    said = language.translate
    leading = {"title": msg("Title"), "date": msg("Date"), "source": msg("Source"), "author": msg("Author")}
    about = {"summary": msg("Summary"), "tags": msg("Tags")}
    about |= {"standard_numbers": msg("Standard number"), "document_numbers": msg("Document number")}
    trailing = (
        {"published_at": msg("Published on")} if "published_at" in table.columns else {"relevant": msg("On topic")}
    )
    trailing |= {"first_seen": msg("First seen"), "score": msg("Relevance"), "url": msg("Address"), "text": msg("Text")}
    groups = ((_LEADING, leading), (_ABOUT, about), (_TRAILING, trailing))
    fixed = {name: _Column(group, said(heading)) for group, named in groups for name, heading in named.items()}

    def cells(row: Row) -> _Cells:
        shown = {
            **row,
            **{name: ", ".join(row[name]) for name in ("tags", "standard_numbers", "document_numbers")},
            **{name: _local(row.get(name)) for name in ("published_at", "first_seen")},
            "relevant": said(msg("Yes") if row["relevant"] else msg("No")),
            "score": row["score"] and round(row["score"], 2),
        }
        return (
            {column: shown[name] for name, column in fixed.items()}
            | {_Column(_FACETS, said(FACETS.get(facet, facet))): it for facet, it in row["categories"].items()}
            | {_Column(_FIELDS, name): value for name, value in row["fields"].items()}
        )

    return _laid_out(map(cells, table.rows), fixed.values(), language)


def records_for_people(records: Iterable["Record"], language: Language) -> Table:
    said = language.translate
    status, pages = _Column(_TRAILING, said(msg("Decision"))), _Column(_TRAILING, said(msg("Source")))

    def cells(record: "Record") -> _Cells:
        known: Mapping[str, str] = COMPANY_FIELDS if record.kind == "company" else {}
        own = {
            _Column(_LEADING if name == "name" and known else _FIELDS, said(known.get(name, name))): value
            for name, value in record.fields.items()
        }
        return own | {status: said(STATUSES[record.status]), pages: list(dict.fromkeys(record.urls))}

    return _laid_out(map(cells, records), (status, pages), language)


def _laid_out(rows: Iterable[_Cells], fixed: Iterable[_Column], language: Language) -> Table:
    """The columns are known only after the last row, so the rows wait in a file."""
    spool, seen, total = TemporaryFile(), Counter(dict.fromkeys(fixed, 0)), 0  # noqa: SIM115 (the rows close it)
    for row in rows:
        pickle.dump(row, spool)
        seen.update(row.keys())
        total += 1
    rare = set([it for it, _ in seen.most_common() if it.group == _FIELDS][MOST_FIELDS:])
    other = _Column(_OTHER_FIELDS, language.translate(msg("Further fields")))
    headings = _distinct(sorted([it for it in seen if it not in rare] + [other] * bool(rare), key=lambda it: it.group))

    def read() -> Iterator[Row]:
        with spool:
            spool.seek(0)
            for _ in range(total):
                row: _Cells = pickle.load(spool)
                row[other] = [f"{column.heading}: {value}" for column, value in row.items() if column in rare]
                yield {headings[column]: value for column, value in row.items() if column in headings}

    return Table(list(headings.values()), read(), for_people=True)


def _distinct(columns: Iterable[_Column]) -> dict[_Column, str]:
    """A site's own heading may be one of Thresher's too. The later is numbered."""
    headings: dict[_Column, str] = {}
    for column in columns:
        spellings = (f"{column.heading} ({n})" if n > 1 else column.heading for n in count(1))
        headings[column] = next(it for it in spellings if it not in headings.values())
    return headings


def _local(moment: str | None) -> str | None:
    return moment and f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
