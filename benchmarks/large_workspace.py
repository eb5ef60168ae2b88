"""A workspace with many articles, some of them published, written without a crawl."""

import gzip
import json
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random

from sqlalchemy import insert

from thresher import Workspace
from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.labels import save_labels
from thresher.library.records import RecordFilter, Records
from thresher.library.schema import ARTICLES, listing_day, now
from thresher.library.sync import Sync
from thresher.page.summary import summarize
from thresher.settings import DAY
from thresher.tables.parquet import write_parts
from thresher.tables.rows import to_batch
from thresher.tables.schemas import CHANGES, SCHEMAS, Entry, Host, Outcome, Segment, Status
from thresher.topic.categories import read_facets
from thresher.topic.tags import find_tags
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

    def add_round(self, articles: int, published: int = 0, companies: int = 0) -> None:
        """The companies are published too."""
        self._round += 1
        store, pages = self.workspace.store, list(self._pages(articles))
        entries, segments = zip(*pages, strict=True)
        for number, segment in enumerate(segments[:companies]):
            fields = {"name": f"第{number}航运有限公司", "profile": segment.text[:200]}
            segment.records = json.dumps([{"kind": "company", "fields": fields}])
        for name, rows in (("segments", segments), (CHANGES if self._round > 1 else "crawldb", entries)):
            batches = (to_batch(chosen, SCHEMAS[name]) for chosen in chunks(rows))
            store.commit(name, write_parts(store.path, name, batches))
        store.upsert("hosts", [Host(site, last_request=time.time()) for site in {it.site for it in entries}])
        with Database(self.workspace.folder.library_url) as database:
            with database.writing() as connection:
                for entry, segment in self._chance.sample(pages, published):
                    content = _content(entry, segment)
                    stored = connection.execute(insert(ARTICLES), _published(entry, content))
                    save_labels(connection, stored.inserted_primary_key[0], content, "published")
            if companies:
                Sync(database, store.path).records(store.state(*SCHEMAS))
                records = Records(database)
                records.decide({it.id: None for it in records.listed(RecordFilter("company"))}, "published")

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
            if number % 10 == 0:
                segment.details = json.dumps({"fields": {"状态": chance.choice(["现行", "废止"])}})
            yield entry, segment
        self._count += count


def _content(entry: Entry, segment: Segment) -> Content:
    summary, tags = _summary_and_tags(segment.title, segment.text[:600])
    categories, fields = json.loads(entry.categories), json.loads(segment.details or "{}").get("fields", {})
    said = segment.title, None, None, segment.date, segment.text
    return Content(*said, categories, own_fields=fields, given_summary=summary, given_tags=tags)


@cache
def _summary_and_tags(title: str, text: str) -> tuple[str, list[str]]:
    return summarize(title, text), find_tags(title, text)


def _published(entry: Entry, content: Content) -> dict[str, object]:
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
        "listed_on": listing_day(content.date, yesterday),
        "updated_at": yesterday,
        "edited_at": yesterday,
    }
