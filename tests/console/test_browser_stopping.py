"""Ending a crawl that the console has only just started."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.cli.test_signals import spark_under
from tests.console.client import serving
from tests.support.commands import BIN
from tests.support.server import stall
from tests.support.workspaces import make_workspace
from thresher.tables.control import Control


@pytest.fixture
def uncrawled(search_url, server, tmp_path):
    server.routes["/"] = stall
    settings = {"search.url": search_url, "search.index": "stopping", "fetch.timeout": 1}
    return make_workspace(tmp_path, [server.url()], settings)


def test_stop_pressed_at_once_requests_nothing(uncrawled, server, tab):
    with serving(uncrawled) as console:
        tab.goto(f"{console.base}/crawl")
        tab.get_by_role("button", name="Start a crawl").click()
        tab.get_by_role("button", name="Stop").click()
        expect(tab.locator("pre")).to_contain_text("it was asked to", timeout=600_000)
        tab.goto("about:blank")
    assert server.paths == []


@pytest.mark.integration
def test_sigterm_ends_the_console_and_its_starting_crawl(uncrawled, server, tab):
    with subprocess.Popen([BIN / "thresher", "serve", uncrawled.root, "--port=0"], stdout=subprocess.PIPE) as console:
        try:
            console.stdout.readline()
            tab.goto(console.stdout.readline().decode().split()[-1] + "&next=/crawl")
            tab.get_by_role("button", name="Start a crawl").click()
            expect(tab.get_by_role("button", name="Stop")).to_be_visible()
            tab.goto("about:blank")
            spark_under(console.pid)
        finally:
            console.terminate()
    assert (console.returncode, server.paths, Control(uncrawled.tables_path).progress()) == (0, [], None)
    assert "thresher: interrupted" in (uncrawled.logs_folder / "console-crawl.log").read_text()
