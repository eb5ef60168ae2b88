"""What visitors can reach."""

import re
from html import unescape
from urllib.parse import unquote

from tests.console.client import serving
from tests.portal.conftest import NEWS, SECRET, configure, correct
from thresher.config import write_settings
from thresher.console.app import ROUTERS
from thresher.console.guard import is_portal

ROUTES = [
    (method, re.sub(r"\{.*?\}", "1", prefix + route.path))
    for prefix, routers in ROUTERS.items()
    for router in routers
    for route in router.routes
    for method in route.methods
]


def answers(visitor):
    others = [("GET", path) for path in ("/openapi.json", "/portal/../api/articles", "/portal/%2e%2e/review")]
    return {it: visitor.request(*it, json={}, allow_redirects=False) for it in ROUTES + others}


def all_pages(visitor):
    """The text of everything that the portal leads to, and of each id that might be guessed."""
    waiting = {"/portal/", "/portal/sitemap.xml", "/portal/search?q=集装箱", f"/portal/companies?q={SECRET[:2]}"}
    waiting |= {f"/portal/{kind}/{number}" for kind in ("articles", "companies") for number in range(8)}
    found = {}
    while waiting := waiting - found.keys():
        found[path] = answer = visitor.get(path := waiting.pop())
        assert answer.status_code in (200, 404), path
        assert not answer.cookies
        waiting |= set(map(unescape, re.findall(r'(?:href="|src="|<loc>[^<]*?)(/portal/[^"<]*)', answer.text)))
    return {path: answer.content.decode(errors="replace") for path, answer in found.items() if answer.ok}


def test_the_setting_opens_the_portal_and_nothing_else(editor, visitor):
    opened = answers(visitor)
    configure(editor, {"portal.public": "false"})
    closed = answers(visitor)
    changed = {it for it in opened if opened[it].status_code != closed[it].status_code}
    assert changed == {(method, path) for method, path in ROUTES if is_portal(path)}
    assert {method for method, _ in changed} == {"GET", "HEAD"}
    assert all(closed[it].status_code in (303, 401) for it in changed)
    assert editor.get("/portal/").ok


def test_a_public_portal_under_a_host_name_closes_the_search_of_all_that_was_crawled(workspace):
    write_settings(workspace.settings_file, {"console.hosts": "news.example"})
    with serving(workspace.reopened()) as owner, owner.visitor() as visitor:
        assert [visitor.get(path).status_code for path in ("/portal/", "/api/search")] == [200, 401]


def test_the_portals_host_name_opens_on_it_and_leads_to_nothing_else(editor):
    configure(editor, {"portal.url": "https://news.example"})
    editor.headers["Host"] = "news.example"
    assert editor.get("/", allow_redirects=False).headers["Location"] == "/portal/"
    assert [editor.get(path).status_code for path in ("/portal/", "/review", "/api/articles")] == [200, 400, 400]


def test_only_what_is_published_is_shown_and_what_is_withdrawn_is_gone(editor, visitor):
    pages = all_pages(visitor)
    assert [path for path, text in pages.items() if SECRET in unquote(text) or "<script" in text] == []
    assert not any(re.search('="javascript:|<img src=x', text) for text in pages.values())
    own = [path for path in pages if path.startswith("/portal/articles/1")]
    assert len(own) == 3  # with its picture and its attachment
    assert {visitor.get(path.replace("/1/", "/2/")).status_code for path in own if "/files/" in path} == {404}
    correct(editor, NEWS, status="pending")
    ids = [it["id"] for it in editor.json("/api/records")["items"]]
    assert editor.post("/api/records/decisions", json={"ids": ids, "status": "pending"}).ok
    assert {visitor.get(path).status_code for path in own} == {404}
    assert [
        path for path, text in all_pages(visitor).items() if re.search("吞吐量|新闻|远澜|articles/1\\b", text)
    ] == []


def test_a_picture_that_the_editor_takes_out_is_gone(editor, visitor):
    picture = visitor.page("/portal/articles/1").css_first(".body img").attrs["src"]
    correct(editor, NEWS, html="<p>没有图片。</p>")
    assert visitor.get(picture).status_code == 404
    for path in ("articles/-1", "articles/²", f"articles/{'9' * 5000}", "articles/1/files/%00", "companies/x", "x"):
        answer = visitor.get(f"/portal/{path}")
        assert (answer.status_code, "东海港航网" in answer.text, "/static/" in answer.text) == (404, True, False)
