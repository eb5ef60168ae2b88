"""Merging changes into `crawldb`, and keeping disk use and the time of a round flat."""

import time
from itertools import pairwise, product
from math import inf

from pyspark.sql import functions as F

from thresher.crawler.generate.plan import LEVEL
from thresher.messages import N_
from thresher.phases.job import Job
from thresher.settings import HOUR
from thresher.tables.frames import Frames, broadcast_if_few
from thresher.tables.parquet import FILE_ROWS
from thresher.tables.schemas import CHANGES, SCHEMAS, Status
from thresher.tables.views import LATEST_CHANGES

_MOST_CHANGES = 1_000_000  # every reader holds their ids in memory
_MOST_SMALL_FILES = 16
_SIZES = (0, 2_000_000, 16_000_000)  # bytes; a file is merged only with its like, so that no row is written often
_FEW_CHANGES = 100_000
_FEWEST_DEAD = 2000  # rows; fewer are not worth a rewrite
_HISTORY_ROUNDS = 20  # whose fetches are kept for `status --url`, though their content is no longer current


def merge_changes(frames: Frames, only_if_many: bool = False) -> None:
    """Make `crawldb` current. Only its files that hold a changed URL are written again.

    Rows are stored in the order in which they will be fetched, so that the next rounds touch few files.
    """
    store = frames.store
    if (count := store.size(CHANGES)) <= (_MOST_CHANGES if only_if_many else 0):
        if count < _FEW_CHANGES and len(files := store.files(CHANGES)) > _MOST_SMALL_FILES:  # after many short rounds
            frames.write(CHANGES, frames.sql(LATEST_CHANGES).coalesce(1), removed=files)
        return
    files, ids = store.files("crawldb"), broadcast_if_few(frames.sql(f"SELECT id FROM {CHANGES}"), count)
    rewritten = [file for file in files if file.rows < FILE_ROWS["crawldb"] / 2]
    if len(rewritten) < len(files):
        rewritten = list({*rewritten, *frames.files_with("crawldb", ids)})
    kept = frames.table("crawldb", rewritten).join(ids, "id", "left_anti")
    rows = kept.unionByName(frames.sql(LATEST_CHANGES)).coalesce(frames.spark.sparkContext.defaultParallelism)
    turn = F.when(F.col("status") == Status.WAITING, -F.expr(LEVEL)).otherwise(F.col("next_fetch"))
    frames.write("crawldb", frames.gathered(rows).sortWithinPartitions("status", turn, "revision"), removed=rewritten)
    store.commit(CHANGES, [], "overwrite")


def compact_tables(job: Job) -> None:
    """Do what has become worth doing. It needs the tables settled, and never removes a row that is pointed to."""
    store, frames = job.store, job.frames.bodies
    rows, current = store.size("segments"), "entries WHERE round IS NOT NULL"
    # Pruning rewrites page bodies, so it waits until it may free as many rows as it keeps.
    if rows > _FEWEST_DEAD + job.checkpoints.get("segments left", 0) and rows > _FEWEST_DEAD + 2 * frames.count(
        current
    ):
        job.progress.phase = N_("tidying")
        _prune_segments(frames)
        job.checkpoints.note("segments left", store.size("segments"))
    for name, (least, most) in product(("segments", "linkdb"), pairwise(_SIZES)):
        small = [it for it in store.files(name) if least <= it.size < most and it.rows < FILE_ROWS.get(name, inf) / 2]
        if len(small) > _MOST_SMALL_FILES:
            job.progress.phase = N_("tidying")
            count = sum(file.size for file in small) // (4 * _SIZES[-1]) + 1
            frames.write(name, frames.table(name, small).coalesce(count), removed=small)
    if store.applied_round() > 1 and abs(time.time() - job.checkpoints.get("vacuumed at", 0.0)) > HOUR:
        for name in SCHEMAS:
            store.table(name).vacuum(dry_run=False, full=True)  # `full` also finds what killed writes left
            store.table(name).cleanup_metadata()
        job.checkpoints.note("vacuumed at", time.time())


def _prune_segments(frames: Frames) -> None:
    last_old = frames.store.last_round("linkdb") - _HISTORY_ROUNDS
    pointers = frames.sql("SELECT id, round FROM entries WHERE round IS NOT NULL")
    dead = frames.sql(f"SELECT id, round FROM segments WHERE round <= {last_old}").join(
        pointers, ["id", "round"], "left_anti"
    )
    dead = broadcast_if_few(dead, frames.store.size("segments"))
    if rewritten := frames.files_with("segments", dead):
        kept = frames.table("segments", rewritten).join(dead, ["id", "round"], "left_anti")
        frames.write("segments", kept, removed=rewritten)
