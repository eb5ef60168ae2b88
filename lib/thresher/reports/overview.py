"""The state of a whole crawl."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thresher.crawler.frontier.memory import SiteMemory
from thresher.crawler.generate.due import next_due
from thresher.messages import N_
from thresher.page.documents.model import NEEDS_OCR, has_ocr
from thresher.reports.silent_seeds import SilentSeed, silent_seeds
from thresher.settings import Settings
from thresher.tables.control import Control, Progress
from thresher.tables.rounds import Round, read_rounds
from thresher.tables.schemas import UNREACHABLE, Reason, Status
from thresher.tables.store import Store
from thresher.topic.marks import Marks, read_marks
from thresher.workspace import WorkspaceFolder

SEED_DELETED = N_("its seed was deleted")
TOO_DEEP = N_("deeper than fetch.depth")
TOO_UNPROMISING = N_("scored below focus.min_priority")
_IN_OUTAGE = f"outage_since IS NOT NULL AND depth < {UNREACHABLE}"


@dataclass
class Count:
    status: str
    reason: str | None
    urls: int


@dataclass
class Host:
    site: str
    fetched: int
    on_topic: int
    waiting: int
    failing: int
    shells: int  # pages that are empty until their scripts run
    trouble: str | None
    resting_until: float | None
    in_outage: int  # pages that fail together
    outage_since: float | None


@dataclass
class Blacklisted:
    place: str  # as `write_mark` takes it
    articles: int
    on_topic: int


@dataclass
class FailingTemplate:
    template: str
    failed: int
    pages: int
    example: str


@dataclass
class Overview:
    running: Progress | None = None
    urls: int = 0
    articles: int = 0  # without copies and later parts
    on_topic: int = 0
    copies: int = 0
    next_due: float | None = None
    counts: list[Count] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    hosts: list[Host] = field(default_factory=list)  # the visited ones: the troubled first, then the most productive
    blacklist: list[Blacklisted] = field(default_factory=list)
    failing_templates: list[FailingTemplate] = field(default_factory=list)
    need_ocr: int = 0  # files that the `ocr` extra would read, were it installed
    silent_seeds: list[SilentSeed] = field(default_factory=list)


def overview(workspace: WorkspaceFolder) -> Overview:
    store, settings = Store(workspace.tables_path), workspace.settings
    has_tables, running = store.exists(), Control(workspace.tables_path).progress()
    if not has_tables:
        return Overview(running)
    counts = count_urls(store, settings)
    marks = read_marks(workspace.sites_file)
    return Overview(
        running,
        sum(count.urls for count in counts),
        *count_articles(store),
        next_due(store.rows, settings, revisits=True),
        counts,
        read_rounds(store),
        list_hosts(store),
        list(_blacklist(store, marks)) if settings.focus.min_priority else [],
        failing_templates(store),
        0 if has_ocr() else sum(count.urls for count in counts if count.reason in NEEDS_OCR),
        silent_seeds=silent_seeds(store, settings),
    )


def reason_shown(settings: Settings) -> str:
    """SQL: an entry's reason, or the setting that keeps it waiting."""
    deepest = 2**31 if settings.fetch.depth is None else settings.fetch.depth
    return f"""CASE WHEN depth = {UNREACHABLE} THEN '{SEED_DELETED}'
                    WHEN status != '{Status.WAITING}' OR reason IS NOT NULL THEN reason
                    WHEN depth > {deepest} THEN '{TOO_DEEP}'
                    WHEN priority < {settings.focus.min_priority:.9f} THEN '{TOO_UNPROMISING}' END"""


def count_urls(store: Store, settings: Settings) -> list[Count]:
    query = f"""
        SELECT status, {reason_shown(settings)} AS reason, count(*) AS urls
        FROM entries GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2"""
    return [Count(**row) for row in store.rows(query)]


def count_articles(store: Store) -> tuple[int, int, int]:
    """How many articles there are, how many of them are on topic, and how many copies they have."""
    row = next(
        store.rows("""
        SELECT count(*) - count(copy_of) AS articles, count(copy_of) AS copies,
               count(*) FILTER (WHERE relevant AND copy_of IS NULL) AS on_topic
        FROM entries WHERE kind = 'article' AND part_of IS NULL""")
    )
    return row["articles"], row["on_topic"], row["copies"]


def list_hosts(store: Store) -> list[Host]:
    query = f"""
        SELECT site, fetched, on_topic, waiting, failing, shells, coalesce(trouble, outage) AS trouble, in_outage,
               outage_since, CASE WHEN resting_until > to_unixtime(now()) THEN resting_until END AS resting_until
        FROM hosts JOIN (
            SELECT site, count(round) AS fetched,
                   count(*) FILTER (WHERE relevant AND copy_of IS NULL AND part_of IS NULL) AS on_topic,
                   count(*) FILTER (WHERE status = '{Status.WAITING}') AS waiting,
                   count(*) FILTER (WHERE status = '{Status.RETRY}') AS failing,
                   count(*) FILTER (WHERE reason = '{Reason.NEEDS_SCRIPTS}') AS shells,
                   count(*) FILTER (WHERE {_IN_OUTAGE}) AS in_outage,
                   min(outage_since) FILTER (WHERE {_IN_OUTAGE}) AS outage_since,
                   max(reason) FILTER (WHERE {_IN_OUTAGE}) AS outage
            FROM entries GROUP BY site
        ) USING (site)"""
    hosts = [Host(**row) for row in store.rows(query)]
    return sorted(hosts, key=lambda host: (not (host.trouble or host.shells), -host.on_topic, host.site))


def _blacklist(store: Store, marks: Marks) -> Iterator[Blacklisted]:
    for row in store.rows("SELECT site, memory FROM hosts ORDER BY site"):
        for directory, tally in SiteMemory.from_json(row["memory"]).yields.blacklist().items():
            if marks.mark_of(row["site"], f"http://{row['site']}{directory or '/'}") is None:
                yield Blacklisted(row["site"] + ("" if directory == "/" else directory), tally.articles, tally.on_topic)


def failing_templates(store: Store) -> list[FailingTemplate]:
    if not store.count("segments WHERE template_failed"):
        return []
    query = """
        SELECT template, count(*) FILTER (WHERE template_failed) AS failed, count(*) AS pages,
               min(url) FILTER (WHERE template_failed) AS example
        FROM pages WHERE template IS NOT NULL GROUP BY template ORDER BY template"""
    return [FailingTemplate(**row) for row in store.rows(query) if row["failed"]]
