"""What can be exported as rows, and the writing of those rows in each format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING, Literal, NamedTuple

from thresher.exports.sheets import Row, write_csv, write_xlsx
from thresher.jsonl import write_row
from thresher.tables.articles import Article

if TYPE_CHECKING:  # exporting the crawl need not wait for SQLAlchemy to load
    from thresher.library.records import RecordFilter, Records
    from thresher.library.reviews import Review

RowFormat = Literal["jsonl", "csv", "xlsx"]

# Programs rely on the order of these columns, so a new one goes at the end.
_CONTENT = ("url", "title", "text", "author", "source", "date")
_DETAILS = ("first_seen", "standard_numbers", "document_numbers", "fields")
_ARTICLE = (*_CONTENT, "score", "relevant", "pagerank", "categories", *_DETAILS)
_PUBLISHED = (*_CONTENT, "categories", "published_at", *_DETAILS, "summary", "tags")
_RECORD = ("id", "kind", "status", "urls")
MOST_FIELDS = 200  # the tables of many sites have no end of headings: the rarest share the column `other`


class Table(NamedTuple):
    columns: Sequence[str]  # of a spreadsheet; JSON Lines has every key of a row
    rows: Iterable[Row]
    for_people: bool = False


def crawled_articles(articles: Iterable[Article]) -> Table:
    return Table(_ARTICLE, map(article_row, articles))


def article_row(article: Article) -> Row:
    first_seen = article.first_seen.isoformat(timespec="seconds")
    return {name: getattr(article, name) for name in article.__slots__} | {"first_seen": first_seen}


def published_articles(reviews: Iterable["Review"]) -> Table:
    return Table(_PUBLISHED, (review.exported() for review in reviews))


def library_records(records: "Records", selection: "RecordFilter") -> Table:
    """A column for each field, which takes one pass over the records to find."""
    names = Counter(name for record in records.listed(selection) for name in record.fields)
    common = {name for name, _ in names.most_common(MOST_FIELDS)} - {*_RECORD, "other"}

    def rows() -> Iterator[Row]:
        for record in records.listed(selection):
            own = {name: value for name, value in record.fields.items() if name in common}
            other = {name: value for name, value in record.fields.items() if name not in common}
            yield own | {name: getattr(record, name) for name in _RECORD} | ({"other": other} if other else {})

    other = ["other"] if len(common) < len(names) else []
    return Table([*(name for name in names if name in common), *other, *_RECORD], rows())


def write_table(stream: IO[bytes], table: Table, file_format: RowFormat) -> int:
    """Returns the number of rows."""
    written = 0

    def counted() -> Iterator[Row]:
        nonlocal written
        for row in table.rows:
            written += 1
            yield row

    if file_format == "jsonl":
        for row in counted():
            write_row(stream, row)
    else:
        (write_csv if file_format == "csv" else write_xlsx)(stream, table.columns, counted(), table.for_people)
    return written
