"""Bad input gets one line that names the cause, a non-zero exit, and loses nothing."""

import subprocess
from pathlib import Path

import pytest

from tests.support.commands import BIN, thresher


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "seeds.txt").write_text("http://127.0.0.1:9/\n")
    (tmp_path / "bad.txt").write_text("http://127.0.0.1:9/\nftp://127.0.0.1/\n\nnot a url\n")
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "gbk.txt").write_bytes("港口 1".encode("gbk"))
    return tmp_path


def refusal(folder, command):
    result = thresher(*command.split(), cwd=folder, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--set fetch.dealy=1", "no setting 'fetch.dealy'; did you mean fetch.delay?"),
        ("--set fetch.delay=soon", "fetch.delay must be a number, not 'soon'"),
        ("--set fetch.networks=lan", "fetch.networks takes `public` or ranges"),
        ("--topic missing.txt", "missing.txt"),
        ("--topic empty.txt", "empty.txt has no keywords"),
        ("--topic gbk.txt", "gbk.txt is not UTF-8 text"),
        ("--seeds missing.txt", "cannot read missing.txt"),
        ("--seeds empty.txt", "empty.txt has no seeds"),
        ("--seeds bad.txt", "line 2: 'ftp://127.0.0.1/' is not an http(s) URL; line 4: "),
    ],
)
def test_init_refuses_and_makes_nothing(folder, options, cause):
    assert cause in refusal(folder, f"init work --topic textiles --seeds seeds.txt {options}")
    assert not (folder / "work").exists()


@pytest.mark.parametrize("command", ["crawl .", "status .", "search . x", "updatedb .", "seeds ."])
def test_a_folder_that_is_no_workspace(folder, command):
    assert "is not a workspace" in refusal(folder, command)


def test_a_new_workspace_says_to_crawl_first_and_is_never_overwritten(folder):
    thresher("init", "work", "--topic", "textiles", "--seeds", "seeds.txt", cwd=folder)
    before = (folder / "work/topic.txt").read_bytes()
    assert "already a workspace" in refusal(folder, "init work --topic logistics --seeds seeds.txt")
    assert "workspace of your own" in refusal(folder, "demo work")
    assert (folder / "work/topic.txt").read_bytes() == before
    for command in ("search work 纺织", "export work --format jsonl --output out.jsonl", "pagerank work"):
        assert "thresher crawl" in refusal(folder, command)
    assert thresher("status", folder / "work").stdout == "Nothing has been crawled yet.\n"


def test_init_keeps_the_files_that_it_is_given_and_overwrites_no_others(folder):
    (folder / "topic.txt").write_text("# mine\n港口 2\n", encoding="utf-8")
    assert "would be overwritten" in refusal(folder, "init . --topic textiles --seeds seeds.txt")
    thresher("init", ".", "--topic", "topic.txt", "--seeds", "seeds.txt", cwd=folder)
    assert (folder / "topic.txt").read_text(encoding="utf-8") == "# mine\n港口 2\n"


def test_a_full_disk_is_named():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([BIN / "thresher", "settings"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.stderr.startswith("thresher: the disk is full: free some space")
    assert result.returncode
