"""Merging proposed entries, from seeds or from a round, into `crawldb`."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from thresher.phases.job import Job
from thresher.tables.frames import Frames
from thresher.tables.schemas import Status

_INCUMBENT = 1.5  # a waiting URL is rewritten only for a link that is better by this factor


def merge_proposals(frames: Frames, proposals: DataFrame, round_number: int | None = None) -> None:
    """For each URL the best-informed entry stands, with the shortest depth of any. Only changes are written."""
    stored = frames.sql("SELECT * FROM entries").join(F.broadcast(proposals.select("id")), "id", "left_semi")
    rivals = proposals.withColumn("is_new", F.lit(True)).unionByName(stored.withColumn("is_new", F.lit(False)))

    is_new, is_visited = F.col("is_new"), ~F.col("status").isin(*Status.UNVISITED)
    is_from_its_owner = is_new & (is_visited | F.col("revision").isNotNull())
    strength = F.col("priority") * F.when(is_new, 1.0).otherwise(_INCUMBENT)
    precedence = [is_visited, is_from_its_owner, F.col("role") == "seed", strength, ~is_new]
    of_the_url = Window.partitionBy("id").orderBy(*(key.desc() for key in precedence))
    all_rivals = of_the_url.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)

    ranked = rivals.withColumns(
        {
            "place": F.row_number().over(of_the_url),
            "shortest": F.min("depth").over(all_rivals),
            "standing": F.max(F.when(~is_new, F.col("revision"))).over(all_rivals),
        }
    )
    changes = ranked.where((F.col("place") == 1) & (is_new | (F.col("shortest") < F.col("depth"))))
    merged = changes.withColumns({"depth": F.col("shortest"), "revision": F.col("standing")})
    frames.revise(merged, round_number=round_number)


def apply_round(job: Job) -> None:
    """Apply the round that awaits it. Only its narrow `entries` column is read, never the bodies."""
    if job.store.awaits_updatedb():
        fetched = job.frames.table("segments", after_round=job.store.last_round("crawldb"))
        merge_proposals(job.frames, fetched.select(F.inline("entries")), job.store.last_round("segments"))
