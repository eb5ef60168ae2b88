"""Destinations and saved searches in the console, which delivers by itself."""

import time
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from tests.console.client import MARKUP, ODD, PAGES, PORT, RAIL, index_articles, texts
from tests.delivery.publishing import SECRET, Editor, Mailbox, Receiver, settle, wait_until
from tests.library.stored import store_pages, stored_workspace
from tests.support.server import Reply
from thresher import Workspace
from thresher.delivery import loop, matches
from thresher.delivery.destinations import read_destinations
from thresher.search.query import Query


@pytest.fixture(autouse=True)
def quick_loop(monkeypatch):
    monkeypatch.setattr(loop, "PAUSE", 0.1)


def post(console, action, **fields):
    return console.post(action, data={"token": console.token()} | fields, headers={"Accept": "application/json"})


def test_a_destination_is_tested_added_and_delivered_to_and_its_secrets_never_shown(console):
    def state():
        return console.json("/api/article/delivery", url=ODD)["门户"]["state"]

    with Receiver() as receiver:
        typed = {"name": "门户", "kind": "webhook", "secret_url": receiver.url("/hook/t0ken-in-path"), "secret": SECRET}
        receiver.refusal = lambda _: Reply(f"no {MARKUP} at t0ken-in-path", 404)
        refused = console.post("/delivery", data=typed | {"test": "1", "token": console.token()})
        assert (refused.status_code, console.json("/api/destinations")) == (400, [])
        receiver.refusal = lambda body: body["event"] != "test" and Reply(f"no {MARKUP} at t0ken-in-path", 404)
        assert post(console, "/delivery", **typed, test="1").ok
        assert post(console, "/delivery", former="门户", name="门户", kind="webhook", secret_url="", secret="").ok
        console.post("/api/decisions", json={"urls": [ODD], "status": "published"})
        wait_until(lambda: state() == "failed")
        article, listing = console.page("/article", url=ODD), console.page("/delivery")
        assert (
            texts(article, ".deliveries small")
            == texts(listing, ".destination footer p")
            == [f"it answered HTTP 404: no {MARKUP} at ••••"]
        )
        shown = refused.text + article.html + listing.html + console.get("/api/destinations").text
        assert [it for it in ("t0ken-in-path", SECRET[6:]) if it in shown] == []
        assert console.submit(article, "/delivery/retry", name="门户").ok
        wait_until(lambda: "Not everything has reached 门户." in console.get("/").text)
        receiver.refusal = lambda _: None
        assert console.submit(article, "/delivery/retry", name="门户").ok
        wait_until(lambda: state() == "delivered")
        last = receiver.requests[-1]
        assert Webhook(SECRET).verify(last.body, dict(last.headers))["article"]["score"] == pytest.approx(0.6)
    assert post(console, "/delivery", former="门户", name="新站", kind="webhook", secret_url=receiver.url("/new")).ok
    assert [(it["name"], it["delivered"]) for it in console.json("/api/destinations")] == [("新站", 1)]
    assert post(console, "/delivery/remove", name="新站").ok
    assert console.json("/api/destinations") == []


def test_a_mailbox_is_changed_in_the_form_that_added_it_and_keeps_its_password(console):
    typed = {"mail_from": "news@port.example", "mail_server": "127.0.0.1:1", "mail_to": "a@port.example"}
    assert post(console, "/delivery", name="邮箱", kind="notify", secret="p@ssword", **typed).ok
    page = console.page("/delivery")
    assert ({it: page.css_first(f"[name={it}]").attrs["value"] for it in typed}, "p@ss" in page.html) == (typed, False)
    assert console.submit(page, "/delivery", mail_to="b@port.example").ok
    (stored,) = read_destinations(console.workspace)
    assert ("to=b@port.example" in stored.url, stored.secret()) == (True, "p@ssword")


