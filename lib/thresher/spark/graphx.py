"""GraphFrames' PageRank, without the edge weights. This is the one place that uses PySpark's private attributes.

`GraphFrame.pageRank` runs the same routine, but also caches each edge as a Row and joins a weight back onto it.
`python -m benchmarks.pagerank` compares the two, and docs/benchmarks.md has the figures.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyspark.sql import DataFrame

_CALL_SITE = "GraphFrames' PageRank"


@contextmanager
def page_ranks(edges: DataFrame, reset_probability: float, iterations: int) -> Iterator[DataFrame]:
    """The `id` and unnormalised `pagerank` of each vertex of the edges, which are pairs of long ids."""
    spark = edges.sparkSession
    jvm: Any = spark._jvm
    context = spark.sparkContext._jsc
    context.setCallSite(_CALL_SITE)  # by which its RDDs are told from those that another thread caches meanwhile
    graphx, encoders = jvm.org.apache.spark.graphframes.graphx, jvm.org.apache.spark.sql.Encoders
    none, integer = jvm.scala.Option.empty(), jvm.scala.reflect.ClassTag.Int()
    level = jvm.org.apache.spark.storage.StorageLevel.MEMORY_AND_DISK()

    pairs = getattr(edges._jdf, "as")(encoders.tuple(encoders.scalaLong(), encoders.scalaLong())).rdd()
    graph = graphx.Graph.fromEdgeTuples(pairs, 0, none, level, level, integer)
    graph.edges().cache()  # or they are built again for each of three steps
    normalized = False
    ranked = graphx.lib.PageRank.runWithOptions(
        graph, iterations, reset_probability, none, normalized, integer, integer
    )
    as_pair = encoders.tuple(encoders.scalaLong(), encoders.scalaDouble())
    rows = spark._jsparkSession.createDataset(ranked.vertices(), as_pair).toDF()
    context.clearCallSite()
    try:
        yield DataFrame(rows, spark).toDF("id", "pagerank")
    finally:
        # GraphX also caches steps that it returns no handle to.
        for rdd in context.getPersistentRDDs().values():
            if _CALL_SITE in rdd.toString():
                rdd.unpersist(False)
