"""What an executor does in the index phase: rows of the `articles` view become documents."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import pyarrow as pa

from thresher.search.document import Document
from thresher.search.index import Target
from thresher.tables.articles import Article

_SEGMENTS = pa.list_(pa.struct({"id": pa.int64(), "round": pa.int64()}))  # the rows that hold an article's content
STAMPED = pa.schema({"id": pa.int64(), "stamp": pa.int64(), "segments": _SEGMENTS})
_SHARED = {field.name for field in fields(Document)} & {field.name for field in fields(Article)}


def stale_articles(target: Target, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The rows whose stamp the index does not have. One with no stamp is no longer shown, and is taken out."""
    rows = pa.Table.from_batches((batch.cast(STAMPED) for batch in batches), STAMPED)
    stamps = dict(zip(rows["id"].to_pylist(), rows["stamp"].to_pylist(), strict=True))
    held = dict(target.stamps(stamps))
    target.delete(key for key in held if stamps[key] is None)
    is_stale = [stamp is not None and stamp != held.get(key) for key, stamp in stamps.items()]
    yield from rows.filter(pa.array(is_stale, pa.bool_())).to_batches()


def load_articles(target: Target, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    target.put(_document(row) for batch in batches for row in batch.to_pylist())
    return iter(())


def _document(row: dict[str, Any]) -> Document:
    article = Article.from_row(row)
    shared = {name: getattr(article, name) for name in _SHARED}
    shared["attached"] = row["attached"] or []
    return Document(**shared, relevance=row["confidence"], importance=row["importance"], stamp=row["stamp"])
