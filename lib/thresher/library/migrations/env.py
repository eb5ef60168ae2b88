"""Alembic runs this, on the connection that `library.database` hands it. Programs that migrate at once take turns."""

from contextlib import nullcontext

from alembic import context

from thresher.library import mysql
from thresher.library.database import VERSION_TABLE
from thresher.library.migrations.mysql import migrating

_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(hashtext('thresher'))"}

connection = context.config.attributes["connection"]
if lock := _LOCKS.get(connection.dialect.name):
    connection.exec_driver_sql(lock)
with migrating(connection) if connection.dialect.name in mysql.NAMES else nullcontext():
    context.configure(connection, version_table=VERSION_TABLE)
    context.run_migrations()
