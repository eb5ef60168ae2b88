"""generate_fetch: choose a round's URLs, crawl from them, and append what was fetched to `segments`."""

import time
from dataclasses import replace
from functools import partial
from math import inf

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from thresher.config import with_values
from thresher.crawler.fetch.executor import FetchRound
from thresher.crawler.generate.due import IS_VISITED, Due, is_in_reach
from thresher.crawler.generate.plan import LEVEL, LEVELS, Plan
from thresher.crawler.training import early_training
from thresher.messages import N_
from thresher.phases.fetch_task import run_task
from thresher.phases.job import Job
from thresher.phases.schedule import correct_future_times
from thresher.settings import Settings
from thresher.tables.frames import Frames
from thresher.tables.rounds import Round, reported_round
from thresher.tables.schemas import SCHEMAS

_LISTS_PER_TASK = 16
_WITNESSES_PER_FOLDER, _WITNESSES_PER_SITE = 30, 100


def generate_fetch(job: Job, most_requests: int | None = None, most_seconds: float = inf) -> Round | None:
    """Fetch one round. Nothing is done while a round awaits updatedb, or when nothing is due."""
    store, frames = job.store, job.frames
    if store.awaits_updatedb():
        return None
    number = store.last_round("segments") + 1
    job.progress.phase = N_("planning")
    correct_future_times(job)
    settings = with_values(job.settings, {"fetch.round_seconds": min(job.settings.fetch.round_seconds, most_seconds)})
    due = Due(settings, time.time(), job.due_by)
    if (
        plan := due.plan(store, frames.rows, lambda: frames.spark.sparkContext.defaultParallelism, most_requests)
    ) is None:
        return None

    after_crash = bool(job.control.task_statuses())
    job.control.forget_tasks()
    context = replace(job.context(), settings=settings, early_training=early_training(job.inputs, store))
    fetch_round = FetchRound(
        context, number, plan.budgets, plan.owners, store.path, job.due_by, job.progress.started_at, after_crash
    )
    if not frames.on_cluster:
        fetch_round.local_cores = frames.spark.sparkContext.defaultParallelism
    fetch_lists = _fetch_lists(job.frames, plan, settings, number).repartitionById(len(plan.budgets), "task")
    job.progress.phase, job.progress.round = N_("fetching"), number
    job.frames.write_round(fetch_lists, partial(run_task, fetch_round), number)

    whole = reported_round(store)
    assert whole is not None
    job.progress.phase = N_("updating")
    job.progress.counts += whole.counts
    job.control.forget_tasks()
    return whole


def _fetch_lists(frames: Frames, plan: Plan, settings: Settings, number: int) -> DataFrame:
    """For each task: its sites' rows, their due entries and witnesses, and the visited URLs with their verdicts."""
    site, task, level, fraction = zip(*plan.shares, strict=True)
    table = pa.table({"site": site, "task": pa.array(task, pa.int32()), "lowest": level, "fraction": fraction})
    shares = F.broadcast(frames.spark.createDataFrame(table))

    def owned(columns: str, rows: str) -> DataFrame:
        return frames.sql(f"SELECT {columns} FROM {rows}").join(shares, "site", "inner")

    draw = F.pmod(F.xxhash64("id", F.lit(number)), F.lit(1 << 20)) / (1 << 20)
    is_drawn = (F.expr(LEVEL) == F.col("lowest")) & (draw < F.col("fraction"))
    is_due = F.expr(plan.pool) & ((F.expr(LEVEL) > F.col("lowest")) | is_drawn)
    entries = owned("*", f"entries WHERE priority >= {(min(level) - 1) / LEVELS}").withColumn("is_due", is_due)
    entries = entries.where("is_due")
    if plan.has_revisits:
        stored = f"entries WHERE coalesce(round, outage_since) IS NOT NULL AND {is_in_reach(settings)}"
        witnesses = _witness_ids(owned("*", stored).select("id", "site", "url", "fetched_at", is_due.alias("is_due")))
        whole = owned("*, false AS is_due", stored).join(F.broadcast(witnesses), "id", "left_semi")
        entries = entries.unionByName(whole)

    # As lists: Spark takes as long to hand Python a row with a null entry as one with a whole entry.
    verdict = "coalesce(if(kind = 'article', confidence, NULL), -1) AS verdict"
    visited = owned(f"site, id, depth, {verdict}", f"entries WHERE {IS_VISITED}")
    lists = visited.groupBy("task", F.pmod("id", F.lit(_LISTS_PER_TASK))).agg(
        *(F.collect_list(name).alias(f"{name}s") for name in ("id", "depth", "verdict"))
    )
    hosts = owned("*", "hosts").select("task", F.struct(*SCHEMAS["hosts"].names).alias("host"))
    rows = entries.select("task", F.struct(*SCHEMAS["crawldb"].names).alias("entry"), "is_due")
    rows = rows.unionByName(hosts, allowMissingColumns=True)
    return rows.unionByName(lists.select("task", "ids", "depths", "verdicts"), allowMissingColumns=True)


def _witness_ids(stored: DataFrame) -> DataFrame:
    """Pages that are not due, near those that are. A task asks them if it must learn whether a place is down."""
    pages = stored.withColumn("folder", F.regexp_extract("url", r"^([^?]*\?|.*/)", 1)).repartition("site")
    site, folder = Window.partitionBy("site"), Window.partitionBy("site", "folder")
    latest_first = folder.orderBy("is_due", F.desc("fetched_at"), "id")
    placed = pages.withColumns(
        {
            "site_is_due": F.max("is_due").over(site),
            "folder_is_due": F.max("is_due").over(folder),
            "in_folder": F.row_number().over(latest_first),
        }
    )
    spare = placed.where(f"site_is_due AND NOT is_due AND in_folder <= {_WITNESSES_PER_FOLDER}")
    in_site = F.row_number().over(site.orderBy(F.desc("folder_is_due"), "in_folder", "id"))
    return spare.withColumn("in_site", in_site).where(f"in_site <= {_WITNESSES_PER_SITE}").select("id")
