import itertools
import os
import shutil
from contextlib import ExitStack
from functools import cache
from uuid import uuid4

import pytest
from argon2 import PasswordHasher

from tests.support.commands import thresher
from tests.support.databases import mariadb_server, postgresql_server
from tests.support.server import Server
from tests.support.workspaces import discard, make_workspace
from thresher.demo.server import sample_web
from thresher.search.local.node import Node
from thresher.workspace import WorkspaceFolder

os.environ["LANGUAGE"] = "en"  # whatever the developer's own


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_server() as running:
        yield running


@pytest.fixture(scope="session")
def mariadb():
    """Set up as a careless host would: nothing is strict, and tables have no transactions unless they ask."""
    with mariadb_server("--sql-mode=", "--default-storage-engine=MyISAM") as running:
        yield running


@pytest.fixture
def new_database(request, tmp_path):
    """Gives the URL of an empty database of a kind: sqlite, postgresql or mariadb."""
    files = (tmp_path / f"library{number or ''}.sqlite" for number in itertools.count())
    return lambda kind: f"sqlite:///{next(files)}" if kind == "sqlite" else request.getfixturevalue(kind).new_database()


@pytest.fixture
def quick_hashes(monkeypatch):
    """Argon2 at its least cost."""
    monkeypatch.setattr("thresher.library.accounts._HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))


@pytest.fixture(scope="session")
def shared_node(tmp_path_factory):
    """Started by the first test that needs it, and kept until the last has ended."""
    owner = make_workspace(tmp_path_factory.mktemp("node"), ["http://127.0.0.1/"])
    with ExitStack() as users:

        @cache
        def node():
            users.enter_context((started := Node(owner)).in_use())
            return started

        yield node
    discard(owner)


@pytest.fixture
def on_shared_node(shared_node, monkeypatch):
    """In this process, every workspace uses that node. Gives the setting that keeps this test's index apart."""
    monkeypatch.setattr("thresher.search.connection.Node", lambda _workspace: shared_node())
    return {"search.index": uuid4().hex}


@pytest.fixture(scope="session")
def sample():
    with sample_web() as web:
        yield web


@pytest.fixture(scope="session")
def crawled(sample, tmp_path_factory):
    """A workspace that has crawled the sample web. Tests only read it."""
    folder = tmp_path_factory.mktemp("crawled")
    seeds, workspace = folder / "seeds.txt", folder / "workspace"
    seeds.write_text("\n".join(sample.seeds))
    settings = ["--set", f"fetch.networks={sample.networks}", "--set", "fetch.delay=0", "--set", "focus.min_priority=0"]
    thresher("init", workspace, "--topic", sample.topic, "--seeds", seeds, *settings)
    thresher("crawl", workspace)
    yield workspace
    discard(WorkspaceFolder.open(workspace))


@pytest.fixture
def crawled_copy(crawled, tmp_path):
    """A private copy of it, with no index until its next crawl."""
    workspace = shutil.copytree(crawled, tmp_path / "workspace", ignore=shutil.ignore_patterns("index"))
    yield workspace
    discard(WorkspaceFolder.open(workspace))
