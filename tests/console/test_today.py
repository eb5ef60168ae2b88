from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.console.client import serving, texts
from tests.delivery.test_briefing_files import NOW, ODD, PAGES, page
from tests.library.stored import store_pages, stored_workspace
from tests.reports.test_stories import ROUTE
from thresher.console import latest
from thresher.library.database import Database
from thresher.library.schema import ARTICLES
from thresher.tables.schemas import Host

STORY, RULE = ["http://a.example/route", "http://b.example/route"], "http://a.example/rule"


@pytest.fixture
def workspace(tmp_path, server):
    """Today needs no search index."""
    made = stored_workspace(tmp_path, PAGES, {"search.url": server.url()})
    made.categories_file.write_text('[kind."政策"]\n[kind."新闻"]\n', encoding="utf-8")
    return made


def decide(console, status, *urls):
    console.post("/api/decisions", json={"urls": urls, "status": status}).raise_for_status()


def test_the_console_opens_on_the_news_by_category_with_the_archive_apart(console):
    today = console.page("/")
    assert texts(today, ".group") == ["政策", "新闻", "Other"]
    assert texts(today, ".item h3") == ["危险货物新规", ROUTE[0][0], ROUTE[2][0], "上周的消息", ODD]
    article = console.page(today.css_first(".item h3 a").attrs["href"])
    assert texts(article, ".menu [aria-current], .decisions > a") == ["Today", "← Today"]
    assert texts(today, ".story h3") == texts(console.page("/review"), ".story h2") == [ROUTE[0][0], ROUTE[2][0]]
    assert texts(console.page("/today", tab="archive"), ".item h3") == ["多年前的规划"]
    assert texts(console.page("/today", category="-"), ".item h3") == [ODD]
    assert "1 earlier article still waits" in console.page("/today", since="24h").text()
    assert console.get("/today?since=soon").status_code == 400
    assert console.visitor().get("/today").url.endswith("/login?next=%2Ftoday")


@pytest.mark.parametrize(("days_away", "has_last_weeks"), [(1, False), (5, True)])
def test_it_reaches_back_to_the_last_working_day_however_much_is_done_today(console, days_away, has_last_weeks):
    decide(console, "skipped", RULE)
    with Database(console.workspace.library_url) as database, database.writing() as connection:
        connection.execute(
            update(ARTICLES).values(dict.fromkeys(("edited_at", "updated_at"), NOW - timedelta(days_away)))
        )
    decide(console, "published", STORY[0])
    today = console.page("/today")
    assert ("上周的消息" in texts(today, ".item h3")) == has_last_weeks
    assert texts(today, ".story .badge.published") == ["One is already published"]
    assert texts(console.page("/today", tab="decided"), ".item h3") == ["危险货物新规", ROUTE[0][0]]


def test_it_tells_what_changed_and_which_source_is_in_trouble(console):
    decide(console, "published", RULE)
    pages = PAGES | {RULE: page("危险货物新规（修订）")}
    store_pages(console.workspace.tables_path, pages, [Host("a.example", "HTTP 503")])
    console.page("/review")
    assert texts(console.page("/"), "aside li a") == ["危险货物新规", "a.example is failing: HTTP 503"]
    assert [it["kind"] for it in console.json("/api/sources/problems")["items"]] == ["failing"]


def test_on_a_first_day_every_article_can_be_reached_though_few_are_held(workspace, monkeypatch):
    monkeypatch.setattr(latest, "_LATEST", 5)
    pages = {f"http://a.example/{n}": page(f"第{n}期", age=99, kind="新闻" if n else "政策") for n in range(71)}
    store_pages(workspace.tables_path, pages)
    with serving(workspace) as console:
        assert texts(console.page("/"), ".more") == ["50 more in this category"]
        listed = [texts(console.page("/today", category="新闻", offset=at), ".item h3") for at in (0, 40)]
    assert sorted(listed[0] + listed[1]) == sorted(f"第{n}期" for n in range(1, 71))


def test_the_api_and_the_briefing_take_a_period(console):
    decide(console, "published", RULE, "http://a.example/last-week")
    assert [it["url"] for it in console.json("/api/articles", first_seen_since="2d")["items"]] == [RULE]
    periods = "1h", "2001-01-01T00:00:00", "2999-01-01T00:00:00Z"
    assert [console.json("/api/articles", since=it)["total"] for it in periods] == [2, 2, 0]
    assert [console.json("/api/queue", since=it)["total"] for it in ("2h", "30m")] == [4, 0]
    assert console.json("/api/stories")["items"] == [STORY]
    assert "上周的消息" not in console.get("/api/briefing?format=md").text
    assert texts(console.page("/briefing", published=True), ".briefing h4") == ["危险货物新规", "上周的消息"]
    assert console.get("/briefing?format=docx").content.startswith(b"PK")


def test_a_story_is_decided_by_keyboard_and_an_article_leads_back(console, tab):
    tab.goto(console.base)
    for key in "jjs":
        tab.locator(":focus, body").last.press(key)
    expect(tab.get_by_role("status")).to_have_text("Skipped 2 articles.")
    expect(tab.locator(":focus")).to_have_text("上周的消息")
    tab.locator(":focus").press("Enter")
    tab.get_by_role("button", name="Reject").click()
    expect(tab.locator(".item h3")).to_have_count(2)
