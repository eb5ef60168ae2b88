"""The layout of the indexes, and how a document is written into it.

OpenSearch needs no plugin for Chinese, because text reaches it folded and cut into words. Each searched field is
indexed twice: as words, which rank, and as overlapping pairs of characters, which find any substring.
"""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from thresher.page.metadata.numbers import number_key
from thresher.search.codes import spelling_key, without_edition
from thresher.search.document import Document, RoundFigures
from thresher.search.words import cut, fold_without_blanks
from thresher.topic.segmenter import Segmenter, fold
from thresher.web.urls import url_id

# Raise it with any change to this file or to words.py. The old index answers until a crawl has rebuilt it.
FORMAT = 2
SEARCHED_CHARACTERS = 1_000_000  # of a document; more would not fit the local node's heap
SHOWN_CHARACTERS = 100_000  # of a document, kept for snippets
TITLE_KEY_LENGTH = 200
CATEGORY_SEPARATOR = ": "  # facets are the user's to name, so they are values and not fields
_END = "\x03"  # makes the last character, too, the start of a pair

_ANALYSIS = {
    "char_filter": {"no_spaces": {"type": "mapping", "mappings": ["\\u0020=>"]}},
    "tokenizer": {
        "words": {"type": "char_group", "tokenize_on_chars": ["whitespace", "punctuation", "symbol"]},
        "pairs": {"type": "ngram", "min_gram": 2, "max_gram": 2},
    },
    "analyzer": {"words": {"tokenizer": "words"}, "pairs": {"char_filter": ["no_spaces"], "tokenizer": "pairs"}},
}
_SEARCHED = {
    "type": "text",
    "analyzer": "words",
    "index_options": "freqs",
    "fields": {"pairs": {"type": "text", "analyzer": "pairs"}},
}
_SHOWN = {"type": "text", "index": False}
_KEYWORD = {"type": "keyword", "ignore_above": 500}
_KEY = _KEYWORD | {"doc_values": False}
_DATE = {"type": "date", "ignore_malformed": True}
_FIGURE = {"type": "float"}
_PAGE_FIELDS = {
    "id": {"type": "long"},
    "stamp": {"type": "long", "index": False},
    **dict.fromkeys(("url", "title", "text", "attached", "copies"), _SHOWN),
    **dict.fromkeys(("title_words", "words"), _SEARCHED),
    **dict.fromkeys(("title_key", "source_key", "number_keys", "tags", "fields"), _KEY),
    **dict.fromkeys(("author", "source", "site", "file_type", "language", "categories", "numbers"), _KEYWORD),
    **dict.fromkeys(("date", "fetched_at", "dated"), _DATE),
    "first_seen": {"type": "date_nanos"},
    **dict.fromkeys(("relevance", "pagerank", "importance"), _FIGURE),
}
_OVERLAY_FIELDS = {
    **{name: {"type": "boolean"} for name in ("hides", "listed", "published")},
    **{name: {"type": "object", "enabled": False} for name in ("state", "hidden")},
}
_ROUND_FIELDS = {
    "finished_at": _DATE,
    **{name: {"type": "long"} for name in ("round", "requests", "fetched", "not_modified", "failed")},
    **{name: {"type": "long"} for name in ("articles", "on_topic", "hosts")},
    **{name: {"type": "float"} for name in ("seconds", "harvest_rate", "requests_per_second")},
}
_SHARDS = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
_SEARCHED_SETTINGS = {"analysis": _ANALYSIS, "max_terms_count": 10_000_000}  # a search names every hidden document
ROUNDS_DEFINITION = {
    "settings": _SHARDS,
    "mappings": {"_meta": {"format": FORMAT}, "dynamic": "strict", "properties": _ROUND_FIELDS},
}


def index_meta(segmenter: Segmenter) -> dict[str, Any]:
    """Kept with an index, so that a query is cut as its documents were, whatever the dictionary is by then."""
    return {"format": FORMAT, "digest": segmenter.digest, "words": list(segmenter.words)}


def pages_definition(segmenter: Segmenter) -> dict[str, Any]:
    return {
        # An update ends with a flush, and is done again if it did not get that far: no bulk need wait for the disk.
        "settings": _SHARDS | _SEARCHED_SETTINGS | {"refresh_interval": "30s", "translog.durability": "async"},
        "mappings": {"_meta": index_meta(segmenter), "dynamic": "strict", "properties": _PAGE_FIELDS},
    }


def overlay_definition() -> dict[str, Any]:
    mappings = {"_meta": {"format": FORMAT}, "dynamic": "strict", "properties": _PAGE_FIELDS | _OVERLAY_FIELDS}
    return {"settings": _SHARDS | _SEARCHED_SETTINGS | {"refresh_interval": "30s"}, "mappings": mappings}


def page_source(document: Document, segmenter: Segmenter) -> dict[str, Any]:
    title = " ".join(cut(fold(document.title or ""), segmenter))
    searched = "\n".join((document.text, *document.attached))[:SEARCHED_CHARACTERS]
    rest = "\n".join(filter(None, (searched, document.source, document.author, *document.typed_tags)))
    numbers = [*document.standard_numbers, *document.document_numbers]
    fetched_at = _timestamp(document.fetched_at)
    return {
        "id": url_id(document.url),
        "stamp": document.stamp,
        "url": document.url,
        "title": document.title,
        "text": document.text[:SHOWN_CHARACTERS],
        "attached": [text[: SHOWN_CHARACTERS // len(document.attached)] for text in document.attached],
        "copies": document.copies,
        "author": document.author,
        "source": document.source,
        "site": document.site,
        "file_type": document.file_type,
        "language": document.language,
        "categories": [category_key(facet, category) for facet, category in document.categories.items()],
        "tags": list(map(label_key, document.tags)),
        "fields": [field_key(name, value) for name, value in document.fields.items()],
        "date": document.date,
        "first_seen": document.first_seen.astimezone(UTC).isoformat() if document.first_seen else fetched_at,
        "fetched_at": fetched_at,
        "dated": document.date or fetched_at,  # Dashboards hides what has no value in its time field
        "relevance": document.relevance,
        "pagerank": document.pagerank,
        "importance": document.importance,
        "title_key": title_key(document.title or ""),
        "source_key": fold_without_blanks(document.source or ""),
        "numbers": list(map(spelling_key, numbers)),
        "number_keys": sorted({number_key(fold(it)) for number in numbers for it in (number, without_edition(number))}),
        "title_words": f"{title} {_END}",
        "words": " ".join((title, *cut(fold(rest), segmenter), _END)),
    }


def round_source(figures: RoundFigures) -> dict[str, Any]:
    return asdict(figures) | {
        "finished_at": _timestamp(figures.finished_at),
        "harvest_rate": figures.on_topic / figures.articles if figures.articles else None,
        "requests_per_second": figures.requests / figures.seconds if figures.seconds else None,
    }


def title_key(title: str) -> str:
    return fold_without_blanks(title)[:TITLE_KEY_LENGTH]


def category_key(facet: str, category: str) -> str:
    return f"{facet}{CATEGORY_SEPARATOR}{category}"


def label_key(label: str) -> str:
    return fold_without_blanks(label)


def field_key(name: str, value: str) -> str:
    return category_key(label_key(name), label_key(value))


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
