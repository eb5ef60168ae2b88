import re
import signal
import subprocess
from types import SimpleNamespace

import pytest
import requests

from tests.console.client import MARKUP, ODD, PORT, serving
from tests.support.commands import BIN, thresher
from thresher.config import write_settings
from thresher.console.access import Access
from thresher.console.app import ROUTERS
from thresher.errors import ThresherError

PASSWORD = "芝麻开门 open"
DECISION = {"urls": [PORT], "status": "published"}
SEARCHERS = {"/login", "/language", "/", "/search", "/feed", "/openapi.json"}
SEARCHERS |= {"/search/advanced", "/api/search", "/api/suggest", "/api/related"}
ROUTES = [
    SimpleNamespace(method=method, path=prefix + re.sub("{.*?}", "1", route.path))
    for prefix, routers in ROUTERS.items()
    for router in routers
    for route in router.routes
    for method in route.methods
]


@pytest.fixture
def locked(workspace):
    with serving(workspace, PASSWORD) as client:
        yield client


def open_to_visitors(console):
    answers = {it.path: console.request(it.method, it.path, json={}, allow_redirects=False) for it in ROUTES[::-1]}
    return {
        path
        for path, answer in answers.items()
        if answer.status_code != 401 and not answer.headers.get("Location", "").startswith("/login")
    }


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.168.1.5", "console.example"])
def test_any_address_but_loopback_needs_a_password_or_accounts(address):
    with pytest.raises(ThresherError, match="THRESHER_PASSWORD"):
        Access(address).require_a_way_in(has_accounts=False)
    Access(address).require_a_way_in(has_accounts=True)
    assert not Access(address).is_password("")
    with pytest.raises(ThresherError, match="at least 8"):
        Access(address, "short")


@pytest.mark.parametrize(
    ("host", "on_loopback", "elsewhere"),
    [
        ("localhost:8000", True, True),
        ("[::1]:8000", True, True),
        ("NEWS.example", True, True),
        ("192.168.1.5:8000", False, True),
        ("other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("other.example@localhost", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_host_names(host, on_loopback, elsewhere):
    hosts = ["https://news.example:8443/"]
    assert Access(hosts=hosts).answers_to(host) is on_loopback
    assert Access("0.0.0.0", PASSWORD, hosts).answers_to(host) is elsewhere


def test_another_host_name_gets_nothing(console):
    assert console.get("/api/search", headers={"Host": "other.example"}).status_code == 400


def test_every_form_needs_its_token(console):
    forms = [it.path for it in ROUTES if it.method == "POST" and not it.path.startswith(("/api/", "/login"))]
    assert {path: console.post(path, data={"token": "0"}).status_code for path in forms} == dict.fromkeys(forms, 403)


def test_a_change_from_another_site_is_refused(console):
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert console.post("/api/decisions", json=DECISION, headers=headers).status_code == 403
    assert console.post("/api/crawl/stop", data={"a": "b"}).status_code == 415
    assert console.json("/api/articles")["total"] == 0
    assert console.post("/api/decisions", json=DECISION, headers={"Origin": console.base}).ok


def test_with_a_password_visitors_get_only_what_the_setting_allows(locked, workspace):
    assert open_to_visitors(locked) == {"/login", "/language"}
    locked.submit(locked.page("/login"), "/login", password=PASSWORD)
    locked.submit(locked.page("/settings"), "/settings", **{"console.anonymous_search": "true"})
    session = locked.cookies.copy()
    locked.submit(locked.page("/"), "/logout")
    locked.cookies = session
    assert open_to_visitors(locked) == SEARCHERS
    assert not locked.page("/", q="港口").css("[data-choice], [href^='/article']")


def test_without_a_password_visitors_may_only_search(console):
    assert open_to_visitors(console.visitor()) == SEARCHERS


def test_the_link_logs_in_and_wrong_tokens_do_not_lock_its_owner_out(console):
    with console.visitor() as owner:
        for _ in range(11):
            assert owner.get("/api/queue", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert "earlier start" in owner.page("/login", token="old").css_first(".toast").text()
        assert owner.get(owner.link).url == f"{owner.base}/"
        form_token = owner.token()
        assert owner.log_in().token() == form_token  # forms that are open stay good
    with console.visitor() as owner:
        pasted = owner.submit(owner.page("/review"), "/login", password=f" {owner.base}{owner.link} ")
        assert pasted.json() == {"location": "/review"}


def test_a_password_is_never_taken_from_an_address(locked):
    for token in ("", PASSWORD):
        locked.get("/login", params={"token": token})
    assert locked.get("/api/queue").status_code == 401


def test_the_password_serves_the_api_and_feeds(locked):
    assert locked.post("/api/decisions", json=DECISION, headers={"Authorization": f"Bearer {PASSWORD}".encode()}).ok
    assert locked.get("/feed", auth=(b"", PASSWORD.encode())).ok


def test_wrong_passwords_are_limited(locked):
    page = locked.page("/login")
    assert [locked.submit(page, "/login", password="wrong").status_code for _ in range(11)] == [401] * 10 + [429]
    assert locked.get("/api/search", headers={"Authorization": "Bearer wrong"}).status_code == 429


def test_a_login_leads_only_to_the_consoles_own_pages(locked):
    page = locked.page("/review", tab="published")
    assert locked.submit(page, "/login", password=PASSWORD).json() == {"location": "/review?tab=published"}
    for elsewhere in ("//other.example", "/\\other.example", "http://other.example", "/\t/other.example"):
        assert locked.get("/login", params={"next": elsewhere}, allow_redirects=False).headers["Location"] == "/"


def test_a_visitor_is_not_told_where_things_are(workspace):
    write_settings(workspace.settings_file, {"console.anonymous_search": True, "search.index": "none"})
    with serving(workspace.reopened(), PASSWORD) as console:
        assert console.get("/api/search").json() == {"error": "search is not available just now"}


def test_crawled_text_and_typed_text_stay_text(console):
    pages = [console.page(path, q=MARKUP, url=ODD, sample=MARKUP) for path in ("/", "/review", "/article", "/records")]
    pages += [console.page("/records", tab="tables"), console.page("/keywords"), console.page("/history", url=MARKUP)]
    for page in pages:
        sources = {node.attrs["src"] for node in page.css("img, script")} - {"/static/editor/editor.js"}
        assert sources == {"/static/console.js", "/static/logo.svg"}
        assert not page.css("[onerror], [href^=javascript]")
    assert pages[2].css_first("h1").text() == MARKUP
    preview = console.post("/templates/preview", data={"token": console.token(), "sample": ODD})
    assert ("&lt;img" in preview.text, "<script" in preview.text, "<img" in preview.text) == (True, False, False)
    assert "default-src 'none'" in preview.headers["Content-Security-Policy"]


def test_the_command_serves_until_it_is_stopped(workspace):
    command = [BIN / "thresher", "serve", workspace.root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[4]
            assert requests.get(f"{address}api/search?q=吞吐量").json()["total"] == 1
            link = server.stdout.readline().split()[-1]
            assert requests.get(link).url == address
            second = thresher("serve", workspace.root, "--port", address.strip("/").rpartition(":")[2], check=False)
            bearer = {"Authorization": f"Bearer {workspace.token_file.read_text()}"}
            assert [requests.get(f"{address}api/queue", headers=it).status_code for it in ({}, bearer)] == [401, 200]
            assert workspace.token_file.stat().st_mode & 0o777 == 0o600
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.wait(), server.stderr.read()) == (0, "")
    assert "it is in use" in second.stderr
