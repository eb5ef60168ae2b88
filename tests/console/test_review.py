import csv
import io

import pytest

from tests.console.client import FOOD, ODD, PAGES, PORT, RAIL, texts
from tests.library.stored import store_pages


@pytest.fixture
def workspace(workspace):
    workspace.categories_file.write_text('[kind."新闻"]\n[kind."政策"]\n', encoding="utf-8")
    return workspace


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


def test_an_old_list_undoes_nothing_and_publishes_nothing_unseen(console):
    page = console.page("/review")
    console.post("/api/decisions", json={"urls": [PORT], "status": "published"})
    store_pages(console.workspace.tables_path, PAGES | {RAIL: PAGES[RAIL] | {"text": "新的正文"}})
    for url, status in ((PORT, "skipped"), (RAIL, "published")):
        refusal = console.submit(page, "/review", url=[ODD, url], status=status)
        assert (refusal.status_code, PAGES[url]["title"] in refusal.json()["error"]) == (409, True)
    assert (listed(console, "/api/articles"), listed(console, "/api/queue")) == ([PORT], [RAIL, ODD])


def test_the_api_checks_a_version_when_it_is_given(console):
    def codes(article, record):
        decision = {"urls": [PORT], "status": "skipped", "versions": {PORT: article["version"]}}
        on_record = {"ids": [record["id"]], "status": "published", "versions": {record["id"]: record["version"]}}
        return [
            console.post("/api/decisions", json=decision).status_code,
            console.patch("/api/article", params={"url": PORT}, json={"version": article["version"]}).status_code,
            console.post("/api/records/decisions", json=on_record).status_code,
        ]

    seen = console.json("/api/queue")["items"][0], console.json("/api/records")["items"][0]
    assert (codes(*seen), codes(*seen)) == ([200, 409, 200], [409, 409, 409])
    mistyped = {"urls": [PORT], "status": "published", "versions": {PORT + "/": "old"}}
    assert console.post("/api/decisions", json=mistyped).status_code == 400


def test_a_skipped_article_is_published_as_its_page_is_now(console):
    console.post("/api/decisions", json={"urls": [PORT], "status": "skipped"})
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"text": "新的正文"}})
    page = console.page("/review", tab="skipped")
    console.submit(page, "/review", url=PORT, status="published")
    assert texts(page, ".item p") == [it["text"] for it in console.json("/api/articles")["items"]] == ["新的正文"]


def test_update_takes_only_the_text_that_was_shown(console):
    console.post("/api/decisions", json={"urls": [PORT], "status": "published"})
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"text": "第二稿"}})
    page = console.page("/article", url=PORT)
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"text": "第三稿"}})
    for take in ("uncorrected", "nothing", "text"):
        assert console.submit(page, "/article/original", take=take).status_code == 409
    assert console.json("/api/article", url=PORT)["text"] == PAGES[PORT]["text"]


def test_an_article_that_leaves_the_queue_is_listed_until_it_comes_back(console):
    assert listed(console, "/api/queue", limit=1) == [PORT]
    store_pages(console.workspace.tables_path, {RAIL: PAGES[RAIL] | {"relevant": False}, FOOD: PAGES[FOOD]})
    page = console.page("/review", tab="left")  # ODD went before anyone saw it
    assert (ticks(page), texts(page, ".item .warn")) == ([PORT, RAIL], ["Original gone", "Judged off topic"])
    console.submit(page, "/review", url=PORT, status="published")
    assert console.json("/api/articles")["items"][0]["text"] == PAGES[PORT]["text"]
    store_pages(console.workspace.tables_path, PAGES)
    assert (ticks(console.page("/review", tab="left")), listed(console, "/api/queue")) == ([], [RAIL, ODD])


def test_the_category_filter_follows_corrections(console):
    console.patch("/api/article", params={"url": PORT}, json={"categories": {"kind": "政策"}})
    assert ticks(console.page("/review", category="kind:政策")) == [PORT, RAIL]
    assert ticks(console.page("/review", category="kind:新闻")) == []


@pytest.mark.parametrize(
    ("categories", "cause"),
    [
        ({"knid": "政策"}, "there is no facet 'knid'; there are: kind"),
        ({"knid": None}, "there is no facet 'knid'; there are: kind"),
        ({"kind": "政治"}, "kind has no category '政治'; it has: 新闻, 政策"),
    ],
)
def test_an_unknown_facet_or_category_is_refused(console, categories, cause):
    refusal = console.patch("/api/article", params={"url": PORT}, json={"categories": categories})
    assert (refusal.status_code, refusal.json()) == (400, {"error": cause})


def test_a_page_past_the_end_shows_the_last(console):
    assert ticks(console.page("/records", offset=50)) == ticks(console.page("/records")) != []


def test_the_api_corrects_and_publishes_even_an_off_topic_article(console):
    correction = {"date": "2025-01-02", "categories": {"kind": "新闻"}, "status": "published"}
    article = console.patch("/api/article", params={"url": FOOD}, json=correction).json()
    assert (article["title"], article["corrected"]) == ("鱼丸汤", ["category:kind", "date"])
    assert listed(console, "/api/articles", since=article["updated_at"]) == [FOOD]
    assert listed(console, "/api/articles", since="0001-01-01T00:00:00+08:00") == [FOOD]
    for wrong in ({"titel": "x"}, {"date": "2 Jan"}, {"status": "live"}, {"title": "\ud800"}):
        assert console.patch("/api/article", params={"url": FOOD}, json=wrong).status_code == 400


def test_a_changed_original_is_shown_and_settled(console):
    console.patch("/api/article", params={"url": PORT}, json={"title": "我的标题", "status": "published"})
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"title": "新标题", "text": "新的正文"}})
    assert ticks(console.page("/review", tab="changed")) == [PORT]
    page = console.page("/article", url=PORT)
    assert (texts(page, "h1"), texts(page, "ins")) == (["我的标题"], ["新标题", "新的正文"])
    console.submit(page, "/article/original", take="uncorrected")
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
    assert [row[name] for name in ("Name", "Postal address", "Contact")] == list(fields.values())


def test_exports_are_downloads(console):
    for address in ("articles?format=warc", "articles?format=xlsx", "published?format=jsonl"):
        response = console.get(f"/export/{address}")
        assert (response.status_code, response.headers["Content-Disposition"][:11]) == (200, "attachment;")
