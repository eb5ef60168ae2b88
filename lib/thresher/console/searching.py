"""A search as the page, the feed and the API all take it from an address."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, Literal

from fastapi import Depends
from pydantic import BaseModel, BeforeValidator, Field

from thresher.console.services import Console, Services
from thresher.errors import ThresherError
from thresher.library.labels import labels_asked
from thresher.search.connection import SEARCH_SECONDS
from thresher.search.query import MAX_DEPTH, MAX_LENGTH, MAX_LIMIT, NoIndexError, Query, QueryError
from thresher.search.results import Results
from thresher.when import parse_when

Day = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]  # a form sends its empty fields too
FILTERS = ("site", "file_type", "category", "date_from", "date_to", "since", "tag", "field", "published")


class SearchUnavailableError(ThresherError):
    """The index is at fault, and not the query."""


async def _take_search_slot(console: Console) -> AsyncIterator[None]:
    """Requests wait here without a thread, so an OpenSearch that hangs leaves threads for the other pages."""
    try:
        async with asyncio.timeout(SEARCH_SECONDS):
            await console.search_slots.acquire()
    except TimeoutError:
        raise SearchUnavailableError("search is not available just now") from None
    try:
        yield
    finally:
        console.search_slots.release()


USES_OPENSEARCH = [Depends(_take_search_slot, scope="function")]  # the `dependencies` of every route that does


@contextmanager
def search_failures() -> Iterator[None]:
    try:
        yield
    except (QueryError, NoIndexError):
        raise
    except ThresherError as error:
        raise SearchUnavailableError(str(error)) from None


class Search(BaseModel):
    q: str = Field("", description=f"What one would type; at most {MAX_LENGTH:,} characters.")
    limit: int = Field(10, description=f"How many results; at most {MAX_LIMIT:,}.")
    offset: int = Field(0, description=f"How many to pass over. With the limit, at most {MAX_DEPTH:,}.")
    order: Literal["best", "newest"] = Field("best", description="By best match, or by date.")
    site: str = Field("", description="Only this site, as the facets name it.")
    file_type: str = Field("", description="Only this type, such as html or pdf.")
    category: list[str] = Field([], description="FACET:CATEGORY, once for each facet.", max_length=50)
    date_from: Day = Field(None, description="The earliest date, as YYYY-MM-DD.")
    date_to: Day = Field(None, description="The latest date.")
    since: str = Field("", description="Only articles first seen since a date, an ISO time, or 24h or 7d ago.")
    tag: list[str] = Field([], description="Only the library's articles with this tag.", max_length=50)
    field: list[str] = Field([], description="NAME:VALUE, for a site template's own field.", max_length=50)
    published: bool = Field(False, description="Only what the editor has published.")
    strict: bool = Field(False, description="Only true matches: no correction, and no partial matches.")
    facets: bool = Field(False, description="Add counts by category, site, year and file type.")
    sites: int = Field(30, description="How many sites the counts name.", ge=1, le=MAX_DEPTH)
    explain: bool = Field(False, description="Divide each score into BM25, relevance and PageRank.")

    @property
    def categories(self) -> dict[str, str]:
        if not all(":" in chosen for chosen in self.category):
            raise QueryError("a category is written as FACET:CATEGORY")
        return dict(chosen.split(":", 1) for chosen in self.category)

    @property
    def is_narrowed(self) -> bool:
        return any(getattr(self, name) for name in FILTERS)

    @property
    def query(self) -> Query:
        return Query(
            self.q, self.limit, self.offset, self.order, self.site or None, self.file_type or None, self.categories,
            self.date_from, self.date_to, self.explain, self.facets, self.sites,
            since=parse_when(self.since) if self.since.strip() else None,
            tags=list(filter(str.strip, self.tag)),
            fields={label.name: label.value for label in labels_asked(field=self.field)},
            published=self.published, strict=self.strict,
        )  # fmt: skip

    def run(self, services: Services, counted: bool) -> Results:
        """A `counted` search adds to the frequent queries, unless it only pages through or narrows another."""
        query = self.query
        with search_failures():
            results = services.searcher.search(query)
        if counted and not (self.offset or self.is_narrowed) and self.order == "best":
            services.usage.searched(results.corrected or self.q, 0 if results.partial else results.total)
        return results
