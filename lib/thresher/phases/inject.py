"""inject: seeds into `crawldb`, and deleted seeds out of the crawl."""

import json

from pyspark.sql import functions as F

from thresher.crawler.checkpoints import digest
from thresher.crawler.frontier.filters import UrlFilters
from thresher.crawler.generate.due import IS_VISITED
from thresher.messages import N_
from thresher.phases.job import Job
from thresher.phases.links import shorten_paths
from thresher.settings import DAY
from thresher.tables.schemas import SCHEMAS, UNREACHABLE, Entry, Status
from thresher.web.seeds import Seed
from thresher.web.urls import origin_of, site_of, url_id


def inject(job: Job) -> None:
    inputs = job.inputs
    if job.checkpoints.is_done("injected", state := digest(inputs.seeds, inputs.filters.digest)):
        return
    job.progress.phase = N_("injecting")
    best = max(seed.score for seed in inputs.seeds) or 1.0
    seeds = {(entry := _entry(seed, best, inputs.filters)).url: entry for seed in inputs.seeds}
    deleted = {row["url"] for row in job.frames.rows("SELECT url FROM entries WHERE role = 'seed'")} - seeds.keys()
    with job.checkpoints.doing("injected", state):
        if deleted:
            _cut_off(job, deleted, kept_origins=set(map(origin_of, seeds)))
        _add(job, list(seeds.values()))
    shorten_paths(job, to_unreachable=True)


def _add(job: Job, seeds: list[Entry]) -> None:
    """A seed that has been visited keeps its content and its visits."""
    given = job.frames.of_entries(seeds)
    stored = job.frames.sql(f"SELECT *, {IS_VISITED} AS is_visited FROM entries")
    both = given.alias(N_("seed")).join(stored.join(F.broadcast(given), "id", "left_semi").alias("known"), "id", "left")
    columns = {name: f"if(is_visited, known.{name}, seed.{name})" for name in SCHEMAS["crawldb"].names[1:]}
    columns |= {name: f"seed.{name}" for name in ("role", "depth", "misses", "barren", "fixed_interval", "memory")}
    columns["interval"] = "coalesce(seed.interval, known.interval)"
    columns["revision"] = "known.revision"
    columns["next_fetch"] = f"""CASE WHEN NOT coalesce(is_visited, false) THEN 0D
        ELSE least(known.next_fetch, known.fetched_at + coalesce(seed.interval, {DAY}D)) END"""
    job.frames.revise(both.selectExpr("id", *(f"{value} AS `{name}`" for name, value in columns.items())))


def _cut_off(job: Job, deleted: set[str], kept_origins: set[str]) -> None:
    """What was found through these seeds is no longer visited, until another seed is seen to lead to it."""
    frames = job.frames
    # A site's sitemaps are found through its robots.txt.
    roots = deleted | {f"{origin}/robots.txt" for origin in set(map(origin_of, deleted)) - kept_origins}
    urls = frames.spark.createDataFrame([(url,) for url in roots], "root string")
    unreachable = {"depth": F.lit(UNREACHABLE).cast("long")}
    while True:
        cut = urls.union(frames.sql(f"SELECT url FROM entries WHERE depth = {UNREACHABLE}"))
        others = frames.sql(f"SELECT * FROM entries WHERE depth < {UNREACHABLE} AND role != 'seed'")
        children = others.join(cut, F.col("parent") == F.col("root"), "left_semi")
        if not frames.revise(children.withColumns(unreachable)):
            break
    # Last, so that a run that is killed before this finds the same seeds deleted.
    seeds = frames.sql("SELECT * FROM entries").join(F.broadcast(urls), F.col("url") == F.col("root"), "left_semi")
    frames.revise(seeds.withColumns(unreachable | {"role": F.lit("link")}))


def _entry(seed: Seed, best_score: float, filters: UrlFilters) -> Entry:
    url = filters.rules.rewrite(seed.url) or seed.url
    entry = Entry(url_id(url), url, site_of(url), priority=0.5 + 0.5 * seed.score / best_score, role=N_("seed"))
    entry.found_as = seed.written if seed.written != url else None
    entry.interval, entry.fixed_interval = seed.interval, seed.fixed_interval
    entry.memory = json.dumps(seed.metadata, ensure_ascii=False) if seed.metadata else None
    if reason := filters.refusal(url):
        entry.status, entry.reason, entry.priority = Status.FILTERED, reason, 0.0
    return entry
