"""The outbox, as a real webhook receiver sees it."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from tests.delivery.publishing import SECRET, Receiver, editor_in, url_of, wait_until
from tests.support.commands import thresher
from tests.support.databases import KINDS
from tests.support.server import Reply, redirect, reset, stall
from thresher import Workspace
from thresher.delivery import loop, turn
from thresher.delivery.deliveries import Deliveries
from thresher.errors import StaleError, ThresherError
from thresher.library import destinations
from thresher.library.destinations import DestinationStates
from thresher.library.outbox import Outbox

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize("kind", KINDS)
def test_an_articles_life_arrives_signed_and_in_order_after_an_outage(
    kind, new_database, tmp_path, receiver, monkeypatch
):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    with editor_in(tmp_path, new_database(kind)) as editor:
        editor.configure(receiver.destination(secret_env="HOOK_SECRET"))
        receiver.refusal = lambda _: Reply(status=503)
        editor.publish(1)
        editor.correct(1, title="更正")
        editor.correct(1, title="更正")
        editor.publish(1)
        editor.withdraw(1)
        editor.correct(1, title="草稿")
        report = editor.deliver()
        assert (report.owed, report.error) == (1, "it answered HTTP 503")
        editor.publish(1)
        receiver.refusal = lambda _: None
        report = editor.deliver()
        editor.deliver()
        assert receiver.accepted[-1]["article"] == editor.review(1).exported()
    assert (report.owed, report.delivered, report.error, report.problems) == (0, 1, None, [])
    assert receiver.events == [
        ("published", "港口1"),
        ("updated", "更正"),
        ("withdrawn", "更正"),
        ("published", "草稿"),
    ]
    bodies = [Webhook(SECRET).verify(it.body, dict(it.headers)) for it in receiver.requests]
    assert [it["id"] for it in bodies] == [it.headers["webhook-id"] for it in receiver.requests]
    assert bodies[0] == bodies[1]
    assert len({it["id"] for it in bodies}) == 4


def test_a_decision_that_is_not_saved_is_not_sent(editor, receiver):
    editor.configure(receiver.destination())
    editor.publish(1, 2)
    first, stale = editor.review(1), editor.review(2)
    editor.correct(2, title="更正")
    with pytest.raises(StaleError):
        editor.reviews.save([first.decide("rejected"), stale.decide("rejected")])
    editor.deliver()
    assert [event for event, _ in receiver.events] == ["published", "published", "updated"]


@pytest.mark.parametrize("refusal", [Reply('{"error": "too long"}', 422), Reply(status=500), Reply(status=403)])
def test_refused_articles_do_not_hold_up_the_rest(editor, receiver, refusal):
    editor.configure(receiver.destination())
    editor.publish(*range(6))
    receiver.refusal = lambda body: body["article"]["title"] != "港口5" and refusal
    report = editor.deliver()
    assert (receiver.events, report.owed, report.error) == ([("published", "港口5")], 5, None)
    assert report.problems[0].problem.startswith(f"it answered HTTP {refusal.status}")


def test_the_correction_that_mends_a_refused_article_gets_past_it(editor, receiver):
    editor.configure(receiver.destination())
    receiver.refusal = lambda body: body["article"]["title"] == "港口1" and Reply(status=422)
    editor.publish(1)
    editor.correct(1, title="更正")
    assert [editor.deliver().owed for _ in range(6)] == [1, 1, 1, 1, 1, 0]
    assert receiver.events == [("published", "更正")]


def test_a_destination_that_is_away_is_not_asked_for_every_article(editor, receiver):
    editor.configure(receiver.destination())
    editor.publish(*range(10))
    receiver.default = reset
    report = editor.deliver()
    assert (len(receiver.requests), report.owed, report.error) == (3, 10, f"cannot reach {receiver.origin}")


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_is_no_delivery(editor, receiver, server, status):
    editor.configure(receiver.destination())
    editor.publish(1)
    receiver.refusal = lambda _: redirect(server.url("/hook/0123456789"), status)
    report = editor.deliver()
    assert (report.owed, server.requests) == (1, [])
    assert report.error == f"it redirects to an address at {server.origin}: give the final one"


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ('<!doctype html><title>登录</title><input type="password">', "it answered with a web page"),
        ("\ufeff\n<script>location='/login'</script>", "it answered with a web page"),
        ('{"code": 401, "msg": "认证失败"}', "it answered with the error code 401: 认证失败"),
        ('{"code": "500"}', "it answered with the error code 500"),
        *((it, None) for it in ("", "ok", "<html>OK</html>", '{"code": 0}', '{"code": 200}', '["<form>"]')),
    ],
)
def test_a_failure_is_seen_though_it_is_answered_with_200(editor, receiver, answer, problem):
    editor.configure(receiver.destination())
    editor.publish(1)
    receiver.default = Reply(answer)
    assert [it.problem.partition(", such")[0] for it in editor.deliver().problems] == [problem] * bool(problem)


def test_giving_up_the_last_article_clears_the_error(editor, receiver):
    editor.configure(receiver.destination())
    editor.publish(1)
    receiver.default = reset
    assert editor.deliver().error
    Deliveries(editor.folder, editor.database).discard("portal", url_of(1))
    assert ((report := editor.deliver()).owed, report.error) == (0, None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_moved_or_restored_library_sends_only_what_was_owed(kind, new_database, tmp_path, receiver):
    def titles_sent(workspace):
        receiver.accepted.clear()
        assert [it.owed for it in workspace.deliver()] == [0, 0]
        with workspace.saved_searches() as searches:
            assert [(it.name, it.destination) for it in searches.listed()] == [("冷链🧊", "群")]
        return receiver.events

    with editor_in(tmp_path) as editor:
        editor.configure(
            receiver.destination(), {"name": "群", "kind": "notify", "url": f"json://127.0.0.1:{receiver.port}"}
        )
        with (workspace := Workspace(editor.folder.root)).saved_searches() as searches:
            searches.save("", "冷链🧊", "群")
        editor.publish(1, 2, 3)
        receiver.refusal = lambda body: body["article"]["title"] == "港口3" and Reply(status=500)
        editor.deliver()
        editor.correct(1, title="更正🧊")
    receiver.refusal, refused = lambda _: None, receiver.requests[-1].headers["webhook-id"]
    workspace.move_library(new_database(kind))
    (moved := Workspace(editor.folder.root)).backup(tmp_path / "backup.zip")
    restored = Workspace.restore(
        tmp_path / "backup.zip", tmp_path / "restored", settings={"library.url": new_database(kind)}
    )
    for it in (moved, restored):
        assert titles_sent(it) == [("updated", "更正🧊"), ("published", "港口3")]
        assert (receiver.accepted[-1]["id"], titles_sent(it)) == (refused, [])


def test_a_slip_in_the_file_stops_no_decision_and_loses_none(editor, receiver):
    editor.folder.destinations_file.write_text("[[destination]\n")
    editor.publish(1)
    with pytest.raises(ThresherError, match=r"destinations\.toml is not valid TOML"):
        editor.deliver()
    editor.configure(receiver.destination())
    editor.deliver()
    assert receiver.events == [("published", "港口1")]


def test_a_later_destination_gets_earlier_articles_only_when_asked(editor, receiver):
    editor.publish(1, 2, 3)
    assert editor.deliver() is None
    editor.configure(receiver.destination())
    editor.correct(2, title="更正")
    assert (editor.deliver().unsent, receiver.events) == (2, [("published", "更正")])
    editor.deliver(earlier_to="portal")
    assert editor.deliver(earlier_to="portal").delivered == len(receiver.events) == 3


def test_a_destination_that_is_renamed_moved_or_out_for_a_while_goes_on(editor, receiver, monkeypatch):
    editor.configure(receiver.destination())
    editor.publish(1)
    editor.deliver()
    for number, changed in enumerate([[receiver.destination("门户")], [receiver.destination("门户", "/new")], []]):
        editor.correct(1, title=str(number))
        editor.configure(*changed)
        editor.deliver()
    editor.configure(receiver.destination("门户", "/new"))
    editor.deliver()
    assert receiver.events == [("published", "港口1"), ("updated", "0"), ("updated", "1"), ("updated", "2")]
    editor.configure()
    editor.withdraw(1)
    editor.deliver()
    monkeypatch.setattr(destinations, "KEPT_AFTER_REMOVAL", timedelta())
    editor.deliver()
    assert Outbox(editor.database).due(1, even_early=True) == []


@pytest.mark.parametrize("kind", KINDS)
def test_deliverers_at_once_double_nothing(kind, new_database, tmp_path, receiver, monkeypatch):
    monkeypatch.setattr(loop, "PAUSE", 0.01)
    with editor_in(tmp_path, new_database(kind)) as editor, loop.delivering(editor.folder):
        editor.configure(receiver.destination())
        editor.publish(*range(15))
        with ThreadPoolExecutor() as threads:
            assert [it.owed for it in threads.map(lambda _: editor.deliver(), range(3))] == [0, 0, 0]
    assert receiver.events == [("published", f"港口{n}") for n in range(15)]


def test_a_deliverer_on_another_machine_is_left_to_it(editor, receiver):
    editor.configure(receiver.destination())
    editor.publish(1)
    states, key = DestinationStates(editor.database), Deliveries(editor.folder, editor.database).id_of("portal")
    states.hold(key, "another")
    assert (editor.deliver().owed, receiver.events) == (1, [])
    states.change(key, held_until=editor.review(1).published_at)
    assert editor.deliver().owed == 0


def test_the_loop_backs_off_and_a_hung_destination_holds_up_no_other(editor, receiver, monkeypatch):
    monkeypatch.setattr(loop, "PAUSE", 0.01)
    monkeypatch.setattr(turn, "FIRST_RETRY", 0.2)
    with Receiver() as hung:
        hung.default = stall
        editor.configure(hung.destination("hung"), receiver.destination())
        receiver.refusal = lambda _: len(receiver.requests) < 3 and Reply(status=502)
        with loop.delivering(editor.folder):
            editor.publish(1)
            wait_until(lambda: receiver.accepted and hung.requests)
            hung.stopping.set()
    first, second, third = (request.at for request in receiver.requests)
    assert second - first >= 0.2
    assert third - second >= 0.4


def test_deliver_stores_the_pictures_and_tells_where_they_are(tmp_path, receiver, server):
    server.routes["/a.png"] = Reply(PNG)
    with editor_in(tmp_path, settings={"fetch.networks": "127.0.0.1/32"}) as editor:
        editor.configure(receiver.destination())
        editor.publish(1, html=f'<p>港口<img src="{server.url("/a.png")}"></p>')
        assert editor.deliver().owed == 0
    ((article,),) = [[body["article"] for body in receiver.accepted]]
    assert server.url("/a.png") in article["html"]
    assert [(it["status"], it["path"][:8]) for it in article["files"]] == [("stored", "/stored/")]


def test_the_command_fails_while_anything_is_owed_and_shows_no_secret(editor, receiver):
    url = receiver.url("/hook/pathtoken99?key=querytoken99").replace("//", "//user:pass%40word@")
    editor.configure(receiver.destination(url=url, secret=SECRET))
    editor.publish(1)
    receiver.default = lambda it: Reply(f"{it.path} {it.headers['Authorization']} pass@word {SECRET}", 400)
    failed = thresher("deliver", editor.folder.root, check=False)
    said = f"portal: 1 still owed\n  {url_of(1)}: it answered HTTP 400: /hook/••••?key=•••• Basic •••• •••• ••••\n"
    assert (failed.returncode, failed.stdout, failed.stderr) == (1, said, "")
    assert editor.folder.destinations_file.stat().st_mode & 0o077 == 0
    receiver.default = Reply()
    (report,) = json.loads(thresher("deliver", editor.folder.root, "--json").stdout)
    assert (report["address"], report["owed"], report["delivered"]) == (receiver.origin, 0, 1)


@pytest.mark.parametrize(
    ("secret", "error"),
    [
        ({"secret_env": "NO_SUCH_SECRET"}, "the environment variable NO_SUCH_SECRET is not set"),
        ({"secret_env": SECRET}, "the environment variable secret_env is not set"),
        ({"secret": "口令"}, "a webhook's secret must be Base64, as `openssl rand -base64 32` gives"),
    ],
)
def test_nothing_goes_unsigned_for_want_of_its_secret(editor, receiver, secret, error):
    editor.configure(receiver.destination(**secret))
    editor.publish(1)
    assert (editor.deliver().error, receiver.requests) == (error, [])


def test_a_plugin_adds_a_kind(editor):
    root = editor.folder.root
    (root / "kinds.py").write_text(
        "class Folder:\n"
        "    def deliver(self, body, destination):\n"
        "        if body['article']['title'].endswith('2'):\n"
        "            raise ValueError('not with ' + destination['secret'])\n"
        "        with open(destination['path'], 'a') as file:\n"
        "            file.write(body['event'] + ' ')\n"
        "        return 'https://cms.example/7'\n"
    )
    with editor.folder.settings_file.open("a") as settings:
        settings.write('\n[plugins.cms]\nuse = "kinds:Folder"\n')
    editor.configure({"name": "site", "kind": "cms", "path": str(root / "sent"), "secret": "hunter2"})
    editor.publish(1, 2)
    editor.correct(1, title="更正")
    (report,) = Workspace(root).deliver()
    assert (root / "sent").read_text() == "published updated "
    assert [it.problem for it in report.problems] == ["plugin cms failed: ValueError: not with ••••"]
    assert Deliveries(editor.folder, editor.database).of_article(url_of(1))["site"].link == "https://cms.example/7"
