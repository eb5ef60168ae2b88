"""The library laid over the crawl's index.

A second index holds the editor's copies, and a list of the crawl's documents that they replace or that were rejected.
No crawl writes to it, so none can bring a rejected article back. Before a search it is compared with the library's
state, and so follows whatever changed that: an edit, another program, or a restored backup.
"""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from opensearchpy import OpenSearch, RequestError
from xxhash import xxh3_64_intdigest

from thresher.search.alias import Alias, LiveIndex
from thresher.search.clauses import Clause, all_of, exists, none_of
from thresher.search.edits import Edits, edited_document
from thresher.search.index import bulk, stamps_in
from thresher.search.mapping import FORMAT, overlay_definition, page_source
from thresher.topic.segmenter import Segmenter
from thresher.web.urls import url_id

_STATE_ID = "state"
_AT_ONCE, _PAGES_AT_ONCE = 10_000, 200
_UNREAD = ["words", "title_words"]


@dataclass(frozen=True)
class OverlayState:
    library: str = ""  # the states that it follows
    crawl: str = ""
    has_hidden: bool = False
    has_listed: bool = False


class Scope(NamedTuple):
    """Where a search looks, and which documents there count."""

    indexes: list[str]
    conditions: list[Clause]


class _Held(NamedTuple):
    stamp: int
    hides: bool  # the crawl's document is not shown,
    listed: bool  # and this one is


