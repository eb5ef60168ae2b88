"""The indexes as they stand at one moment, and sending them a request."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from thresher.errors import ThresherError
from thresher.search.address import RefusedError, UnreachableError
from thresher.search.alias import Alias, LiveIndex
from thresher.search.clauses import Clause
from thresher.search.connection import Connection
from thresher.search.edits import Edits
from thresher.search.mapping import FORMAT
from thresher.search.overlay import Overlay, OverlayState, Scope
from thresher.search.query import NoIndexError
from thresher.topic.segmenter import Segmenter
from thresher.workspace import WorkspaceFolder

Answer = TypeVar("Answer")

_RETRY_SECONDS, _PAUSE = 2.0, 0.1  # an old index closes a moment before the alias is seen to move
_TRUSTED_SECONDS = 1.0  # then a crawl may have changed the pages under the editor's copies


@dataclass(frozen=True)
class View:
    """The articles that one search may see."""

    connection: Connection
    scope: Scope
    segmenter: Segmenter  # the one that cut them

    def send(self, body: Clause) -> Any:
        indexes, conditions = self.scope
        if conditions:
            body = body | {"query": {"bool": {"must": body["query"], "filter": conditions}}}
        # Scores from two indexes compare only if they are worked out from the word counts of both.
        kind = "dfs_query_then_fetch" if indexes[1:] and body.get("size") else "query_then_fetch"
        with self.connection.client() as client:
            return client.search(index=indexes, body=body, search_type=kind, allow_partial_search_results=False)

    def has(self, clause: Clause) -> bool:
        return bool(self.send({"query": clause, "size": 0, "terminate_after": 1})["hits"]["total"]["value"])


class _Opened(NamedTuple):
    live: LiveIndex | None
    segmenter: Segmenter
    overlay: OverlayState
    trusted_until: float


class Views:
    """Made to live long and to be shared between threads."""

    def __init__(self, connection: Connection, workspace: WorkspaceFolder) -> None:
        self._connection, self._root = connection, workspace.root
        self._alias = Alias(workspace.settings.search.index)
        self._edits = Edits(workspace)
        self._overlay = Overlay(self._alias, self._edits)
        self._opened: _Opened | None = None

    def ask(self, question: Callable[[View], Answer], published: bool = False, has_tags: bool = False) -> Answer:
        """An index is asked by its own name, so that a query never meets one that was cut with other words.

        A rebuild deletes that index as it moves the alias, and a local node may have died: hence the further tries.
        """
        opened = self._current(published) if self._opened else self._open()
        last_retry = time.monotonic() + _RETRY_SECONDS
        while True:
            try:
                return question(self._view(opened or self._open(), published, has_tags))
            except (RefusedError, UnreachableError):
                if time.monotonic() > last_retry:
                    raise
            time.sleep(_PAUSE)
            opened = self._open()

    def _view(self, opened: _Opened, published: bool, has_tags: bool) -> View:
        scope = self._overlay.scope(opened.overlay, opened.live, published, has_tags)
        if not opened.live and not (published and scope.indexes):
            raise NoIndexError(self._root)
        if opened.live and not scope.indexes:
            scope = Scope([opened.live.name], [{"match_none": {}}])
        return View(self._connection, scope, opened.segmenter)

    def _current(self, published: bool) -> _Opened | None:
        """What was opened last, if it still holds."""
        opened = self._opened
        try:
            library = self._edits.state()
        except ThresherError:
            if opened and not published:  # while the library is away, nothing in it changes
                return opened
            raise
        if opened and opened.live and opened.overlay.library == library:
            return opened if not library or time.monotonic() < opened.trusted_until else None
        return None

    def _open(self) -> _Opened:
        with self._connection.client() as client:
            live, former = self._alias.live(client), self._opened
            if live and live.meta.get("format", FORMAT + 1) > FORMAT:
                raise ThresherError("another version of Thresher built the index: run `thresher index` to rebuild it")
            is_same = former and former.live and live and former.live.name == live.name
            segmenter = former.segmenter if former and is_same else Segmenter(live.meta["words"] if live else ())
            overlay = self._overlay.follow(client, live, segmenter)
        self._opened = opened = _Opened(live, segmenter, overlay, time.monotonic() + _TRUSTED_SECONDS)
        return opened
