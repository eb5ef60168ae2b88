"""A small change to a large workspace. The limits are lowered, so that a few pages take the paths of many."""

import shutil

import pytest

from tests.support.server import Reply, Server
from tests.support.sites import article, listing, text_of
from thresher.phases import duplicates, pagerank
from thresher.phases.crawl import Crawl
from thresher.phases.job import open_job
from thresher.search.connection import connect
from thresher.tables import frames
from thresher.tables.articles import current_articles
from thresher.tables.store import Store

PAGER = '<div class="pages"><a href="/long.html">1</a><a href="/long_2.html">2</a></div><div></div></body>'


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr(duplicates, "_FEW_URLS", 0)
    monkeypatch.setattr(duplicates, "_MOST_TIED", 1)
    monkeypatch.setattr(frames, "_FEW_FILES", 0)
    monkeypatch.setattr(pagerank, "_FEWEST_LINKS", 1)
    monkeypatch.setattr(pagerank, "_ITERATIONS_IF_TINY", 2)


def part(text):
    return article("长", text=text).replace("</body>", PAGER)


def test_only_what_changed_is_read_ranked_and_sent(server, workspace, monkeypatch, tmp_path):
    def crawl(refresh=False):
        """The paths of the documents that were sent, once the index is seen to agree with the tables."""
        before = dict(sent)
        with open_job(workspace, creates=True) as job:
            Crawl(job).run(refresh)
        with connection.client() as client:
            hits = client.search(index=name, body={"seq_no_primary_term": True})["hits"]["hits"]
        shown = {it.url: (it.text, it.copies) for it in current_articles(store)}
        assert {it["_source"]["url"]: (it["_source"]["text"], it["_source"]["copies"]) for it in hits} == shown
        sent.update({it["_source"]["url"]: (it["_index"], it["_seq_no"]) for it in hits})
        return sorted(url.removeprefix(server.origin) for url, _ in sent.items() - before.items()), job

    store, sent, name = Store(workspace.tables_path), {}, workspace.settings.search.index
    server.routes = {"/": listing("/a", "/same", "/long.html"), "/a": Reply(article("a"), headers={"ETag": "1"})}
    server.routes |= {"/same": article("same")} | {f"/long{n}.html": part(text_of(n)) for n in ("", "_2")}
    with connect(workspace) as connection, Server(host="127.0.0.2") as other:
        assert crawl()[0] == ["/a", "/long.html", "/same"]
        shutil.copytree(workspace.tables_path, backup := tmp_path / "backup")
        paths, job = crawl()
        assert (paths, job.frames.is_started) == ([], False)

        monkeypatch.setattr("thresher.phases.crawl._RANKING_CHANGE", 2)
        ranks = store.state("ranks")
        other.routes = {"/r": article("a", date="2025-03-09")}
        workspace.seeds_file.write_text(f"{server.url()}\n{other.url('/r')}")
        assert (crawl()[0], store.state("ranks")) == (["/a"], ranks)  # which has gained a copy

        other.routes["/r"], server.routes["/long_2.html"] = article("r"), part(text_of("edited"))
        assert crawl(refresh=True)[0] == ["/a", "/long.html", other.url("/r")]

        workspace.templates_file.write_text('[one]\nurl = "/same$"\nfields = {headline = "h1"}\n')
        assert crawl()[0] == ["/same"]
        assert [row["url"] for row in store.rows("SELECT url FROM segments WHERE outcome = 'reread'")] == [
            server.url("/same")
        ]

        workspace.templates_file.unlink()
        workspace.seeds_file.write_text(server.url())
        shutil.rmtree(workspace.tables_path)
        shutil.copytree(backup, workspace.tables_path)
        assert crawl()[0] == ["/a", "/long.html", "/same"]