class Overlay:
    def __init__(self, alias: Alias, edits: Edits) -> None:
        self._name, self._edits = alias.library, edits
        self._lock = threading.Lock()
        # What this process last wrote, which saves it from listing both indexes after each edit.
        self._written: tuple[OverlayState, dict[int, _Held], dict[int, int | None]] | None = None

    def scope(self, state: OverlayState, live: LiveIndex | None, published: bool, has_tags: bool) -> Scope:
        """Only the library's articles have tags."""
        if published or has_tags:
            chosen: Clause = {"term": {"published": True}} if published else exists("fetched_at")
            return Scope([self._name] if state.library else [], [chosen])
        conditions = [none_of([{"term": {"listed": False}}])] if state.has_listed else []
        if state.has_hidden:
            hidden = {"terms": {"id": {"index": self._name, "id": _STATE_ID, "path": "hidden"}}}
            conditions.append(none_of([all_of([hidden, none_of([{"term": {"listed": True}}])])]))
        return Scope([*([live.name] if live else []), *([self._name] if state.has_listed else [])], conditions)

    def follow(self, client: OpenSearch, live: LiveIndex | None, segmenter: Segmenter) -> OverlayState:
        """Another process may be doing the same, and may write last what it read first: hence the second look."""
        crawl = f"{FORMAT} {live.name} {live.meta.get('synced')}" if live else str(FORMAT)
        with self._lock:
            while library := self._edits.state():
                if (stored := self._stored_state(client)) and (stored.library, stored.crawl) == (library, crawl):
                    return stored
                self._update(client, live, segmenter, stored, OverlayState(library, crawl))
        return OverlayState()

    def _stored_state(self, client: OpenSearch) -> OverlayState | None:
        reply = client.get(index=self._name, id=_STATE_ID, _source="state", ignore=404)
        return OverlayState(**reply["_source"]["state"]) if reply.get("found") else None

    def _update(
        self, client: OpenSearch, live: LiveIndex | None, cutter: Segmenter, old: OverlayState | None, new: OverlayState
    ) -> None:
        written, self._written = self._written, None
        if written and written[0] == old and old.crawl == new.crawl:
            _, held, crawled = written
        else:
            self._create(client)
            held, crawled = dict(self._held(client)), {}
        times = self._edits.times()
        crawled |= _stamps(client, live, times.keys() - crawled.keys())
        wanted = {key: xxh3_64_intdigest(f"{time} {crawled[key]}".encode()) >> 1 for key, time in times.items()}
        stale = [key for key, stamp in wanted.items() if key not in held or held[key].stamp != stamp]
        gone = held.keys() - wanted.keys()
        # Until the end, the index follows no known state. The old list of hidden documents serves meanwhile.
        self._write_state(client, replace(new, library="?"), held)
        bulk(client, self._name, ({"_op_type": "delete", "_id": str(key)} for key in gone))
        for start in range(0, len(stale), _PAGES_AT_ONCE):
            sources = list(self._sources(client, live, cutter, stale[start : start + _PAGES_AT_ONCE], wanted))
            bulk(client, self._name, ({"_id": str(source["id"]), "_source": source} for source in sources))
            held |= {it["id"]: _Held(it["stamp"], it["hides"], it["listed"]) for it in sources}
        held = {key: it for key, it in held.items() if key not in gone}
        client.indices.refresh(index=self._name)
        hidden, listed = any(it.hides for it in held.values()), any(it.listed for it in held.values())
        self._write_state(client, new := replace(new, has_hidden=hidden, has_listed=listed), held)
        self._written = new, held, crawled

    def _write_state(self, client: OpenSearch, state: OverlayState, held: dict[int, _Held]) -> None:
        source = {"state": asdict(state), "hidden": [key for key, it in held.items() if it.hides], "listed": False}
        bulk(client, self._name, [{"_id": _STATE_ID, "_source": source}])

    def _create(self, client: OpenSearch) -> None:
        found = client.indices.get_mapping(index=self._name, ignore_unavailable=True)
        if found and found[self._name]["mappings"].get("_meta", {}).get("format") == FORMAT:
            return
        if found:
            client.indices.delete(index=self._name, ignore_unavailable=True)
        try:
            client.indices.create(index=self._name, body=overlay_definition())
        except RequestError as error:
            if error.error != "resource_already_exists_exception":
                raise

    def _held(self, client: OpenSearch) -> Iterator[tuple[int, _Held]]:
        client.indices.refresh(index=self._name)
        for key, stamp, hides, listed in _values(client, self._name, exists("id"), ["stamp", "hides", "listed"]):
            yield key, _Held(stamp, bool(hides), bool(listed))

    def _sources(
        self, client: OpenSearch, live: LiveIndex | None, segmenter: Segmenter, keys: list[int], stamps: dict[int, int]
    ) -> Iterator[dict[str, Any]]:
        body = {"query": {"terms": {"id": keys}}, "size": len(keys), "_source": {"excludes": _UNREAD}}
        hits = client.search(index=live.name, body=body, allow_partial_search_results=False) if live else None
        crawled = {hit["_source"]["id"]: hit["_source"] for hit in hits["hits"]["hits"]} if hits else {}
        for review in self._edits.reviews(keys):
            key, status = url_id(review.url), review.status
            # What is published or waits in the queue is found even when its page has gone or is off topic.
            is_listed = status != "rejected" and (bool(review.corrected) if key in crawled else status != "skipped")
            has_text = is_listed or status in ("published", "pending")
            source = page_source(edited_document(review, crawled.get(key)), segmenter) if has_text else {"id": key}
            flags = {
                "hides": is_listed or status == "rejected",
                "listed": is_listed,
                "published": status == "published",
            }
            yield source | flags | {"stamp": stamps[key]}


def _stamps(client: OpenSearch, live: LiveIndex | None, keys: Iterable[int]) -> dict[int, int | None]:
    """Of the crawl's documents with these ids; None where there is none."""
    stamps: dict[int, int | None] = dict.fromkeys(listed := list(keys))
    stamps.update(stamps_in(client, live.name, listed) if live else ())
    return stamps


def _values(client: OpenSearch, index: str, query: Clause, fields: list[str]) -> Iterator[Any]:
    """The id and these fields of each match. They are read as sort values, so no document is opened."""
    body: Clause = {"query": query, "size": _AT_ONCE, "sort": ["id", *fields], "stored_fields": "_none_"}
    while reply := client.search(
        index=index, body=body, filter_path="hits.hits.sort", allow_partial_search_results=False
    ):
        rows = [hit["sort"] for hit in reply["hits"]["hits"]]
        yield from rows
        if len(rows) < _AT_ONCE:
            return
        body["search_after"] = rows[-1]
