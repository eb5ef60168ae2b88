"""Alembic runs this, on the connection that `library.database` hands it."""

from alembic import context

from thresher.library.database import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
