"""Exports as downloads."""

import os
from collections.abc import Callable, Iterator
from datetime import date
from tempfile import TemporaryFile
from typing import IO

from starlette.requests import Request
from starlette.responses import StreamingResponse

from thresher.console.guard import language_of
from thresher.translation import Language

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "warc.gz": "application/gzip",
}


def sheet_language(request: Request, file_format: str) -> Language | None:
    """A spreadsheet that is downloaded is for a person."""
    return language_of(request) if file_format in ("csv", "xlsx") else None


def download(name: str, suffix: str, write: Callable[[IO[bytes]], object]) -> StreamingResponse:
    """The file is written in full first, so that a failure is an error and never a short file."""
    file = TemporaryFile()  # noqa: SIM115 (it outlives this call)
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Disposition": f'attachment; filename="{name}-{date.today()}.{suffix}"',
        "Content-Length": str(file.seek(0, os.SEEK_END)),
    }
    return StreamingResponse(_chunks(file), media_type=_TYPES[suffix], headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 20):
            yield chunk
