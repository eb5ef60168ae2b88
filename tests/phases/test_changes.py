"""Steps that do only what has changed, and all that they might miss. The limits are lowered, so that a few pages take
the paths of many."""

import shutil
from contextlib import suppress

import pytest

from tests.support.server import Reply, Server
from tests.support.sites import TOPIC, article, listing, text_of
from thresher import Workspace
from thresher.crawler.checkpoints import Checkpoints
from thresher.phases import duplicates, pagerank
from thresher.phases.crawl import Crawl
from thresher.phases.generate_fetch import generate_fetch
from thresher.phases.job import open_job
from thresher.phases.schedule import make_due
from thresher.phases.updatedb import update_frontier
from thresher.search.connection import connect
from thresher.search.index import Index, Target
from thresher.tables import frames
from thresher.tables.articles import current_articles
from thresher.tables.delta import DeltaTables
from thresher.tables.store import Store
from thresher.tables.views import names_in
from thresher.topic.segmenter import Segmenter

PAGER = '<div class="pages"><a href="/long.html">1</a><a href="/long_2.html">2</a></div><div></div></body>'
TEMPLATE = '[one]\nurl = "/same$"\nfields = {headline = "h1"}\n'
SPORT = "足球\n联赛\n球员\n"
FIRST = ["/a", "/long.html", "/same"]


class Killed(BaseException):
    pass


class Watched:
    """A workspace whose index is checked against its tables after every crawl."""

    def __init__(self, workspace, connection, origin):
        self.workspace, self.connection, self.origin = workspace, connection, origin
        self.store, self.sent, self.job = Store(workspace.tables_path), {}, None

    def crawl(self, refresh=False):
        """The paths of the documents that were sent."""
        with open_job(self.workspace, creates=True) as self.job:
            Crawl(self.job).run(refresh)
        with self.connection.client() as client:
            reply = client.search(index=self.workspace.settings.search.index, body={"seq_no_primary_term": True})
        hits, before = {it["_source"]["url"]: it for it in reply["hits"]["hits"]}, self.sent
        shown = {it.url: (it.text, it.copies) for it in current_articles(self.store)}
        assert {url: (it["_source"]["text"], it["_source"]["copies"]) for url, it in hits.items()} == shown
        self.sent = {url: (it["_index"], it["_seq_no"]) for url, it in hits.items()}
        return sorted(url.removeprefix(self.origin) for url, _ in self.sent.items() - before.items())

    def articles(self):
        return {it.url.removeprefix(self.origin): it for it in current_articles(self.store)}


def part(text):
    return article("长", text=text).replace("</body>", PAGER)


@pytest.fixture
def site(server, workspace, monkeypatch):
    monkeypatch.setattr(duplicates, "_FEW_URLS", 0)
    monkeypatch.setattr(duplicates, "_MOST_TIED", 1)
    monkeypatch.setattr(frames, "_FEW_FILES", 0)
    monkeypatch.setattr(pagerank, "_FEWEST_LINKS", 1)
    monkeypatch.setattr(pagerank, "_ITERATIONS_IF_TINY", 1)
    server.routes = {"/": listing(*FIRST, "/sport"), "/a": Reply(article("a"), headers={"ETag": "1"})}
    server.routes |= {"/same": article("same"), "/sport": article("sport", on_topic=False)}
    server.routes |= {f"/long{n}.html": part(text_of(n)) for n in ("", "_2")}
    with connect(workspace) as connection:
        watched = Watched(workspace, connection, server.origin)
        assert watched.crawl() == FIRST
        monkeypatch.setattr("thresher.phases.crawl._RANKING_CHANGE", 9)
        yield watched


def kill_after(monkeypatch, owner, name, is_fatal):
    """The method does its work, and then the process is as good as dead."""
    method = getattr(owner, name)

    def fatal(this, *arguments, **options):
        method(this, *arguments, **options)
        if is_fatal(*arguments):
            raise Killed

    monkeypatch.setattr(owner, name, fatal)


def test_only_what_changed_is_read_ranked_and_sent(site, server, workspace, monkeypatch):
    store, ranks = site.store, site.store.state("ranks")
    assert (site.crawl(), site.job.frames.is_started) == ([], False)

    monkeypatch.setattr("thresher.phases.crawl._RANKING_CHANGE", 0)
    workspace.templates_file.write_text(TEMPLATE)
    assert (site.crawl(), store.state("ranks")) == (["/same"], ranks)
    assert list(store.rows("SELECT url FROM segments WHERE outcome = 'reread'")) == [{"url": server.url("/same")}]

    monkeypatch.setattr("thresher.phases.crawl._RANKING_CHANGE", 9)
    with Server({"/r": article("a", date="2025-03-09")}, host="127.0.0.2") as other:
        workspace.seeds_file.write_text(f"{server.url()}\n{other.url('/r')}")
        assert (site.crawl(), store.state("ranks")) == (["/a"], ranks)  # which has gained a copy

        other.routes["/r"], server.routes["/long_2.html"] = article("r"), part(text_of("edited"))
        assert site.crawl(refresh=True) == ["/a", "/long.html", other.url("/r")]


