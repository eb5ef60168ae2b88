import json

import pytest
from sqlalchemy import delete, insert, select

from tests.library.stored import company
from thresher.errors import ThresherError
from thresher.library import copying
from thresher.library.content import Content
from thresher.library.copying import copy_library
from thresher.library.database import Database
from thresher.library.record_import import import_records
from thresher.library.records import RecordFilter, Records
from thresher.library.reviews import Review, Reviews
from thresher.library.schema import FILE_CONTENTS, METADATA, RECORDS

SITE = "http://port.example/"
PAIRS = [
    ("sqlite", "postgresql"),
    ("postgresql", "sqlite"),
    *(pytest.param(*it, marks=pytest.mark.integration) for it in [("sqlite", "mariadb"), ("mariadb", "postgresql")]),
]


def publish(database, name):
    content = Content("𠮷港 🚢", date="2025-03-01", text="吞吐量\\ '%s'" * 9000, categories={"kind": "新闻", "a": "b"})
    Reviews(database).save([Review.untouched(SITE + name, content).decide("published")])


def members(*names):
    return {SITE: json.dumps([company(name) for name in names])}


def rows(database):
    with database.reading() as connection:
        return {it.name: sorted(map(repr, connection.execute(select(it)))) for it in METADATA.sorted_tables}


@pytest.mark.parametrize(("source_kind", "target_kind"), PAIRS)
def test_a_library_in_use_is_copied_as_it_was_at_one_moment(new_database, source_kind, target_kind, monkeypatch):
    source_url, target_url = new_database(source_kind), new_database(target_kind)
    with Database(source_url) as source, Database(target_url) as target:
        publish(source, "1")
        import_records(source, members("远澜航运", "恒通码头", "北港物流"))
        Records(source).decide({2: None}, "published")
        Records(source).merge({1: None, 2: None})  # into the later row
        with source.writing() as connection:
            connection.execute(delete(RECORDS).where(RECORDS.c.id == 3))
            content = {"path": "/stored/a", "media_type": "image/png", "content": bytes(range(256)) * 1000}
            connection.execute(insert(FILE_CONTENTS), content)
        before, copy_rows = rows(source), copying._copy_rows

        def copy_while_an_editor_works(reader, writer, table):
            publish(source, table.name)
            return copy_rows(reader, writer, table)

        monkeypatch.setattr(copying, "_copy_rows", copy_while_an_editor_works)
        assert copy_library(source_url, target_url) == {name: len(it) for name, it in before.items()}
        assert rows(target) == before
        publish(target, "2")
        import_records(target, members("远澜航运", "恒通码头", "新会员"))
        assert [it.id for it in Records(target).listed(RecordFilter())] == [2, 4]


def test_a_library_is_never_overwritten(database, library_url, new_database):
    with pytest.raises(ThresherError, match="there is no library"):
        copy_library(source_url := new_database("sqlite"), library_url)
    with Database(source_url) as source:
        publish(source, "1")
    publish(database, "2")
    before = rows(database)
    with pytest.raises(ThresherError, match="already holds a library"):
        copy_library(source_url, library_url)
    assert rows(database) == before
