"""A workspace that the release with format 1 wrote."""

import tarfile
from datetime import UTC, datetime

import pytest
from deltalake import DeltaTable

from tests.formats.format_1_web import ARCHIVE, HOST, PORT, site
from tests.support.commands import exported, thresher_json
from tests.support.sites import article, listing, text_of
from thresher import Workspace
from thresher.library.feedback import read_feedback
from thresher.tables.delta import DeltaTables
from thresher.tables.schemas import SCHEMAS
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

ORIGIN = f"http://{HOST}:{PORT}"
TEXTS = {f"{ORIGIN}/news/{n}": text_of("edited" if n == 2 else n) for n in range(8)}


def unpacked(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "workspace"


def contents(store):
    return {name: sorted(map(repr, store.rows(f"SELECT * FROM {name}"))) for name in SCHEMAS}


def test_it_opens_whole_without_spark_and_the_crawl_goes_on(tmp_path, on_shared_node, monkeypatch):
    workspace = unpacked(tmp_path)
    assert {url: row["text"] for url, row in exported(workspace).items()} == TEXTS
    fetches = Store(str(workspace / "tables")).rows("SELECT min(fetched_at) AS at FROM segments WHERE round = 2")
    assert list(Workspace(workspace).articles(since=datetime.fromtimestamp(next(fetches)["at"], UTC))) == []
    assert len(list(Workspace(workspace).articles(since="2020/1/1"))) == 8
    status = thresher_json("status", workspace)
    assert (status["on_topic"], status["copies"], len(status["rounds"])) == (8, 1, 3)
    assert [host["site"] for host in status["hosts"]] == [HOST]
    assert DeltaTable(workspace / "tables/crawldb").to_pyarrow_dataset().count_rows() == status["urls"] == 16
    history = thresher_json("status", workspace, "--url", f"{ORIGIN}/news/4")
    assert [fetch["outcome"] for fetch in history["fetches"]] == ["fetched", "not modified", "not modified"]
    assert (history["verdict"], bool(history["terms"])) == ("rejected by an editor", True)
    assert read_feedback(WorkspaceFolder.open(workspace).library_url).verdicts[f"{ORIGIN}/news/3"] == (True, 1.0)

    with site() as server:
        server.routes |= {"/": listing("/news/late"), "/news/late": article("late")}
        monkeypatch.setattr("thresher.phases.pagerank._ITERATIONS_IF_TINY", 2)
        (upgraded := Workspace(workspace, on_shared_node)).crawl()
    assert [path for path in server.paths if path.startswith("/news/")] == []
    assert {it.url for it in upgraded.articles()} >= TEXTS.keys() - {f"{ORIGIN}/news/4"} | {f"{ORIGIN}/news/late"}
    assert list(workspace.rglob(".*.crc")) == []
    assert upgraded.search("港口").total >= 8


def test_a_migration_that_is_killed_after_any_commit_ends_the_same(tmp_path, monkeypatch):
    whole = Store(str(unpacked(tmp_path / "whole") / "tables"))
    expected, path, commit = contents(whole), str(unpacked(tmp_path / "killed") / "tables"), DeltaTables.commit
    killed_after = set()

    def commit_and_die(tables, name, *arguments, **options):
        commit(tables, name, *arguments, **options)
        if name not in killed_after:
            killed_after.add(name)
            raise KeyboardInterrupt

    monkeypatch.setattr(DeltaTables, "commit", commit_and_die)
    for _ in range(6):
        with pytest.raises(KeyboardInterrupt):
            Store(path).exists()
    store = Store(path)
    assert contents(store) == expected
    assert (store.applied_round(), store.last_round("segments")) == (2, 3)
    assert all(field.metadata["comment"] for name in SCHEMAS for field in store.table(name).schema().fields)
