"""The Delta tables as Spark sees them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from thresher.tables.parts import PARTS, revised, write_part
from thresher.tables.rows import to_batch
from thresher.tables.schemas import SCHEMAS, Entry
from thresher.tables.store import Mode, Store, tables_in
from thresher.tables.views import with_views

Work = Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]
_GLOB_SIGNS = re.compile(r"[][{}*?\\]")  # which Spark would act on in a folder's name
# Under a limit, Spark measures its whole batch again after each row, which triples the cost of a narrow one.
_BULKY, _BATCH_BYTES, _UNLIMITED = {"raw", "text", "outlinks"}, 8_000_000, 2**31 - 1


class Frames:
    def __init__(self, spark: SparkSession, store: Store) -> None:
        self.spark, self.store = spark, store
        self._registered: dict[str, int] = {}

    def sql(self, query: str) -> DataFrame:
        """SQL over the tables as they are now, and the views `entries`, `pages` and `articles`."""
        query = with_views(query)
        for name in tables_in(query):
            if self._registered.get(name) != (version := self.store.table(name).version()):
                self.table(name).createOrReplaceTempView(name)
                self._registered[name] = version
        return self.spark.sql(query)

    def table(self, name: str, after_round: int = 0) -> DataFrame:
        """A table's rows, or those of its later rounds, with no look at the files of earlier ones.

        Spark's own Delta reader spends three jobs on replaying the log, which `deltalake` has done in milliseconds.
        """
        files = pa.table(self.store.table(name).get_add_actions(flatten=True)).to_pylist()
        paths = [file["path"] for file in files if not after_round or (file["max.round"] or 0) > after_round]
        folder = _GLOB_SIGNS.sub(r"\\\g<0>", self.location(name))
        rows = self.spark.read.schema(from_arrow_schema(SCHEMAS[name])).parquet(*(f"{folder}/{it}" for it in paths))
        return rows.where(F.col("round") > after_round) if after_round else rows

    def of_entries(self, entries: Sequence[Entry]) -> DataFrame:
        return self.spark.createDataFrame(pa.Table.from_batches([to_batch(entries, SCHEMAS["crawldb"])]))

    def mapped(self, rows: DataFrame, work: Work, schema: pa.Schema) -> DataFrame:
        """Python work on the executors. Spark carries it there, with the models and rules that it holds."""
        limit = _UNLIMITED if _BULKY.isdisjoint(rows.columns) else _BATCH_BYTES
        self.spark.conf.set("spark.sql.execution.arrow.maxBytesPerBatch", limit)
        return rows.mapInArrow(work, from_arrow_schema(schema))

    def release_memory(self) -> None:
        """Drop what a library left cached."""
        self.spark.catalog.clearCache()
        for rdd in self.spark.sparkContext._jsc.getPersistentRDDs().values():
            rdd.unpersist(False)

    def location(self, name: str) -> str:
        return self.store.location(name).replace("s3://", "s3a://", 1)

    def write(
        self, name: str, rows: DataFrame, work: Work = iter, round_number: int | None = None, mode: Mode = "append"
    ) -> None:
        """Store what `work` makes of each partition, in one commit. Spark runs it once, unless it fails.

        Spark's own Delta writer would replay the log first, which takes longer than most of our writes.
        """
        location = self.store.location(name)
        parts = self.mapped(rows, lambda batches: write_part(name, location, work(batches)), PARTS)
        self.store.commit(name, (part.asDict() for part in parts.collect()), mode, round_number)

    def revise(self, entries: DataFrame, work: Work = iter, round_number: int | None = None) -> None:
        """Append entries to `crawldb`, each in place of the revision that it carries, if it carries one."""
        revision = self.store.table("crawldb").version() + 1
        self.write("crawldb", entries, lambda batches: revised(revision, work(batches)), round_number)