def test_a_kill_an_edit_taken_back_a_backup_and_a_lost_index_leave_nothing_behind(
    site, server, workspace, monkeypatch, tmp_path
):
    def crawl_until(owner, name, is_fatal):
        with monkeypatch.context() as patches, pytest.raises(Killed):
            kill_after(patches, owner, name, is_fatal)
            site.crawl()

    index = Index(site.connection.address, workspace.settings.search.index, Segmenter())
    Workspace(workspace.root).backup(backup := tmp_path / "backup.zip")
    workspace.topic_file.write_text(SPORT, encoding="utf-8")
    crawl_until(Target, "flush", lambda: index.holds(server.url("/sport")))  # all is sent, but that is not yet marked
    shutil.rmtree(workspace.root)
    Workspace.restore(backup, workspace.root)
    assert site.crawl() == FIRST

    workspace.templates_file.write_text(TEMPLATE)
    crawl_until(DeltaTables, "commit", lambda name, *_: name == "segments")
    workspace.templates_file.unlink()
    with site.connection.client() as client:
        client.indices.delete(index=site.sent.popitem()[1][0])
    assert (site.crawl(), site.articles()["/same"].fields) == (FIRST, {})


@pytest.mark.integration
def test_a_run_that_is_killed_after_every_write_ends_as_a_calm_one_would(site, server, workspace, monkeypatch):
    def is_first(*write):
        return write not in killed_at and not killed_at.add(write)

    killed_at = set()
    Workspace(workspace.root).inject(refresh=True)
    server.routes |= {"/": listing("/new", "/copy"), "/copy": article("same", date="2025-03-09")}
    server.routes |= {"/new": article("new"), "/a": Reply(status=410), "/long_2.html": part(text_of("edited"))}
    workspace.templates_file.write_text(TEMPLATE)
    workspace.topic_file.write_text(TOPIC + SPORT, encoding="utf-8")
    monkeypatch.setattr("thresher.phases.crawl._RANKING_CHANGE", 0)
    kill_after(monkeypatch, DeltaTables, "commit", lambda name, *_: is_first(name, site.job.progress.round))
    kill_after(monkeypatch, Checkpoints, "note", lambda work, _: is_first(work))
    kill_after(monkeypatch, Target, "mark_synced", is_first)
    while True:
        with suppress(Killed):
            site.crawl()
            break
    articles = site.articles()
    assert sorted(articles) == ["/long.html", "/new", "/same", "/sport"]
    assert articles["/long.html"].text == f"{text_of('')}\n{text_of('edited')}"
    assert (articles["/same"].copies, list(articles["/same"].fields)) == ([server.url("/copy")], ["headline"])
    assert articles["/new"].pagerank > 0.15
    assert len(killed_at) > 15


@pytest.mark.integration
def test_with_a_cluster_the_driver_scans_no_large_crawldb(site, server, monkeypatch):
    def noted(store, query):
        scans.extend([query] * ("crawldb" in names_in(query)))
        return batches(store, query)

    scans, batches = [], Store.batches
    monkeypatch.setattr("thresher.phases.job.is_cluster", lambda *_: True)
    monkeypatch.setattr(frames, "_MOST_ON_THE_DRIVER", 0)
    server.routes |= {"/same": Reply(status=301, headers={"Location": "/moved"}), "/moved": article("same")}
    with monkeypatch.context() as patches, open_job(site.workspace) as job:
        job.checkpoints.note("trained on", 1000)  # training samples the tables, and is rare by then
        patches.setattr(Store, "batches", noted)
        Crawl(job).run(refresh=True)
    assert (scans, site.crawl()) == ([], ["/moved"])


def test_what_an_interrupted_crawl_judged_is_judged_again_when_its_threshold_is_taken_back(
    server, workspace, fetch_all
):
    server.routes = {"/": article("a")}
    store = Store(workspace.tables_path)
    fetch_all()
    with open_job(workspace.open(workspace.root, {"topic.threshold": 1})) as job:
        make_due(job)
        generate_fetch(job)
        update_frontier(job)
    assert store.count("entries WHERE relevant") == 0

    fetch_all()
    assert [it.url for it in current_articles(store)] == [server.url()]
