"""Accounts and roles."""

import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from tests.console.client import MARKUP, PAGES, PORT, serving, texts
from tests.library.stored import stored_workspace
from tests.support.commands import thresher
from thresher import Workspace
from thresher.config import DECLARATIONS, write_settings
from thresher.console.app import ROUTERS
from thresher.library import accounts as stored_accounts

PASSWORD = "芝麻开门 open"
NAMES = {"reader": "Lee", "editor": "王芳", "admin": "root"}
# Any other route is an editor's, and some more are an admin's.
ANYONES = {"GET /login", "POST /login", "GET /language"}
READERS = {
    *(f"GET {path}" for path in ("/", "/feed", "/api/search", "/api/suggest", "/api/articles", "/api/records")),
    *(f"GET {path}" for path in ("/stored/{path}", "/reference", "/openapi.json", "/account")),
    *(f"GET {path}" for path in ("/search", "/search/advanced", "/api/related")),
    *(f"POST {path}" for path in ("/logout", "/account/password", "/account/tokens", "/account/tokens/revoke")),
}
PORTALS = re.compile(r"(GET|HEAD) /(portal|robots\.txt)")
ADMINS = re.compile(r"\w+ /(team|settings/portal)|POST /delivery(?!/retry)")


@pytest.fixture
def workspace(server, tmp_path, library_kind, new_database, quick_hashes):
    """Nothing here needs a search to succeed."""
    library = {} if library_kind == "sqlite" else {"library.url": new_database(library_kind)}
    workspace = stored_workspace(tmp_path, PAGES, {"search.url": server.url(), **library})
    with Workspace(workspace.root).accounts() as accounts:
        for role, name in NAMES.items():
            accounts.add(name, role, PASSWORD)
    return workspace


def member(console, role, password=PASSWORD):
    client = console.visitor()
    assert client.log_in_as(NAMES[role], password).ok
    return client


def is_in(client, **options):
    return client.get("/api/articles", **options).status_code == 200


def test_every_route_for_every_role(console):
    def allowed(client):
        for route in routes:
            method, path = route.split()
            # No form takes this body, and no request of the API, so nothing is changed.
            options = {"json": [], "headers": {"Accept": "application/json"}, "allow_redirects": False}
            answer = client.request(method, re.sub("{.*?}", "1", path), **options)
            if method != "HEAD" and "log in first" not in answer.text and '"only an' not in answer.text:
                yield route

    routes = {
        f"{method} {prefix}{route.path}"
        for prefix, routers in ROUTERS.items()
        for router in routers
        for route in router.routes
        for method in route.methods - {"HEAD"}
    }
    assert set(allowed(console.visitor())) == ANYONES
    assert set(allowed(member(console, "reader"))) == ANYONES | READERS | set(filter(PORTALS.match, routes))
    assert set(allowed(member(console, "editor"))) == routes - set(filter(ADMINS.match, routes))
    assert set(allowed(member(console, "admin"))) == routes
    assert texts(member(console, "reader").page("/account"), "nav.menu a")[0] == "Search"


def test_only_an_admin_changes_what_is_reached_and_no_account_sees_a_secret(workspace):
    secrets = {"fetch.proxy": "http://me:hush@127.0.0.1:9", "fetch.headers": '{"port.example" = {Cookie = "hush"}}'}
    write_settings(workspace.settings_file, secrets)
    with serving(workspace.reopened(), "the owner's") as console:
        editor, admin, before = member(console, "editor"), member(console, "admin"), workspace.settings_file.read_text()
        page = editor.page("/settings")
        reach = ["fetch.networks", "fetch.scope", "fetch.proxy", "fetch.headers", "fetch.insecure_hosts"]
        for key in [*reach, *(it for it in DECLARATIONS if it.startswith(("console.", "portal.", "library.")))]:
            assert key not in texts(page, "b")
            assert editor.submit(page, "/settings", **{key: "x"}).status_code == 403
        assert workspace.settings_file.read_text() == before
        assert editor.submit(page, "/settings", **{"fetch.delay": "3"}).ok
        assert "hush" not in (page := admin.page("/settings")).html
        assert admin.submit(page, "/settings", **{"fetch.networks": "127.0.0.1/32"}).ok


def test_only_an_admin_adds_a_seed_that_opens_an_address(console, workspace):
    """Saving a seed makes no request."""

    def save(client, *seeds):
        return client.submit(client.page("/seeds"), "/files/seeds", text="\n".join(seeds)).status_code

    editor, before = member(console, "editor"), workspace.seeds_file.read_text()
    for seed in (
        "http://127.0.0.1:9/",
        "LOCALHOST:9",
        "http://[::1]:9/",
        "http://0x7f.1:9/",
        "http://１２７。0。0。1:9/",
    ):
        assert save(editor, "http://port.example/", seed) == 403
        assert editor.post("/seeds/accept", data={"token": editor.token(), "url": seed}).status_code == 403
    assert save(editor, '<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="http://127.0.0.1:9/">a</A></DL>') == 403
    assert workspace.seeds_file.read_text() == before
    assert save(member(console, "admin"), "http://127.0.0.1:9/") == 200
    assert save(editor, "http://127.0.0.1:9/", "http://127.0.0.1:9/news", "http://rail.example/") == 200
    assert save(editor, "http://127.0.0.1:10/") == 403


