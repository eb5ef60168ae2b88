"""Spark jobs that must not outlive their caller: the program may go on, and no longer hold the right to write."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar
from uuid import uuid4

from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

Argument = TypeVar("Argument")


@contextmanager
def cancelled_on_error(spark: SparkSession) -> Iterator[None]:
    """Ctrl-C ends only the wait for a job, so the job is cancelled too."""
    context, tag = spark.sparkContext, uuid4().hex
    context.addJobTag(tag)
    try:
        yield
    except BaseException:
        with suppress(Py4JError, ConnectionError):  # the JVM's death may be the error
            context.cancelJobsWithTag(tag)
        raise
    context.removeJobTag(tag)


@contextmanager
def in_background(spark: SparkSession, work: Callable[[Argument], None], argument: Argument) -> Iterator[None]:
    """Do the work on another thread. The block ends when both have, and fails if either does."""
    context, tag = spark.sparkContext, uuid4().hex

    def tagged() -> None:
        context.addJobTag(tag)
        work(argument)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(tagged)
        try:
            yield
            running.result()
        finally:
            with suppress(Py4JError, ConnectionError):
                while not running.done():  # it may be between two jobs
                    context.cancelJobsWithTag(tag)
                    wait([running], timeout=0.05)
