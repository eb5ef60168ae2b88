"""With `search.url`: a real cluster with TLS and accounts, and servers that misbehave."""

import os
import pickle
import socket

import pytest
import trustme

from tests.search.pages import make_workspace, names, page
from tests.support.opensearch import PASSWORD, ROLE, secured_cluster
from tests.support.server import Reply, Server, drip, stall
from thresher.cli.doctor import _opensearch
from thresher.errors import ThresherError
from thresher.search import connection as connection_module
from thresher.search.address import Address
from thresher.search.connection import connect
from thresher.search.document import RoundFigures
from thresher.search.index import Index
from thresher.search.searcher import Searcher
from thresher.topic.segmenter import Segmenter
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder

PERMISSIONS = [line for line in ROLE.splitlines(keepends=True) if "- indices:" in line]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each account has the alias of its name. `ports` has the manual's role, and each of the others one line less."""
    roles = {
        f"less{number}": ROLE.replace(line, line.partition("indices:")[0] + "nothing\n", 1).replace(
            "ports", f"less{number}"
        )
        for number, line in enumerate(PERMISSIONS)
    }
    with secured_cluster(tmp_path_factory.mktemp("cluster"), tls=True, roles=roles | {"ports": ROLE}) as cluster:
        yield cluster


@pytest.fixture
def workspace_of(cluster, tmp_path, monkeypatch):
    def open_as(account, settings=None):
        monkeypatch.setenv("OPENSEARCH_USERNAME", account)
        monkeypatch.setenv("OPENSEARCH_PASSWORD", PASSWORD)
        usual = {"search.url": cluster.url + "/", "search.index": account, "search.ca_file": str(cluster.ca_file)}
        return WorkspaceFolder.open(make_workspace(tmp_path).root, usual | (settings or {}))

    return open_as


def use_in_every_way(workspace):
    kept, dropped = page("kept", "冷链物流"), page("dropped")
    with connect(workspace) as connection:
        index = Index(connection.address, workspace.settings.search.index, Segmenter())
        index.put_rounds([RoundFigures(1, 1.7e9, 10, 8, 0, 2, 4, 3, 2, 5.0)])
        for _ in range(2):
            with index.updating(rebuild=True) as target:
                target.put([kept, dropped])
        with index.updating() as target:
            assert len(list(target.stamps([url_id(kept.url), url_id(dropped.url)]))) == 2
            assert target.delete([url_id(dropped.url)]) == 1
            target.mark_synced("state")
        assert index.synced() == "state" and index.holds(kept.url)
        searcher = Searcher(connection, workspace)
        assert names(searcher, facets=True) == ["kept"] and searcher.suggest("冷链") == ["冷链物流"]
    assert _opensearch(workspace) == "answers, and has the index"


@pytest.mark.integration
def test_the_manuals_role_is_enough_and_no_node_is_started(workspace_of, tmp_path):
    use_in_every_way(workspace_of("ports"))
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("number", range(len(PERMISSIONS)), ids=[line.strip("- \n") for line in PERMISSIONS])
@pytest.mark.integration
def test_each_permission_is_needed(workspace_of, number):
    with pytest.raises(ThresherError, match=r"no permissions for|answered 403"):
        use_in_every_way(workspace_of(f"less{number}"))


@pytest.mark.integration
def test_another_alias_and_a_wrong_password_are_refused(workspace_of, monkeypatch):
    with pytest.raises(ThresherError, match="no permissions for"):
        use_in_every_way(workspace_of("ports", {"search.index": "textiles"}))
    workspace = workspace_of("ports")
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "wrong")
    with pytest.raises(ThresherError, match="refused the login"):
        _opensearch(workspace)


@pytest.mark.integration
def test_a_certificate_is_verified(workspace_of, cluster, tmp_path, monkeypatch):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    for ca_file in ("", "other.pem"):
        with pytest.raises(ThresherError, match=r"no secure connection.*search\.ca_file"):
            _opensearch(workspace_of("ports", {"search.ca_file": ca_file}))
    monkeypatch.setenv("SSL_CERT_FILE", str(cluster.ca_file))
    assert _opensearch(workspace_of("ports", {"search.ca_file": ""})).startswith("answers")


@pytest.mark.parametrize(
    "before", ["", "\ufeff", "港口集团的证书\r\n", trustme.CA().private_key_pem.bytes().decode()], ids=len
)
@pytest.mark.integration
def test_the_authority_travels_to_executors_and_nowhere_else(workspace_of, cluster, tmp_path, before):
    (file := tmp_path / "证书.crt").write_bytes(before.encode() + cluster.ca_file.read_bytes().replace(b"\n", b"\r\n"))
    workspace = workspace_of("ports", {"search.ca_file": file.name})
    environment = dict(os.environ)
    with connect(workspace) as connection:
        sent = pickle.dumps(Index(connection.address, "ports", Segmenter()))
    file.unlink()
    assert pickle.loads(sent).synced() in (None, "state")
    assert b"PRIVATE KEY" not in sent and os.environ == environment


@pytest.mark.parametrize(("name", "cause"), [("missing.pem", "No such file"), ("topic.txt", "BEGIN CERTIFICATE")])
@pytest.mark.integration
def test_a_bad_authority_file_is_named(workspace_of, name, cause):
    with pytest.raises(ThresherError, match=f"search.ca_file.*{name}.*{cause}"):
        _opensearch(workspace_of("ports", {"search.ca_file": name}))


@pytest.fixture
def search_at(tmp_path):
    def search(url):
        workspace = WorkspaceFolder.open(make_workspace(tmp_path).root, {"search.url": url})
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


def test_an_address_may_have_a_path(search_at):
    with Server(default=Reply("Unauthorized", 401)) as server:
        assert "refused the login" in failure(search_at, server.url("/behind/a/proxy"))
    assert server.paths[0].startswith("/behind/a/proxy/thresher/")


@pytest.mark.parametrize(
    "route", [stall, drip(b"HTTP/1.1 200 OK\r\nX: "), drip(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")]
)
def test_a_cluster_that_hangs_is_given_up(search_at, route, monkeypatch):
    monkeypatch.setattr(connection_module, "SEARCH_SECONDS", 0.3)
    with Server(default=route) as server:
        assert failure(search_at, server.origin) == f"OpenSearch at {server.origin} did not answer in time"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_urls_history_does_not_wait_for_a_cluster_that_hangs(scheme, monkeypatch):
    monkeypatch.setattr("thresher.search.index._LOOKUP_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(ThresherError, match="did not answer in time"):
        Index(Address(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"), "a", Segmenter()).holds("http://a.test/")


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
