"""Rich bodies and their files; what the pages said; the queue's history; how far the crawl has been followed."""

import time

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Text,
    column,
    select,
    table,
    update,
)

from thresher.library.columns import Moment
from thresher.library.migrations import delivery, summaries, team
from thresher.library.migrations.views import replace_view
from thresher.library.rereading import MIGRATED_AT
from thresher.page.html.fragments import html_of_text

revision = "2"
down_revision = "1"

_FIELDS = ("title", "author", "source", "date", "text")


def upgrade() -> None:
    op.add_column("thresher_articles", Column("original", JSON))
    op.add_column("thresher_records", Column("page_fields", JSON))
    op.create_table(
        "thresher_queue",
        Column("url_id", BigInteger, primary_key=True, autoincrement=False),
        Column("url", Text, nullable=False),
        Column("shown", JSON),
        Column("left_at", DateTime, index=True),
    )
    op.create_table(
        "thresher_sync",
        Column("part", String(16), primary_key=True),
        Column("tables_state", Text, nullable=False),
    )
    op.create_table(
        "thresher_rulings",
        Column("url_id", BigInteger, primary_key=True, autoincrement=False),
        Column("url", Text, nullable=False),
        Column("on_topic", Boolean, nullable=False),
        Column("ruled_at", DateTime, nullable=False),
    )
    summaries.upgrade()
    _complete_the_articles()
    _add_files()
    team.upgrade()
    delivery.upgrade()
    # Format 1 set every record that was merged into another to `pending`, though it was published with that other.
    op.execute(
        "UPDATE thresher_records SET status = "
        "(SELECT status FROM (SELECT DISTINCT id, status FROM thresher_records) head WHERE head.id = merged_into) "
        "WHERE merged_into IS NOT NULL"
    )


def _complete_the_articles() -> None:
    """Each text, corrected or not, becomes its rich body as it stands.

    What the pages of the editor's copies said is unknown here. It is filled in from the crawl, where a page has not
    changed since.
    """
    op.add_column("thresher_articles", Column("time", String(40)))
    op.add_column("thresher_articles", Column("html", Text))
    op.add_column("thresher_articles", Column("source_html", Text))
    op.add_column("thresher_articles", Column("attachments", JSON))
    op.add_column("thresher_articles", Column("edited_at", DateTime))
    op.execute("UPDATE thresher_articles SET edited_at = updated_at, attachments = '[]'")
    op.add_column("thresher_articles", Column("first_seen", Moment))
    for name in ("first_seen", "original_changed"):
        op.create_index(f"ix_thresher_articles_{name}", "thresher_articles", [name])
    op.execute("UPDATE thresher_articles SET first_seen = coalesce(published_at, updated_at)")  # until the crawl tells
    as_json = column("corrected", JSON), column("original", JSON)
    articles = table("thresher_articles", column("id"), column("status"), column("text"), column("html"), *as_json)
    connection = op.get_bind()
    for key in connection.scalars(select(articles.c.id)).all():
        row = connection.execute(select(articles).where(articles.c.id == key)).one()
        is_the_editors = row.status in ("pending", "published") or set(row.corrected).intersection(_FIELDS)
        original = {"original": {MIGRATED_AT: str(time.time())}} if is_the_editors else {}
        connection.execute(update(articles).where(articles.c.id == key).values(html=html_of_text(row.text), **original))
    replace_view(
        "thresher_published_articles",
        "SELECT id, url, title, author, source, date, text, categories, published_at, updated_at, html, time, "
        "summary, tags, standard_numbers, document_numbers, fields "
        "FROM thresher_articles WHERE status = 'published'",
    )


def _add_files() -> None:
    op.create_table(
        "thresher_file_contents",
        Column("path", String(100), primary_key=True),
        Column("media_type", String(100), nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "thresher_files",
        Column("url_id", BigInteger, ForeignKey("thresher_articles.url_id"), primary_key=True),
        Column("file_id", BigInteger, primary_key=True),
        Column("url", Text, nullable=False),
        Column("kind", String(16), nullable=False),
        Column("name", Text, nullable=False),
        Column("position", Integer),
        Column("path", String(100), index=True),
        Column("problem", Text),
        Column("failures", Integer, nullable=False),
        Column("due_at", DateTime, index=True),
    )
    replace_view(
        "thresher_published_files",
        "SELECT a.id AS article_id, f.position, f.kind, f.name, f.url, f.path, f.problem, c.media_type, c.content "
        "FROM thresher_articles a JOIN thresher_files f ON f.url_id = a.url_id "
        "LEFT JOIN thresher_file_contents c ON c.path = f.path WHERE a.status = 'published' AND f.position IS NOT NULL",
    )
