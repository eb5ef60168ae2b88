"""The parts of updatedb that follow a change of templates, keywords, rules or models, with no refetch."""

from functools import partial

from pyspark.sql import functions as F

from thresher.crawler.checkpoints import digest
from thresher.crawler.update import reprocess
from thresher.messages import N_
from thresher.phases.apply_round import apply_round
from thresher.phases.job import Job
from thresher.phases.schedule import end_rests
from thresher.tables.schemas import SCHEMAS, Reason, Status

_ENTRY = ", ".join(SCHEMAS["crawldb"].names)


def reread_pages(job: Job) -> None:
    """Read the stored bytes again, as a round of its own, if they would now give other text or terms."""
    inputs, frames = job.inputs, job.frames
    state = digest(inputs.reader.digest, inputs.analyzer.digest, job.settings.extract)
    if _is_stale(job, "read by", state):
        _reread(job, "kind != 'feed'")
        # What was taken for an error page was not stored, so the site is asked again.
        missing = frames.sql("SELECT * FROM entries").where(F.col("reason") == Reason.SOFT_404)
        frames.revise(missing.withColumn("next_fetch", F.lit(0.0)))
        job.checkpoints.note("read by", state)


def read_wanted_pages_whole(job: Job) -> None:
    """Those that were read abridged, and that another model, threshold or ruling has since put on topic."""
    if job.store.count(f"entries WHERE {(wanted := 'abridged AND relevant')}"):
        _reread(job, wanted)


def _reread(job: Job, condition: str) -> None:
    job.progress.phase = N_("reading again")
    number, columns = job.store.last_round("segments") + 1, f"{_ENTRY}, content_at, content_type, raw"
    pages = job.frames.bodies.sql(f"SELECT {columns} FROM pages WHERE raw IS NOT NULL AND {condition}")
    job.frames.write_round(pages, partial(reprocess.reread, job.context(), _memories(job), number), number)
    apply_round(job.frames)


def review_links(job: Job) -> None:
    """Filter and score waiting links again, and give failed URLs and resting sites a new try, under new rules."""
    inputs, fetch = job.inputs, job.settings.fetch
    reach = (
        fetch.networks,
        fetch.proxy,
        fetch.headers,
        fetch.insecure_hosts,
        fetch.max_megabytes,
        fetch.max_crawl_delay,
    )
    state = digest(inputs.filters.digest, inputs.keywords, job.settings.focus, job.settings.topic.model, reach)
    if _is_stale(job, "links reviewed for", state):
        statuses = (*Status.UNVISITED, Status.RETRY, Status.DENIED)
        entries = job.frames.sql(f"SELECT * FROM entries WHERE status IN {statuses}")
        work = partial(reprocess.review, job.context(), _memories(job))
        job.frames.revise(entries, work)
        end_rests(job)
        job.checkpoints.note("links reviewed for", state)


def rejudge_articles(job: Job) -> None:
    """Judge the stored terms again if any of them were judged by another model."""
    context = job.context()
    parser = context.parser
    state = digest(parser.judge.digest, parser.categorizer.digest, parser.rulings, context.filters.digest)
    if _is_stale(job, "judged by", state):
        articles = job.frames.sql(f"SELECT {_ENTRY}, terms, breadcrumb FROM pages WHERE kind = 'article'")
        job.frames.revise(articles, partial(reprocess.rejudge, context))
        job.checkpoints.note("judged by", state)


def _is_stale(job: Job, work: str, state: str) -> bool:
    if not job.store.applied_round():  # nothing is stored yet
        job.checkpoints.note(work, state)
    return bool(job.checkpoints.get(work) != state)


def _memories(job: Job) -> dict[str, str]:
    return {row["site"]: row["memory"] for row in job.store.rows("SELECT site, memory FROM hosts")}
