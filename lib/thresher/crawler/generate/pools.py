"""The part of a large frontier that a round chooses from: its best links, and among equals those that waited longest.

`crawldb` is stored in that order. A draw from all equal links would touch every file that holds one.
"""

from collections.abc import Iterator

from thresher.crawler.generate.plan import LEVEL
from thresher.tables.schemas import Status
from thresher.tables.store import Rows, Store

_CHOICE = 10  # URLs in the first pool for each that is handed out
_WIDENING = 8
_AGES = 1000  # steps in which the revisions are counted


def pools(store: Store, rows_of: Rows, due: str, wanted: int) -> Iterator[str]:
    """SQL for ever more of the due entries, and at last for all: a pool may hold too few sites to fill a round."""
    least, held = _CHOICE * wanted, 0
    if store.size("crawldb") > least:
        query = f"""
            SELECT {LEVEL} AS level, revision - revision % {store.revision() // _AGES + 1} AS age, count(*) AS urls,
                   max(revision) AS newest, min(priority) AS lowest, max(priority) AS highest
            FROM entries WHERE {due} AND status = '{Status.WAITING}' GROUP BY 1, 2"""
        groups = sorted(rows_of(query), key=lambda it: (-it["level"], it["age"]))
        for group in groups[:-1]:
            if (held := held + group["urls"]) >= least:
                # In plain comparisons, by which Parquet skips files.
                level = [it[end] for it in groups if it["level"] == group["level"] for end in ("lowest", "highest")]
                is_early = f"(revision <= {group['newest']} OR status != '{Status.WAITING}')"
                yield f"({due} AND (priority > {max(level):.17e} OR (priority >= {min(level):.17e} AND {is_early})))"
                least = _WIDENING * held
    yield due
