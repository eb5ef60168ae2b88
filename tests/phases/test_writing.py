"""Tables that Arrow, deltalake and Spark's Delta all write, as each of them reads them."""

import pytest
from pyspark.errors import PythonException

from thresher.errors import ThresherError
from thresher.phases.job import open_job
from thresher.phases.links import drop_links
from thresher.tables.schemas import SCHEMAS


@pytest.fixture
def frames(workspace):
    with open_job(workspace, creates=True) as job:
        yield job.frames


def links(frames, number):
    columns = [f"{number}L AS round", f"{number}L AS source_id", "id AS target_id"]
    return frames.spark.range(2).selectExpr(*columns, "'甲' AS source", "'乙' AS target", "'' AS anchor")


def test_both_readers_agree_after_a_checkpoint_a_merge_and_a_cleaned_log(frames):
    store = frames.store
    for number in (1, 2, 3):
        frames.write("linkdb", links(frames, number), round_number=number)
    drop_links(frames, frames.spark.range(2, 3))
    store.table("linkdb").create_checkpoint()
    store.table("linkdb").alter.set_table_properties({"delta.logRetentionDuration": "interval 0 seconds"})
    store.table("linkdb").cleanup_metadata()
    frames.write("linkdb", links(frames, 4), round_number=4)
    drop_links(frames, frames.spark.range(1, 2))

    expected = [(3, 0), (3, 1), (4, 0), (4, 1)]
    by_spark = frames.spark.read.format("delta").load(frames.location("linkdb")).collect()
    for rows in (by_spark, store.rows("SELECT * FROM linkdb"), frames.table("linkdb").collect()):
        assert sorted((row["source_id"], row["target_id"]) for row in rows) == expected
    assert [row["round"] for row in frames.table("linkdb", after_round=3).collect()] == [4, 4]
    assert store.last_round("linkdb") == 4


def test_a_write_counts_whole_and_once_or_not_at_all(frames):
    def fails_in_one_task(batches):
        for batch in batches:
            yield batch
            assert 1 not in batch["target_id"].to_pylist()

    store, before = frames.store, frames.store.state(*SCHEMAS)
    with pytest.raises(PythonException):
        frames.write("linkdb", links(frames, 1), fails_in_one_task, round_number=1)
    frames.write("linkdb", links(frames, 1).where("false"))
    assert store.state(*SCHEMAS) == before

    frames.write("linkdb", links(frames, 1).where("false"), round_number=1)
    with pytest.raises(ThresherError, match="another crawl has written round 1"):
        frames.write("linkdb", links(frames, 1), round_number=1)
    assert (store.last_round("linkdb"), store.count("linkdb")) == (1, 0)
