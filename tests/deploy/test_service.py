"""`serve --crawl` as the shipped systemd unit runs it."""

import configparser
import shlex
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.support.commands import BIN, exported, thresher, thresher_json
from tests.support.sites import article, listing
from tests.support.workspaces import discard, make_workspace
from thresher import Workspace
from thresher.console.runner import Runner

UNIT = Path(__file__).parents[2] / "conf/thresher.service"


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_failed_crawl_is_started_again_later_with_its_cause_kept_unless_the_editor_stopped_it(
    server, tmp_path, monkeypatch
):
    def failures_after(seconds):
        monkeypatch.setattr(time, "time", lambda: start + seconds)
        runner.start_due()
        wait_for(lambda: not runner.progress())
        return runner.output().count("topic.txt")

    workspace, start = make_workspace(tmp_path, [server.url()]), time.time()
    workspace.topic_file.unlink()
    (runner := Runner(workspace)).keep_crawling()
    assert [failures_after(seconds) for seconds in (0, 4, 6, 15, 17)] == [1, 1, 2, 2, 3]
    runner.stop()
    assert failures_after(10_000) == 3


@pytest.mark.integration
def test_the_service_outlives_its_crawl_is_backed_up_as_it_runs_and_ends_tidily(server, tmp_path):
    def found(folder):
        answer = thresher("search", folder, "港口", check=False)
        return answer.stdout.count(server.url())

    def crawls():
        return [
            it for it in psutil.Process(service.pid).children() if it.status() != "zombie" and "crawl" in it.cmdline()
        ]

    server.routes |= {"/": listing("/1.html"), "/1.html": article("1"), "/new/": listing("/2.html")}
    server.routes["/2.html"] = article("2")
    workspace, unit = make_workspace(tmp_path, [server.url()]), configparser.ConfigParser()
    unit.read(UNIT)
    _, command, _, *options = shlex.split(unit["Service"]["ExecStart"])
    with subprocess.Popen([BIN / "thresher", command, workspace.root, *options, "--port=0"]) as service:
        try:
            wait_for(lambda: found(workspace.root) == 1)
            thresher("backup", workspace.root, tmp_path / "backup.zip")
            crawls()[0].kill()
            workspace.seeds_file.write_text(f"{server.url()}\n{server.url('/new/')}\n")
            wait_for(lambda: found(workspace.root) == 2)
            [crawl] = crawls()
        finally:
            service.terminate()
    assert (service.returncode, crawl.is_running()) == (0, False)
    discard(workspace)

    thresher("restore", tmp_path / "backup.zip", restored := tmp_path / "restored")
    thresher("crawl", restored, "--rounds", 0)
    assert list(exported(restored)) == [server.url("/1.html")]
    assert thresher_json("search", restored, "港口")["total"] == 1
    discard(Workspace(restored).folder)
