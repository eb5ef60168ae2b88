import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from thresher.errors import NotFoundError, ThresherError
from thresher.spark.jvm import class_archive
from thresher.spark.session import one_line_errors, spark_session
from thresher.tables.frames import mapped
from thresher.tables.schemas import SCHEMAS
from thresher.translation import CHINESE

# In a process of its own, as it must have a JVM of its own.
OWN_JVM = """
import json, sys
from pathlib import Path
from thresher.spark.jvm import Jvm
jvm = Jvm.start("local[1]", Path(sys.argv[1], "spark.log"))
jvm.add_jars([Path(sys.argv[1], "added.jar")])
java = jvm.gateway.jvm
found = {
    "settings": [jvm.setting(f"spark.{key}") for key in ("master", "driver.memory", "unheard.of")],
    "added": java.Thread.currentThread().getContextClassLoader().getResource("marker.txt") is not None,
    "options": str(java.java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()),
}
jvm.close()
print(json.dumps(found | {"exit": jvm.gateway.proc.poll()}))
"""


def test_a_launched_jvm_takes_settings_jars_and_the_class_archive_and_ends(tmp_path):
    with ZipFile(tmp_path / "added.jar", "w") as jar:
        jar.writestr("marker.txt", "")
    environment = os.environ | {"PYSPARK_SUBMIT_ARGS": "--conf spark.driver.memory=600m pyspark-shell"}
    found = json.loads(subprocess.check_output([sys.executable, "-c", OWN_JVM, tmp_path], env=environment))
    assert (f"-XX:SharedArchiveFile={class_archive()}" in found.pop("options")) == class_archive().exists()
    assert found == {"settings": ["local[1]", "600m", ""], "added": True, "exit": 0}


def test_another_thread_gets_the_same_session(spark, tmp_path):
    def session():
        with spark_session("local[2]", tmp_path / "spark.log") as same:
            return same

    with ThreadPoolExecutor() as pool:
        assert pool.submit(session).result().sparkContext is spark.sparkContext


def test_python_workers_import_from_no_archive(spark):
    (paths,) = spark.sparkContext.parallelize([0], 1).map(lambda _: __import__("sys").path).collect()
    assert not [path for path in paths if path.endswith(("pyspark.zip", ".jar"))]


def test_an_error_on_an_executor_can_be_translated(spark, tmp_path):
    def work(_):
        raise NotFoundError("there is no article at {url}", url="{0}\n港")

    with pytest.raises(ThresherError) as raised, one_line_errors(log := tmp_path / "spark.log"):
        mapped(spark.range(1), work, SCHEMAS["ranks"]).collect()
    assert CHINESE.translate(str(raised.value)) == f"没有这篇文章：{{0}}\n港（详见 {log}）"


def test_a_connection_that_ctrl_c_broke_is_no_failure_of_spark(tmp_path):
    with pytest.raises(KeyboardInterrupt), one_line_errors(tmp_path / "spark.log"):
        try:
            raise KeyboardInterrupt
        finally:
            raise BrokenPipeError
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:  # the caller's own, before it called Spark
        with pytest.raises(ThresherError, match="Spark failed"), one_line_errors(tmp_path / "spark.log"):
            raise BrokenPipeError from None
