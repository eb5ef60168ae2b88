"""Reviewing on a bad day, in real Chromium."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.console.client import ODD, PAGES, PORT, RAIL, serving
from tests.library.stored import company, store_pages


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name).click()


def posts_of(tab):
    posts = []
    tab.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


def test_enter_on_a_ticked_row_opens_it_and_decides_nothing(console, tab):
    console.post("/api/decisions", json={"urls": [RAIL], "status": "published"})
    posts = posts_of(tab)
    for address, url in (("review", PORT), ("review?tab=published", RAIL)):
        tab.goto(f"{console.base}/{address}")
        tab.get_by_label("Tick all").press("Enter")
        tab.get_by_label(PAGES[url]["title"]).check()
        tab.keyboard.press("Enter")
        expect(tab.locator("h1")).to_have_text(PAGES[url]["title"])
    tab.goto(f"{console.base}/records")
    tab.get_by_label("Tick all").check()
    tab.keyboard.press("Enter")
    tab.get_by_label("远澜航运", exact=True).press("Enter")
    assert posts == []


def test_an_arrow_key_in_a_list_waits_for_enter(console, tab):
    tab.goto(f"{console.base}/review")
    for _ in range(2):
        tab.get_by_label("Order").press("ArrowDown")
    expect(tab.get_by_role("button", name="Apply")).to_be_visible()
    tab.keyboard.press("Enter")
    tab.wait_for_url("**order=doubtful")
    tab.get_by_label("Order").select_option("surest")
    tab.wait_for_url("**order=surest")


def test_a_returned_article_waits_whatever_the_crawl_has_made_of_it(console, tab):
    console.post("/api/decisions", json={"urls": [PORT, RAIL], "status": "rejected"})
    tab.goto(f"{console.base}/review")
    store_pages(console.workspace.tables_path, {url: PAGES[url] | {"relevant": False} for url in (PORT, ODD)})
    tab.goto(f"{console.base}/review?tab=rejected")
    tab.keyboard.press("a")
    press(tab, "Return to the queue")
    tab.get_by_role("link", name="Waiting 2").click()
    expect(tab.locator(".item .warn")).to_have_text(["Judged off topic", "Original gone"])
    tab.get_by_role("link", name="Left the queue 1").click()
    expect(tab.locator(".item .warn")).to_have_text(["Judged off topic"])


def test_the_differences_are_the_sites_and_its_text_can_be_taken(console, tab):
    text = PAGES[PORT]["text"]
    correction = {"title": "我的标题", "text": text.replace("增长", "大增"), "status": "published"}
    console.patch("/api/article", params={"url": PORT}, json=correction)
    store_pages(console.workspace.tables_path, PAGES | {PORT: PAGES[PORT] | {"text": f"{text}\n更正一段。"}})
    tab.goto(f"{console.base}/article?url={quote(PORT)}")
    expect(tab.locator("ins, del")).to_have_text(["更正一段。"])
    press(tab, "Take the site's version : Text")
    article = console.json("/api/article", url=PORT)
    assert (article["text"], article["corrected"]) == (f"{text}\n更正一段。", ["title"])
    expect(tab.get_by_role("button", name="Keep my copy")).to_have_count(0)
    tab.get_by_text("What the site has").click()
    press(tab, "Take the site's version : Title")
    expect(tab.locator("h1")).to_have_text(PAGES[PORT]["title"])


def test_merging_says_what_is_published_and_a_second_source_shows_its_change(console, tab):
    tab.goto(f"{console.base}/records?tab=namesakes")
    tab.get_by_label("远澜航运有限公司").check()
    press(tab, "Publish")
    tab.keyboard.press("a")
    press(tab, "Merge")
    expect(tab.get_by_role("status")).to_have_text("Merged 2 records into one, which is published.")
    members = PAGES[url := "http://port.example/members"]
    changed = members | {"records": [members["records"][0], company("远澜航运", contact="777")]}
    store_pages(console.workspace.tables_path, PAGES | {url: changed})
    tab.goto(f"{console.base}/records?status=changed")
    expect(tab.locator("del, ins")).to_have_text(["Contact: 555", "Contact: 777"])
    tab.keyboard.press("a")
    press(tab, "Separate")
    expect(tab.get_by_role("status")).to_have_text("Separated: 1 published, 1 waiting, 0 rejected.")


def test_the_crawl_page_says_when_it_has_lost_the_server(workspace, tab):
    page = tab.context.new_page()  # which may log failed requests
    warning = page.locator("main > [role=alert]")
    with serving(workspace) as console:
        page.goto(f"{console.base}/crawl")
        cookies = tab.context.cookies()
        tab.context.clear_cookies()
        expect(warning).to_contain_text("Your login has ended")
        tab.context.add_cookies(cookies)
        expect(warning).to_have_count(0)
    expect(warning).to_contain_text("The console is not answering")
