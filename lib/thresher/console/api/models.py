"""What the API takes and gives, as its OpenAPI description names it."""

from datetime import datetime
from typing import Annotated, Generic, Literal, Self, TypeVar

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from thresher.console.articles import MAX_BATCH
from thresher.console.guard import MAX_BODY
from thresher.errors import ThresherError
from thresher.library.reviews import Review
from thresher.library.schema import Status

Listed = TypeVar("Listed")
Key = TypeVar("Key")
Limit = Annotated[int, Query(ge=0, le=MAX_BATCH, description="How many to give.")]
RowId = Annotated[int, Field(ge=0, lt=2**31)]


class Strict(BaseModel):
    """A misspelt field is refused, where ignoring it would lose a correction."""

    model_config = ConfigDict(extra="forbid", str_max_length=MAX_BODY)  # a limit also refuses half a surrogate pair


class Failure(BaseModel):
    error: str


class Changed(BaseModel):
    changed: int


class Listing(BaseModel, Generic[Listed]):
    total: int
    items: list[Listed]


class ScoreParts(BaseModel):
    bm25: float
    relevance: float
    pagerank: float


class SearchHit(BaseModel):
    url: str
    title: str
    snippet: str = Field(description="Plain text.")
    score: float
    title_highlights: list[tuple[int, int]] = Field(description="The start and end of each match, in code points.")
    snippet_highlights: list[tuple[int, int]]
    in_attachment: bool = Field(description="The snippet is from an attachment.")
    author: str | None
    source: str | None
    date: str | None
    site: str
    file_type: str
    language: str | None
    categories: dict[str, str]
    copies: list[str] = Field(description="Other addresses of the same text.")
    relevance: float
    pagerank: float
    fetched_at: datetime
    first_seen: datetime
    explanation: ScoreParts | None


class FacetCount(BaseModel):
    value: str
    count: int


class FacetCounts(BaseModel):
    site: list[FacetCount]
    file_type: list[FacetCount]
    year: list[FacetCount]
    categories: dict[str, list[FacetCount]]
    has_more_sites: bool


class MissingNumber(BaseModel):
    number: str
    other_editions: list[str]


class SearchResults(BaseModel):
    total: int
    hits: list[SearchHit]
    partial: bool = Field(description="No page matches well, so these have some of the words.")
    corrected: str | None = Field(description="What was searched for in place of the query as typed.")
    missing_numbers: list[MissingNumber] = Field(description="The standards and documents named that no page has.")
    facets: FacetCounts | None


class Related(BaseModel):
    hits: list[SearchHit]


class Suggestions(BaseModel):
    suggestions: list[str]


class Attachment(BaseModel):
    url: str
    name: str


class File(Attachment):
    kind: Literal["picture", "attachment"]
    status: Literal["stored", "missing", "waiting"]
    path: str | None = Field(description="Where the console serves it, once it is stored.")
    problem: str | None = Field(description="Why it is missing.")


class Article(BaseModel):
    url: str
    status: Status
    title: str | None
    author: str | None
    source: str | None
    date: str | None
    time: str | None = Field(description="ISO 8601, where the page gives the time of day.")
    text: str = Field(description="Plain text, a paragraph a line.")
    html: str = Field(description="The same words as sanitised HTML. A stored file has its `path` as its address.")
    attachments: list[Attachment]
    files: list[File] = Field(description="Its pictures and attachments, once it has been published.")
    categories: dict[str, str]
    summary: str
    tags: list[str]
    standard_numbers: list[str]
    document_numbers: list[str]
    fields: dict[str, str] = Field(description="A site template's own, such as a standard's status.")
    corrected: list[str] = Field(description="The fields that the editor has corrected.")
    original_changed: bool = Field(description="The page has changed or gone since the editor saw it.")
    first_seen: datetime | None
    published_at: datetime | None
    updated_at: datetime | None
    version: str = Field(description="Send it with a change, to have that refused if the article has changed since.")

    @classmethod
    def of(cls, review: Review) -> Self:
        return cls.model_validate(vars(review) | review.published_fields() | {"version": review.version})


class Correction(Strict):
    """A field that is left out stays as it is, and null empties one."""

    title: str | None = None
    author: str | None = None
    source: str | None = None
    date: str | None = Field(None, examples=["2025-03-31"])
    text: str | None = Field(None, description="`html` follows it, and keeps its pictures and unchanged blocks.")
    html: str | None = Field(None, description="It is sanitised. If it has changed, `text` follows it.")
    categories: dict[str, str | None] = Field({}, description="By facet.")
    summary: str | None = Field(None, description="Until it is corrected, it follows the text. So do the tags.")
    tags: list[str] | None = None
    standard_numbers: list[str] | None = None
    document_numbers: list[str] | None = None
    fields: dict[str, str | None] = Field({}, description="By name. A new name adds a field.")
    status: Status | None = Field(None, description="Decide on the article in the same step.")
    version: str | None = Field(None, description="The version that the correction was made on.")


class Decision(Strict):
    urls: list[str]
    status: Status
    versions: dict[str, str] = Field({}, description="By URL, the version that was decided on.")


class RecordDecision(Strict):
    ids: list[RowId] = Field(max_length=MAX_BATCH)
    status: Status
    versions: dict[RowId, str] = Field({}, description="By id, the version that was decided on.")


def with_versions(keys: list[Key], versions: dict[Key, str]) -> dict[Key, str | None]:
    """A version under a mistyped key would check nothing, so it is refused."""
    if stray := versions.keys() - keys:
        raise ThresherError("versions names {key}, which is not decided on", key=str(stray.pop())[:200])
    return {key: versions.get(key) for key in keys}


class Choice(Strict):
    url: str = Field(max_length=8000)
    query: str = Field("", max_length=1000)


class CrawlOrder(Strict):
    refresh: bool = Field(False, description="Make every fetched page due now.")
    max_pages: int | None = Field(None, ge=1, le=10**9, description="The most page requests in this run.")
