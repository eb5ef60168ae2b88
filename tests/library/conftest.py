"""Each test runs on SQLite and on a real PostgreSQL, which is started for them on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from thresher.library.database import Database

_NAMES = (f"library_{number}" for number in itertools.count())


@pytest.fixture(scope="package")
def postgresql():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "PostgreSQL is not installed: `make test` installs it"
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=editor", "--encoding=UTF8", "--no-locale", "--no-sync")
        # A zone that is not UTC shows up any time that is stored in the wrong one.
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off -c timezone=Asia/Shanghai"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        yield f"postgresql://editor@127.0.0.1:{port}"
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def library_url(request, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/library.sqlite"
    server, name = request.getfixturevalue("postgresql"), next(_NAMES)
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture
def database(library_url):
    with Database(library_url) as database:
        database.upgrade()
        yield database
