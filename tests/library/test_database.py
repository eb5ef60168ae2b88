import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import JSON, insert, text
from sqlalchemy.dialects.mysql import LONGTEXT

from tests.support.databases import plain_engine
from thresher.errors import StaleError, ThresherError
from thresher.library.content import Content
from thresher.library.database import VERSION_TABLE, Database
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.library.schema import ARTICLES, METADATA, SYNC
from thresher.library.usage import Usage
from thresher.settings import Settings
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder


def differences_from_the_schema(database):
    def is_changed(context, found, declared, found_type, declared_type):
        return False if isinstance(declared_type, JSON) and isinstance(found_type, LONGTEXT) else None

    with database.reading() as connection:
        options = {"version_table": VERSION_TABLE, "compare_type": is_changed}
        return compare_metadata(MigrationContext.configure(connection, opts=options), METADATA)


def check_what_databases_differ_in(database):
    """Long texts, rare characters, the order of fields, exact keys, fractions of a second and transactions."""
    content = Content("𠮷🚢 Port", text="吞吐量\\'%s" * 20_000, categories={"longer": "甲", "b": "乙"})
    reviews, usage = Reviews(database), Usage(database)
    reviews.save([review := Review.untouched(url := "http://port.example/𠮷", content).decide("published")])
    stored = reviews.at([url])[url]
    assert (stored.content, stored.published_at) == (content, review.published_at)
    assert list(stored.content.categories) == ["longer", "b"]
    assert reviews.count(ReviewFilter(title="🚢 pORT")) == 1
    for query in (queries := {"café", "cafe", "ｃａｆｅ", "🚢", "🚂"}):
        usage.searched(query, 1)
    usage.flush()
    assert queries <= {it.query for it in usage.frequent(10) if it.searches == 1}
    with pytest.raises(StaleError):
        reviews.save([stored.decide("rejected"), review])
    assert reviews.at([url])[url].status == "published"


def test_the_migrations_build_the_declared_schema(database):
    assert differences_from_the_schema(database) == []
    check_what_databases_differ_in(database)


def test_writers_take_turns(database):
    def count_one_more(_):
        with database.writing() as connection:
            held = connection.scalar(text("SELECT count(*) FROM thresher_sync"))
            connection.execute(insert(SYNC), {"part": str(held), "tables_state": ""})
        return held

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(count_one_more, range(20))) == list(range(20))


@pytest.mark.integration
def test_programs_that_start_together_migrate_once(library_url):
    program = f"from thresher.library.database import Database; Database({library_url!r}).upgrade()"
    assert [it.wait() for it in [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]] == [0, 0, 0]


def test_it_shares_a_database_with_a_platforms_own_tables(library_url):
    with Database(library_url) as database:
        with plain_engine(library_url).begin() as connection:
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
    [
        ("library.db", "not a SQLAlchemy URL"),
        ("oracel://x/y", "not a SQLAlchemy URL"),
        ("mysql+mysqldb://x/y", "MySQLdb"),
    ],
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
