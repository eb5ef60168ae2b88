"""The driver's JVM, before it has a SparkContext. All that leans on PySpark's developer interface is here."""

import os
import shlex
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from signal import SIGINT, SIGTERM
from threading import current_thread, main_thread
from typing import Any, Self

import pyspark
from pyspark import SparkConf
from pyspark.java_gateway import launch_gateway
from xxhash import xxh64_hexdigest

from thresher.java import java_home
from thresher.spark.jars import CORE_JARS

LOOPBACK = "127.0.0.1"
_LOCAL_CORES = 8  # each fetch task takes some 350 MB; spark.master asks for more
_LOG_BYTES = 10_000_000


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def class_archive() -> Path:
    """Where `thresher setup` keeps the JVM's loaded classes. They fit only this Java and these very jars."""
    made_for = (java_home() / "bin" / "java", Path(pyspark.__file__))
    key = xxh64_hexdigest(repr([(path, path.stat().st_mtime) for path in made_for]).encode())
    return CORE_JARS.folder.with_name(f"{CORE_JARS.folder.name}-{key}.jsa").absolute()


@dataclass(frozen=True)
class Jvm:
    gateway: Any

    @classmethod
    def start(cls, master: str, log: Path, *options: str) -> Self:
        """Join the one that `spark-submit` started, or launch one with these options and its output in the log."""
        log.parent.mkdir(parents=True, exist_ok=True)
        if is_submitted():
            return cls(launch_gateway())  # type: ignore[no-untyped-call]
        conf = _launch_settings(master or f"local[{min(os.cpu_count() or 1, _LOCAL_CORES)}]", *options)
        os.environ |= {"JAVA_HOME": str(java_home()), "PYSPARK_DRIVER_PYTHON": sys.executable, "MALLOC_ARENA_MAX": "2"}
        os.environ.setdefault("SPARK_LAUNCHER_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        mode = "w" if log.exists() and log.stat().st_size > _LOG_BYTES else "a"
        with log.open(mode) as file, _children_ignoring_sigterm(), _signals_deferred():
            return cls(launch_gateway(conf, {"stdout": file, "stderr": file}))  # type: ignore[no-untyped-call]

    def setting(self, key: str) -> str:
        """What `spark-submit` was given, or else nothing."""
        return str(self.gateway.jvm.System.getProperty(key, ""))

    def add_jars(self, jars: Iterable[Path]) -> None:
        """For the driver, whose class path `spark.jars` no longer changes once the JVM runs."""
        jvm = self.gateway.jvm
        for jar in jars:
            jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar.as_uri()))

    def close(self) -> None:
        """Wait until it has ended, which it does when its input closes."""
        self.gateway.proc.communicate()


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Act on a signal once Spark is up, since a JVM that is left half launched never ends."""
    received: list[int] = []
    numbers = (SIGINT, SIGTERM) if current_thread() is main_thread() else ()  # no signal interrupts another thread
    handlers = {it: signal.signal(it, lambda number, _: received.append(number)) for it in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for signalled in received:
            signal.raise_signal(signalled)


@contextmanager
def _children_ignoring_sigterm() -> Iterator[None]:
    """A service manager signals every process, and the JVM must live until we end."""
    launching = [current_thread()]
    os.register_at_fork(after_in_child=lambda: current_thread() in launching and signal.signal(SIGTERM, signal.SIG_IGN))
    try:
        yield
    finally:
        launching.clear()  # which switches off the hook, as it cannot be removed


def _launch_settings(master: str, *options: str) -> SparkConf:
    jars = list(map(str, CORE_JARS.install()))
    settings = CORE_JARS.settings() | {"spark.master": master, "spark.driver.extraClassPath": os.pathsep.join(jars)}
    if is_local(master):
        os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)  # spares Spark a look-up of this machine's name
    else:
        settings["spark.jars"] = ",".join(jars)
    if (archive := class_archive()).exists():
        options += (f"-XX:SharedArchiveFile={archive}",)
    settings["spark.driver.extraJavaOptions"] += f" {shlex.join(options)}"
    return SparkConf(loadDefaults=False).setAll(list(settings.items()))
