"""Backing a workspace up, and restoring it."""

import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from zipfile import ZipFile

import pytest

from tests.deploy.services import BUCKET, s3_store
from tests.library.stored import stored_workspace
from tests.support.commands import exported, thresher
from thresher import ThresherError, Workspace
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.reviews import Review, Reviews
from thresher.workspace import sqlite_url

URL = "http://port.example/1.html"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(stored_workspace(tmp_path, {URL: {"title": "港口", "text": "吞吐量"}}).root)


def publish(workspace, title):
    with Database(workspace.folder.library_url) as database:
        Reviews(database).save([Review.untouched(URL, Content(title, text="吞吐量")).decide("published")])


def published_title(workspace):
    with Database(workspace.folder.library_url) as database:
        return Reviews(database).at([URL])[URL].content.title


def test_the_commands_bring_back_the_articles_the_library_and_the_editors_files(crawled_copy, tmp_path):
    publish(Workspace(crawled_copy), "改过的标题")
    (crawled_copy / "插件").mkdir()
    (crawled_copy / "插件/own.py").write_text("# mine")
    (crawled_copy / "console.token").write_text("secret")
    (crawled_copy / "thresher.toml").chmod(0o640)
    for name in ("monday.zip", "tuesday.zip", "tuesday.zip"):
        thresher("backup", crawled_copy, crawled_copy / name)
    thresher("restore", crawled_copy / "tuesday.zip", restored := tmp_path / "恢复 [2]")

    names = {path.name for path in restored.iterdir()}
    assert not names & {"monday.zip", "tuesday.zip", "console.token", "logs", "index"}
    assert {"models", "topic.txt", "seeds.txt"} < names
    assert exported(restored, "--all") == exported(crawled_copy, "--all") != {}
    assert published_title(Workspace(restored)) == "改过的标题"
    assert (restored / "插件/own.py").read_text() == "# mine"
    modes = [stat.S_IMODE(it.stat().st_mode) for it in (crawled_copy / "tuesday.zip", restored / "thresher.toml")]
    assert modes == [0o600, 0o640]


def test_tables_that_are_being_written_are_taken_at_one_moment(workspace, tmp_path):
    def write_rounds():
        store = workspace.store
        for number in range(1, 10_000):
            for name in ("segments", "crawldb_changes", "linkdb"):
                store.commit(name, [], round_number=number)
            if ended.wait(0.05):
                return

    ended = Event()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write_rounds)
        try:
            for attempt in range(8):
                workspace.backup(tmp_path / "backup.zip")
                store = Workspace.restore(tmp_path / "backup.zip", tmp_path / str(attempt)).store
                fetched, applied, linked = map(store.last_round, ("segments", "crawldb_changes", "linkdb"))
                assert fetched >= applied >= linked >= fetched - 1
                assert store.count("articles") == 1
        finally:
            ended.set()
        writing.result()


def test_a_workspace_that_never_crawled_is_restored(tmp_path):
    Workspace.create(tmp_path / "new", topic="logistics", seeds=[URL]).backup(tmp_path / "backup.zip")
    assert Workspace.restore(tmp_path / "backup.zip", tmp_path / "again").folder.seeds_file.read_text().strip() == URL


@pytest.mark.parametrize("key", ["tables.path", "library.url"])
def test_what_is_kept_elsewhere_is_backed_up_and_never_overwritten(key, workspace, tmp_path):
    root = workspace.folder.root
    publish(workspace, "原来的")
    moved = (root / ("tables" if key == "tables.path" else "library.sqlite")).rename(tmp_path / "elsewhere")
    section, name = key.split(".")
    with (root / "thresher.toml").open("a") as settings:
        settings.write(f'[{section}]\n{name} = "{moved if section == "tables" else sqlite_url(moved)}"\n')
    workspace.backup(tmp_path / "backup.zip")

    with pytest.raises(ThresherError, match=f"{key} names a place that is in use"):
        Workspace.restore(tmp_path / "backup.zip", tmp_path / "again")
    restored = Workspace.restore(tmp_path / "backup.zip", tmp_path / "again", settings={key: ""})
    assert ([it.title for it in restored.articles()], published_title(restored)) == (["港口"], "原来的")


@pytest.mark.integration
@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_backup_goes_to_a_database_server_and_s3_and_comes_back(kind, workspace, new_database, tmp_path, monkeypatch):
    publish(workspace, "原来的")
    workspace.backup(file := tmp_path / "backup.zip")
    with s3_store(tmp_path / "s3") as (_, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        far = {"library.url": new_database(kind), "tables.path": f"s3://{BUCKET}/ports"}
        Workspace.restore(file, tmp_path / "there", settings=far).backup(file)
    back = Workspace.restore(file, tmp_path / "back", settings=dict.fromkeys(far, ""))
    assert ([it.title for it in back.articles()], published_title(back)) == (["港口"], "原来的")


def test_nothing_else_is_overwritten(workspace, tmp_path):
    folder = workspace.folder
    with pytest.raises(ThresherError, match="exists and is not a backup"):
        workspace.backup(folder.topic_file)
    workspace.backup(tmp_path / "backup.zip")
    with pytest.raises(ThresherError, match="is not empty"):
        Workspace.restore(tmp_path / "backup.zip", folder.root)
    assert "港口" in folder.topic_file.read_text(encoding="utf-8")


def test_a_damaged_foreign_or_newer_backup_is_refused_and_leaves_nothing(workspace, tmp_path):
    workspace.backup(file := tmp_path / "backup.zip")
    whole = file.read_bytes()
    at = whole.index(b"PAR1")
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "")
    cases = [
        (whole[: len(whole) // 2], "is damaged"),
        (whole[:at] + b"\0" + whole[at + 1 :], "is damaged"),
        ((tmp_path / "other.zip").read_bytes(), "not a backup"),
        (whole[:-1] + b"9", "has format '9'"),
    ]
    for content, message in cases:
        file.write_bytes(content)
        with pytest.raises(ThresherError, match=message):
            Workspace.restore(file, tmp_path / "again")
        assert list((tmp_path / "again").iterdir()) == []
