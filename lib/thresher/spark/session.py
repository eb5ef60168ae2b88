"""The Spark session: the one that `spark-submit` prepared, or our own with its log in a file."""

import atexit
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import SparkSession

from thresher.errors import ThresherError, full_disk, noted_message
from thresher.messages import msg
from thresher.s3 import S3
from thresher.spark.cluster import await_executors, ship_code
from thresher.spark.jars import S3_JARS
from thresher.spark.jvm import LOOPBACK, Jvm, is_local, is_submitted


@contextmanager
def spark_session(master: str, log: Path, tables_path: str = "") -> Iterator[SparkSession]:
    """Yield the process's session, and turn Spark's failures into one line."""
    with one_line_errors(log):
        s3 = S3.of(tables_path)
        if running := _running():
            _check_fit(running, master, s3)
        yield running or start_session(Jvm.start(master, log), master, s3)


def is_cluster(master: str, log: Path) -> bool:
    """Whether the session is, or would be, on a cluster. It is not started to find out."""
    if running := _running():
        master = str(running.sparkContext.master)
    elif not master and is_submitted():
        master = Jvm.start(master, log).setting("spark.master")
    return not is_local(master or "local")


@contextmanager
def one_line_errors(log: Path) -> Iterator[None]:
    callers = sys.exception()
    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        # Py4J answers Ctrl-C by closing its connections, even one that has just opened.
        if any(isinstance(it, KeyboardInterrupt) for it in _raised_since(callers, error)):
            raise KeyboardInterrupt from None
        with suppress(OSError), log.open("a") as file:
            print(error, file=file)
        raise ThresherError("{cause} (see {log})", cause=full_disk(error) or _cause(error), log=log) from error


def start_session(jvm: Jvm, master: str, s3: S3 | None = None) -> SparkSession:
    scratch = Path(tempfile.mkdtemp(prefix="thresher-"))
    atexit.register(shutil.rmtree, scratch)
    master = master or jvm.setting("spark.master")
    conf = SparkConf().setAppName("thresher").setMaster(master)
    defaults = {"spark.sql.warehouse.dir": scratch.as_uri()}
    if is_local(master):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        defaults |= {"spark.driver.host": LOOPBACK, "spark.python.daemon.module": "thresher.spark.python_daemon"}
    if s3:  # under `spark-submit` the JVM runs before tables.path is known
        jvm.add_jars(jars := S3_JARS.install())
        conf.set("spark.jars", ",".join(filter(None, [jvm.setting("spark.jars"), *map(Path.as_uri, jars)])))
        defaults |= S3_JARS.settings() | s3.spark_settings()
    conf.setAll([(key, jvm.setting(key) or value) for key, value in defaults.items()])

    on_interrupt = signal.getsignal(signal.SIGINT)
    context = SparkContext(conf=conf, gateway=jvm.gateway)
    if signal.getsignal(signal.SIGINT) != on_interrupt:  # on the main thread, PySpark sets a handler of its own
        signal.signal(signal.SIGINT, on_interrupt)
    spark = SparkSession.builder.getOrCreate()
    if not is_local(master):
        ship_code(context, scratch)
        await_executors(spark)
    if s3:
        # These travel with each task. `spark.executorEnv` would show them in Spark's pages and event logs.
        context.environment |= s3.variables()
    if not jvm.setting("spark.sql.shuffle.partitions"):
        spark.conf.set("spark.sql.shuffle.partitions", max(2, context.defaultParallelism))
    return spark


def _running() -> SparkSession | None:
    try:
        return SparkSession.active()
    except PySparkRuntimeError:
        return None


def _check_fit(spark: SparkSession, master: str, s3: S3 | None) -> None:
    """A process has one session, and an earlier call may have started it for another workspace."""
    context = spark.sparkContext
    if master not in ("", context.master) and not (is_local(master) and is_local(str(context.master))):
        raise ThresherError(
            "this process already runs Spark on {master}: use {wanted} from another process",
            master=context.master,
            wanted=master,
        )
    if s3 and not s3.variables().items() <= context.environment.items():
        raise ThresherError("this process already runs Spark without this S3 store: use it from another process")


def _raised_since(earlier: BaseException | None, error: BaseException | None) -> Iterator[BaseException]:
    while error is not None and error is not earlier:
        yield error
        error = error.__context__


def _cause(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    deepest = next(
        (line for line in reversed(lines) if re.match(r"(Caused by: |: )?[\w.]+(Error|Exception): ", line)), lines[0]
    )
    return noted_message(str(error)) or msg("Spark failed: {cause}", cause=deepest[:300])
