"""Format 2: accounts, their logins and tokens, and the history of decisions and corrections."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Integer, String

from thresher.library.columns import Moment


def upgrade() -> None:
    op.create_table(
        "thresher_accounts",
        Column("id", Integer, primary_key=True),
        Column("name", String(64), nullable=False),
        Column("name_key", String(64), nullable=False, unique=True),
        Column("role", String(16), nullable=False),
        Column("password_hash", String(255), nullable=False),
        Column("created_at", Moment, nullable=False),
    )
    op.create_table(
        "thresher_credentials",
        Column("id", Integer, primary_key=True),
        Column("digest", String(64), nullable=False, unique=True),
        Column("kind", String(16), nullable=False),
        Column("account_id", Integer, ForeignKey("thresher_accounts.id"), index=True),
        Column("label", String(64)),
        Column("created_at", Moment, nullable=False),
        Column("expires_at", Moment),
    )
    op.create_table(
        "thresher_history",
        Column("id", Integer, primary_key=True),
        Column("url_id", BigInteger, index=True),
        Column("record_id", Integer, index=True),
        Column("changed_at", Moment, nullable=False),
        Column("changed_by", String(64)),
        Column("action", String(16), nullable=False),
        Column("fields", JSON, nullable=False),
        Column("replaced", JSON),
    )
