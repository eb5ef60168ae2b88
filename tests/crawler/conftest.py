import pytest

from tests.support.workspaces import OneTask, make_workspace


@pytest.fixture
def task(tmp_path, server):
    """Makes a task that is seeded with the server's home page."""
    return lambda settings=None, seeds=None: OneTask(make_workspace(tmp_path, seeds or [server.url()], settings))
