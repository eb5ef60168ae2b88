"""The part of updatedb that finds copies, and the later parts of split articles."""

from functools import partial, reduce
from operator import and_

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from thresher.crawler.checkpoints import digest
from thresher.crawler.update.duplicates import FOLDS, find_folds
from thresher.phases.job import Job
from thresher.tables.frames import Frames, broadcast_if_few, mapped
from thresher.tables.schemas import CHANGES

_COMPARED = "role != 'embedded' AND (bands IS NOT NULL OR family IS NOT NULL OR coalesce(copy_of, part_of) IS NOT NULL)"
_MOST_TIED = 0.1  # of all URLs, beyond which all articles are compared
_FEW_URLS, _MOST_STEPS = 20_000, 6


def find_copies(job: Job) -> None:
    """No earlier verdict counts, so none outlasts its cause. Only articles that share a band are compared."""
    frames, state = job.frames, digest(sorted(job.inputs.separated))
    changed = f"entries WHERE {_COMPARED} AND {job.checkpoints.changed_since('copies found', state)}"
    if count := frames.count(changed):
        urls = job.store.size("crawldb") + job.store.size(CHANGES)
        if urls > _FEW_URLS and (tied := _tied_to(frames, changed, count, _MOST_TIED * urls)):
            articles, count = frames.entries_among(*tied).localCheckpoint(), tied[1]
        else:
            articles, count = frames.sql(f"SELECT * FROM entries WHERE {_COMPARED}"), urls
        folds = mapped(_shared_bands(articles, count), partial(find_folds, job.inputs.separated), FOLDS)
        verdicts = _changed_verdicts(articles, broadcast_if_few(_best(frames.gathered(folds.localCheckpoint())), count))
        kept = articles.drop(*verdicts.columns[1:])
        frames.revise(kept.join(broadcast_if_few(verdicts, count), "id", "inner"))
    job.checkpoints.note_revision("copies found", job.store.revision(), state)


def _tied_to(frames: Frames, changed: str, count: int, most: float) -> tuple[DataFrame, int] | None:
    """The articles that the changed ones may affect, and how many: those that a chain of bands or families leads to."""
    keys = "id, concat(coalesce(bands, array()), array(id, coalesce(family, id))) AS keys"
    articles = frames.sql(f"SELECT {keys} FROM entries WHERE {_COMPARED}").withColumn("key", F.explode("keys"))
    tied = frames.sql(f"SELECT {keys} FROM {changed}")
    for _ in range(_MOST_STEPS):
        if count > most:
            break
        known = broadcast_if_few(tied.select(F.explode("keys").alias("key")), count)
        tied = articles.join(known, "key", "left_semi").drop("key").distinct().localCheckpoint(eager=False)
        if count == (count := tied.count()):
            return tied, count
    return None


def _shared_bands(entries: DataFrame, count: int) -> DataFrame:
    """The articles of each band that has several. Most have one, and are left out before any sketch is moved."""
    band = F.explode("bands").alias("band")
    bands = entries.select(band, "id").groupBy("band").agg(F.count("id").alias("size"), F.bit_xor("id").alias("who"))
    # Copies share most of their bands, and one band is enough for the same articles.
    shared = bands.where("size > 1").groupBy("who").agg(F.min("band").alias("band"))
    precedence = F.concat((~F.col("relevant")).cast("string"), "precedence").alias("precedence")
    article = F.struct("url", "sketch", precedence).alias("article")
    members = entries.select(band, article).join(broadcast_if_few(shared, count), "band", "left_semi")
    return members.groupBy("band").agg(F.collect_list("article").alias("articles")).select("articles")


def _changed_verdicts(articles: DataFrame, places: DataFrame) -> DataFrame:
    """A family shares its earliest `first_seen`, so that it stays when another becomes the original.

    Its hash changes with any member's place, which tells the index that the original has changed.
    """
    is_part, family = F.col("new_part").isNotNull(), Window.partitionBy(F.coalesce("main", "url"))
    has_family = F.count("main").over(family) > 0
    verdict = {
        "copy_of": F.when(~is_part, F.col("main")),
        "part_of": F.when(is_part, F.col("main")),
        "part": F.coalesce("new_part", F.lit(1)),
        "first_seen": F.min("first_seen").over(family),
        "family": F.when(has_family, F.bit_xor(F.xxhash64("url", "main", "new_part")).over(family)),
    }
    is_unchanged = reduce(and_, (value.eqNullSafe(F.col(name)) for name, value in verdict.items()))
    placed = articles.select("id", "url", *verdict).join(places, "url", "left")
    return placed.withColumns(verdict | {"is_unchanged": is_unchanged}).where("NOT is_unchanged").select("id", *verdict)


def _best(folds: DataFrame) -> DataFrame:
    """One place for each page: in its own article if it is a later part, else under the best original that is shown."""
    is_copy = F.col("part").isNull()
    hidden = folds.select(F.col("url").alias("hidden"))
    possible = folds.join(hidden, is_copy & (F.col("main") == F.col("hidden")), "left_anti")
    best = F.min(F.struct(is_copy, -F.col("part"), "precedence", "main", "part"))
    return possible.groupBy("url").agg(best["main"].alias("main"), best["part"].alias("new_part"))
