"""Articles, records, queries and choices, and the two views that other systems read."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Date, DateTime, ForeignKey, Integer, String, Text

from thresher.library.migrations.views import replace_view

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "thresher_articles",
        Column("id", Integer, primary_key=True),
        Column("url_id", BigInteger, nullable=False, unique=True),
        Column("url", Text, nullable=False),
        Column("status", String(16), nullable=False, index=True),
        Column("title", Text),
        Column("author", Text),
        Column("source", Text),
        Column("date", Date),
        Column("text", Text, nullable=False),
        Column("categories", JSON, nullable=False),
        Column("corrected", JSON, nullable=False),
        Column("original_digest", String(16)),
        Column("original_changed", Boolean, nullable=False),
        Column("published_at", DateTime),
        Column("updated_at", DateTime, nullable=False, index=True),
    )
    op.create_table(
        "thresher_records",
        Column("id", Integer, primary_key=True),
        Column("kind", String(16), nullable=False),
        Column("status", String(16), nullable=False, index=True),
        Column("name", Text),
        Column("fields", JSON, nullable=False),
        Column("url", Text, nullable=False),
        Column("merged_into", Integer, ForeignKey("thresher_records.id"), index=True),
        Column("original_changed", Boolean, nullable=False),
        Column("updated_at", DateTime, nullable=False),
        Column("own_fields", JSON, nullable=False),
        Column("url_id", BigInteger, nullable=False, index=True),
        Column("page_digest", String(16)),
        Column("company_key", String(16), index=True),
        Column("words", Text, nullable=False),
        sqlite_autoincrement=True,  # a deleted record's id never comes to mean another
    )
    op.create_table(
        "thresher_queries",
        Column("query", String(100), primary_key=True),
        Column("searches", Integer, nullable=False),
        Column("results", Integer, nullable=False),
        Column("updated_at", DateTime, nullable=False),
    )
    op.create_table(
        "thresher_choices",
        Column("id", Integer, primary_key=True),
        Column("url", Text, nullable=False),
        Column("query", Text, nullable=False),
        Column("chosen_at", DateTime, nullable=False),
    )
    replace_view(
        "thresher_published_articles",
        "SELECT id, url, title, author, source, date, text, categories, published_at, updated_at "
        "FROM thresher_articles WHERE status = 'published'",
    )
    replace_view(
        "thresher_published_records",
        "SELECT id, kind, name, fields, url, updated_at "
        "FROM thresher_records WHERE status = 'published' AND merged_into IS NULL",
    )
