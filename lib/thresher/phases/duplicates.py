"""The part of updatedb that finds copies, and the later parts of split articles."""

from functools import partial, reduce
from operator import and_

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from thresher.crawler.checkpoints import digest
from thresher.crawler.update.duplicates import FOLDS, find_folds
from thresher.phases.job import Job
from thresher.tables.frames import mapped


def find_copies(job: Job) -> None:
    """No earlier verdict counts, so none outlasts its cause. Only articles that share a band are compared."""
    frames, applied, separated = job.frames, job.store.applied_round(), job.inputs.separated
    state = digest(applied, job.checkpoints.get("judged by"), sorted(separated))
    if not applied or job.checkpoints.get("copies found for") == state:
        return
    entries = frames.sql("SELECT * FROM entries")
    folds = mapped(_shared_bands(entries), partial(find_folds, separated), FOLDS).localCheckpoint()
    is_part = F.col("new_part").isNotNull()
    verdict = {
        "copy_of": F.when(~is_part, F.col("main")),
        "part_of": F.when(is_part, F.col("main")),
        "part": F.coalesce("new_part", F.lit(1)),
        "first_seen": F.least("first_seen", "earliest"),
    }
    is_unchanged = reduce(and_, (value.eqNullSafe(F.col(name)) for name, value in verdict.items()))
    articles = entries.where("role != 'embedded' AND (bands IS NOT NULL OR coalesce(copy_of, part_of) IS NOT NULL)")
    places = _with_earliest(_best(folds), entries)
    frames.revise(articles.join(places, "url", "left").where(~is_unchanged).withColumns(verdict))
    job.checkpoints.note("copies found for", state)


def _shared_bands(entries: DataFrame) -> DataFrame:
    """The articles of each band that has several. Most have one, and are left out before any sketch is moved."""
    band = F.explode("bands").alias("band")
    bands = entries.select(band, "id").groupBy("band").agg(F.count("id").alias("size"), F.bit_xor("id").alias("who"))
    # Copies share most of their bands, and one band is enough for the same articles.
    shared = bands.where("size > 1").groupBy("who").agg(F.min("band").alias("band"))
    precedence = F.concat((~F.col("relevant")).cast("string"), "precedence").alias("precedence")
    article = F.struct("url", "sketch", precedence).alias("article")
    members = entries.select(band, article).join(F.broadcast(shared), "band", "left_semi")
    return members.groupBy("band").agg(F.collect_list("article").alias("articles")).select("articles")


def _with_earliest(places: DataFrame, entries: DataFrame) -> DataFrame:
    """Copies and parts share the earliest `first_seen`, so that it stays when another becomes the original."""
    members = entries.where("bands IS NOT NULL").select("url", "first_seen").join(places, "url", "left")
    earliest = F.min("first_seen").over(Window.partitionBy(F.coalesce("main", "url")))
    return members.select(*places.columns, earliest.alias("earliest"))


def _best(folds: DataFrame) -> DataFrame:
    """One place for each page: in its own article if it is a later part, else under the best original that is shown."""
    is_copy = F.col("part").isNull()
    hidden = folds.select(F.col("url").alias("hidden"))
    possible = folds.join(hidden, is_copy & (F.col("main") == F.col("hidden")), "left_anti")
    best = F.min(F.struct(is_copy, -F.col("part"), "precedence", "main", "part"))
    return possible.groupBy("url").agg(best["main"].alias("main"), best["part"].alias("new_part"))
