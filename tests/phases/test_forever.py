"""A crawl that is left running."""

from tests.support.sites import article, text_of
from thresher.phases import crawl
from thresher.phases.job import open_job
from thresher.search.connection import connect
from thresher.search.query import Query
from thresher.search.searcher import Searcher


def test_it_revisits_when_due_and_takes_a_new_seed_until_it_is_stopped(server, workspace, monkeypatch):
    def edited(_request):
        workspace.seeds_file.write_text(f"{seed}{server.url('/new')}")
        server.routes["/a"] = article("a", text=text_of("a") + "\n码头新增了一座冷库，已经投入使用。")
        return article("a")

    def watch(_progress):
        # A host is asked again only when its last answer has been kept.
        if (paths := server.paths).count("/a") > 2 and "/new" in paths[:-1]:
            job.control.request_stop()

    monkeypatch.setattr("thresher.phases.pagerank._ITERATIONS_IF_TINY", 2)
    server.routes = {"/a": edited, "/new": article("new")}
    workspace.seeds_file.write_text(seed := f"{server.url('/a')}\tnutch.fetchInterval.fixed=1\n")
    with connect(workspace) as connection, open_job(workspace, watch, creates=True) as job:
        assert crawl.Crawl(job, forever=True).run(refresh=False) is crawl.End.STOPPED
        searcher = Searcher(connection, workspace)
        assert [hit.url for hit in searcher.search(Query("冷库")).hits] == [server.url("/a")]
        assert searcher.search(Query("港口")).total == 2
    assert job.progress.counts.hosts == 1
