"""Changes to when pages and sites are due, other than by a visit."""

import time
from dataclasses import replace

from pyspark.sql import functions as F

from thresher.crawler.frontier.memory import SiteMemory
from thresher.crawler.generate.due import IS_VISITED
from thresher.phases.housekeeping import merge_changes
from thresher.phases.job import Job
from thresher.tables.schemas import Host

_CLOCK_SLACK = 300.0  # seconds by which the machines of a cluster may disagree


def make_due(job: Job) -> None:
    """Make every visited page due now, and end the rest of every site."""
    frames, is_later = job.frames, f"{IS_VISITED} AND next_fetch > 0"
    # In place: as changes, they would be as many as the pages, and every later step would take them for news.
    merge_changes(frames)
    if files := frames.files_with("crawldb", is_later):
        rows = frames.table("crawldb", files).withColumn("next_fetch", F.expr(f"if({is_later}, 0D, next_fetch)"))
        frames.write("crawldb", rows, removed=files)
    end_rests(job)


def end_rests(job: Job) -> None:
    resting = job.store.rows("SELECT * FROM hosts WHERE resting_until > 0")
    job.store.upsert("hosts", [replace(Host(**row), resting_until=0.0) for row in resting])


def correct_future_times(job: Job) -> None:
    """A visit that is dated in the future was made under a wrong clock, and counts as made just now."""
    now = time.time()
    latest = now + _CLOCK_SLACK
    hosts = [Host(**row) for row in job.store.rows(f"SELECT * FROM hosts WHERE last_request > {latest}")]
    if not hosts:
        return
    entries = job.frames.sql(f"SELECT * FROM entries WHERE fetched_at > {latest}")
    times = {name: F.col(name) - (F.col("fetched_at") - now) for name in ("fetched_at", "next_fetch")}
    times["outage_since"] = F.expr(f"if(outage_since > {now}, {now}D, outage_since)")
    job.frames.revise(entries.withColumns(times))
    for host in hosts:
        (memory := SiteMemory.from_json(host.memory)).set_back(seconds := host.last_request - now)
        host.resting_until, host.last_request = max(host.resting_until - seconds, 0.0), now
        host.memory = memory.to_json()
    job.store.upsert("hosts", hosts)
