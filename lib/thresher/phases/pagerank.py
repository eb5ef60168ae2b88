"""pagerank: R(u) = (1 - d) + d * sum of R(v) / N(v) over the pages v that link to u, by GraphFrames."""

import math

from pyspark.sql import functions as F

from thresher.messages import N_
from thresher.phases.job import Job
from thresher.spark.graphx import page_ranks
from thresher.tables.schemas import Status

DAMPING = 0.85
_FLOOR = 1 - DAMPING  # the rank of a page that nothing links to
# The error shrinks by at least the damping in each iteration, and only tiny graphs come near that bound.
_ITERATIONS, _ITERATIONS_IF_TINY, _TINY = 25, 45, 200
_MOST_BROADCAST = 3_000_000  # pages whose ids fit in every executor
_FEWEST_LINKS, _MOST_LINKS = 100_000, 3_000_000  # in a partition: worth its tasks, and built whole in memory


def pagerank(job: Job) -> None:
    """Rank the pages that have content. A redirect passes its rank on; links to any other URL do not count."""
    frames, store = job.frames, job.store
    if job.checkpoints.get("ranked") == (last := store.last_round("linkdb")) or not last:
        return
    job.progress.phase = N_("ranking")
    ranked = f"entries WHERE round IS NOT NULL OR status = '{Status.REDIRECT}'"
    pages, count = frames.sql(f"SELECT id, url FROM {ranked}"), store.count(ranked)
    # A page's links are distinct already.
    links = frames.sql("SELECT source_id, target_id FROM linkdb WHERE source_id != target_id")
    for end in links.columns:
        ids = pages.select(F.col("id").alias(end)).hint("broadcast" if count < _MOST_BROADCAST else "merge")
        links = links.join(ids, end, "left_semi")
    size, cores = store.size("linkdb"), frames.spark.sparkContext.defaultParallelism
    partitions = max(min(cores, size // _FEWEST_LINKS), size // _MOST_LINKS + 1)
    edges = links.select("source_id", "target_id").repartition(partitions, "source_id")

    with page_ranks(edges, _FLOOR, _ITERATIONS if count > _TINY else _ITERATIONS_IF_TINY) as ranks:
        highest = ranks.agg(F.max("pagerank")).collect()[0][0] or _FLOOR
        rank = F.coalesce("pagerank", F.lit(_FLOOR))
        scaled = F.log(rank / _FLOOR) / (math.log(highest / _FLOOR) or 1.0)
        rows = pages.join(ranks, "id", "left").select("id", "url", rank.alias("pagerank"), scaled.alias("scaled"))
        frames.write("ranks", rows, mode="overwrite")
    job.checkpoints.note("ranked", last)
