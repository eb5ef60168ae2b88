"""pagerank: R(u) = (1 - d) + d * sum of R(v) / N(v) over the pages v that link to u, by GraphFrames."""

import math

from pyspark.sql import functions as F

from thresher.messages import N_
from thresher.phases.job import Job
from thresher.phases.links import CHANGE_LINKS
from thresher.spark.graphx import page_ranks
from thresher.tables.frames import broadcast_if_few
from thresher.tables.schemas import Status
from thresher.tables.views import LOWEST_RANK

# The error shrinks by at least the damping in each iteration, and only tiny graphs come near that bound.
_ITERATIONS, _ITERATIONS_IF_TINY, _TINY = 25, 45, 200
_FEWEST_LINKS, _MOST_LINKS = 100_000, 3_000_000  # in a partition: worth its tasks, and built whole in memory


def pagerank(job: Job, least_change: float = 0.0) -> None:
    """Rank the pages that have content. A redirect passes its rank on; links to any other URL do not count.

    A large graph is left as it is until that share of its pages has been read since it was ranked.
    """
    frames, store = job.frames, job.store
    done, last = job.checkpoints.get("ranked to", 0), store.last_round("linkdb")
    changes = f"segments WHERE round BETWEEN {done + 1} AND {last} AND outcome IN {CHANGE_LINKS}"
    if done == last or not (changed := frames.count(changes)):
        return
    ranked = f"entries WHERE round IS NOT NULL OR status = '{Status.REDIRECT}'"
    count, size = frames.count(ranked), store.size("linkdb")
    if size > _FEWEST_LINKS and changed < least_change * count:
        return
    job.progress.phase = N_("ranking")
    pages = frames.sql(f"SELECT id, url FROM {ranked}")
    # A page's links are distinct already.
    links = frames.sql("SELECT source_id, target_id FROM linkdb WHERE source_id != target_id")
    for end in links.columns:
        links = links.join(broadcast_if_few(pages.select(F.col("id").alias(end)), count), end, "left_semi")
    cores = frames.spark.sparkContext.defaultParallelism
    partitions = max(min(cores, size // _FEWEST_LINKS), size // _MOST_LINKS + 1)
    edges = links.select("source_id", "target_id").repartition(partitions, "source_id")

    with page_ranks(edges, LOWEST_RANK, _ITERATIONS if count > _TINY else _ITERATIONS_IF_TINY) as ranks:
        highest = ranks.agg(F.max("pagerank")).collect()[0][0] or LOWEST_RANK
        rank = F.coalesce("pagerank", F.lit(LOWEST_RANK))
        scaled = F.log(rank / LOWEST_RANK) / (math.log(highest / LOWEST_RANK) or 1.0)
        rows = pages.join(ranks, "id", "left").select("id", "url", rank.alias("pagerank"), scaled.alias("scaled"))
        frames.write("ranks", rows, mode="overwrite")
    job.checkpoints.note("ranked to", last)