def test_logins_and_open_forms_outlast_a_restart(workspace):
    with serving(workspace, "the owner's") as console:
        editor, owner, login_page = member(console, "editor"), console.visitor(), console.page("/login")
        assert owner.log_in_as("", "the owner's").ok
        article, port = editor.page("/article", url=PORT), urlsplit(console.base).port
    with serving(workspace, "the owner's", port) as console:
        assert editor.submit(article, "/article", title="改过").ok
        assert is_in(owner)
        for _ in range(2):  # the second time, as if another tab had logged in meanwhile
            assert console.submit(login_page, "/login", name=" ｌＥＥ ", password=PASSWORD).ok
    with serving(workspace, "another password", port):
        assert (is_in(editor), is_in(owner)) == (True, False)


def test_a_login_ends_with_its_password_its_account_or_its_time(console, monkeypatch):
    here, elsewhere, admin, reader = (member(console, role) for role in ("editor", "editor", "admin", "reader"))
    new = {"password.new": "另一个密码 new", "password.again": "另一个密码 new"}
    assert here.submit(here.page("/account"), "/account/password", password="wrong", **new).status_code == 400
    assert here.submit(here.page("/account"), "/account/password", password=PASSWORD, **new).ok
    assert (is_in(here), is_in(elsewhere), elsewhere.log_in_as("王芳", PASSWORD).status_code) == (True, False, 401)

    assert admin.submit(admin.page("/team"), "/team/account", name="王芳", role="reader", was="editor").ok
    assert (is_in(here), here.get("/api/queue").status_code) == (True, 403)
    assert admin.submit(admin.page("/team"), "/team/account", name="Lee", remove="").ok
    assert admin.submit(admin.page("/team"), "/team", name="Lee", password=PASSWORD).ok
    assert not is_in(reader)

    later = stored_accounts.now() + timedelta(days=31)
    monkeypatch.setattr(stored_accounts, "now", lambda: later)
    assert not is_in(admin)


def test_a_token_is_shown_once_has_its_accounts_role_and_can_be_revoked(console):
    reader, editor, admin = (member(console, role) for role in NAMES)
    assert reader.submit(reader.page("/account"), "/account/tokens", label=MARKUP[:60]).ok
    token = reader.page("/account").css_first("input[readonly]").attrs["value"]
    assert token not in reader.get("/account").text + admin.get("/team").text
    assert not admin.page("/team").css("[onerror]")
    program, bearer = console.visitor(), {"Authorization": f"Bearer {token}"}
    assert is_in(program, headers=bearer)
    assert program.get("/feed", auth=("", token)).status_code != 401
    assert (
        program.post("/api/decisions", json={"urls": [PORT], "status": "published"}, headers=bearer).status_code == 403
    )
    revoking = {"token": editor.token(), "name": "Lee", "label": MARKUP[:60]}
    assert editor.post("/account/tokens/revoke", data=revoking).status_code == 404
    assert admin.submit(admin.page("/team"), "/account/tokens/revoke").ok
    assert not is_in(program, headers=bearer)


def test_wrong_passwords_hold_up_only_that_name_at_that_address(console):
    def tries(name, password, address, count=1):
        (client := console.visitor()).headers["X-Forwarded-For"] = address
        return [client.log_in_as(name, password).status_code for _ in range(count)]

    working = member(console, "admin")
    assert tries("root", "wrong", "192.0.2.1", 11) == [401] * 10 + [429]
    assert tries("ROOT", PASSWORD, "192.0.2.1") == [429]
    assert tries("王芳", PASSWORD, "192.0.2.1") + tries("root", PASSWORD, "192.0.2.2") == [200, 200]
    assert [tries("root", "wrong", f"192.0.2.{at}", 10)[-1] for at in range(3, 9)] == [401] * 5 + [429]
    assert is_in(working)


def test_the_command_manages_accounts(server, tmp_path):
    def users(*arguments, typed=""):
        done = thresher("users", workspace.root, *arguments, input=typed, check=False)
        return done.stdout.strip() if done.returncode == 0 else done.stderr

    workspace = stored_workspace(tmp_path, {}, {"search.url": server.url()})
    assert users("add", "王芳", "--role", "admin", typed=f"\ufeff{PASSWORD}\r\n") == ""
    bearer = {"Authorization": f"Bearer {users('token', '王芳', '--label', 'site')}"}
    assert re.fullmatch(r"王芳 +admin .* site", users("list"))
    assert "last admin" in users("remove", "王芳")
    with serving(workspace) as console:
        assert (console.visitor().log_in_as("王芳", PASSWORD).ok, is_in(console.visitor(), headers=bearer)) == (
            True,
            True,
        )
        assert (
            "stop it first" in thresher("move-library", workspace.root, f"sqlite:///{tmp_path}/new", check=False).stderr
        )
    thresher("move-library", workspace.root, f"sqlite:///{tmp_path}/new")
    assert workspace.reopened().library_url == f"sqlite:///{tmp_path}/new"
    assert "$argon2id$" in (stored := (tmp_path / "new").read_bytes().decode(errors="replace"))
    assert (PASSWORD in stored, bearer["Authorization"][7:] in stored) == (False, False)
