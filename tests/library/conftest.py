"""Each test runs on SQLite, and as an integration test on PostgreSQL and MariaDB."""

import pytest

from tests.support.databases import KINDS
from thresher.library.database import Database


@pytest.fixture(params=KINDS)
def library_url(request, new_database):
    return new_database(request.param)


@pytest.fixture
def database(library_url):
    with Database(library_url) as database:
        database.upgrade()
        yield database
