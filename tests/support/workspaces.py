"""Workspaces for tests, and ways to crawl them inside the test's own process."""

import shutil
import time
from copy import copy

from tests.support.sites import TOPIC
from thresher import Workspace
from thresher.crawler.checkpoints import Checkpoints
from thresher.crawler.fetch.limits import TaskLimits
from thresher.crawler.fetch.task import FetchTask
from thresher.crawler.frontier.frontier import Frontier, SitePartition
from thresher.crawler.inputs import CrawlInputs
from thresher.crawler.training import early_training, trained_context
from thresher.search.local.node import Node
from thresher.tables.schemas import Entry, Segment, Status, TaskResult
from thresher.tables.store import Store
from thresher.web.urls import site_of, url_id

NAME = "港口 news [1]"  # as users name folders
EVERYTHING = {"fetch.delay": 0, "focus.min_priority": 0}


def make_workspace(folder, seeds, settings=None):
    (folder / "topic.txt").write_text(TOPIC, encoding="utf-8")
    (folder / "seeds.txt").write_text("\n".join(seeds))
    settings = EVERYTHING | (settings or {})
    return Workspace.create(
        folder / NAME, topic=folder / "topic.txt", seeds=folder / "seeds.txt", settings=settings
    ).folder


def discard(workspace):
    """Stop the node and delete its index, which for root lies outside the test's folder."""
    node = Node(workspace)
    node.stop()
    shutil.rmtree(node.folder)


def entries(workspace):
    """The current rows of crawldb, by URL."""
    rows = list(Store(workspace.tables_path).rows("SELECT * FROM entries"))
    assert len({row["url"] for row in rows}) == len(rows)
    return {row["url"]: Entry(**row) for row in rows}


class OneTask:
    """Runs one real fetch task with no Spark around it. Each run starts from the entries that the last one left."""

    def __init__(self, workspace):
        self.workspace, self.rounds, self.rows, self.hosts = workspace, 0, [], {}
        self.inputs = CrawlInputs.read(workspace)
        urls = [seed.url for seed in self.inputs.seeds]
        self.entries = {url: Entry(url_id(url), url, site_of(url), priority=1.0, role="seed") for url in urls}

    def run(self, requests=10_000, revisit=False, due=(), should_continue=lambda _counts: True, **limits):
        """`revisit` makes every page due, and `due` some; the other stored pages are then witnesses."""
        store = Store(self.workspace.tables_path)
        store.create()
        context = trained_context(self.inputs, store, Checkpoints(self.workspace.models_folder / "ledger.json", "test"))
        context.early_training = early_training(self.inputs, store)
        frontier = Frontier(SitePartition(0, 1, {}), context.filters, context.scorer, context.settings.fetch.depth)
        for host in self.hosts.values():
            frontier.remember(host)
        for entry in map(copy, self.entries.values()):
            if entry.status not in Status.UNVISITED:
                frontier.visited[entry.id] = entry.depth
            if entry.kind == "article":
                frontier.verdicts[entry.id] = entry.confidence
            if entry.status == Status.WAITING or entry.url in due or (revisit and entry.status != Status.FILTERED):
                entry.next_fetch = 0.0
                frontier.resume(entry)
            elif due and entry.round:
                frontier.site(entry.site).outages.witnesses.append(entry)
        self.rounds += 1
        since = time.time() if revisit else 0
        limits = TaskLimits(self.rounds, requests, robots_since=since, hosts_since=since, after_crash=False, **limits)
        made = list(FetchTask(context, frontier, limits, should_continue).run())
        self.rows, results = ([it for it in made if isinstance(it, kind)] for kind in (Segment, TaskResult))
        self.hosts |= {host.site: host for result in results for host in result.hosts}
        for entry in (entry for result in results for entry in result.entries):
            if entry.status not in Status.UNVISITED or self.entries.get(entry.url, entry).status in Status.UNVISITED:
                self.entries[entry.url] = entry
        return self

    def state(self, url):
        return self.entries[url].status, self.entries[url].reason

    @property
    def articles(self):
        return {url for url, entry in self.entries.items() if entry.kind == "article"}
