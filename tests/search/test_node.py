"""The life of a local node. A start takes seconds, so each test follows one node through several events."""

import os
import pwd
import shutil
import socket
import ssl
import stat
import subprocess
import sys
import time

import psutil
import pytest
import requests

from tests.search.pages import make_workspace, names, page
from tests.support.server import Server
from tests.support.workspaces import discard
from thresher.errors import ThresherError
from thresher.search.address import Address
from thresher.search.connection import connect, may_have_index
from thresher.search.index import Index
from thresher.search.local import certificates, install, launch, plugin
from thresher.search.local.node import Node
from thresher.search.searcher import Searcher
from thresher.topic.segmenter import Segmenter
from thresher.workspace import WorkspaceFolder

USER = """
import sys, pathlib
from thresher.search.connection import connect
from thresher.workspace import WorkspaceFolder
with connect(WorkspaceFolder.open(pathlib.Path(sys.argv[1]))) as connection:
    print(connection.address.url, flush=True)
    input()
"""
PATIENCE = 120


def java_of(workspace):
    option = f"-Dopensearch.path.conf={Node(workspace).folder / 'run'}"
    (java,) = (process for process in psutil.process_iter(["cmdline"]) if option in (process.info["cmdline"] or ()))
    return java


@pytest.mark.integration
def test_the_node_is_shared_and_stops_after_its_last_user_is_killed(tmp_path):
    workspace = make_workspace(tmp_path)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    users = [subprocess.Popen([sys.executable, "-c", USER, tmp_path], **pipes, process_group=0) for _ in range(2)]
    first, second = (user.stdout.readline().decode().strip() for user in users)
    assert first == second
    java = java_of(workspace)
    assert java.uids().real != 0
    assert {link.laddr.ip.removeprefix("::ffff:") for link in java.net_connections()} == {"127.0.0.1"}
    for user in users:
        os.killpg(user.pid, 9)  # as a terminal signals, to the whole group
        user.communicate(timeout=PATIENCE)  # which returns only if the node holds none of the pipes
    assert java.is_running()
    java.wait(PATIENCE)
    discard(workspace)


@pytest.mark.integration
def test_the_index_outlives_its_node_and_follows_its_workspace(open_folder):
    workspace = make_workspace(open_folder / "港口, a b")
    with connect(workspace) as connection:
        index = Index(connection.address, "thresher", Segmenter())
        with index.updating() as target:
            target.put([page("kept")])
        searcher = Searcher(connection, workspace)
        assert names(searcher) == ["kept"]

        java = java_of(workspace)
        java.parent().kill()
        java.wait(PATIENCE)
        with pytest.raises(ThresherError, match="local OpenSearch node has stopped"):
            index.synced()
        assert names(searcher) == ["kept"]

    Node(workspace).files.owner_key.unlink()
    with connect(workspace) as connection:
        assert names(Searcher(connection, workspace)) == ["kept"]

    java = java_of(workspace)
    moved = WorkspaceFolder.open(workspace.root.rename(open_folder / "moved"))
    with connect(moved) as connection:
        assert names(Searcher(connection, moved)) == ["kept"]
    assert not java.is_running()
    discard(moved)


def test_a_copy_or_a_successor_does_not_get_the_originals_node(tmp_path, workspace, connection):
    assert connection.address
    copy = WorkspaceFolder.open(
        shutil.copytree(workspace.root, tmp_path / "copy", ignore=shutil.ignore_patterns("data"))
    )
    first = Node(copy).folder
    assert first != Node(workspace).folder and not Node(copy).is_running()
    (first / "data").mkdir()
    assert may_have_index(copy)
    shutil.rmtree(copy.root)
    successor = make_workspace(copy.root)
    assert not may_have_index(successor)
    discard(successor)
    shutil.rmtree(first, ignore_errors=True)


def test_a_node_that_cannot_start_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "_JVM_OPTIONS", ("-Xmx1k",))
    workspace = make_workspace(tmp_path)
    with connect(workspace) as connection, pytest.raises(ThresherError, match=r"\(Error occurred.*opensearch\.log"):
        connection.address.client(1)
    discard(workspace)


