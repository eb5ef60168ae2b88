from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import requests

from tests.console.client import MARKUP, ODD, PORT, RAIL, serving, texts
from thresher.config import write_settings
from thresher.console.api.models import SearchResults
from thresher.library.feedback import read_feedback
from thresher.search.address import Address
from thresher.search.document import Document
from thresher.search.index import Index
from thresher.topic.segmenter import Segmenter


def found(console, **parameters):
    return [hit["url"] for hit in console.json("/api/search", **parameters)["hits"]]


def test_the_api_answers_as_its_description_says(console):
    answer = console.json("/api/search", q="吞吐量", facets=True, explain=True)
    assert SearchResults.model_validate(answer).model_dump().keys() == answer.keys()
    (hit,) = answer["hits"]
    schemas = console.json("/openapi.json")["components"]["schemas"]
    assert hit.keys() == schemas["SearchHit"]["properties"].keys()
    assert (answer["total"], hit["url"], hit["copies"]) == (1, PORT, ["http://copy.example/1"])
    assert sum(hit["explanation"].values()) == pytest.approx(hit["score"])
    assert console.json("/api/suggest", q="海铁") == {"suggestions": ["海铁联运班列"]}


def test_each_parameter_reaches_the_search(console):
    assert found(console, q="集装箱", order="newest") == [PORT, RAIL, ODD]
    assert found(console, q="集装箱", order="newest", offset=1, limit=1) == [RAIL]
    assert found(console, q="集装箱", site="rail.example") == found(console, category="kind:政策") == [RAIL]
    assert found(console, date_from="2025-01-01", date_to="") == found(console, q="gbt1413") == [PORT]
    assert found(console, q="集装箱", file_type="pdf") == []


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"q": "港" * 20_000}, "20,000 characters"),
        ({"offset": 10**12}, "first 10,000 results"),
        ({"limit": -1}, "limit"),
        ({"limit": "ten"}, "limit"),
        ({"date_from": "March"}, "date_from"),
        ({"category": "新闻"}, "FACET:CATEGORY"),
    ],
)
def test_a_bad_search_is_told_why(console, parameters, cause):
    response = console.get("/api/search", params=parameters)
    assert (response.status_code, cause in response.json()["error"]) == (400, True)
    if parameters != {"limit": -1}:
        response = console.get("/", params=parameters)
        assert (response.status_code, cause in response.text) == (400, True)


def test_the_page_highlights_filters_and_pages(console):
    page = console.page("/", q="集装箱", limit=2)
    assert set(texts(page, "mark")) == {"集装箱"}
    assert len(console.page(page.css_first("[rel=next]").attrs["href"]).css(".hit")) == 1
    year = next(link for link in page.css(".facet a") if link.text() == "20241")
    narrowed = console.page(year.attrs["href"])
    assert texts(narrowed, ".hit h2") == ["海铁联运班列"]
    assert len(console.page(narrowed.css_first(".facet [aria-current]").attrs["href"]).css(".hit")) == 2


def test_any_search_is_a_feed(console):
    address = console.page("/", q="集装箱").css_first("link[rel=alternate]").attrs["href"]
    entries = ElementTree.fromstring(console.get(address).content).findall("{http://www.w3.org/2005/Atom}entry")
    assert [entry.findtext("{*}id") for entry in entries] == [PORT, RAIL, ODD]
    assert (entries[2].findtext("{*}title"), entries[2].find("{*}title").get("type")) == (MARKUP, "text")
    assert entries[0].findtext("{*}published") == "2025-03-01T00:00:00Z"


def test_twenty_clients_are_answered_and_their_searches_counted(workspace):
    with serving(workspace) as console, ThreadPoolExecutor(20) as pool:
        answers = pool.map(lambda _: requests.get(f"{console.base}/api/search?q=集装箱").json()["total"], range(100))
        assert list(answers) == [3] * 100
        for again in ("/feed?q=集装箱", "/?q=集装箱&offset=1", "/?q=集装箱&site=rail.example"):
            console.get(again)
        console.post("/api/choices", json={"url": RAIL, "query": "集装箱"})
    feedback = read_feedback(workspace.library_url)
    assert (feedback.queries, feedback.verdicts) == ([("集装箱", 100)], {RAIL: (True, 0.2)})


