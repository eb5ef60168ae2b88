"""Imports point one way, and the light commands stay light."""

import ast
import subprocess
import sys

import pytest

from thresher.shipped import PACKAGE

PURE = {"web", "page", "topic"}
BELOW_THE_PHASES = PURE | {"tables", "search", "library", "plugins", "crawler"}
# Any package may also import the modules at the top, such as settings and errors.
MAY_IMPORT = {
    "web": set(),
    "page": set(),
    "topic": set(),
    "demo": set(),
    "tables": {"web"},
    "spark": set(),
    "search": PURE | {"spark", "library"},
    "library": PURE | {"tables"},
    "exports": PURE | {"tables", "library", "crawler"},
    "plugins": {"page"},
    "crawler": PURE | {"plugins", "tables", "library"},
    "reports": BELOW_THE_PHASES,
    "phases": BELOW_THE_PHASES | {"spark"},
    "delivery": BELOW_THE_PHASES | {"reports", "exports"},
    "api": BELOW_THE_PHASES | {"delivery", "reports", "exports", "phases", "spark"},
    "console": BELOW_THE_PHASES | {"api", "delivery", "reports", "exports"},
    "cli": BELOW_THE_PHASES | {"api", "reports", "exports", "phases", "console", "demo", "spark"},
}
SPARK = ("pyspark", "delta.", "graphframes", "thresher.tables.frames", "thresher.spark.session")


def imports(package):
    for path in (PACKAGE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_package_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == MAY_IMPORT.keys()


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    used = {name.split(".")[1] for name in imports(package) if name.startswith("thresher.")}
    assert used & MAY_IMPORT.keys() <= MAY_IMPORT[package] | {package}


@pytest.mark.parametrize("package", sorted(MAY_IMPORT.keys() - {"phases", "tables", "spark"}))
def test_only_phases_tables_and_the_session_know_spark(package):
    assert [name for name in imports(package) if name.startswith(SPARK)] == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "thresher", "--help"]
    loaded = {
        line.rpartition("|")[2].strip() for line in subprocess.getoutput(subprocess.list2cmdline(command)).splitlines()
    }
    assert "click" in loaded
    assert not loaded & {"pyspark", "numpy", "pyarrow", "requests", "opensearchpy", "sqlalchemy", "fastapi"}
