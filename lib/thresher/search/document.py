"""What goes into the indexes."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True)
class Document:
    """An article. Its id in the index is `url_id(url)`."""

    url: str
    title: str | None
    text: str
    author: str | None = None
    source: str | None = None
    date: str | None = None  # YYYY-MM-DD
    site: str = ""
    file_type: str = "html"
    language: str | None = None
    categories: dict[str, str] = field(default_factory=dict)  # by facet
    standard_numbers: list[str] = field(default_factory=list)
    document_numbers: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)  # other URLs with the same text
    attached: list[str] = field(default_factory=list)  # the text of each attachment
    tags: list[str] = field(default_factory=list)
    typed_tags: list[str] = field(default_factory=list)  # the editor's, which need not be in the text
    fields: dict[str, str] = field(default_factory=dict)  # a template's own, such as a standard's status
    relevance: float = 0.0  # 0 to 1
    pagerank: float = 0.0
    importance: float = 0.0  # P = w1·relevance + w2·(PageRank scaled to 0…1)
    fetched_at: float = 0.0  # seconds since 1970
    first_seen: datetime | None = None
    stamp: int = 0  # a signed 64-bit digest of all the above, by which changes are found


@dataclass(frozen=True, slots=True)
class RoundFigures:
    """The health of one round of the crawl."""

    round: int
    finished_at: float  # seconds since 1970
    requests: int
    fetched: int
    not_modified: int
    failed: int
    articles: int
    on_topic: int
    hosts: int
    seconds: float
