"""One real search node for the whole folder, and a console with tables and a library of its own for each test."""

import os
import shutil
from unittest.mock import patch

import pytest
from playwright.sync_api import Locator, sync_playwright

from tests.console.client import BROWSERS, CONSOLES, PAGES, index_articles, log_browser_in, serving
from tests.library.stored import stored_workspace
from tests.support.databases import KINDS
from tests.support.opensearch import LOGIN, secured_cluster
from tests.support.workspaces import make_workspace
from thresher.config import write_settings

SEEDS = ["http://port.example/"]


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """For the whole session, as a parallel run goes in and out of this folder, and would start it each time."""
    with secured_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def search_url(cluster, monkeypatch):
    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)
    return cluster.url


@pytest.fixture(scope="session")
def indexed(cluster, tmp_path_factory):
    """Its index is shared by the tests, which only read it."""
    workspace = stored_workspace(tmp_path_factory.mktemp("indexed"), PAGES, {"search.url": cluster.url})
    with patch.dict(os.environ, LOGIN):
        index_articles(workspace)
    return workspace


@pytest.fixture
def workspace(indexed, search_url, tmp_path, library_kind, new_database):
    workspace = indexed.open(shutil.copytree(indexed.root, tmp_path / "workspace"))
    if library_kind != "sqlite":
        write_settings(workspace.settings_file, {"library.url": new_database(library_kind)})
    return workspace.reopened()


@pytest.fixture
def library_kind():
    return "sqlite"


def pytest_generate_tests(metafunc):
    """As integration tests, those that need no browser run on each database."""
    if "library_kind" in metafunc.fixturenames and "chromium" not in metafunc.fixturenames:
        metafunc.parametrize("library_kind", KINDS)


@pytest.fixture
def console(workspace):
    with serving(workspace) as client:
        yield client


@pytest.fixture
def empty_console(search_url, tmp_path):
    with serving(make_workspace(tmp_path, SEEDS, {"search.url": search_url, "search.index": "none"})) as client:
        yield client


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))


@pytest.fixture
def tab(chromium):
    """It is logged in. The test fails if a page logs an error, opens a dialog, or asks another host for anything."""
    faults = []
    with chromium.new_context(locale="en-US", viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "console", lambda said: said.type == "error" and "status of 4" not in said.text and faults.append(said.text)
        )
        page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
        context.route(
            lambda url: not url.startswith("http://127."),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        for console in CONSOLES:
            log_browser_in(context, console)
        BROWSERS.append(context)
        yield page
        BROWSERS.remove(context)
    assert faults == []


@pytest.fixture(autouse=True)
def act_once_scripts_have_loaded(monkeypatch):
    """Playwright is quicker than a person, and would use a new page's form before its scripts have run."""

    def after_load(action):
        def act(locator, *arguments, **options):
            locator.wait_for(state="attached")
            locator.page.wait_for_load_state("domcontentloaded")
            return action(locator, *arguments, **options)

        return act

    for name in ("click", "fill", "check", "press", "focus", "select_option"):
        monkeypatch.setattr(Locator, name, after_load(getattr(Locator, name)))
