"""The views `entries`, `pages` and `articles`, in the SQL that both Spark and `deltalake` run."""

import re
from typing import TYPE_CHECKING

from thresher.tables.schemas import CHANGES, SCHEMAS

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

LOWEST_RANK = 0.15  # of a page that nothing links to, or that has not been ranked yet

LATEST_CHANGES = f"""
SELECT /*+ BROADCAST(later) */ changed.* FROM {CHANGES} changed
LEFT ANTI JOIN (SELECT id, revision FROM {CHANGES} WHERE replaces IS NOT NULL) later
ON changed.id = later.id AND changed.revision < later.revision
"""

# `crawldb` with the changes that still wait to be merged into it.
ENTRIES = f"""
SELECT /*+ BROADCAST(later) */ stored.* FROM crawldb stored
LEFT ANTI JOIN (SELECT id FROM {CHANGES}) later ON stored.id = later.id
UNION ALL {LATEST_CHANGES}
"""

# Each URL's current content.
PAGES = """
SELECT e.*, s.fetched_at AS content_at, s.content_type, s.raw, s.file_type, s.title, s.text, s.author, s.source,
       s.date, s.time, s.language, s.breadcrumb, s.details, s.records, s.template, s.template_failed, s.terms
FROM (SELECT * FROM entries WHERE round IS NOT NULL) e
JOIN segments s ON s.id = e.id AND s.round = e.round
"""

# One row for each article, with its later parts and its copies. The text is joined last, so it is never held.
ARTICLES = f"""
SELECT a.id, a.url, a.site, s.title, s.text, s.author, s.source, s.date, s.language, s.file_type,
       s.breadcrumb, s.details, s.records, a.score, a.relevant, a.confidence, a.categories, s.fetched_at,
       coalesce(r.pagerank, CAST({LOWEST_RANK} AS DOUBLE)) AS pagerank, r.scaled AS scaled_pagerank,
       later.parts, same.copies, s.time, coalesce(a.first_seen, a.first_read) AS first_seen
FROM entries a
LEFT JOIN (
    SELECT part_of, array_agg(named_struct('part', part, 'text', text)) AS parts
    FROM pages WHERE part_of IS NOT NULL GROUP BY part_of
) later ON later.part_of = a.url
LEFT JOIN (
    SELECT copy_of, array_agg(url) AS copies
    FROM entries WHERE copy_of IS NOT NULL GROUP BY copy_of
) same ON same.copy_of = a.url
LEFT JOIN ranks r ON r.id = a.id
JOIN segments s ON s.id = a.id AND s.round = a.round
WHERE a.kind = 'article' AND a.copy_of IS NULL AND a.part_of IS NULL
"""

VIEWS = {"entries": ENTRIES, "pages": PAGES, "articles": ARTICLES}


def register_views(spark: "SparkSession", tables_path: str) -> None:
    """Make every table and view a temporary view of a session that has Delta Lake. They follow the crawl's commits."""
    from thresher.tables.store import Store

    (store := Store(tables_path)).require()
    for name in SCHEMAS:
        spark.read.format("delta").load(store.spark_location(name)).createOrReplaceTempView(name)
    for name, query in VIEWS.items():
        spark.sql(f"CREATE OR REPLACE TEMPORARY VIEW {name} AS {query}")


def names_in(query: str) -> list[str]:
    """The tables and views that a query may need, each after those that it needs itself. One too many does no harm."""
    words = set(re.findall(r"\w+", query.lower()))
    needed = words.union(*(names_in(VIEWS[view]) for view in words & VIEWS.keys()))
    return [name for name in (*SCHEMAS, *VIEWS) if name in needed]
