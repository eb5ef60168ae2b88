"""pagerank: R(u) = (1 - d) + d * sum of R(v) / N(v) over the pages v that link to u, by GraphFrames."""

import math

from graphframes import GraphFrame
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from thresher.phases.job import Job
from thresher.tables.schemas import Status

DAMPING = 0.85
_FLOOR = 1 - DAMPING  # the rank of a page that nothing links to
# The error shrinks by at least the damping in each iteration. Only tiny graphs come near that bound.
_ITERATIONS, _ITERATIONS_IF_TINY, _TINY = 20, 60, 200
_LINKS_PER_PARTITION = 1_250_000
_MOST_BROADCAST = 3_000_000  # pages whose ids fit in every executor
_YARDSTICK = 0  # the id of an added vertex with no links


def pagerank(job: Job) -> None:
    """Rank the pages that have content. A redirect passes its rank on; links to any other URL do not count."""
    frames = job.frames
    if job.ledger.get("ranked") == (inputs := job.store.state("linkdb")) or not job.store.last_round("linkdb"):
        return
    job.progress.phase = "ranking"
    ranked = f"entries WHERE round IS NOT NULL OR status = '{Status.REDIRECT}'"
    pages, count = frames.sql(f"SELECT id, url FROM {ranked}"), job.store.count(ranked)
    links = frames.sql("SELECT source_id AS src, target_id AS dst FROM linkdb")
    # GraphX builds each partition whole in memory, at some 150 bytes a link.
    links = links.repartition(max(2, job.store.count("linkdb") // _LINKS_PER_PARTITION), "src")
    ids = pages.select("id").hint("broadcast" if count < _MOST_BROADCAST else "merge")
    ranks = rank_graph(ids, links, _ITERATIONS if count > _TINY else _ITERATIONS_IF_TINY)
    frames.overwrite("ranks", pages.join(ranks, "id", "inner"))
    frames.release_memory()
    job.ledger.note("ranked", inputs)


def rank_graph(pages: DataFrame, links: DataFrame, iterations: int) -> DataFrame:
    """Each page's `pagerank`, and that `scaled` to 0…1. A page links to another once, as `linkdb` has it."""
    edges = links.where(F.col("src") != F.col("dst"))
    for end in ("src", "dst"):
        edges = edges.join(pages.select(F.col("id").alias(end)), end, "left_semi")
    yardstick = pages.sparkSession.range(_YARDSTICK, _YARDSTICK + 1, numPartitions=1)
    graph = GraphFrame(pages.union(yardstick), edges)
    ranked: DataFrame = graph.pageRank(resetProbability=_FLOOR, maxIter=iterations).vertices

    # GraphFrames rescales the ranks to a mean of 1. The yardstick's is the lowest, and shows by how much.
    lowest, highest = ranked.agg(F.min("pagerank"), F.max("pagerank")).collect()[0]
    ratio = F.col("pagerank") / lowest
    scaled = F.log(ratio) / (math.log(highest / lowest) or 1.0)
    return ranked.where(F.col("id") != _YARDSTICK).select(
        "id", (ratio * _FLOOR).alias("pagerank"), scaled.alias("scaled")
    )
