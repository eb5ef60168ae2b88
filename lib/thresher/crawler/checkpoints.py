"""What derived work was last done from, so that it is done again only when that changes."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from xxhash import xxh3_64_hexdigest

from thresher.files import replace_file
from thresher.tables.schemas import CHANGES
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

FORMAT = 2
_COMMITS, _BEGUN = "commits", "{}, begun"
SETTLED_UNTIL, INDEXED_UNTIL, JUDGED_BY = "settled until", "indexed until", "judged by"


def digest(*inputs: object) -> str:
    return xxh3_64_hexdigest(repr(inputs).encode(errors="replace"))


class Checkpoints:
    """A file that is lost or damaged, or belongs to other tables or another format, costs only time."""

    def __init__(self, path: Path, tables_id: str, commits: Callable[[], int] = int) -> None:
        self._path, self._commits, self._lock = path, commits, Lock()
        self._notes: dict[str, Any] = {"format": FORMAT, "tables": tables_id}
        with suppress(FileNotFoundError, ValueError, TypeError):
            stored = dict(json.loads(path.read_bytes()))
            if self._notes.items() <= stored.items():
                self._notes = stored

    def get(self, work: str, default: Any = None) -> Any:
        return self._notes.get(work, default)

    def note(self, work: str, done_from: Any) -> None:
        with self._lock:
            self._notes |= {work: done_from, _COMMITS: self._commits()}
            replace_file(self._path, json.dumps(self._notes, indent=1).encode())

    def is_done(self, work: str, state: object) -> bool:
        return bool(self.get(work) == state and not self.get(_BEGUN.format(work)))

    @contextmanager
    def doing(self, work: str, state: object) -> Iterator[None]:
        """Work that is cut short is done for no state at all, not even if its inputs then change back."""
        self.note(_BEGUN.format(work), True)
        yield
        with self._lock:
            del self._notes[_BEGUN.format(work)]
        self.note(work, state)

    def changed_since(self, work: str, state: str = "") -> str:
        """SQL for the entries that have changed since the work was done: all, unless its other inputs are the same."""
        revision, done_from = self.get(work, (0, None))
        return f"revision > {revision}" if done_from == state else "true"

    def note_revision(self, work: str, revision: int, state: str = "") -> None:
        if list(self.get(work, ())) != [revision, state]:
            self.note(work, (revision, state))

    def forget_if_ahead(self) -> None:
        """As it is when older tables have been put back."""
        if self.get(_COMMITS, 0) > self._commits():
            self._notes = {name: self._notes[name] for name in ("format", "tables")}
            self.note(_COMMITS, 0)


def checkpoints_of(workspace: WorkspaceFolder, store: Store) -> Checkpoints:
    own = Store(store.path)  # since any thread may take a note

    def commits() -> int:
        return sum(own.table(name).version() for name in (CHANGES, "ranks"))

    return Checkpoints(workspace.models_folder / "ledger.json", str(store.table("crawldb").metadata().id), commits)
