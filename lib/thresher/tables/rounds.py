"""Each round's figures, from the reports that its tasks left in `segments`."""

import json
from dataclasses import dataclass, field

from thresher.tables.control import Counts
from thresher.tables.schemas import Outcome
from thresher.tables.store import Store


@dataclass
class Round:
    number: int
    finished_at: float = 0.0
    seconds: float = 0.0
    counts: Counts = field(default_factory=Counts)


def read_rounds(store: Store, after: int = 0) -> list[Round]:
    rounds: dict[int, Round] = {}
    query = f"SELECT round, fetched_at, report FROM segments WHERE outcome = '{Outcome.REPORT}' AND round > {after}"
    for row in store.rows(query):
        report = json.loads(row["report"])
        whole = rounds.setdefault(row["round"], Round(row["round"]))
        whole.finished_at = max(whole.finished_at, row["fetched_at"])
        whole.seconds = max(whole.seconds, report.pop("seconds"))
        whole.counts += Counts(**report)
    return [rounds[number] for number in sorted(rounds)]


def total_counts(store: Store) -> Counts:
    return sum((whole.counts for whole in read_rounds(store)), Counts())
