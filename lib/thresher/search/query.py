"""A search as its user asked for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from thresher.errors import ThresherError
from thresher.messages import N_

MAX_LENGTH = 1000  # characters: a pasted paragraph fits
MAX_LIMIT = 1000
MAX_DEPTH = 10_000  # OpenSearch's own `index.max_result_window`
_NO_INDEX = N_("nothing is indexed yet: run `thresher crawl {root}`, or `thresher index` if it has been crawled")


class QueryError(ThresherError):
    """The query is at fault, and not the index."""


class NoIndexError(ThresherError):
    """There is nothing to search yet."""

    def __init__(self, workspace: Path) -> None:
        super().__init__(_NO_INDEX, root=workspace)


@dataclass(frozen=True)
class Query:
    text: str = ""
    limit: int = 10
    offset: int = 0
    order: Literal["best", "newest"] = "best"
    site: str | None = None
    file_type: str | None = None
    categories: Mapping[str, str] = field(default_factory=dict)  # by facet
    date_from: date | None = None  # both ends are included
    date_to: date | None = None
    explain: bool = False
    facets: bool = False
    sites: int = 30  # how many of them the facets count
    since: datetime | None = None  # first seen then or later
    tags: Sequence[str] = ()
    fields: Mapping[str, str] = field(default_factory=dict)  # a template's own, such as a standard's status
    published: bool = False  # only what the editor has published
    strict: bool = False  # only true matches: nothing is corrected, and no page with some of the words stands in

    def __post_init__(self) -> None:
        if len(self.text) > MAX_LENGTH:
            raise QueryError(
                "the query has {count:,} characters, and the most is {most:,}",
                count=len(self.text),
                most=MAX_LENGTH,
            )
        if not 0 <= self.limit <= MAX_LIMIT:
            raise QueryError("the limit must be from 0 to {most:,}, not {limit}", most=MAX_LIMIT, limit=self.limit)
        if self.offset < 0:
            raise QueryError("the offset must not be negative, as {offset} is", offset=self.offset)
        if self.offset + self.limit > MAX_DEPTH:
            raise QueryError("only the first {most:,} results can be paged through: narrow the search", most=MAX_DEPTH)
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise QueryError(
                "the dates are the wrong way round: {first} is after {last}",
                first=str(self.date_from),
                last=str(self.date_to),
            )
        if self.order not in ("best", "newest"):
            raise QueryError("the order must be best or newest, not {order!r}", order=self.order)
