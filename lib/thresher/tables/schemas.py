"""The rows of the four tables. Times are seconds since 1970, UTC; an `id` is the 64-bit hash of a URL."""

from dataclasses import dataclass, field
from operator import attrgetter

from thresher.tables.rows import schema_of

FORMAT = 1


class Status:
    """Where a URL stands in `crawldb`."""

    WAITING = "waiting"  # found, and not yet requested
    FILTERED = "filtered"  # found, and ruled out without a request
    FETCHED = "fetched"
    RETRY = "retry"
    REDIRECT = "redirect"
    DENIED = "denied"
    GONE = "gone"
    SITE = "site"  # no page: what the crawl remembers of a site, which travels with its URLs to its task

    UNVISITED = (WAITING, FILTERED)


class Reason:
    """The reasons that code acts on. Any other is there for people to read."""

    BLACKLISTED = "blacklisted"
    NEEDS_SCRIPTS = "drawn by JavaScript"
    SOFT_404 = "the site's page for missing addresses"


class Outcome:
    """What a row of `segments` records."""

    FETCHED = "fetched"
    NOT_MODIFIED = "not modified"
    REDIRECT = "redirect"
    GONE = "gone"
    DENIED = "denied"
    FAILED = "failed"
    REREAD = "reread"  # stored bytes read again, with no request
    # A task ends with rows that are no fetch:
    FRONTIER = "frontier"  # the links that it leaves, and its sites' memories
    REPORT = "report"  # its figures, and what it learned about links


@dataclass(slots=True)
class Entry:
    """A row of `crawldb`. The table is appended to: a row stands until another `replaces` its revision."""

    id: int
    url: str
    site: str
    status: str = Status.WAITING
    reason: str | None = None
    priority: float = 0.0
    revision: int | None = None
    replaces: int | None = None

    # How it was found
    depth: int = 0
    role: str = "link"  # "seed", or the role of the link
    parent: str | None = None
    anchor: str = ""
    found_as: str | None = None  # the address as it was written, where rules changed it
    promise: float = 0.5  # the parent's relevance
    misses: int = 0  # off-topic pages in a row on the way here
    barren: int = 0  # pages in a row on the way here that offered nothing new

    # Its visits
    fetched_at: float | None = None
    next_fetch: float | None = 0.0  # null is never
    interval: float | None = None
    fixed_interval: bool = False
    failures: int = 0
    etag: str | None = None
    last_modified: str | None = None

    # Its current content
    round: int | None = None  # names the row of `segments` that holds it
    kind: str | None = None
    signature: int | None = None
    sketch: bytes | None = None
    bands: list[int] | None = None
    precedence: str | None = None  # among copies, the lowest is the original
    copy_of: str | None = None
    part_of: str | None = None
    part: int = 1
    score: float | None = None
    relevant: bool | None = None
    confidence: float | None = None
    categories: str | None = None  # JSON: facet to category

    memory: str | None = None  # JSON: a site's memory, or a seed's metadata

    def __copy__(self) -> "Entry":
        return Entry(*_VALUES_OF_ENTRY(self))  # a tenth of the cost of the general way, on every fetch


_VALUES_OF_ENTRY = attrgetter(*Entry.__slots__)


@dataclass(slots=True)
class Outlink:
    id: int
    url: str
    anchor: str


@dataclass(slots=True)
class Segment:
    """A row of `segments`: one fetch in one round."""

    round: int
    outcome: str
    id: int | None = None
    url: str | None = None
    fetched_at: float | None = None
    http_status: int | None = None
    reason: str | None = None
    content_type: str | None = None
    raw: bytes | None = None

    file_type: str | None = None
    title: str | None = None
    text: str | None = None
    author: str | None = None
    source: str | None = None
    date: str | None = None
    language: str | None = None
    breadcrumb: list[str] | None = None
    details: str | None = None  # JSON: images, attachments, numbers and a template's fields
    records: str | None = None  # JSON
    template: str | None = None
    template_failed: bool = False
    terms: bytes | None = None
    score: float | None = None

    outlinks: list[Outlink] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # what it proposes to `crawldb`
    report: str | None = None  # JSON
    lesson: bytes | None = None


@dataclass(slots=True)
class Link:
    """A row of `linkdb`."""

    round: int
    source_id: int
    target_id: int
    source: str
    target: str
    anchor: str


@dataclass(slots=True)
class Rank:
    """A row of `ranks`."""

    id: int
    url: str
    pagerank: float
    scaled: float  # 0 to 1, on a logarithmic scale


SCHEMAS = {
    "crawldb": schema_of(Entry),
    "segments": schema_of(Segment),
    "linkdb": schema_of(Link),
    "ranks": schema_of(Rank),
}
