"""The crawl's tables as the console reads them: each answer is kept until the tables change."""

import json
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from thresher.exports.abridged import read_whole
from thresher.exports.rich import with_html
from thresher.library.sync import ARTICLE_ENTRIES
from thresher.tables.articles import Article, articles_at
from thresher.tables.schemas import SCHEMAS
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

Answer = TypeVar("Answer")

_KEPT_ARTICLES = 2000
_ON_TOPIC = f"""
SELECT id, url, site, score, categories FROM {ARTICLE_ENTRIES} AND relevant ORDER BY round DESC, score DESC, id
"""


class Candidate(NamedTuple):
    """An on-topic article, without its text."""

    id: int
    url: str
    site: str
    score: float
    categories: dict[str, str]


class CrawlCache:
    def __init__(self, workspace: WorkspaceFolder) -> None:
        self._workspace, self._path = workspace, workspace.tables_path
        self._lock = threading.Lock()
        self._watched = Store(self._path)
        self._state = ""
        self._kept: dict[Hashable, tuple[object, Any]] = {}
        self._finding: dict[Hashable, threading.Lock] = {}

    def store(self) -> Store:
        """A store for one thread's use."""
        return Store(self._path)

    def state(self) -> str:
        """Changes whenever the tables do, and is empty before the first crawl."""
        with self._lock:
            state = self._watched.state(*SCHEMAS) if self._watched.exists() else ""
            if state != self._state:
                self._state, self._kept = state, {}
            return state

    def kept(self, name: Hashable, find: Callable[[], Answer], inputs: object = None) -> Answer | None:
        """What `find` gave, while the tables and `inputs` stay the same. None before the first crawl."""
        with self._finding.setdefault(name, threading.Lock()):  # many askers, one query
            if not self.state():
                return None
            kept = self._kept
            if name not in kept or kept[name][0] != inputs:
                kept[name] = inputs, find()
            answer: Answer = kept[name][1]
            return answer

    def on_topic(self) -> list[Candidate]:
        """The latest first."""

        def find() -> list[Candidate]:
            parse = cache(lambda categories: json.loads(categories or "{}"))
            rows = self.store().rows(_ON_TOPIC)
            return [Candidate(it["id"], it["url"], it["site"], it["score"], parse(it["categories"])) for it in rows]

        return self.kept("on topic", find) or []

    def add_html(self, articles: Iterable[Article]) -> None:
        """It is kept with them."""
        if plain := [article for article in articles if not article.html]:
            list(with_html(plain, self.store(), self._workspace))

    def articles(self, urls: Sequence[str], ahead: Sequence[str] = ()) -> dict[str, Article]:
        """A query costs much the same for many articles as for one, so it also brings those `ahead`."""
        held: dict[str, Article | None] | None = self.kept("articles", dict)
        if held is None:
            return {}
        found = {url: article for url in urls if (article := held.get(url))}
        if missing := [url for url in urls if url not in found and url not in held]:
            if len(held) > _KEPT_ARTICLES:
                held.clear()
            wanted = dict.fromkeys([*missing, *(url for url in ahead if url not in held)])
            whole = read_whole(articles_at(self.store(), wanted), self.store(), self._workspace)
            read = {article.url: article for article in whole}
            held.update(wanted | read)
            found |= {url: read[url] for url in missing if url in read}
        return found
