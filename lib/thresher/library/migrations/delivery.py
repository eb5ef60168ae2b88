"""Format 2's tables for destinations, the outbox and saved searches."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Integer, String

from thresher.library.columns import Moment, Text

_DESTINATION = "thresher_destinations.id"


def upgrade() -> None:
    op.create_table(
        "thresher_destinations",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False),
        Column("address_digest", String(16), nullable=False),
        Column("takes_articles", Boolean, nullable=False),
        Column("removed_at", Moment),
        Column("failures", Integer, nullable=False),
        Column("error", JSON),
        Column("paused_until", Moment),
        Column("holder", String(16)),
        Column("held_until", Moment),
        Column("alerted_at", Moment),
        Column("briefed_at", Moment),
        Column("briefed_until", Moment),
        Column("reported_troubles", JSON, nullable=False),
    )
    op.create_table(
        "thresher_outbox",
        Column("id", Integer, primary_key=True),
        Column("event_id", String(36), nullable=False),
        Column("destination_id", Integer, ForeignKey(_DESTINATION), index=True),
        Column("url_id", BigInteger, index=True),
        Column("event", String(16), nullable=False),
        Column("created_at", Moment, nullable=False),
        Column("due_at", Moment, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("error", JSON),
        Column("payload", JSON),
    )
    op.create_table(
        "thresher_deliveries",
        Column("url_id", BigInteger, primary_key=True),
        Column("destination_id", Integer, ForeignKey(_DESTINATION), primary_key=True),
        Column("is_published", Boolean, nullable=False),
        Column("memory", JSON),
        Column("link", Text),
        Column("note", JSON),
        Column("delivered_at", Moment, nullable=False),
    )
    op.create_table(
        "thresher_saved_searches",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False),
        Column("query", JSON, nullable=False),
        Column("destination_id", Integer, ForeignKey(_DESTINATION)),
        Column("sent_until", Moment, nullable=False),
    )
