"""Each round's figures."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from thresher.tables.schemas import Counts, RoundRow
from thresher.tables.store import Store


@dataclass
class Round:
    number: int
    finished_at: float
    seconds: float
    counts: Counts

    def to_row(self) -> RoundRow:
        return RoundRow(self.number, self.finished_at, self.seconds, **asdict(self.counts))


def read_rounds(store: Store) -> list[Round]:
    rows = store.few_rows("SELECT * FROM rounds ORDER BY round")
    return [Round(row.pop("round"), row.pop("finished_at"), row.pop("seconds"), Counts(**row)) for row in rows]


def total_counts(store: Store) -> Counts:
    return sum((whole.counts for whole in read_rounds(store)), Counts())


def reported_round(store: Store) -> Round | None:
    """The last round as its tasks reported it, whether or not updatedb has run. None if it made no request."""
    number = store.last_round("segments")
    rows = store.few_rows(f"SELECT report FROM task_results WHERE round = {number} AND report IS NOT NULL")
    reports = [json.loads(row["report"]) for row in rows]
    return sum_reports(number, reports) if reports else None


def sum_reports(number: int, reports: Sequence[dict[str, Any]]) -> Round:
    finished_at, seconds = (max(report.pop(name) for report in reports) for name in ("finished_at", "seconds"))
    return Round(number, finished_at, seconds, sum((Counts(**report) for report in reports), Counts()))
