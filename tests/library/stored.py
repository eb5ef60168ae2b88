"""Real Delta tables with chosen pages in them, written without a crawl."""

import json

from tests.support.workspaces import make_workspace
from thresher.library.sync import Sync
from thresher.tables.parquet import write_parts
from thresher.tables.rows import to_batch
from thresher.tables.schemas import SCHEMAS, Entry, Outcome, Segment, Status
from thresher.tables.store import Store
from thresher.web.urls import site_of, url_id

FETCHED_AT = 1_750_000_000.0
_OF_THE_ENTRY = {
    "kind": "article",
    "relevant": True,
    "copy_of": None,
    "part_of": None,
    "part": 1,
    "categories": None,
    "confidence": None,
    "reason": None,
    "outage_since": None,
    "first_seen": FETCHED_AT,
    "first_read": FETCHED_AT,
    "role": "link",
    "abridged": None,
}


def stored_workspace(folder, pages, settings=None):
    made = make_workspace(folder, ["http://port.example/"], settings)
    workspace = made.open(made.root.rename(folder / "stored"))  # deltalake cannot write under a name with brackets
    store_pages(workspace.tables_path, pages)
    return workspace


def store_pages(tables_path, pages, hosts=()):
    """Make these the current pages. Each is its URL's columns of `segments`, and of `crawldb` where they differ."""
    store, entries, segments = Store(str(tables_path)), [], []
    store.create()
    for url, given in pages.items():
        columns = {"content_type": "text/html", "file_type": "html", "score": 0.9, "breadcrumb": [], "text": ""}
        columns |= {
            name: json.dumps(it) if name in ("records", "details", "categories") else it for name, it in given.items()
        }
        own = {name: columns.pop(name, default) for name, default in _OF_THE_ENTRY.items()}
        entries.append(Entry(url_id(url), url, site_of(url), Status.FETCHED, round=1, score=columns["score"], **own))
        segments.append(Segment(1, Outcome.FETCHED, url_id(url), url, FETCHED_AT, 200, **columns))
    for name, rows in (("segments", segments), ("crawldb", entries)):
        store.commit(name, write_parts(store.path, name, [to_batch(rows, SCHEMAS[name])]), "overwrite")
    store.upsert("hosts", hosts)
    return store


def follow(database, folder, pages):
    """Make these the current pages, and bring the library in step with them."""
    store = store_pages(folder / "tables", pages)
    sync, state = Sync(database, store.path), store.state(*SCHEMAS)
    sync.articles(state)
    sync.records(state)


def company(name, **fields):
    return {"kind": "company", "fields": {"name": name, **fields}}
