"""The file that an export goes to."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4

from thresher.errors import ThresherError, cause_of


@contextmanager
def open_output(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """A file is replaced only once the whole export has been written."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as stream:
                yield stream
        else:
            yield from _through_draft(path.resolve(), private)
    except OSError as error:
        raise ThresherError("cannot write {path}: {cause}", path=path, cause=cause_of(error)) from None


def _through_draft(path: Path, private: bool) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".thresher-export.{uuid4().hex}")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())  # or a power cut could lose both the old file and the new
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
