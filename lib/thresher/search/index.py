"""Writing the index. `Index` and `Target` are plain values, and so travel to executors."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from opensearchpy import OpenSearch
from opensearchpy.helpers import streaming_bulk

from thresher.errors import ThresherError
from thresher.search.address import Address, reason
from thresher.search.alias import Alias, LiveIndex
from thresher.search.document import Document, RoundFigures
from thresher.search.mapping import FORMAT, ROUNDS_DEFINITION, index_meta, page_source, pages_definition, round_source
from thresher.topic.segmenter import Segmenter
from thresher.web.urls import url_id

_STAMPS_AT_ONCE = 10_000
_LOOKUP_SECONDS = 3  # a URL's history can be shown without the answer
_BULK: dict[str, Any] = {"max_chunk_bytes": 2 << 20, "max_retries": 8, "initial_backoff": 0.25, "max_backoff": 30}


@dataclass(frozen=True)
class Target:
    """The physical index that an update writes to."""

    address: Address
    name: str
    segmenter: Segmenter
    is_new: bool = False

    def stamps(self, ids: Iterable[int]) -> Iterator[tuple[int, int]]:
        with self.address.session() as client:
            yield from stamps_in(client, self.name, ids)

    def put(self, documents: Iterable[Document]) -> int:
        sources = (page_source(document, self.segmenter) for document in documents)
        with self.address.session() as client:
            return bulk(client, self.name, ({"_id": str(source["id"]), "_source": source} for source in sources))

    def delete(self, ids: Iterable[int]) -> int:
        """How many of them there were."""
        with self.address.session() as client:
            return bulk(client, self.name, ({"_op_type": "delete", "_id": str(key)} for key in ids))

    def mark_synced(self, state: str) -> None:
        """Note which state of the tables the index holds, once all that was sent is on disk."""
        self.flush()
        with self.address.session() as client:
            client.indices.put_mapping(index=self.name, body={"_meta": index_meta(self.segmenter) | {"synced": state}})

    def flush(self) -> None:
        """Make all that was sent searchable and durable."""
        with self.address.session() as client:
            for step in (client.indices.refresh, client.indices.flush):
                if failures := step(index=self.name)["_shards"].get("failures"):
                    raise ThresherError(
                        "OpenSearch could not store the index: {cause}", cause=reason(failures[0]["reason"])
                    )


@dataclass(frozen=True)
class Index:
    address: Address
    alias: str
    segmenter: Segmenter

    def synced(self) -> str | None:
        """The state that the last complete update marked, or None when a rebuild is due."""
        with self.address.session() as client:
            live = self._usable(client)
        return live.meta.get("synced") if live else None

    @contextmanager
    def updating(self, rebuild: bool = False, shards: int = 1) -> Iterator[Target]:
        """The live index; or a new one, which takes its place only if the block ends well."""
        alias = Alias(self.alias)
        with self.address.session() as client:
            live = alias.live(client)
            for name in alias.indexes(client):
                if not live or name != live.name:
                    client.indices.delete(index=name)  # left by a rebuild that failed or was killed
            kept = None if rebuild else self._usable(client)
            target = Target(self.address, kept.name if kept else alias.new_index(), self.segmenter, not kept)
            if kept:
                client.indices.refresh(index=kept.name)  # to see what an update that was cut short has sent
            else:
                definition = pages_definition(self.segmenter)
                definition["settings"]["number_of_shards"] = shards
                client.indices.create(index=target.name, body=definition)
        yield target
        target.flush()
        if not kept:
            removal = [{"remove_index": {"index": live.name}}] if live else []
            actions = [{"add": {"index": target.name, "alias": self.alias}}, *removal]
            with self.address.session() as client:
                client.indices.update_aliases(body={"actions": actions})

    def holds(self, url: str) -> bool:
        with self.address.session(_LOOKUP_SECONDS) as client:
            return bool(client.exists(index=Alias(self.alias).name, id=str(url_id(url))))

    def put_rounds(self, rounds: Sequence[RoundFigures]) -> None:
        """Store the figures of these rounds for Dashboards, in place of any that the same rounds had."""
        name = Alias(self.alias).rounds
        with self.address.session() as client:
            if not client.indices.get_mapping(index=name, ignore_unavailable=True):
                client.indices.create(index=name, body=ROUNDS_DEFINITION)
            bulk(client, name, ({"_id": str(figures.round), "_source": round_source(figures)} for figures in rounds))
            client.indices.refresh(index=name)

    def _usable(self, client: OpenSearch) -> LiveIndex | None:
        live = Alias(self.alias).live(client)
        if not live or (live.meta.get("format"), live.meta.get("digest")) != (FORMAT, self.segmenter.digest):
            return None
        # A cluster may get a lost shard back. A local node has no other copy.
        is_damaged = self.address.log and client.cluster.health(index=live.name)["status"] == "red"
        return None if is_damaged else live


def stamps_in(client: OpenSearch, index: str, ids: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The id and stamp of those that it holds. They are read as sort values, so no document is opened."""
    remaining = iter(ids)
    while some := list(islice(remaining, _STAMPS_AT_ONCE)):
        body = {"query": {"terms": {"id": some}}, "size": len(some), "sort": ["id", "stamp"], "stored_fields": "_none_"}
        reply = client.search(index=index, body=body, filter_path="hits.hits.sort", allow_partial_search_results=False)
        yield from (tuple(hit["sort"]) for hit in reply.get("hits", {}).get("hits", ()))


def bulk(client: OpenSearch, index: str, actions: Iterable[dict[str, Any]]) -> int:
    """A bulk reply says 200 whatever became of its items, so each is checked. Those told to wait are sent again."""
    done, refused = 0, []
    for succeeded, item in streaming_bulk(client, actions, index=index, raise_on_error=False, **_BULK):
        (outcome,) = item.values()
        if succeeded:
            done += 1
        elif outcome.get("result") != "not_found":
            refused.append(outcome)
    if refused:
        cause = reason(refused[0].get("error"))
        raise ThresherError(
            "OpenSearch refused {count:,} of {total:,} documents: {cause}",
            count=len(refused),
            total=done + len(refused),
            cause=cause,
        )
    return done
