"""The views over the tables, in the SQL that both Spark and `deltalake` run."""

# Changes are appended, so that a round writes little. The standing rows are those that no other replaces.
ENTRIES = """
SELECT /*+ BROADCAST(r) */ c.* FROM crawldb c
LEFT ANTI JOIN (SELECT id, replaces FROM crawldb WHERE replaces IS NOT NULL) r
ON c.id = r.id AND c.revision = r.replaces
"""

# Each URL's current content.
PAGES = """
SELECT e.*, s.fetched_at AS content_at, s.content_type, s.raw, s.file_type, s.title, s.text, s.author, s.source,
       s.date, s.language, s.breadcrumb, s.details, s.records, s.template, s.template_failed, s.terms
FROM (SELECT * FROM entries WHERE round IS NOT NULL) e
JOIN segments s ON s.id = e.id AND s.round = e.round
"""

# One row for each article, with its later parts and its copies. The text is joined last, so it is never held.
ARTICLES = """
SELECT a.id, a.url, a.site, s.title, s.text, s.author, s.source, s.date, s.language, s.file_type, s.breadcrumb,
       s.details, s.records, a.score, a.relevant, a.confidence, a.categories, s.fetched_at,
       r.pagerank, r.scaled AS scaled_pagerank, later.parts, same.copies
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


def with_views(query: str) -> str:
    """The query, preceded by the views that it uses, directly or through another."""
    names = list(VIEWS)
    last = max((place for place, name in enumerate(names) if f"FROM {name}" in query), default=-1)
    used = ", ".join(f"{name} AS ({VIEWS[name]})" for name in names[: last + 1])
    return f"WITH {used} {query}" if used else query
