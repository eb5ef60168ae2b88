"""How far `first_seen` is final. Whoever reports each new article once asks for a period that ends there."""

from datetime import UTC, datetime

from thresher.crawler.checkpoints import INDEXED_UNTIL, SETTLED_UNTIL, checkpoints_of
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder


def settled_until(workspace: WorkspaceFolder, in_index: bool = False) -> datetime | None:
    """Every article first seen before this is in the tables (or the index), and has been compared for copies.

    Any that comes later is first seen later. None until a crawl has come that far.
    """
    if not (store := Store(workspace.tables_path)).exists():
        return None
    until = checkpoints_of(workspace, store).get(INDEXED_UNTIL if in_index else SETTLED_UNTIL)
    return datetime.fromtimestamp(until, UTC) if until else None
