"""Applying a round: what its tasks propose goes into `crawldb`, `hosts` and `rounds`."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from thresher.crawler.frontier.scoring import MOST_INLINKS
from thresher.tables.frames import Frames
from thresher.tables.rounds import reported_round
from thresher.tables.schemas import Host, Status

_INCUMBENT = 1.5  # a waiting URL is rewritten only for a link that is better by this factor


def apply_round(frames: Frames) -> None:
    """Apply the round that awaits it. No page body is read."""
    store = frames.store
    if not store.awaits_updatedb():
        return
    number = store.last_round("segments")
    results = f"task_results WHERE round = {number}"
    store.upsert("hosts", [Host(**host) for row in store.rows(f"SELECT hosts FROM {results}") for host in row["hosts"]])
    if whole := reported_round(store):
        store.upsert("rounds", [whole])
    _merge_proposals(
        frames, frames.table("task_results").where(f"round = {number}").select(F.inline("entries")), number
    )


def _merge_proposals(frames: Frames, proposals: DataFrame, round_number: int) -> None:
    """For each URL the best-informed entry stands, with the shortest depth and the inlinks of all.

    Only changes are written, and more inlinks alone are not worth a row.
    """
    stored = frames.entries_among(proposals)
    rivals = proposals.withColumn("is_new", F.lit(True)).unionByName(stored.withColumn("is_new", F.lit(False)))
    rivals = frames.gathered(rivals)

    is_new, is_visited = F.col("is_new"), ~F.col("status").isin(*Status.UNVISITED)
    is_from_its_owner = is_new & (is_visited | F.col("revision").isNotNull())
    strength = F.col("priority") * F.when(is_new, 1.0).otherwise(_INCUMBENT)
    precedence = [is_visited, is_from_its_owner, F.col("role") == "seed", strength, ~is_new]
    of_the_url = Window.partitionBy("id").orderBy(*(key.desc() for key in precedence))
    all_rivals = of_the_url.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)

    # An entry that a task was handed has counted the stored inlinks already.
    was_handed_out = F.max(is_new & F.col("revision").isNotNull()).over(all_rivals)
    inlinks = F.when(is_new | ~F.col("was_handed_out"), F.col("inlinks"))

    ranked = rivals.withColumn("was_handed_out", was_handed_out)
    ranked = ranked.withColumns(
        {
            "place": F.row_number().over(of_the_url),
            "shortest": F.min("depth").over(all_rivals),
            "all_inlinks": F.sum(inlinks).over(all_rivals),
            "all_relevance": F.sum(inlinks * F.col("promise")).over(all_rivals),
            **{name: F.min(name).over(all_rivals) for name in ("first_read", "first_seen")},
            "standing": F.max(F.when(~is_new, F.col("revision"))).over(all_rivals),
        }
    )
    changes = ranked.where((F.col("place") == 1) & (is_new | (F.col("shortest") < F.col("depth"))))
    merged = changes.withColumns({"depth": F.col("shortest"), "revision": F.col("standing")})
    pooled = {
        "promise": F.col("all_relevance") / F.col("all_inlinks"),
        "inlinks": F.least("all_inlinks", F.lit(MOST_INLINKS)).cast(merged.schema["inlinks"].dataType),
    }
    frames.revise(merged.withColumns(pooled), round_number=round_number)
