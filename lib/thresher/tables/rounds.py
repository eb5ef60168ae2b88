"""Each round's figures."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import pyarrow.compute as pc

from thresher.tables.schemas import Counts
from thresher.tables.schemas import Round as Round
from thresher.tables.store import Store

_COUNTS = [field.name for field in fields(Counts)]


def read_rounds(store: Store, after: int = 0) -> list[Round]:
    rows = store.rows(f"SELECT * FROM rounds WHERE round > {after} ORDER BY round")
    return [Round(row.pop("round"), row.pop("finished_at"), row.pop("seconds"), Counts(**row)) for row in rows]


def total_counts(store: Store) -> Counts:
    """Summed outside SQL, where the column `articles` would be taken for the view and open every table."""
    batches = store.batches("SELECT * FROM rounds")
    return sum((Counts(*(pc.sum(it[name], min_count=0).as_py() for name in _COUNTS)) for it in batches), Counts())


def reported_round(store: Store) -> Round | None:
    """The last round as its tasks reported it, whether or not updatedb has run. None if it made no request."""
    number = store.last_round("segments")
    rows = store.few_rows(f"SELECT report FROM task_results WHERE round = {number} AND report IS NOT NULL")
    reports = [json.loads(row["report"]) for row in rows]
    return sum_reports(number, reports) if reports else None


def sum_reports(number: int, reports: Sequence[dict[str, Any]]) -> Round:
    finished_at, seconds = (max(report.pop(name) for report in reports) for name in ("finished_at", "seconds"))
    return Round(number, finished_at, seconds, sum((Counts(**report) for report in reports), Counts()))
