"""What an executor does in the index phase: rows of the `articles` view become documents."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import pyarrow as pa

from thresher.search.document import Document
from thresher.search.index import Target
from thresher.tables.articles import Article

_SHARED = {field.name for field in fields(Document)} & {field.name for field in fields(Article)}


def load_articles(target: Target, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    target.put(_document(row) for batch in batches for row in batch.to_pylist())
    return iter(())


def _document(row: dict[str, Any]) -> Document:
    article = Article.from_row(row)
    article.pagerank = article.pagerank or 0.0
    shared = {name: getattr(article, name) for name in _SHARED}
    shared["attached"] = row["attached"] or []
    return Document(**shared, relevance=row["confidence"], importance=row["importance"], stamp=row["stamp"])
