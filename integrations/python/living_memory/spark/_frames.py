"""The steps that `tables` and `convert` share, in the driver and in the executors."""

import pickle
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .._errors import extra, wrong_type
from .._options import switch
from ._summary import Summary

if TYPE_CHECKING:
    from pyarrow import RecordBatch
    from pyspark.sql import DataFrame

# Every frame that a partition gives begins with these. The summary is in one row, and else NULL.
SUMMARY_COLUMNS = "partition int, summary binary"
# A batch of Spark's may have 10,000 texts of any size. They are worked on in portions of about this.
PORTION_BYTES = 16 << 20
ONE_TEXT_A_ROW = (
    "Each row must be one JSON text. Read JSON Lines by lines, and other files with wholetext=True."
)


def texts_of(frame: "DataFrame", user: str) -> "DataFrame":
    """The one column of `frame`, as bytes. `user` names the function that was called."""
    extra("pyspark", user)
    extra("pyarrow", user)
    from pyspark.sql import DataFrame, functions, types

    if not isinstance(frame, DataFrame):
        raise wrong_type("frame", "a Spark DataFrame", frame)
    columns = frame.schema.fields
    if len(columns) != 1 or not isinstance(
        columns[0].dataType, types.StringType | types.BinaryType
    ):
        raise TypeError(
            f"frame must have one column of JSON texts, not {frame.schema.simpleString()}; "
            "read the files with spark.read.text, or select that column"
        )
    if frame.isStreaming:
        raise TypeError("frame must not be a stream; call this for each batch, in foreachBatch")
    return frame.toDF("text").select(functions.col("text").cast("binary").alias("text"))


def check_reliable(frame: "DataFrame", reliable: object) -> None:
    if switch("reliable", reliable) and not frame.sparkSession.sparkContext.getCheckpointDir():
        raise ValueError("reliable needs a folder; call spark.sparkContext.setCheckpointDir first")


def pinned(frame: "DataFrame", reliable: bool) -> "DataFrame":
    """Compute `frame` now, and never again: another run might give its rows other keys."""
    return frame.checkpoint() if reliable else frame.localCheckpoint()


def summary_of(frame: "DataFrame") -> Summary:
    """Merge the summaries of all partitions in an executor, and raise the first refusal."""
    summaries = frame.where("summary IS NOT NULL").select("partition", "summary")
    in_order = summaries.repartition(1).sortWithinPartitions("partition")
    (row,) = in_order.mapInArrow(_merge, "summary binary").collect() or [None]
    summary: Summary = pickle.loads(row.summary) if row else Summary()
    if summary.refusal:
        if summary.refusal.msg.startswith("not JSON"):
            summary.refusal.add_note(ONE_TEXT_A_ROW)
        raise summary.refusal
    return summary


def _merge(batches: Iterable["RecordBatch"]) -> Iterator["RecordBatch"]:
    import pyarrow

    merged = Summary()
    for batch in batches:
        for partition, summary in zip(batch[0].to_pylist(), batch[1].to_pylist()):
            merged.starts[partition] = merged.texts
            merged.add(pickle.loads(summary))
    yield pyarrow.record_batch({"summary": [pickle.dumps(merged)]})


def this_partition() -> int:
    from pyspark import TaskContext

    context = TaskContext.get()
    assert context, "this runs only in a task"
    return int(context.partitionId())


def portions(batches: Iterable["RecordBatch"]) -> Iterator[list[bytes]]:
    """The texts of a partition, with an empty one for each NULL."""
    for batch in batches:
        rows = max(1, batch.num_rows * PORTION_BYTES // max(batch.nbytes, 1))
        for start in range(0, batch.num_rows, rows):
            yield [text or b"" for text in batch[0].slice(start, rows).to_pylist()]


def summary_row(summary: Summary, others: "Iterable[object]" = ()) -> "RecordBatch":
    """The row with this partition's `summary`. Columns of the `others` types follow, and are NULL."""
    import pyarrow

    own = [pyarrow.array([this_partition()], "int32"), pyarrow.array([pickle.dumps(summary)])]
    return batch_of([*own, *(pyarrow.nulls(1, of_type) for of_type in others)])


def rows_of(columns: "list[object]", rows: int) -> "RecordBatch":
    """So many `rows` of these `columns`, after this partition's number and no summary."""
    import pyarrow

    own = [pyarrow.array([this_partition()] * rows, "int32"), pyarrow.nulls(rows, "binary")]
    return batch_of([*own, *columns])


def batch_of(columns: "list[object]") -> "RecordBatch":
    """The columns get the names that `SUMMARY_COLUMNS` and `column` give them."""
    import pyarrow

    names = ["partition", "summary", *map(column, range(len(columns) - 2))]
    return pyarrow.record_batch(columns, names=names)


def column(index: int) -> str:
    """Names from the data are given only at the very end, so that Spark never has to parse one."""
    return f"c{index}"
