from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, insert, text

from thresher.errors import ThresherError
from thresher.library.database import VERSION_TABLE, Database
from thresher.library.reviews import ReviewFilter, Reviews
from thresher.library.schema import ARTICLES, METADATA
from thresher.settings import Settings
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder


def test_the_migrations_build_the_declared_schema(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, METADATA) == []


def test_it_shares_a_database_with_a_platforms_own_tables(library_url):
    with Database(library_url) as database:
        with create_engine(library_url, poolclass=NullPool).begin() as connection:
            connection.execute(text("CREATE TABLE articles (title TEXT)"))
            connection.execute(text("CREATE TABLE alembic_version (version_num TEXT)"))
            connection.execute(text("INSERT INTO alembic_version VALUES ('theirs')"))
        assert not database.exists()
        database.upgrade()
        database.upgrade()
        with database.reading() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "theirs"
            assert connection.scalar(text("SELECT count(*) FROM thresher_published_articles")) == 0


def test_a_long_listing_keeps_no_writer_waiting(database):
    reviews, urls = Reviews(database), [f"http://port.example/{number}" for number in range(1200)]
    with database.writing() as connection:
        row = {"status": "published", "text": "", "categories": {}, "corrected": [], "original_changed": False}
        connection.execute(insert(ARTICLES), [row | {"url": url, "url_id": url_id(url)} for url in urls])
    listing = reviews.listed(ReviewFilter("published"), offset=50, limit=1100)
    first = next(listing)
    reviews.save([first.decide("pending")])
    assert [first.url, *(review.url for review in listing)] == urls[::-1][50:1150]


def test_a_newer_format_is_refused(database):
    with database.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '99'"))
    with pytest.raises(ThresherError, match="has format 99"):
        database.upgrade()


def test_a_failure_names_the_database_and_not_its_password(postgresql):
    url = postgresql.url("missing?password=hush-hush").replace("editor@", "editor:hush-hush@")
    with Database(url) as database, pytest.raises(ThresherError, match='"missing" does not exist') as caught:
        database.upgrade()
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [("library.db", "not a SQLAlchemy URL"), ("oracel://x/y", "not a SQLAlchemy URL"), ("mysql://x/y", "MySQLdb")],
)
def test_a_bad_url_is_one_line(url, cause):
    with pytest.raises(ThresherError, match=cause):
        Database(url)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (path := tmp_path / "library.sqlite").write_text("notes " * 100)
    with Database(f"sqlite:///{path}") as database, pytest.raises(ThresherError, match="not a database"):
        database.upgrade()
    assert path.read_text() == "notes " * 100


def test_every_column_is_documented():
    page = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    names = [name for table in METADATA.tables.values() for name in (table.name, *table.columns.keys())]
    assert [name for name in names if f"`{name}`" not in page] == []


@pytest.mark.parametrize("name", ["what?", "100%41", "港口 news #1"])
def test_the_library_lies_in_the_workspace_whatever_its_name(tmp_path, name):
    (root := tmp_path / name).mkdir()
    with Database(WorkspaceFolder(root, Settings()).library_url) as database:
        database.upgrade()
        assert database.exists()
    assert list(tmp_path.rglob("*.sqlite")) == [root / "library.sqlite"]
