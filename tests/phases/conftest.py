"""Phases run in the tests' own process, on one Spark session and one search node."""

import pytest
from pyspark import SparkContext

from tests.support.workspaces import make_workspace
from thresher.phases.generate_fetch import generate_fetch
from thresher.phases.inject import inject
from thresher.phases.job import open_job
from thresher.phases.schedule import make_due
from thresher.phases.updatedb import update_derived, update_frontier
from thresher.tables.frames import Frames


@pytest.fixture(autouse=True)
def spark_starts_late(monkeypatch):
    """As in a new process, no column can be made until a job has asked for its session."""

    def frames(start_spark, *rest):
        def start():
            if hidden:
                SparkContext._active_spark_context = hidden.pop()
            return start_spark()

        hidden.extend(filter(None, [SparkContext._active_spark_context]))
        SparkContext._active_spark_context = None
        return Frames(start, *rest)

    hidden = []
    monkeypatch.setattr("thresher.phases.job.Frames", frames)
    yield
    if hidden:
        SparkContext._active_spark_context = hidden.pop()


@pytest.fixture
def workspace(tmp_path, server, on_shared_node):
    return make_workspace(tmp_path, [server.url()], {"fetch.networks": "127.0.0.0/8", **on_shared_node})


@pytest.fixture
def fetch_all(workspace):
    """Runs rounds until nothing is due, and settles the tables."""

    def run(refresh=False, **settings):
        with open_job(workspace.open(workspace.root, settings), creates=True) as job:
            inject(job)
            if refresh:
                make_due(job)
            update_frontier(job)
            while generate_fetch(job):
                update_frontier(job)
            update_derived(job)

    return run
