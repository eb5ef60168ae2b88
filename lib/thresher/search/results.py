"""What a search answers. All text is plain; highlights are ranges of characters beside it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Range = tuple[int, int]  # start and end, in code points, as in a Python slice


class Count(NamedTuple):
    value: str
    pages: int


class MissingNumber(NamedTuple):
    """A standard's or a document's number that no page has."""

    number: str
    other_editions: list[str]  # those that pages do have, with another year


class Explanation(NamedTuple):
    """Three parts that add up to the score."""

    bm25: float
    relevance: float
    pagerank: float


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    title_highlights: list[Range]
    snippet_highlights: list[Range]
    in_attachment: bool  # the snippet is from one
    author: str | None
    source: str | None
    date: str | None
    site: str
    file_type: str
    language: str | None
    categories: dict[str, str]
    copies: list[str]
    relevance: float
    pagerank: float
    fetched_at: str  # ISO 8601, in UTC
    first_seen: str
    explanation: Explanation | None = None

    def to_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return values | {"explanation": self.explanation and self.explanation._asdict()}


@dataclass(frozen=True)
class Facets:
    """Counts over all the results: the commonest values first, and the latest years."""

    site: list[Count] = field(default_factory=list)
    file_type: list[Count] = field(default_factory=list)
    year: list[Count] = field(default_factory=list)
    categories: dict[str, list[Count]] = field(default_factory=dict)  # by facet
    has_more_sites: bool = False

    def to_json(self) -> dict[str, Any]:
        def listed(counts: list[Count]) -> list[dict[str, Any]]:
            return [{"value": value, "count": pages} for value, pages in counts]

        return {
            "site": listed(self.site),
            "file_type": listed(self.file_type),
            "year": listed(self.year),
            "categories": {facet: listed(counts) for facet, counts in self.categories.items()},
            "has_more_sites": self.has_more_sites,
        }


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    facets: Facets | None = None
    partial: bool = False  # no page matches well, so these have some of the words
    corrected: str | None = None  # what was searched for in place of the query as typed
    missing_numbers: list[MissingNumber] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "hits": [hit.to_json() for hit in self.hits],
            "partial": self.partial,
            "corrected": self.corrected,
            "missing_numbers": [missing._asdict() for missing in self.missing_numbers],
            "facets": self.facets and self.facets.to_json(),
        }