def answer(port, files, *identity):
    """What a port says to a request over TLS. A transport port answers that it is no HTTP port."""
    context = ssl.create_default_context(cafile=files.certificate)
    if identity:
        context.load_cert_chain(*identity)
    with context.wrap_socket(
        socket.create_connection(("127.0.0.1", port), PATIENCE), server_hostname="127.0.0.1"
    ) as link:
        link.sendall(b"GET / HTTP/1.0\r\n\r\n")
        return link.recv(100)


def test_both_ports_answer_the_owners_key_alone(searcher, workspace, tmp_path):
    files = Node(workspace).files
    (tmp_path / "stranger.pem").write_bytes(b"".join(certificates.new_identity("owner", "127.0.0.1")))
    ports = {link.laddr.port for link in java_of(workspace).net_connections() if link.status == "LISTEN"}
    assert len(ports) == 2
    assert any(b" 200 " in reply for reply in [answer(port, files, files.owner_key) for port in ports])
    for port in ports:
        for identity in ((), (tmp_path / "stranger.pem",), (files.certificate, files.run / "node.key")):
            with pytest.raises((ssl.SSLError, ConnectionError)):
                answer(port, files, *identity)
        with pytest.raises(requests.ConnectionError):
            requests.get(f"http://127.0.0.1:{port}", timeout=PATIENCE)


def test_no_other_account_can_read_the_key_or_the_index(searcher, workspace):
    node, java = Node(workspace), java_of(workspace)
    for file in (node.files.owner_key, node.files.run / "node.key", *node.files.data.rglob("node.lock")):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for folder in (workspace.index_folder, node.folder):
        assert stat.S_IMODE(folder.stat().st_mode) == (0o700 if os.geteuid() else 0o710)
    if os.geteuid() == 0:
        assert java.uids().real == node.folder.stat().st_gid not in {user.pw_uid for user in pwd.getpwall()}
    secret = node.files.owner_key.read_text().splitlines()[1]
    log = (workspace.logs_folder / "opensearch.log").read_text()
    assert secret not in f"{java.cmdline()} {java.parent().cmdline()} {log}"


@pytest.mark.integration
def test_an_index_from_a_node_without_the_plugin_opens_and_is_closed(open_folder, monkeypatch):
    """As format 1 ran it. That node is still up, and open to all, when the next command comes."""
    workspace = make_workspace(open_folder)
    node = Node(workspace)
    with monkeypatch.context() as patch:
        patch.setitem(launch._SETTINGS, "plugins.security.disabled", True)
        patch.setattr(launch, "_write_keys", lambda files: None)
        with node.in_use():
            while not node.files.ports.exists():
                assert node.is_running()
                time.sleep(0.1)
            address = Address(f"http://{node.files.ports.read_text().strip()}")
            with Index(address, "thresher", Segmenter()).updating() as target:
                target.put([page("kept")])
    java = java_of(workspace)
    assert {path.name for path in node.folder.glob("*.lock")} == {"keeper.lock", "users.lock"}
    node.folder.chmod(0o755)
    with connect(workspace) as connection:
        assert names(Searcher(connection, workspace)) == ["kept"]
    assert not java.is_running() and not node.folder.stat().st_mode & stat.S_IRWXO
    discard(workspace)


@pytest.mark.parametrize("cause", ["wrong checksum", "could not be downloaded"])
def test_only_the_right_plugin_is_installed(tmp_path, monkeypatch, cause):
    path = "/org/opensearch/plugin/opensearch-security/2.19.1.0/opensearch-security-2.19.1.0.zip"
    with Server({path: "another file"} if cause == "wrong checksum" else {}) as mirror:
        monkeypatch.setenv("DEFAULT_ARTIFACT_REPOSITORY", mirror.origin.replace("//", "//editor:s3cret@"))
        with pytest.raises(ThresherError, match=cause) as caught:
            plugin.add_security_plugin(tmp_path, install.VERSION)
    assert path in mirror.paths
    assert "s3cret" not in str(caught.value) and not any(tmp_path.iterdir())


def test_a_failed_download_leaves_nothing_installed(open_folder, monkeypatch):
    monkeypatch.setenv("THRESHER_CACHE", str(open_folder))
    with Server() as mirror:
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror.origin)
        with pytest.raises(ThresherError, match="cannot download OpenSearch"):
            install.install_opensearch()
    assert mirror.paths[0].startswith("/conda-forge/noarch/")
    assert install.installed_opensearch() is None
