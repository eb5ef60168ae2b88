import csv
import json

import openpyxl
import pytest
from click.testing import CliRunner
from warcio.archiveiterator import ArchiveIterator

from tests.library.stored import company, stored_workspace
from tests.support.workspaces import make_workspace
from thresher.cli.export import export
from thresher.errors import ThresherError
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.reviews import Review, Reviews

FIRST, PART, COPY, OFF, LIST = (f"http://port.example/{name}.html" for name in ("1", "1_2", "copy", "off", "list"))
RAW = "<p>港口</p>".encode("gbk")
PAGES = {
    FIRST: {"title": "=港口", "text": "上", "date": "2025-03-01", "raw": RAW, "content_type": "text/html; charset=gbk"},
    PART: {"text": "下", "part_of": FIRST, "part": 2, "relevant": False, "raw": b"two", "content_type": "a\r\nB: c"},
    COPY: {"title": "转载", "copy_of": FIRST, "raw": b"copy"},
    OFF: {"title": "美食", "text": "鱼丸", "relevant": False, "raw": b"off"},
    LIST: {"kind": "list", "records": [company("远澜航运", id="A7", address="滨海大道")]},
}


@pytest.fixture
def workspace(tmp_path):
    return stored_workspace(tmp_path, PAGES)


def run(workspace, name, *options):
    output = workspace.root / name
    result = CliRunner().invoke(export, [str(workspace.root), "-o", str(output), *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return output


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_jsonl_has_each_on_topic_article_once_and_whole(workspace):
    (row,) = rows_of(run(workspace, "out", "--format", "JSONL"))
    expected = {"url": FIRST, "title": "=港口", "text": "上\n下", "author": None, "source": None, "date": "2025-03-01"}
    assert row.items() >= (expected | {"score": 0.9, "relevant": True, "pagerank": 0.15, "copies": [COPY]}).items()
    assert {row["url"]: row["relevant"] for row in rows_of(run(workspace, "all.jsonl", "--all"))} == {
        FIRST: True,
        OFF: False,
    }


def test_spreadsheets(workspace):
    with run(workspace, "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["title"], row["text"], row["score"]) == ("'=港口", "上\n下", "0.9")
    heading, values = openpyxl.load_workbook(run(workspace, "out.xlsx")).active.values
    assert heading == tuple(row)
    assert values[:3] == (FIRST, "=港口", "上\n下")


@pytest.mark.parametrize("name", ["out.warc", "out.warc.gz"])
def test_warc_holds_the_bytes_as_fetched(workspace, name):
    found = {}
    with run(workspace, name).open("rb") as file:
        assert (file.peek(2)[:2] == b"\x1f\x8b") is name.endswith(".gz")
        for record in ArchiveIterator(file, check_digests="raise"):
            if record.rec_type == "response":
                assert record.rec_headers["WARC-Date"] == "2025-06-15T15:06:40Z"
                body = record.content_stream().read()
                found[record.rec_headers["WARC-Target-URI"]] = record.http_headers["Content-Type"], body
    assert found == {FIRST: ("text/html; charset=gbk", RAW), PART: ("aB: c", b"two")}


def test_a_rendered_page_is_no_response_in_warc(tmp_path):
    rendered = "<!DOCTYPE html><html><head></head><body>港口</body></html>".encode("utf-8-sig")
    sent = "<!DOCTYPE html>\r\n<html><head></head><body>港口</body></html>".encode("utf-8-sig")
    html = "text/html; charset=utf-8"
    pages = {url: {"text": "港口", "raw": raw, "content_type": html} for url, raw in ((FIRST, rendered), (OFF, sent))}
    with run(stored_workspace(tmp_path, pages), "out.warc").open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        found = {it.rec_type: (it.content_type, it.content_stream().read()) for it in records}
    assert found["resource"] == (html, rendered)
    assert found["response"] == ("application/http; msgtype=response", sent)


def test_published_articles_have_their_corrections(workspace):
    with pytest.raises(ThresherError, match="nothing has been published"):
        run(workspace, "out.jsonl", "--published")
    with Database(workspace.library_url) as database:
        database.upgrade()
        Reviews(database).save([Review.untouched(FIRST, Content("旧")).correct({"title": "新"}).decide("published")])
    assert [row["title"] for row in rows_of(run(workspace, "out.jsonl", "--published"))] == ["新"]


def test_a_records_field_never_takes_the_place_of_its_id(workspace):
    (row,) = rows_of(run(workspace, "out.jsonl", "--records"))
    fields = {"name": "远澜航运", "address": "滨海大道", "other": {"id": "A7"}}
    assert row == fields | {"id": 1, "kind": "company", "status": "pending", "urls": [LIST]}


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx", "out.warc"])
def test_a_failed_export_leaves_the_file_alone(workspace, name):
    (workspace.root / name).write_text("yesterday's")
    before = set(workspace.root.iterdir())
    for file in workspace.root.glob("tables/segments/*.parquet"):
        file.write_bytes(b"damaged")
    with pytest.raises(Exception, match=r"(?i)parquet|range"):
        run(workspace, name)
    assert (workspace.root / name).read_text() == "yesterday's"
    assert set(workspace.root.iterdir()) == before


def test_before_any_crawl(tmp_path):
    with pytest.raises(ThresherError, match="nothing has been crawled"):
        run(make_workspace(tmp_path, ["http://port.example/"]), "out.csv")
