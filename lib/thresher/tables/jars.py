"""Getting the Delta and GraphFrames jars, once, by their Maven coordinates."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from filelock import FileLock
from xxhash import xxh64_hexdigest

from thresher.errors import ThresherError
from thresher.files import numbered_lines, read_text
from thresher.java import java_home
from thresher.shipped import CONF, cache_folder

SPARK_DEFAULTS = CONF / "spark-defaults.conf"
_MIRROR_VARIABLE = "DEFAULT_ARTIFACT_REPOSITORY"  # Spark's own
_LIST_JARS = "from pyspark import SparkContext; print(SparkContext().getConf().get('spark.repl.local.jars'))"


def spark_defaults() -> dict[str, str]:
    pairs = (line.split(maxsplit=1) for _, line in numbered_lines(read_text(SPARK_DEFAULTS)))
    return dict(map(tuple, pairs))  # type: ignore[arg-type]


def jar_folder() -> Path:
    return cache_folder() / "jars" / xxh64_hexdigest(spark_defaults()["spark.jars.packages"].encode())


def install_jars(again: bool = False) -> list[Path]:
    """Resolve the jars as `spark-submit` will, which fills Ivy's cache for it, and keep copies for our own sessions."""
    folder = jar_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if again or not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, "jars")
                draft.mkdir()
                for jar in _resolve(Path(scratch)):
                    shutil.copy(jar, draft)
                if not folder.exists():
                    draft.rename(folder)
    return sorted(folder.glob("*.jar"))


def maven_mirror(settings_file: Path) -> str | None:
    """The mirror of Maven's central repository that the user's Maven settings name."""
    if not settings_file.is_file():
        return None
    try:
        mirrors = ElementTree.parse(settings_file).findall("{*}mirrors/{*}mirror")
    except ElementTree.ParseError as error:
        raise ThresherError(f"{settings_file} is not valid XML: {error}") from None
    for mirror in mirrors:
        covered = {name.strip() for name in mirror.findtext("{*}mirrorOf", "").split(",")}
        if covered & {"*", "external:*", "central"} and "!central" not in covered:
            return mirror.findtext("{*}url", "").strip()
    return None


def _resolve(scratch: Path) -> list[Path]:
    from pyspark.find_spark_home import _find_spark_home

    environment = os.environ | {
        "JAVA_HOME": str(java_home()),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    if mirror := os.environ.get(_MIRROR_VARIABLE) or maven_mirror(Path.home() / ".m2" / "settings.xml"):
        environment[_MIRROR_VARIABLE] = mirror
    script = scratch / "list_jars.py"
    script.write_text(_LIST_JARS)
    command = [f"{_find_spark_home()}/bin/spark-submit", "--properties-file", str(SPARK_DEFAULTS), str(script)]  # type: ignore[no-untyped-call]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        log = cache_folder() / "setup.log"
        log.write_text(result.stderr)
        raise ThresherError(
            f"the Delta and GraphFrames jars could not be downloaded (see {log}): check the network, "
            f"or name a Maven mirror in {_MIRROR_VARIABLE} or ~/.m2/settings.xml"
        )
    return [Path(unquote(urlsplit(jar).path)) for jar in result.stdout.splitlines()[-1].split(",")]
