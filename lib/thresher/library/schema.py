"""The library's tables. They are prefixed so that they can stand in a platform's own database."""

from datetime import UTC, datetime
from typing import Literal, get_args

from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, MetaData, String, Table

from thresher.library.columns import Bytes, Day, Moment, Text

# A rejection teaches the models that a page is off topic. A skip only takes it out of the queue.
Status = Literal["pending", "published", "rejected", "skipped"]
Role = Literal["reader", "editor", "admin"]  # each may do all that those before it may
ROLES: tuple[Role, ...] = get_args(Role)
LONGEST_QUERY = 100
LONGEST_NAME = 64


def now() -> datetime:
    return datetime.now(UTC)


def listing_day(date: str | None, published_at: datetime | None) -> str | None:
    """Where a published article stands among the latest: at its own date, but never after its publication."""
    return min(date or "9", published_at.astimezone().date().isoformat()) if published_at else None


METADATA = MetaData()

ARTICLES = Table(
    "thresher_articles",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("url_id", BigInteger, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("title", Text),
    Column("author", Text),
    Column("source", Text),
    Column("date", Day),
    Column("text", Text, nullable=False),
    Column("categories", JSON, nullable=False),
    Column("corrected", JSON, nullable=False),
    Column("original_digest", String(16)),
    Column("original_changed", Boolean, nullable=False, index=True),
    Column("published_at", Moment),
    Column("updated_at", Moment, nullable=False, index=True, default=now, onupdate=now),
    Column("original", JSON(none_as_null=True)),
    Column("time", String(40)),
    Column("html", Text, default=""),
    Column("source_html", Text),
    Column("attachments", JSON, default=list),
    Column("edited_at", Moment, default=now),
    Column("first_seen", Moment, index=True),
    Column("summary", Text),
    Column("tags", JSON),
    Column("standard_numbers", JSON),
    Column("document_numbers", JSON),
    Column("fields", JSON),
    Column("crawl_facts", JSON(none_as_null=True)),
    Column("listed_on", Day),
    Index("ix_thresher_articles_listed", "status", "listed_on", "published_at", "updated_at"),
)

LABELS = Table(
    "thresher_labels",
    METADATA,
    Column("label_id", BigInteger, primary_key=True, autoincrement=False),
    Column("article_id", Integer, ForeignKey("thresher_articles.id"), primary_key=True, index=True),
    Column("kind", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("status", String(16), nullable=False),  # the article's, so that counting needs no join
    Index("ix_thresher_labels_counted", "status", "kind", "label_id", "article_id"),
)

FILE_CONTENTS = Table(
    "thresher_file_contents",
    METADATA,
    Column("path", String(100), primary_key=True),
    Column("media_type", String(100), nullable=False),
    Column("content", Bytes, nullable=False),
)

FILES = Table(
    "thresher_files",
    METADATA,
    Column("url_id", BigInteger, ForeignKey("thresher_articles.url_id"), primary_key=True),
    Column("file_id", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("position", Integer),
    Column("path", String(100), index=True),
    Column("problem", Text),
    Column("failures", Integer, nullable=False),
    Column("due_at", Moment, index=True),
)

QUEUE = Table(
    "thresher_queue",
    METADATA,
    Column("url_id", BigInteger, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("shown", JSON(none_as_null=True)),
    Column("left_at", Moment, index=True),
)

RULINGS = Table(
    "thresher_rulings",
    METADATA,
    Column("url_id", BigInteger, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("on_topic", Boolean, nullable=False),
    Column("ruled_at", Moment, nullable=False, default=now),
)

RECORDS = Table(
    "thresher_records",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("name", Text),
    Column("fields", JSON, nullable=False),
    Column("url", Text, nullable=False),
    Column("merged_into", Integer, ForeignKey("thresher_records.id"), index=True),
    Column("original_changed", Boolean, nullable=False),
    Column("updated_at", Moment, nullable=False, default=now, onupdate=now),
    Column("own_fields", JSON, nullable=False),
    Column("url_id", BigInteger, nullable=False, index=True),
    Column("page_digest", String(16)),
    Column("company_key", String(16), index=True),
    Column("words", Text, nullable=False),
    Column("page_fields", JSON(none_as_null=True)),
)

SYNC = Table(
    "thresher_sync",
    METADATA,
    Column("part", String(16), primary_key=True),
    Column("tables_state", Text, nullable=False),
)

QUERIES = Table(
    "thresher_queries",
    METADATA,
    Column("query", String(LONGEST_QUERY), primary_key=True),
    Column("searches", Integer, nullable=False),
    Column("results", Integer, nullable=False),
    Column("updated_at", Moment, nullable=False, default=now, onupdate=now),
)

CHOICES = Table(
    "thresher_choices",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("chosen_at", Moment, nullable=False, default=now),
)

ACCOUNTS = Table(
    "thresher_accounts",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("name", String(LONGEST_NAME), nullable=False),
    Column("name_key", String(64), nullable=False, unique=True),
    Column("role", String(16), nullable=False),
    Column("password_hash", String(255), nullable=False),
    Column("created_at", Moment, nullable=False, default=now),
)

CREDENTIALS = Table(
    "thresher_credentials",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("kind", String(16), nullable=False),
    Column("account_id", Integer, ForeignKey("thresher_accounts.id"), index=True),
    Column("label", String(LONGEST_NAME)),
    Column("created_at", Moment, nullable=False, default=now),
    Column("expires_at", Moment),
)

HISTORY = Table(
    "thresher_history",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("url_id", BigInteger, index=True),
    Column("record_id", Integer, index=True),
    Column("changed_at", Moment, nullable=False, default=now),
    Column("changed_by", String(LONGEST_NAME)),
    Column("action", String(16), nullable=False),
    Column("fields", JSON, nullable=False),
    Column("replaced", JSON(none_as_null=True)),
)

DESTINATIONS = Table(
    "thresher_destinations",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("address_digest", String(16), nullable=False),
    Column("takes_articles", Boolean, nullable=False),
    Column("removed_at", Moment),
    Column("failures", Integer, nullable=False, default=0),
    Column("error", JSON(none_as_null=True)),
    Column("paused_until", Moment),
    Column("holder", String(16)),
    Column("held_until", Moment),
    Column("alerted_at", Moment),
    Column("briefed_at", Moment),
    Column("briefed_until", Moment),
    Column("reported_troubles", JSON, nullable=False, default=list),
)

OUTBOX = Table(
    "thresher_outbox",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("event_id", String(36), nullable=False),
    Column("destination_id", Integer, ForeignKey("thresher_destinations.id"), index=True),
    Column("url_id", BigInteger, index=True),
    Column("event", String(16), nullable=False),
    Column("created_at", Moment, nullable=False, default=now),
    Column("due_at", Moment, nullable=False, default=now),
    Column("failures", Integer, nullable=False, default=0),
    Column("error", JSON(none_as_null=True)),
    Column("payload", JSON(none_as_null=True)),
)

DELIVERIES = Table(
    "thresher_deliveries",
    METADATA,
    Column("url_id", BigInteger, primary_key=True),
    Column("destination_id", Integer, ForeignKey("thresher_destinations.id"), primary_key=True),
    Column("is_published", Boolean, nullable=False),
    Column("memory", JSON(none_as_null=True)),
    Column("link", Text),
    Column("note", JSON(none_as_null=True)),
    Column("delivered_at", Moment, nullable=False, default=now),
)

SAVED_SEARCHES = Table(
    "thresher_saved_searches",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("query", JSON, nullable=False),
    Column("destination_id", Integer, ForeignKey("thresher_destinations.id")),
    Column("sent_until", Moment, nullable=False),
)
