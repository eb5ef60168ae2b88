import csv
import io

from tests.console.client import FOOD, ODD, PAGES, PORT, RAIL, texts
from tests.library.stored import store_pages


def listed(console, path, **parameters):
    return [item["url"] for item in console.json(path, **parameters)["items"]]


def ticks(page):
    return [box.attrs["value"] for box in page.css("[data-pick]")]


def test_the_queue_holds_undecided_on_topic_articles(console):
    assert ticks(console.page("/review")) == listed(console, "/api/queue") == [PORT, RAIL, ODD]
    assert ticks(console.page("/review", order="doubtful")) == [ODD, RAIL, PORT]
    assert ticks(console.page("/review", category="kind:政策")) == [RAIL]
    assert ticks(console.page("/review", site="port.example")) == [PORT]

    console.submit(console.page("/review"), "/review", url=[PORT, ODD], status="published")
    page = console.page("/review", offset=25)
    assert (ticks(page), texts(page, "[role=status]")) == ([RAIL], ["Published 2 articles."])
    console.submit(console.page("/review", tab="published"), "/review", url=ODD, status="pending")
    assert (listed(console, "/api/articles"), listed(console, "/api/queue")) == ([PORT], [RAIL, ODD])


def test_a_batch_with_an_unknown_article_changes_nothing(console):
    response = console.post("/api/decisions", json={"urls": [PORT, "http://no.example/"], "status": "published"})
    assert (response.status_code, listed(console, "/api/articles")) == (404, [])


def test_only_what_was_changed_counts_as_corrected(console):
    answer = console.submit(
        console.page("/article", url=PORT, queued=True), "/article", author="李明", status="published"
    )
    assert console.page(answer.json()["location"]).css_first("h1").text() == PAGES[RAIL]["title"]
    article = console.json("/api/article", url=PORT)
    assert (article["corrected"], article["author"], article["text"]) == (["author"], "李明", PAGES[PORT]["text"])
    console.submit(console.page("/article", url=ODD), "/article")
    assert console.json("/api/article", url=ODD)["corrected"] == []


def test_a_stale_form_undoes_nothing(console):
    page = console.page("/article", url=PORT)
    console.patch("/api/article", params={"url": PORT}, json={"title": "别人的修改"})
    assert console.submit(page, "/article", author="李明").status_code == 409
    assert console.json("/api/article", url=PORT)["title"] == "别人的修改"


def test_the_api_corrects_and_publishes_even_an_off_topic_article(console):
    correction = {"date": "2025-01-02", "categories": {"kind": "新闻"}, "status": "published"}
    article = console.patch("/api/article", params={"url": FOOD}, json=correction).json()
    assert (article["title"], article["corrected"]) == ("鱼丸汤", ["category:kind", "date"])
    assert listed(console, "/api/articles", since=article["updated_at"]) == [FOOD]
    for wrong in ({"titel": "x"}, {"date": "2 Jan"}, {"status": "live"}, {"title": "\ud800"}):
        assert console.patch("/api/article", params={"url": FOOD}, json=wrong).status_code == 400


def test_a_changed_original_is_shown_and_settled(console):
    console.patch("/api/article", params={"url": PORT}, json={"title": "我的标题", "status": "published"})
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"title": "新标题", "text": "新的正文"}})
    assert ticks(console.page("/review", tab="changed")) == [PORT]
    page = console.page("/article", url=PORT)
    assert (texts(page, "h1"), texts(page, "ins")) == (["我的标题"], ["新标题", "新的正文"])
    console.submit(page, "/article/settle", adopt="")
    (article,) = console.json("/api/articles")["items"]
    assert (article["title"], article["text"], article["original_changed"]) == ("我的标题", "新的正文", False)


def test_records_are_merged_published_and_exported(console):
    page = console.page("/records", tab="namesakes")
    console.submit(page, "/records", id=ticks(page), action="merge")
    page = console.page("/records", q="滨海")
    console.submit(page, "/records", id=ticks(page), action="published")
    fields = {"name": "远澜航运有限公司", "address": "滨海大道", "contact": "555"}
    assert [record["fields"] for record in console.json("/api/records", status="published")["items"]] == [fields]
    exported = console.get("/export/records?format=csv&status=published").content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(exported))
    assert row.items() >= fields.items()


def test_exports_are_downloads(console):
    for address in ("articles?format=warc", "articles?format=xlsx", "published?format=jsonl"):
        response = console.get(f"/export/{address}")
        assert (response.status_code, response.headers["Content-Disposition"][:11]) == (200, "attachment;")