def test_before_any_crawl(empty_console):
    assert "Nothing to search yet" in texts(empty_console.page("/", q="港口"), "h2")
    response = empty_console.get("/api/search?q=港口")
    assert (response.status_code, "nothing is indexed" in response.json()["error"]) == (503, True)


def test_the_page_says_how_its_results_differ_from_what_was_asked(console):
    corrected = console.page("/search", q="tuntuliang")
    assert texts(corrected, ".callout") == ["Showing results for “吞吐量”. Search for “tuntuliang” instead"]
    assert not console.page(corrected.css_first(".callout a").attrs["href"]).css(".hit, .callout")
    assert console.get(corrected.css_first("link[rel=alternate]").attrs["href"]).text.count("<entry>") == 1

    missing = console.page("/search", q="GB/T 1413-2008")
    assert texts(missing, ".callout") == ["No article has GB/T 1413-2008. Other editions: GB/T 1413-2023"]
    assert texts(console.page(missing.css_first(".callout a").attrs["href"]), ".hit h2") == ["港口集装箱吞吐量创新高"]

    for parameters, note, hits in (
        ({"q": "吞吐量 火车"}, "No article matches well", 2),
        ({"date_from": "2025-12-31", "date_to": "2025-01-01"}, "have been swapped", 1),
        ({"q": "集装箱", "limit": 2, "offset": 40}, "this is the last page", 1),
    ):
        page = console.page("/search", **parameters)
        assert (note in texts(page, ".callout")[0], len(page.css(".hit"))) == (True, hits)
    assert "<entry>" not in console.get("/feed", params={"q": "吞吐量 火车"}).text
    assert "wrong way round" in console.get("/api/search?date_from=2025-12-31&date_to=2025-01-01").json()["error"]


def test_every_site_can_be_reached_and_related_articles_and_abbreviations_are_offered(workspace):
    write_settings(workspace.settings_file, {"search.index": "sites"})
    text = "远澜航运股份有限公司（以下简称远航）的集装箱船靠泊码头，国家发展和改革委员会（以下简称发改委）派员到场。"
    with Index(Address.parse(workspace.settings.search.url, ""), "sites", Segmenter()).updating() as target:
        target.put(Document(f"http://{n}.example/", f"靠泊{n}", text, site=f"{n}.example") for n in range(35))
        target.put([Document(PORT, "年报", "远航的利润增长。", site="port.example")])
    with serving(workspace.reopened()) as console:
        page = console.page("/search", q="靠泊")
        assert sum("example" in it for it in texts(page, ".facet a")) == 30
        page = console.page(page.css_first(".facet a.rest").attrs["href"])
        assert (sum("example" in it for it in texts(page, ".facet a")), page.css(".rest")) == (35, [])

        related = texts(console.page("/article/related", url="http://0.example/"), "li a")
        assert len(related) == 5 and not {"靠泊0", "年报"} & {*related}

        name, proposed = "远澜航运股份有限公司", console.page("/synonyms/proposed")
        assert texts(proposed, ".picks li") == [f"{name} = 远航 35 articles"]  # the other is shipped
        assert found(console, q=f"{name} 利润", strict=True) == []
        console.submit(proposed, "/synonyms/accept", group=proposed.css_first("[name=group]").attrs["value"])
        assert found(console, q=f"{name} 利润", strict=True) == [PORT]
        assert not console.page("/synonyms/proposed").css(".picks li")

        page = console.page("/synonyms")
        assert "line 2" in console.submit(page, "/files/synonyms", text="利润 盈利\n码头").json()["error"]
        assert console.submit(page, "/files/synonyms", text="利润 赚头").ok
        assert found(console, q="赚头") == [PORT]
