import re

import pytest
from graphframes import GraphFrame

from thresher.shipped import PACKAGE
from thresher.spark.graphx import page_ranks


@pytest.fixture
def graph(spark):
    vertices = spark.range(40, numPartitions=1)
    return GraphFrame(vertices, vertices.where("id % 5 > 0").selectExpr("id AS src", "(id * id + 1) % 40 AS dst"))


def test_ranks_are_those_of_the_python_api_before_it_rescales_them(graph):
    with page_ranks(graph.edges, 0.15, 4) as ranks:
        ours = dict(ranks.collect())
    theirs = dict(graph.pageRank(0.15, maxIter=4).vertices.collect())
    scale = 0.15 / min(theirs.values())
    assert len(ours) > 30
    assert ours == pytest.approx({vertex: theirs[vertex] * scale for vertex in ours})


def test_nothing_of_its_own_stays_cached(spark, graph):
    def cached():
        return set(spark.sparkContext._jsc.getPersistentRDDs())

    before = cached()
    with page_ranks(graph.edges, 0.15, 2) as ranks:
        ranks.collect()
        assert cached() - before
        meanwhile = spark.range(3).localCheckpoint()
    assert (len(cached() - before), meanwhile.count()) == (1, 3)


def test_no_other_module_uses_pysparks_private_attributes():
    private = re.compile(r"\._(jvm|jsc|jdf|jconf|jsparkSession|sc|gateway|ensure_initialized)\b")
    users = {path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())}
    assert users == {"graphx.py"}
