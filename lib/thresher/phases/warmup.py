"""A tiny run of what the phases do, from which `thresher setup` has the JVM record its classes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import functions as F

from thresher.phases.apply_round import apply_round
from thresher.phases.housekeeping import merge_changes
from thresher.phases.links import update_links
from thresher.spark.graphx import page_ranks
from thresher.spark.jvm import Jvm, class_archive
from thresher.spark.session import one_line_errors, start_session
from thresher.tables.frames import Frames, mapped
from thresher.tables.schemas import SCHEMAS, Entry, Outcome, Outlink, Segment, TaskResult
from thresher.tables.store import Store

_MASTER = "local[2]"


def record_classes() -> None:
    """Loading classes from that archive takes a quarter off Spark's part of a short crawl."""
    if (archive := class_archive()).exists():
        return
    with TemporaryDirectory(dir=archive.parent) as scratch:
        draft, store = Path(scratch, archive.name), Store(scratch)
        store.create()
        with one_line_errors(log := archive.with_name("warmup.log")):
            jvm = Jvm.start(_MASTER, log, f"-XX:ArchiveClassesAtExit={draft}")
            with start_session(jvm, _MASTER) as spark:
                _exercise(Frames(lambda: spark, store))
        jvm.close()
        if draft.exists():  # not every JVM can
            for outdated in archive.parent.glob(f"*{archive.suffix}"):
                outdated.unlink()
            draft.rename(archive)


def _exercise(frames: Frames) -> None:
    entries = [Entry(number, "", "", round=1, bands=[1]) for number in (1, 2)]
    rows = Segment(1, Outcome.FETCHED, 1, "", 0.0, outlinks=[Outlink(2, "", "")]), TaskResult(1, entries)
    frames.write_round(frames.of_entries(entries).coalesce(1), lambda _: rows, 1)
    apply_round(frames)
    update_links(frames)
    merge_changes(frames)
    with page_ranks(frames.sql("SELECT source_id, target_id FROM linkdb"), 0.15, 2) as ranks:
        ranks.agg(F.max("pagerank")).collect()
    frames.spark.conf.unset("spark.sql.codegen.factoryMode")  # as on large tables
    frames.spark.sql("SELECT max(url) FROM entries JOIN linkdb ON id = source_id GROUP BY site").collect()
    mapped(frames.bodies.sql("SELECT * FROM articles"), lambda _: iter(()), SCHEMAS["ranks"]).collect()