def test_a_slip_in_the_file_leaves_the_pages_working(console):
    console.workspace.destinations_file.write_text("[[destination]")
    assert console.post("/api/decisions", json={"urls": [PORT], "status": "published"}).ok
    for page in (console.page("/article", url=PORT), console.page("/delivery"), console.page("/searches")):
        assert "destinations.toml is not valid TOML" in page.css_first(".callout.bad").text()


def test_only_an_admin_changes_where_things_are_sent(console):
    with Workspace(console.workspace.root).accounts() as accounts:
        accounts.add("wang", "editor", "a long enough password")
        token = accounts.add_token("wang", "test")
    editor = console.visitor()
    editor.headers["Authorization"] = f"Bearer {token}"
    assert editor.page("/delivery").css("form[action='/delivery']") == []
    paths = ["/delivery", *(f"/delivery/{it}" for it in ("test", "remove", "earlier", "discard"))]
    editor.headers["Accept"] = "application/json"
    assert {editor.post(path).json()["error"] for path in paths} == {"only an admin may do this"}


def test_a_search_is_saved_from_its_page_and_leads_back_to_it(console):
    asked = {"q": "集装箱", "category": "kind:政策", "date_from": "2024-01-01"}
    offer = console.page(console.page("/search", **asked).css_first("a[href^='/searches?']").attrs["href"])
    assert console.submit(offer, offer.css_first("main form").attrs["action"], name=MARKUP).ok
    link = console.page("/searches").css_first("td a")
    assert link.text() == MARKUP
    assert [it.attrs["href"] for it in console.page(link.attrs["href"]).css(".hit h2 a")] == [RAIL]
    (saved,) = console.json("/api/searches")
    assert console.post("/api/searches", json={"search": {"q": "港口"}, "destination": "none"}).status_code == 400
    assert console.delete(f"/api/searches/{saved['id']}").ok
    assert console.json("/api/searches") == []


def test_new_matches_go_out_once_though_they_reach_the_index_late(search_url, tmp_path, monkeypatch):
    def sent():
        mailbox.mails.clear()
        assert editor.deliver().error is None
        return [(subject, [it for it in new if it in body]) for subject, body in mailbox.mails]

    monkeypatch.setattr(matches, "DECISION_TIME", timedelta())
    start, titles = time.time() - 3600, {"a": "冷链物流园开工", "b": "冷链班列开行", "c": "物流园扩建"}
    new = {
        f"http://port.example/{key}": {"title": it, "text": it, "first_seen": start + 60} for key, it in titles.items()
    }
    old = PAGES | {"http://port.example/old": {"title": "冷链物流园", "text": "冷链物流园"}}
    editor = Editor(workspace := stored_workspace(tmp_path, old, {"search.url": search_url, "search.index": "watched"}))
    with editor.database, Mailbox() as mailbox:
        editor.configure(mailbox.destination())
        settle(workspace, start)
        store_pages(workspace.tables_path, old | new)  # crawled before the searches are saved, and indexed after
        with Workspace(workspace.root).saved_searches() as searches:
            for name, query in {
                "园": "冷链 物流园",
                "": "冷链",
                "none": "冷链 鱼丸",
                "ours": Query("冷链", published=True),
            }.items():
                searches.save(name, query, "desk")
        assert sent() == []
        index_articles(workspace)
        settle(workspace, start + 120)
        assert sent() == [("Thresher: 2 new matches for 园, 冷链", list(new)[:2])]
        settle(workspace, start + 180)
        assert sent() == []
        editor.publish("b", title=titles["b"])
        assert [sent(), sent()] == [[("Thresher: 1 new match for ours", ["http://port.example/b"])], []]
        with Workspace(workspace.root).saved_searches() as searches:
            searches.save("long", " ".join(f'"{n}"' for n in range(150)), "desk")
        store_pages(workspace.tables_path, old | {url: it | {"first_seen": start + 200} for url, it in new.items()})
        index_articles(workspace)
        settle(workspace, start + 240)
        mailbox.mails.clear()
        assert (editor.deliver().error[:6], len(mailbox.mails)) == ("long: ", 1)
