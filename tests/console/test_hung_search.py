"""An OpenSearch that takes requests and never answers."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.console.client import PAGES, serving
from tests.library.stored import stored_workspace
from tests.support.server import Server, stall
from thresher.console import searching
from thresher.search import connection

SEARCHES = ["/search", "/feed?q=港口", "/api/search?q=港口", "/api/suggest?q=港"]


def test_other_pages_answer_while_more_searches_hang_than_there_are_threads(tmp_path, monkeypatch):
    for module in (connection, searching):
        monkeypatch.setattr(module, "SEARCH_SECONDS", 600)
    released = threading.Event()
    with Server(default=lambda request: released.wait()) as cluster:
        workspace = stored_workspace(tmp_path, PAGES, {"search.url": cluster.origin})
        with serving(workspace) as console, ThreadPoolExecutor(60) as pool:
            try:
                searches = [pool.submit(console.get, path) for path in SEARCHES * 15]
                while len(cluster.requests) < 16:
                    time.sleep(0.05)
                assert [console.get(path).status_code for path in ("/review", "/crawl", "/settings")] == [200] * 3
                assert len(cluster.requests) == 16 and not any(search.done() for search in searches)
            finally:
                released.set()
            assert {search.result().status_code for search in searches} == {503}


def test_every_search_gives_up(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "SEARCH_SECONDS", 0.2)
    with Server(default=stall) as cluster:
        workspace = stored_workspace(tmp_path, PAGES, {"search.url": cluster.origin})
        with serving(workspace) as console:
            for reply in map(console.get, SEARCHES):
                assert reply.status_code == 503 and "did not answer in time" in reply.text
