"""Libraries that the first release wrote. format_1/write.py says what is in them."""

import gzip
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import text

from tests.library.stored import follow, store_pages
from tests.library.test_database import check_what_databases_differ_in, differences_from_the_schema
from tests.support.databases import plain_engine
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.feedback import read_feedback
from thresher.library.labels import labels_asked
from thresher.library.record_import import import_records
from thresher.library.records import RecordFilter, Records
from thresher.library.rereading import MIGRATED_AT
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.tables.articles import current_articles

FOLDER = Path(__file__).with_name("format_1")
SITE = "http://port.example/"
PAGE = {"title": "港口吞吐量", "author": "李明", "date": "2025-03-01", "text": "第一段\n第二段"}


def unpack(path):
    path.write_bytes(gzip.decompress((FOLDER / "library.sqlite.gz").read_bytes()))


def load_dump(url):
    dump = FOLDER / ("mariadb.sql" if url.startswith("mysql") else "postgresql.sql")
    with plain_engine(url).execution_options(no_parameters=True).begin() as connection:
        for statement in filter(str.strip, dump.read_text(encoding="utf-8").split(";\n")):
            connection.exec_driver_sql(statement)


@pytest.fixture
def old(library_url, tmp_path):
    if library_url.startswith("sqlite"):
        unpack(tmp_path / "library.sqlite")
    else:
        load_dump(library_url)
    with Database(library_url) as database:
        yield database


def test_it_opens_whole(old, library_url):
    def contents():
        names = ("articles", "published_articles", "published_records", "queries", "choices")
        with plain_engine(library_url).connect() as connection:
            tables = (connection.execute(text(f"SELECT * FROM thresher_{name} ORDER BY 1")) for name in names)
            new = ("original", "html", "source_html", "time", "attachments", "edited_at", "first_seen")
            new += ("summary", "tags", "standard_numbers", "document_numbers", "fields", "crawl_facts", "listed_on")
            return [
                {key: it for key, it in row.items() if key not in new} for rows in tables for row in rows.mappings()
            ]

    before = contents()
    assert read_feedback(library_url).categories == {SITE + "corrected": {"kind": "政策"}}
    assert (len(before), contents()) == (11, before)
    assert differences_from_the_schema(old) == []
    check_what_databases_differ_in(old)


def test_its_copies_stay_the_editors_and_its_corrections_are_told_from_the_sites(old, tmp_path):
    changed, reviews = Content(**PAGE | {"text": "第一段\n第二段\n第三段"}), Reviews(old)
    stored = list(reviews.listed(ReviewFilter()))
    flagged = {it.url.removeprefix(SITE) for it in stored if it.compared_with(changed).original_changed}
    assert flagged == {"published", "corrected", "pending"}
    assert reviews.at([url := SITE + "corrected"])[url].site_changes(changed) == {}  # what its page said is unknown
    follow(old, tmp_path, {it.url: PAGE for it in stored})
    assert reviews.at([url])[url].site_changes(changed) == {
        "text": (["第一段", "第二段"], ["第一段", "第二段", "第三段"])
    }


def test_its_texts_become_rich_bodies_with_their_corrections(old):
    with old.reading() as connection:
        bodies = connection.scalars(text("SELECT html FROM thresher_published_articles ORDER BY id")).all()
    assert bodies == ["<p>第一段</p><p>第二段</p>", "<p>第一段</p><p>改过的第二段</p>"]


def test_a_page_that_is_only_read_by_newer_rules_has_not_changed(old, tmp_path):
    def flagged(page):
        follow(old, tmp_path, {SITE + name: page for name in ("published", "corrected", "pending")})
        return {it.url.removeprefix(SITE) for it in Reviews(old).listed(ReviewFilter(original_changed=True))}

    assert flagged(PAGE) == set()
    assert flagged(reread := PAGE | {"text": "第一段\n第二段\n找回的一段", "author": "李"}) == set()
    assert flagged(reread | {"author": "王芳"}) == {"published", "corrected", "pending"}


@pytest.mark.parametrize(
    ("title", "new", "is_changed"),
    [
        ("题", "1. 第一\t条\n图一\n一、10⁴吨 1.5倍", False),
        ("题", "1. 第一\t条\n图一\n一、10⁴吨 2.5倍", True),
        ("题", "第一 条\n104吨 1.5倍\n更正", True),
        ("题", "第一 条", True),
        ("新题", "第一 条\n104吨 1.5倍", True),
    ],
)
def test_a_refetched_page_is_compared_by_its_words(tmp_path, title, new, is_changed):
    copy = Content("题", "李明 编辑", text="第一 条\n104吨 1.5倍")
    review = Review(SITE, copy, copy.digest, {MIGRATED_AT: "1"}, edited_at=datetime(2020, 1, 1, tzinfo=UTC))
    page = {"title": title, "author": "李明", "text": new, "details": {"images": [{"url": SITE, "caption": "图一"}]}}
    (crawled,) = current_articles(store_pages(tmp_path, {SITE: page}))
    compared = review.compared_with(Content.of(crawled))
    assert (compared.original_changed, compared.content) == (is_changed, copy)


def test_its_standards_get_their_fields_unflagged_and_are_flagged_by_a_later_status(old, tmp_path):
    def standard(status):
        details = {"standard_numbers": ["GB/T 1-2020"], "fields": {"状态": status}}
        follow(old, tmp_path, {SITE + it: PAGE | {"details": details} for it in ("published", "corrected", "pending")})
        review = Reviews(old).at([SITE + "published"])[SITE + "published"]
        return review.original_changed, review.content.standard_numbers, review.content.own_fields

    assert standard("现行") == (False, ["GB/T 1-2020"], {"状态": "现行"})
    assert Reviews(old).count(ReviewFilter("published", labels=labels_asked(field="状态:现行", category=""))) == 2
    assert standard("废止") == (True, ["GB/T 1-2020"], {"状态": "现行"})


def test_its_records_keep_their_decisions(old):
    names, records = ["新会员", "远澜航运", "恒通码头", "恒通码头有限公司", "北港物流"], Records(old)
    rows = [{"kind": "company", "fields": {"序号": str(at), "name": name}} for at, name in enumerate(names, 1)]
    import_records(old, {SITE + "members": json.dumps(rows)})
    assert [(it.id, it.status, it.original_changed) for it in records.listed(RecordFilter())] == [
        (1, "published", False),
        (2, "published", False),
        (4, "rejected", False),
        (5, "pending", False),
    ]
    assert records.separate({2: None}) == {"published": 2}


@pytest.mark.parametrize("is_old", [True, False])
def test_an_account_that_may_not_write_reads_the_sqlite_library(is_old):
    with TemporaryDirectory() as folder:
        path = Path(folder, "library.sqlite")
        if is_old:
            unpack(path)
        with Database(f"sqlite:///{path}") as database:
            database.upgrade()
        path.chmod(0o444)
        path.parent.chmod(0o555)
        program = (
            f"import os, sqlite3; {os.geteuid() == 0} and os.setuid(65534); "  # root may write anywhere
            f"print(*sqlite3.connect({str(path)!r}).execute('SELECT count(*) FROM thresher_published_articles'))"
        )
        assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"({2 * is_old},)\n"


def test_an_old_library_that_is_put_in_place_of_an_open_one_is_migrated(tmp_path):
    with Database(f"sqlite:///{tmp_path}/library.sqlite") as database:
        assert Reviews(database).count(ReviewFilter()) == 0
        unpack(tmp_path / "backup")
        (tmp_path / "backup").replace(tmp_path / "library.sqlite")
        assert len(list(Reviews(database).listed(ReviewFilter()))) == 5
