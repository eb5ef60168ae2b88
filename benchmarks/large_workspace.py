"""A workspace with many articles, some of them published, written without a crawl."""

import gzip
import json
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from random import Random

from sqlalchemy import insert

from thresher import Workspace
from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.schema import ARTICLES, now
from thresher.settings import DAY
from thresher.tables.parquet import write_parts
from thresher.tables.rows import to_batch
from thresher.tables.schemas import CHANGES, SCHEMAS, Entry, Host, Outcome, Segment, Status
from thresher.topic.categories import read_facets
from thresher.web.urls import site_of, url_id

_SITES = 200


class LargeWorkspace:
    """All its articles were first seen just now, as on a first day. Half of them are old."""

    def __init__(self, folder: Path, documents: Path) -> None:
        self.workspace = Workspace.create(folder, topic="port-logistics", seeds=["http://site0.example/"])
        self.workspace.store.create()
        with gzip.open(documents) as lines:
            self._documents = list(map(json.loads, lines))
        self._facet, self._categories = read_facets(self.workspace.folder.categories_file).first
        self._chance, self._count, self._round = Random(0), 0, 0

    def add_round(self, articles: int, published: int = 0) -> None:
        self._round += 1
        store, pages = self.workspace.store, list(self._pages(articles))
        entries, segments = zip(*pages, strict=True)
        for name, rows in (("segments", segments), (CHANGES if self._round > 1 else "crawldb", entries)):
            batches = (to_batch(chosen, SCHEMAS[name]) for chosen in chunks(rows))
            store.commit(name, write_parts(store.path, name, batches))
        store.upsert("hosts", [Host(site, last_request=time.time()) for site in {it.site for it in entries}])
        with Database(self.workspace.folder.library_url) as database, database.writing() as connection:
            for chosen in chunks(self._chance.sample(pages, published)):
                connection.execute(insert(ARTICLES), [_published(*page) for page in chosen])

    def _pages(self, count: int) -> Iterator[tuple[Entry, Segment]]:
        chance, moment = self._chance, time.time()
        for number in range(self._count, self._count + count):
            url, (one, other) = f"http://site{number % _SITES}.example/{number}", chance.sample(self._documents, 2)
            entry = Entry(url_id(url), url, site_of(url), Status.FETCHED, round=self._round, kind="article", revision=0)
            entry.relevant, entry.score, entry.first_read, entry.first_seen = True, chance.random(), moment, moment
            entry.categories = json.dumps({self._facet: chance.choice(self._categories)})
            segment = Segment(self._round, Outcome.FETCHED, entry.id, url, moment, file_type="html", breadcrumb=[])
            segment.title, segment.text = one["title"], f"{one['text'][:600]}\n{other['text'][:600]}"
            segment.date = date.fromtimestamp(moment - chance.uniform(0, 30) * DAY).isoformat()
            yield entry, segment
        self._count += count


def _published(entry: Entry, segment: Segment) -> dict[str, object]:
    categories = json.loads(entry.categories)
    content = Content(
        segment.title, None, None, segment.date, segment.text, categories, given_summary="", given_tags=[]
    )
    return content.columns() | {
        "url_id": entry.id,
        "url": entry.url,
        "status": "published",
        "corrected": [],
        "original": content.snapshot | {"files": ""},
        "original_digest": content.digest,
        "original_changed": False,
        "first_seen": datetime.fromtimestamp(entry.first_seen, UTC),
        "published_at": (yesterday := now() - timedelta(1)),
        "updated_at": yesterday,
        "edited_at": yesterday,
    }
