"""Real database servers on loopback, each with a data folder of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pymysql
import pytest
from sqlalchemy import NullPool, create_engine, make_url

KINDS = ["sqlite", *(pytest.param(kind, marks=pytest.mark.integration) for kind in ("postgresql", "mariadb"))]
_NAMES = (f"library_{number}" for number in itertools.count())
_USER = "nobody" if os.geteuid() == 0 else None  # neither server runs as root


@dataclass(frozen=True)
class DatabaseServer:
    """`user` may do everything, with no password."""

    scheme: str
    port: int
    user: str
    own_database: str

    def url(self, name):
        return f"{self.scheme}://{self.user}@127.0.0.1:{self.port}/{name}"

    def execute(self, *statements):
        with plain_engine(self.url(self.own_database), isolation_level="AUTOCOMMIT").connect() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)

    def new_database(self):
        """The URL of an empty one, as a user would type it."""
        self.execute(f"CREATE DATABASE {(name := next(_NAMES))}")
        return self.url(name)


def plain_engine(url, **options):
    """As another program would connect."""
    address = make_url(url)
    if address.drivername in ("mysql", "mariadb"):
        address = address.set(drivername="mysql+pymysql")
    return create_engine(address, poolclass=NullPool, **options)


@contextmanager
def postgresql_server():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "PostgreSQL is not installed: `make test` installs it"
    with _data_folder() as folder:

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=_USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=editor", "--encoding=UTF8", "--no-locale", "--no-sync")
        # A zone that is not UTC shows up any time that is stored in the wrong one.
        options = f"-h 127.0.0.1 -p {(port := free_port())} -k {folder} -c fsync=off -c timezone=Asia/Shanghai"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield DatabaseServer("postgresql", port, "editor", "postgres")
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def mariadb_server(*options):
    """With MariaDB's built-in defaults, such as Latin-1, but for `options`."""
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "MariaDB is not installed: `make test-integration` installs it"
    with _data_folder() as folder:
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=16M"]
        install = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, user=_USER, cwd=folder, check=True, capture_output=True)
        command = [program, *common, "--bind-address=127.0.0.1", f"--port={(port := free_port())}"]
        command += [f"--socket={folder}/socket", f"--log-error={folder}/log", "--default-time-zone=+08:00"]
        command += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync", *options]
        with subprocess.Popen(command, user=_USER, cwd=folder, stderr=subprocess.DEVNULL) as process:
            try:
                while not _answers(port):
                    assert process.poll() is None, Path(folder, "log").read_text()
                    time.sleep(0.1)
                yield DatabaseServer("mysql", port, "root", "mysql")
            finally:
                process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _answers(port):
    try:
        pymysql.connect(host="127.0.0.1", port=port, user="root").close()
    except pymysql.OperationalError:
        return False
    return True


@contextmanager
def _data_folder():
    with TemporaryDirectory() as folder:
        if _USER:
            shutil.chown(folder, _USER)
        yield folder
