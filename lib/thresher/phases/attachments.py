"""Notices with the files that belong to them: judging the two together, and giving search the files' text."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from thresher.crawler.update.reprocess import judge_with_files
from thresher.page.model import SHORT_NOTICE
from thresher.phases.job import Job
from thresher.tables.frames import Frames, broadcast_if_few
from thresher.tables.schemas import SCHEMAS

NOTICES_JUDGED = "notices judged to"
_OFF_TOPIC = "attachments IS NOT NULL AND NOT relevant"


def judge_notices(job: Job) -> None:
    """A short notice that is off topic on its own is judged again together with its files."""
    frames, notices = job.frames.bodies, f"entries WHERE {_OFF_TOPIC}"
    if (since := job.checkpoints.get(NOTICES_JUDGED, 0)) == (applied := job.store.applied_round()):
        return
    new_files = f"segments WHERE round > {since} AND file_type != 'html'"
    if frames.count(notices) and (frames.count(f"{notices} AND round > {since}") or frames.count(new_files)):
        files = _files_of(frames, notices, "terms", since)
        pages = frames.sql(f"SELECT * FROM pages WHERE {_OFF_TOPIC} AND length(text) < {SHORT_NOTICE}")
        rows = pages.select(*SCHEMAS["crawldb"].names, "terms", "breadcrumb").join(F.broadcast(files), "id", "inner")
        frames.revise(rows, partial(judge_with_files, job.context()))
    job.checkpoints.note(NOTICES_JUDGED, applied)


def with_attached_text(frames: Frames, articles: DataFrame) -> DataFrame:
    """On-topic articles, with the texts of their attachments in `attached`. An embedded file is a part already."""
    if not frames.count(notices := "entries WHERE attachments IS NOT NULL AND relevant"):
        return articles.withColumn("attached", F.lit(None).cast("array<string>"))
    files = _files_of(frames, notices, "if(part_of IS NULL, text, NULL)")
    return articles.join(files, "id", "left").withColumn("attached", F.array_sort("files")).drop("files")


def file_urls(frames: Frames, notices: str) -> DataFrame:
    """The `url` of each file of each `notice`, ready to be joined. A download link often redirects to the file."""
    count = frames.count(notices)
    ties = frames.sql(f"SELECT id AS notice, round AS notice_round, explode(attachments) AS id FROM {notices}")
    links = frames.sql("SELECT id, coalesce(redirects_to, url) AS url, revision AS link_revision FROM entries")
    return broadcast_if_few(links.join(broadcast_if_few(ties, count), "id", "inner").drop("id"), count)


def _files_of(frames: Frames, notices: str, value: str, since: int = 0) -> DataFrame:
    """Each notice's `id`, and a value of each of its `files`, if it or one of them was fetched after that round."""
    pages = frames.sql(f"SELECT url, round, {value} AS value FROM pages WHERE kind = 'article' AND file_type != 'html'")
    files = pages.join(file_urls(frames, notices), "url", "inner").groupBy(F.col("notice").alias("id"))
    newest = F.max(F.greatest("round", "notice_round")).alias("newest")
    return files.agg(F.collect_list("value").alias("files"), newest).where(f"newest > {since}").drop("newest")
