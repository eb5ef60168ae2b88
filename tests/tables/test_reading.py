"""The tables as other programs read them, and what is said when they are damaged."""

import os
import shutil
from collections import Counter

import pytest
from deltalake import DeltaTable

from tests.support.commands import thresher, thresher_json
from thresher import Workspace
from thresher.errors import ThresherError
from thresher.reports.history import url_history
from thresher.reports.overview import overview
from thresher.spark.session import spark_session
from thresher.tables.schemas import Host
from thresher.tables.store import Store
from thresher.tables.views import register_views

QUERIES = [
    "select url from articles",
    "SELECT a.url FROM ranks r JOIN Articles a ON a.id = r.id",
    "WITH mine AS (SELECT * FROM\n  pages) SELECT url FROM mine WHERE url IN (SELECT url FROM articles)",
]


def test_a_plain_delta_read_gives_the_counts_of_status(crawled):
    status, expected = thresher_json("status", crawled), Counter()
    for count in status["counts"]:
        expected[count["status"]] += count["urls"]
    tables = {
        name: DeltaTable(crawled / "tables" / name).to_pyarrow_dataset().to_table()
        for name in ("crawldb", "hosts", "rounds", "segments")
    }
    assert Counter(tables["crawldb"]["status"].to_pylist()) == expected
    assert len(tables["crawldb"]["url"].unique()) == status["urls"]
    assert (len(tables["hosts"]), len(tables["rounds"])) == (len(status["hosts"]), len(status["rounds"]))
    assert tables["segments"]["url"].null_count == 0


def test_the_views_serve_any_sql_with_and_without_spark(crawled, tmp_path):
    status, store = overview(Workspace(crawled).folder), Store(str(crawled / "tables"))
    with spark_session("", tmp_path / "spark.log") as spark:
        register_views(own := spark.newSession(), store.path)
        assert [len(list(store.rows(query))) for query in QUERIES] == [own.sql(QUERIES[1]).count()] * len(QUERIES)
        assert len(list(store.rows(QUERIES[0]))) == status.articles
        assert own.table("crawldb").count() == status.urls
        assert own.table("crawldb").schema["site"].metadata == {"comment": "The host, without `www.` and port."}


@pytest.mark.parametrize(("damage", "cause"), [("unlink", "is missing"), ("touch", "is damaged")])
def test_a_lost_file_is_named_by_every_command(crawled_copy, damage, cause):
    store = Store(str(crawled_copy / "tables"))
    for file in store.files("segments"):
        (path := crawled_copy / "tables/segments" / file.path).unlink()
        if damage == "touch":
            path.touch()
    for command in (["export", "--format", "jsonl", "--output", crawled_copy / "out"], ["crawl"], ["status"]):
        result = thresher(command[0], crawled_copy, *command[1:], check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert f".parquet {cause}: restore" in result.stderr


def test_a_lost_table_is_not_taken_for_a_new_workspace(crawled_copy):
    shutil.rmtree(crawled_copy / "tables/ranks")
    with pytest.raises(ThresherError, match="ranks is missing"):
        Store(str(crawled_copy / "tables")).exists()


def test_empty_model_files_are_made_again(crawled_copy):
    workspace = Workspace(crawled_copy)
    before = overview(workspace.folder).articles
    for path in (crawled_copy / "models").iterdir():
        path.write_bytes(b"")
    url = next(Store(str(crawled_copy / "tables")).rows("SELECT url FROM articles WHERE relevant"))["url"]
    assert url_history(workspace.folder, url).verdict == "on topic"
    workspace.updatedb()
    assert overview(workspace.folder).articles == before
    assert url_history(workspace.folder, url).terms


def test_an_open_store_follows_tables_that_are_restored(crawled_copy, tmp_path):
    store, backup = Store(str(crawled_copy / "tables")), shutil.copytree(crawled_copy / "tables", tmp_path / "backup")
    ranks = store.count("ranks")
    store.commit("ranks", [], "overwrite")
    assert store.count("ranks") == 0
    shutil.rmtree(store.path)
    backup.rename(store.path)
    assert store.count("ranks") == ranks > 0


@pytest.mark.parametrize(
    ("file", "text", "verdict"),
    [("sites.txt", "{site} never", "marked never (sites.txt)"), ("regex-urlfilter.txt", "-.\n", "regex-urlfilter.txt")],
)
def test_a_urls_history_names_the_rule_that_keeps_an_article_out(crawled_copy, file, text, verdict):
    row = next(Store(str(crawled_copy / "tables")).rows("SELECT url, site FROM articles WHERE relevant"))
    (crawled_copy / file).write_text(text.format(**row))
    assert verdict in url_history(Workspace(crawled_copy).folder, row["url"]).verdict


def test_changing_a_host_rewrites_only_its_file_and_every_file_is_flushed(tmp_path, monkeypatch):
    (store := Store(str(tmp_path))).create()
    store.upsert("hosts", [Host(f"{n}.example") for n in range(1000)])
    before, flushed, fsync = set(store.files("hosts")), set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (flushed.add(os.fstat(file).st_ino), fsync(file)))
    store.upsert("hosts", [Host("7.example", "timeout")])
    (new,) = set(store.files("hosts")) - before
    assert (new.rows, store.count("hosts"), store.count("hosts WHERE trouble = 'timeout'")) == (200, 1000, 1)
    written = [tmp_path / "hosts" / new.path, max((tmp_path / "hosts/_delta_log").glob("*.json"))]
    assert {path.stat().st_ino for path in written} <= flushed
