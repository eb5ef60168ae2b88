"""The library laid over the index. No test tells search of an edit: it must see each one by itself."""

import shutil
import socket
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.search.pages import make_workspace, names, page
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.reviews import Review, Reviews
from thresher.search.address import Address, UnreachableError
from thresher.search.connection import Connection
from thresher.search.query import Query
from thresher.search.results import Count
from thresher.search.searcher import Searcher

MARCH = datetime(2025, 3, 1, tzinfo=UTC)
WIND = page(
    "wind", "台风逼近码头", "码头停止装卸作业。", date="2025-01-01", categories={"kind": "新闻"}, first_seen=MARCH
)
COAL = page("coal", "煤炭运量", "码头的煤炭库存回落。", site="b.test", attached=["附表列出秦皇岛的数字"])


class Editor:
    def __init__(self, workspace, connection, index):
        self.workspace, self.connection, self.index = workspace, connection, index
        self.reviews = Reviews(Database(workspace.library_url))
        self.searcher = Searcher(connection, workspace)

    def crawl(self, *pages, rebuild=False):
        with self.index.updating(rebuild) as target:
            target.put(pages)
            target.mark_synced(repr(pages))

    def edit(self, document, status=None, **typed):
        content = Content(document.title, None, None, document.date, document.text, document.categories)
        review = self.reviews.at([document.url]).get(document.url) or Review.untouched(document.url, content)
        review = review.correct({name.replace("_", ":"): value for name, value in typed.items()})
        self.reviews.save([review.decide(status) if status else review])

    def finds(self, text="", **options):
        """The same for a console that has been running, and for a new command."""
        found = names(self.searcher, text, **{"strict": True} | options)
        assert names(Searcher(self.connection, self.workspace), text, **{"strict": True} | options) == found
        return set(found)


@pytest.fixture
def editor(connection, index, tmp_path, monkeypatch):
    monkeypatch.setattr("thresher.search.view._TRUSTED_SECONDS", 0)
    workspace = make_workspace(tmp_path)
    editor = Editor(workspace.open(workspace.root, {"search.index": index.alias}), connection, index)
    editor.crawl(WIND, COAL)
    assert editor.finds("码头") == {"wind", "coal"}
    return editor


def test_a_correction_shows_and_matches_at_once_and_outlasts_crawls(editor):
    editor.edit(WIND, title="飓风过境", text="泊位恢复作业。", date="2024-06-01", category_kind="政策")
    for crawl in (
        lambda: None,
        lambda: editor.crawl(replace(WIND, stamp=1)),
        lambda: editor.crawl(WIND, COAL, rebuild=True),
    ):
        crawl()
        assert (editor.finds("台风"), editor.finds("码头"), editor.finds()) == (set(), {"coal"}, {"wind", "coal"})
        results = editor.searcher.search(Query("飓风 泊位", facets=True, since=MARCH))
        (hit,) = results.hits
        assert (hit.title, hit.snippet, hit.date) == ("飓风过境", "泊位恢复作业。", "2024-06-01")
        assert (results.facets.categories, results.facets.year) == ({"kind": [Count("政策", 1)]}, [Count("2024", 1)])


def test_a_copy_with_only_its_category_corrected_follows_its_page(editor):
    editor.edit(COAL, category_kind="统计")
    assert editor.finds("秦皇岛", categories={"kind": "统计"}) == {"coal"}
    editor.crawl(replace(COAL, text="铁矿石到港", stamp=2))
    assert (editor.finds("铁矿石", categories={"kind": "统计"}), editor.finds("库存")) == ({"coal"}, set())


def test_a_rejected_article_leaves_at_once_and_comes_back_when_that_is_undone(editor):
    editor.edit(WIND, "rejected")
    assert (editor.finds("码头"), editor.searcher.suggest("台风")) == ({"coal"}, [])
    assert editor.searcher.search(Query("taifeng")).corrected is None
    editor.crawl(WIND, COAL, rebuild=True)
    assert [hit.url for hit in editor.searcher.matches(Query("码头"))] == [COAL.url]
    editor.edit(WIND, "pending")
    assert editor.finds("码头") == {"wind", "coal"}
    editor.edit(WIND, "rejected")
    editor.crawl(COAL, rebuild=True)  # the rejection has taught the model
    editor.edit(WIND, "pending")
    assert editor.finds("码头") == {"wind", "coal"}


def test_a_restored_library_is_followed(editor, tmp_path):
    editor.edit(WIND, "published")
    backup = shutil.copy(editor.workspace.library_file, tmp_path / "backup")
    editor.edit(WIND, "rejected")
    editor.edit(COAL, "published", title="焦炭")
    assert editor.finds(published=True) == editor.finds("焦炭") == {"coal"}
    shutil.copy(backup, editor.workspace.library_file)
    assert (editor.finds(published=True), editor.finds("焦炭"), editor.finds()) == ({"wind"}, set(), {"wind", "coal"})
    editor.workspace.library_file.unlink()
    assert (editor.finds(published=True), editor.finds()) == (set(), {"wind", "coal"})


def test_edits_made_while_opensearch_was_away_are_followed(editor, connection):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = Address(f"http://127.0.0.1:{closed.getsockname()[1]}")
    searcher = Searcher(Connection(lambda: address), editor.workspace)
    editor.edit(WIND, "rejected")
    with pytest.raises(UnreachableError):
        names(searcher)
    address = connection.address
    assert names(searcher) == ["coal"]


def test_a_search_of_the_published_reveals_nothing_else(editor):
    editor.edit(COAL, title="焦炭运量")
    editor.edit(WIND, "published", text="码头和泊位停工。", tags="气象", field_状态="现行")
    editor.crawl(COAL, page("rule", "办法", "码头 泊位 GB 1589-2016", standard_numbers=["GB 1589-2016"]), rebuild=True)
    search = editor.searcher.search
    results = search(Query("码头", published=True, facets=True))
    assert (results.total, results.hits[0].snippet, results.facets.site) == (
        1,
        "码头和泊位停工。",
        [Count("a.test", 1)],
    )
    for text in ("焦炭", "jiaotan", "交炭", "装卸", "什么是焦炭"):
        assert (search(Query(text, published=True)).total, search(Query(text, published=True)).corrected) == (0, None)
    assert search(Query("bowei", published=True)).corrected == "泊位"
    assert search(Query("GB 1589-2004", published=True)).missing_numbers == [("GB 1589-2004", [])]
    assert (editor.searcher.suggest("焦", published=True), editor.searcher.suggest("焦")) == ([], ["焦炭运量"])
    assert editor.searcher.related(WIND.url, published=True) == editor.searcher.related(COAL.url, published=True) == []
    assert editor.finds("气象", published=True) == editor.finds("气象") == {"wind"}
    assert editor.finds(tags=["气象"]) == editor.finds(fields={"状态": "现行"}) == {"wind"}
    editor.edit(WIND, "skipped")
    assert editor.finds(published=True) == set()
