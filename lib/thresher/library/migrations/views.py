"""Making the views that other systems read."""

from alembic import op


def replace_view(name: str, query: str) -> None:
    """New columns go last. Dropping it would lose the rights granted on it, and fail if a platform's own needs it."""
    if is_sqlite := op.get_bind().dialect.name == "sqlite":
        op.execute(f"DROP VIEW IF EXISTS {name}")
    op.execute(f"CREATE {'' if is_sqlite else 'OR REPLACE '}VIEW {name} AS {query}")
