import shutil

import pytest

from tests.delivery.publishing import Editor, Mailbox, Receiver
from tests.library.stored import stored_workspace
from thresher.library.database import Database


@pytest.fixture(scope="session")
def empty_workspace(tmp_path_factory):
    workspace = stored_workspace(tmp_path_factory.mktemp("empty"), {})
    with Database(workspace.library_url) as database:
        database.upgrade()
    return workspace


@pytest.fixture
def editor(empty_workspace, tmp_path):
    editor = Editor(empty_workspace.open(shutil.copytree(empty_workspace.root, tmp_path / "ports")))
    with editor.database:
        yield editor


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running
