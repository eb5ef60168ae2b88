"""Format 2: summaries, tags, numbers and a template's fields, and the labels that articles are filtered by."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Integer, String, column, select, table, update

from thresher.library.columns import Day, Moment, Text
from thresher.library.content import Content
from thresher.library.labels import save_labels
from thresher.library.schema import listing_day

_MADE = {"summary": Text(), "tags": JSON(), "standard_numbers": JSON(), "document_numbers": JSON(), "fields": JSON()}
_NEW: dict[str, Any] = {**_MADE} | {"crawl_facts": JSON(), "listed_on": Day()}
_OLD = {"id": Integer(), "title": Text(), "text": Text(), "categories": JSON(), "date": Day(), "published_at": Moment()}
_OLD["status"] = String()


def upgrade() -> None:
    """The numbers and the fields are filled in later, from the crawl."""
    for name, kind in _NEW.items():
        op.add_column("thresher_articles", Column(name, kind))
    listed = ["status", "listed_on", "published_at", "updated_at"]
    op.create_index("ix_thresher_articles_listed", "thresher_articles", listed)
    op.create_table(
        "thresher_labels",
        Column("label_id", BigInteger, primary_key=True, autoincrement=False),
        Column("article_id", Integer, ForeignKey("thresher_articles.id"), primary_key=True, index=True),
        Column("kind", String(16), nullable=False),
        Column("name", Text, nullable=False),
        Column("value", Text, nullable=False),
        Column("status", String(16), nullable=False),
    )
    op.create_index("ix_thresher_labels_counted", "thresher_labels", ["status", "kind", "label_id", "article_id"])
    articles = table("thresher_articles", *(column(name, kind) for name, kind in {**_OLD, **_NEW}.items()))
    connection = op.get_bind()
    for key in connection.scalars(select(articles.c.id)).all():
        row = connection.execute(select(articles).where(articles.c.id == key)).one()
        content = Content.from_columns(row._asdict())
        made = {name: value for name, value in content.columns().items() if name in _MADE}
        listed_on = listing_day(row.date, row.published_at)
        connection.execute(update(articles).where(articles.c.id == key).values(**made, listed_on=listed_on))
        save_labels(connection, key, content, row.status)
