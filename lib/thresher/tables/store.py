"""The tables without Spark: creating them, asking how far they have come, and querying them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import QueryBuilder
from deltalake.exceptions import TableNotFoundError

from thresher.errors import ThresherError
from thresher.tables.delta import DeltaTables
from thresher.tables.parquet import FILE_ROWS, write_parts
from thresher.tables.rows import to_batch
from thresher.tables.schemas import CHANGES, FORMAT, SCHEMAS
from thresher.tables.views import VIEWS, names_in

Rows = Callable[[str], Iterable[dict[str, Any]]]  # from SQL
_LAST_MADE = list(SCHEMAS)[-1]  # and the last to be migrated
_IGNORING_CASE: dict[str, Any] = {"datafusion.sql_parser.enable_ident_normalization": "true"}
_FOR_BODIES = _IGNORING_CASE | {"datafusion.execution.batch_size": "256"}  # rows; the usual 8,192 would take gigabytes


class Store(DeltaTables):
    """The tables in a folder or at an `s3://` address. Those of an earlier release are migrated when first read."""

    _is_current = False

    def exists(self) -> bool:
        if self._s3 and not self._opened:
            self._s3.check(self.path)
        try:
            found = self.format_of(_LAST_MADE)
        except TableNotFoundError:
            if self._has_rounds():  # so this is damage, and not a first run that was cut short
                self.verify()
            return False
        if found not in range(1, FORMAT + 1):
            raise ThresherError(
                "the tables in {path} have format {found}, and this Thresher reads up to {format}",
                path=self.path,
                found=found,
                format=FORMAT,
            )
        if found < FORMAT:
            from thresher.tables.migrations import migrate

            migrate(self)
        self._is_current = True
        return True

    def require(self) -> None:
        if not self.exists():
            raise ThresherError("nothing has been crawled in this workspace yet: run `thresher crawl` first")

    def create(self) -> None:
        for name in SCHEMAS:
            self.create_table(name)

    def spark_location(self, name: str) -> str:
        return self.location(name).replace("s3://", "s3a://", 1)

    def state(self, *names: str) -> str:
        """A text that changes whenever one of the tables does."""
        return " ".join(f"{table.metadata().id}@{table.version()}" for table in map(self.table, names))

    def applied_round(self) -> int:
        """The newest round that updatedb has applied."""
        return self.last_round(CHANGES)

    def revision(self) -> int:
        """No entry has a higher one, and every later change will."""
        return self.table(CHANGES).version()

    def awaits_updatedb(self) -> bool:
        return self.last_round("segments") > self.applied_round()

    def upsert(self, name: str, rows: Sequence[Any]) -> None:
        """Store rows in place of those with the same first column. Only the files that hold such are rewritten."""
        new, key = to_batch(rows, SCHEMAS[name]), SCHEMAS[name].names[0]
        removed = [
            file
            for file in (self.files(name) if rows else ())
            if file.rows < FILE_ROWS[name] / 2
            or pc.any(pc.is_in(self.open_file(name, file).read([key])[key], new[key])).as_py()
        ]
        old = (batch for file in removed for batch in self.open_file(name, file).iter_batches(FILE_ROWS[name]))
        kept = (batch.filter(pc.invert(pc.is_in(batch[key], new[key]))) for batch in old)
        self.commit(
            name, write_parts(self.path, name, chain(kept, pa.table(new).to_batches(FILE_ROWS[name]))), removed=removed
        )

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        """Run any SQL over the tables and the views `entries`, `pages` and `articles`."""
        if not self._is_current:
            self.require()
        session = QueryBuilder(_FOR_BODIES if re.search(r"\braw\b", query) else _IGNORING_CASE)
        try:
            for name in names_in(query):
                if name in VIEWS:
                    session.execute(f"CREATE VIEW {name} AS {VIEWS[name]}")
                else:
                    session.register(name, self.table(name))
            yield from map(pa.record_batch, session.execute(query))
        except Exception as error:  # deltalake has no class for what its engine raises
            self.verify()
            if "Parquet error" in str(error):
                raise ThresherError(
                    "a file in {path} is damaged ({error}): restore it from a backup", path=self.path, error=error
                ) from None
            raise

    def rows(self, query: str) -> Iterator[dict[str, Any]]:
        for batch in self.batches(query):
            yield from batch.to_pylist()

    def count(self, rows: str) -> int:
        """How many there are of `TABLE WHERE …`."""
        return int(self.few_rows(f"SELECT count(*) AS n FROM {rows}")[0]["n"])

    def few_rows(self, query: str, run: Rows | None = None) -> list[dict[str, Any]]:
        """For a short answer that is asked for again and again: the tables are read only if they have changed."""
        if not self._is_current:
            self.require()
        tables = (name for name in names_in(query) if name in SCHEMAS)
        return list(map(dict, self.remembered(query, tables, lambda: list((run or self.rows)(query)))))

    def _has_rounds(self) -> bool:
        try:
            return self.last_round("segments") > 0
        except TableNotFoundError:
            return False


def literal(text: str) -> str:
    """A text as a string in the SQL of `Store.rows`."""
    return "'{}'".format(text.replace("'", "''"))
