"""The parts of updatedb that follow a change of templates, keywords, rules or models, with no refetch."""

from functools import partial

from thresher.crawler import revision
from thresher.crawler.ledger import digest
from thresher.phases.job import Job
from thresher.phases.proposals import apply_round
from thresher.tables.schemas import SCHEMAS, Status

_ENTRY = ", ".join(SCHEMAS["crawldb"].names)


def reread_pages(job: Job) -> None:
    """Read the stored bytes again, as a round of its own, if they would now give other text or terms."""
    brief, frames = job.brief, job.frames
    inputs = digest(brief.reader.digest, brief.analyzer.digest, job.settings.extract)
    if _is_stale(job, "read by", inputs):
        job.progress.phase = "reading again"
        number = job.store.last_round("segments") + 1
        columns = f"{_ENTRY}, content_at, content_type, raw"
        pages = frames.sql(f"SELECT {columns} FROM pages WHERE raw IS NOT NULL AND kind != 'feed'")
        work = partial(revision.reread, job.kit(), _memories(job), number)
        frames.write("segments", pages, work, number)
        apply_round(job)
        job.ledger.note("read by", inputs)


def review_links(job: Job) -> None:
    """Filter and score waiting links again, and give failed URLs and resting sites a new try, under new rules."""
    brief, fetch = job.brief, job.settings.fetch
    reach = (
        fetch.networks,
        fetch.proxy,
        fetch.headers,
        fetch.insecure_hosts,
        fetch.max_megabytes,
        fetch.max_crawl_delay,
    )
    inputs = digest(brief.gate.digest, brief.keywords, job.settings.focus, job.settings.topic.model, reach)
    if _is_stale(job, "links reviewed for", inputs):
        statuses = (*Status.UNVISITED, Status.RETRY, Status.DENIED, Status.SITE)
        entries = job.frames.sql(f"SELECT * FROM entries WHERE status IN {statuses}")
        work = partial(revision.review, job.kit(), _memories(job))
        job.frames.revise(entries, work)
        job.ledger.note("links reviewed for", inputs)


def rejudge_articles(job: Job) -> None:
    """Judge the stored terms again if any of them were judged by another model."""
    kit = job.kit()
    inputs = digest(kit.appraiser.judge.digest, kit.appraiser.categorizer.digest, kit.gate.digest)
    if _is_stale(job, "judged by", inputs):
        articles = job.frames.sql(f"SELECT {_ENTRY}, terms, breadcrumb FROM pages WHERE kind = 'article'")
        job.frames.revise(articles, partial(revision.rejudge, kit))
        job.ledger.note("judged by", inputs)


def _is_stale(job: Job, work: str, inputs: str) -> bool:
    if not job.store.last_round("crawldb"):  # nothing is stored yet
        job.ledger.note(work, inputs)
    return bool(job.ledger.get(work) != inputs)


def _memories(job: Job) -> dict[str, str]:
    rows = job.store.rows(f"SELECT site, memory FROM entries WHERE status = '{Status.SITE}'")
    return {row["site"]: row["memory"] for row in rows}
