"""The console in real Chromium."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.console.client import ODD, PORT, RAIL, index_articles, serving
from tests.support.server import stall
from thresher.config import write_settings
from thresher.library.feedback import read_feedback
from thresher.tables.articles import articles_at, current_articles
from thresher.tables.store import Store
from thresher.topic.keywords import read_keywords
from thresher.workspace import WorkspaceFolder

CRAWL_MILLISECONDS = 600_000
PATHS = [
    "/", "/?q=集装箱", "/review", "/review?tab=changed", "/records", "/records?tab=tables", "/crawl", "/sites",
    "/sites?tab=marks", "/sites?tab=blacklist", "/history", f"/history?url={quote(ODD)}", "/keywords", "/seeds",
    "/categories", "/templates", "/settings", "/reference", "/teach", "/review?tab=near", "/briefing", "/search",
    "/synonyms", "/team", "/settings/portal",
]  # fmt: skip
UNNAMED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((control) => !control.labels.length && !control.ariaLabel).map((control) => control.name)"""

expect.set_options(timeout=30_000)


@pytest.fixture
def crawled_console(crawled_copy, search_url, request):
    write_settings(crawled_copy / "thresher.toml", {"search.url": search_url, "search.index": request.node.name})
    index_articles(workspace := WorkspaceFolder.open(crawled_copy))
    with serving(workspace) as client:
        yield client


def crawl(tab):
    tab.get_by_role("link", name="Crawl", exact=True).click()
    tab.get_by_role("button", name="Start a crawl").click()
    expect(tab.get_by_role("heading", name="Running", exact=True)).to_be_visible()


def wait_for_the_end(tab):
    expect(tab.get_by_role("heading", name="Not running")).to_be_visible(timeout=CRAWL_MILLISECONDS)
    expect(tab.locator("pre")).to_contain_text("Stopped because")


def test_the_editors_day(crawled_console, sample, tab):
    console = crawled_console
    tab.goto(console.base + "/search")
    tab.keyboard.type(sample.query[:2])
    expect(tab.get_by_role("option").first).to_have_text(sample.query)
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("mark").first).to_have_text(sample.query)

    site = tab.locator(".facet", has_text="Site").get_by_role("link").first
    pages = int(site.locator("span").last.inner_text())
    assert pages < tab.locator(".hit").count()
    site.click()
    expect(tab.locator(".hit")).to_have_count(pages)

    with tab.expect_navigation():  # the keys work once the page's scripts have loaded
        tab.get_by_role("link", name="Read and review").first.click()
    tab.get_by_label("Title").fill("改过的标题")
    tab.keyboard.press("Escape")
    tab.keyboard.press("e")
    tab.get_by_label("Text", exact=True).fill("第一段\n第二段")
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_role("status")).to_have_text("Published 1 article.")

    tab.get_by_role("link", name="Keywords").click()
    tab.get_by_label("Add keywords").fill("鱼丸 500")
    tab.get_by_role("button", name="Save").first.click()
    expect(tab.get_by_role("alert")).to_contain_text("a weight is from 0 to 100")
    expect(tab.get_by_label("Add keywords")).to_have_value("鱼丸 500")
    tab.get_by_label("Add keywords").fill("鱼丸 5")
    tab.get_by_role("button", name="Save").first.click()
    expect(tab.get_by_label("Weight of 鱼丸")).to_have_value("5")
    assert read_keywords(console.workspace.topic_file)["鱼丸"] == 5

    assert console.json("/api/search", q='"鱼丸"')["total"] == 0
    crawl(tab)
    while console.json("/api/crawl"):  # the new keyword rebuilds the index, and search keeps answering
        assert console.json("/api/search", q=sample.query)["total"]
        tab.wait_for_timeout(300)
    wait_for_the_end(tab)
    assert console.json("/api/search", q='"鱼丸"')["total"] == 1
    (article,) = console.json("/api/articles")["items"]
    assert (article["title"], article["text"], article["original_changed"]) == ("改过的标题", "第一段\n第二段", False)


@pytest.mark.integration
def test_rejecting_a_page_lowers_the_others_of_its_kind(crawled_console, server, tab):
    console = crawled_console
    server.routes["/"] = stall  # so that the crawl cannot end before it is stopped
    console.workspace.seeds_file.write_text(server.url())
    write_settings(console.workspace.root / "thresher.toml", {"fetch.timeout": 600})
    store = Store(console.workspace.tables_path)
    before = {article.url: article for article in current_articles(store)}
    rejected, alike = sorted(url for url, article in before.items() if "经营许可" in article.title)  # two licences

    tab.goto(f"{console.base}/article?url={quote(rejected)}")
    tab.get_by_role("button", name="Reject").click()
    expect(tab.get_by_role("status")).to_contain_text("Rejected 1 article.")
    crawl(tab)
    while "/" not in server.paths:
        assert console.json("/api/crawl")
        tab.wait_for_timeout(100)
    tab.get_by_role("button", name="Stop").click()  # even a crawl that fetches nothing learns
    wait_for_the_end(tab)
    expect(tab.locator("pre")).to_contain_text("it was asked to")

    falls = {it.url: before[it.url].score - it.score for it in articles_at(store, before.keys() - {rejected})}
    assert falls.pop(alike) > max(falls.values())
    assert rejected not in [hit["url"] for hit in console.json("/api/search", q="经营许可")["hits"]]


def test_the_queue_is_worked_by_keyboard(console, tab):
    tab.goto(f"{console.base}/review")
    for key in "jjr":
        tab.keyboard.press(key)
    expect(tab.get_by_role("status")).to_contain_text("Rejected 1 article.")
    expect(tab.locator(".item").last.get_by_role("link").first).to_be_focused()
    tab.keyboard.press("k")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/article?*")
    tab.get_by_label("Author").press_sequentially("sprn\n")  # in a field, keys are text and Enter only saves
    expect(tab.get_by_role("status")).to_have_text("Saved.")
    tab.wait_for_load_state()
    tab.keyboard.press("p")
    expect(tab.get_by_role("status")).to_have_text("Published 1 article.")
    tab.wait_for_load_state()
    tab.keyboard.press("s")
    expect(tab.get_by_role("heading", name="The queue is empty")).to_be_visible()
    assert read_feedback(console.workspace.library_url).verdicts == {PORT: (True, 1), RAIL: (False, 1)}


def test_a_template_is_previewed_as_it_is_typed(console, tab):
    tab.goto(f"{console.base}/templates?sample={PORT}")
    tab.get_by_label("Text", exact=True).fill("div.b")
    expect(tab.locator(".prose")).to_have_text("乙段正文12元")


@pytest.mark.parametrize("which", ["console", "empty_console"])
def test_every_page_fits_a_phone_and_names_its_controls(which, request, tab):
    base = request.getfixturevalue(which).base
    tab.set_viewport_size({"width": 360, "height": 740})
    for path in PATHS + [f"/article?url={quote(ODD)}"] * (which == "console"):
        assert tab.goto(base + path).ok, path
        assert (path, tab.evaluate("document.documentElement.scrollWidth"), tab.evaluate(UNNAMED)) == (path, 360, [])
