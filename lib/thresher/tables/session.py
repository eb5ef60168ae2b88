"""The Spark session: the one that `spark-submit` prepared, or our own with its log in a file."""

import atexit
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from thresher.errors import ThresherError
from thresher.java import java_home
from thresher.shipped import PACKAGE
from thresher.tables.jars import install_jars, spark_defaults

_LOCAL_CORES = 8  # each fetch task takes some 350 MB; spark.master asks for more
_LOG_BYTES = 10_000_000


@contextmanager
def spark_session(master: str, log: Path) -> Iterator[SparkSession]:
    """Yield the process's session, and turn Spark's failures into one line."""
    try:
        yield SparkSession.getActiveSession() or _start(master, log)
    except (Py4JError, PySparkException, ConnectionError) as error:
        with suppress(OSError), log.open("a") as file:
            print(error, file=file)
        raise ThresherError(f"{_cause(error)} (see {log})") from error


def _start(master: str, log: Path) -> SparkSession:
    log.parent.mkdir(parents=True, exist_ok=True)
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    SparkContext._ensure_initialized(gateway=None if submitted else _launch(master, log))
    conf = SparkConf().setAppName("thresher")
    if master:
        conf.setMaster(master)
    if conf.get("spark.master", "").startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    if not conf.contains("spark.sql.shuffle.partitions"):
        spark.conf.set("spark.sql.shuffle.partitions", max(2, spark.sparkContext.defaultParallelism))
    if not spark.sparkContext.master.startswith("local["):
        _ship_code(spark.sparkContext)
    return spark


def _ship_code(context: SparkContext) -> None:
    """Executors elsewhere need the libraries installed, but get Thresher itself from the driver."""
    scratch = tempfile.mkdtemp(prefix="thresher-")
    atexit.register(shutil.rmtree, scratch)
    context.addPyFile(shutil.make_archive(f"{scratch}/thresher", "zip", PACKAGE.parent, PACKAGE.name))


def _launch(master: str, log: Path) -> object:
    jars = list(map(str, install_jars()))
    settings = spark_defaults() | {"spark.master": master or f"local[{min(os.cpu_count() or 1, _LOCAL_CORES)}]"}
    del settings["spark.jars.packages"]
    settings["spark.driver.extraClassPath"] = os.pathsep.join(jars)
    if settings["spark.master"].startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    else:
        settings["spark.jars"] = ",".join(jars)
    os.environ |= {"JAVA_HOME": str(java_home()), "PYSPARK_DRIVER_PYTHON": sys.executable, "MALLOC_ARENA_MAX": "2"}
    with log.open("w" if log.exists() and log.stat().st_size > _LOG_BYTES else "a") as file:
        conf = SparkConf(loadDefaults=False).setAll(list(settings.items()))
        return launch_gateway(conf, {"stdout": file, "stderr": file})  # type: ignore[no-untyped-call]


def _cause(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    if any("No space left on device" in line for line in lines):
        return "the disk is full: free some space and run again, as nothing is lost"
    marker = f"{ThresherError.__name__}: "
    ours = next((line.partition(marker)[2] for line in lines if marker in line), None)
    deepest = next(
        (line for line in reversed(lines) if re.match(r"(Caused by: |: )?[\w.]+(Error|Exception): ", line)), lines[0]
    )
    return ours or f"Spark failed: {deepest[:300]}"
