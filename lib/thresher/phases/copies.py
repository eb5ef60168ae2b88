"""The part of updatedb that finds exact and near duplicates, and error pages that were taken for content."""

from pyspark.sql import functions as F

from thresher.crawler.originals import PAIRS, pair_copies
from thresher.crawler.transitions import CONTENT
from thresher.phases.job import Job
from thresher.tables.schemas import Reason, Status


def find_copies(job: Job) -> None:
    """Only articles that are new, or whose original has changed, are compared, and only within their bands."""
    frames, done, applied = job.frames, job.ledger.get("copies found to", 0), job.store.last_round("crawldb")
    if applied <= done:
        return
    _drop_error_pages(job)
    entries = frames.sql("SELECT * FROM entries")
    settled = entries.where((F.col("round") <= done) & F.col("bands").isNotNull()).select(
        F.col("url").alias("settled_url")
    )
    articles = entries.where(F.col("bands").isNotNull())
    orphans = articles.where(F.col("copy_of").isNotNull()).join(
        settled, F.col("copy_of") == F.col("settled_url"), "left_anti"
    )
    unsettled = articles.where(F.col("round") > done).select("id", "bands").unionByName(orphans.select("id", "bands"))

    # Most bands hold one article, and they are left out before any sketch is moved.
    bands = articles.select(F.explode("bands").alias("band")).groupBy("band").count().where("count > 1")
    if done:
        bands = bands.join(unsettled.select(F.explode("bands").alias("band")), "band", "left_semi")
    article = F.struct("id", "url", "signature", "sketch", "precedence").alias("article")
    members = articles.select(F.explode("bands").alias("band"), article).join(F.broadcast(bands), "band", "left_semi")
    groups = members.groupBy("band").agg(F.collect_list("article").alias("articles")).select("articles")
    pairs = frames.mapped(groups, pair_copies, PAIRS)

    verdicts = pairs.unionByName(orphans.select("id"), allowMissingColumns=True)
    best = F.min(F.when(F.col("original").isNotNull(), F.struct("precedence", "original")))
    originals = verdicts.groupBy("id").agg(best["original"].alias("original"))
    changed = entries.join(F.broadcast(originals), "id", "inner").where("original IS DISTINCT FROM copy_of")
    frames.revise(changed.withColumn("copy_of", F.col("original")))
    job.ledger.note("copies found to", applied)


def _drop_error_pages(job: Job) -> None:
    """Articles with the text that their site gave for a made-up address, read before that was known."""
    query = """
        SELECT page.* FROM entries page
        JOIN entries probe ON probe.site = page.site AND probe.signature = page.signature
        WHERE probe.role = 'probe' AND page.kind = 'article' AND page.depth > 0"""
    if job.store.count(f"({query})"):
        gone = {"status": F.lit(Status.GONE), "reason": F.lit(Reason.SOFT_404)}
        pages = job.frames.sql(query)
        job.frames.revise(
            pages.withColumns(gone | {name: F.lit(None).cast(pages.schema[name].dataType) for name in CONTENT})
        )
