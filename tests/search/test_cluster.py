"""With `search.url`."""

import base64
import socket
import ssl

import pytest
import trustme

from tests.search.pages import make_workspace, names
from tests.support.server import Reply, Server
from thresher.errors import ThresherError
from thresher.search.connection import connect
from thresher.search.searcher import Searcher
from thresher.workspace import Workspace


@pytest.fixture
def search_at(tmp_path):
    def search(url):
        workspace = Workspace.open(make_workspace(tmp_path).root, {"search.url": url})
        with connect(workspace) as connection:
            return names(Searcher(connection, workspace), "冷链物流")

    return search


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv("OPENSEARCH_USERNAME", "editor")
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "s3cret")


def failure(search_at, url):
    with pytest.raises(ThresherError) as caught:
        search_at(url)
    message = str(caught.value)
    assert "\n" not in message and "s3cret" not in message
    return message


def test_a_cluster_is_used_and_no_node_is_started(search_at, searcher, connection, tmp_path):
    assert search_at(connection.address.url + "/") == ["cold"]
    assert not (tmp_path / "index").exists()


def test_credentials_come_from_the_environment(search_at, credentials):
    with Server(default=Reply("Unauthorized", 401)) as server:
        assert "refused the login" in failure(search_at, server.url("/behind/a/proxy"))
    assert server.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'editor:s3cret').decode()}"
    assert server.paths[0].startswith("/behind/a/proxy/thresher/")


def test_a_certificate_is_verified_before_any_password_is_sent(search_at, credentials, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Server(default=Reply("{}", headers={"Content-Type": "application/json"}), tls=tls) as server:
        assert "no secure connection" in failure(search_at, server.origin)
        assert not server.requests
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert "nothing is indexed yet" in failure(search_at, server.origin)


def test_an_unreachable_cluster_is_named(search_at, credentials):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"cannot reach OpenSearch at {url}" in failure(search_at, url)


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<p>a\nweb page"),
        Reply("<p>no\nsuch page", 404),
        Reply("words", headers={"Content-Type": "text/plain"}),
        Reply('{"error": "no"}', 500, {"Content-Type": "application/json"}),
    ],
)
def test_a_server_that_is_not_opensearch_is_named(search_at, reply):
    with Server(default=reply) as server:
        assert server.origin in failure(search_at, server.origin)


@pytest.mark.parametrize("url", ["127.0.0.1:9200", "http://", "http://127.0.0.1:port", "https://a:s3cret@127.0.0.1"])
def test_a_bad_address_is_refused(search_at, url):
    assert failure(search_at, url).startswith("search.url must")
