"""The tables of an analyst, on Spark.

Each partition gives the shape of its records, and the shapes are merged. Then each partition is
converted, once, into rows that hold a list of rows for every table. A table is one such column, unfolded.
"""

import dataclasses
import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from .._errors import NonConformingInputError, wrong_type
from .._native import Reader, Shape, Table
from .._options import Options, Places, Schema, checked
from . import _frames
from ._summary import Finding, Summary

if TYPE_CHECKING:
    import pyarrow
    from pyspark.sql import DataFrame

logger = logging.getLogger("living_memory.tables")

# Each partition has so many numbers for its rows, and for the order of its bytes.
NUMBERS_OF_PARTITION = 1 << 40
# Spark holds each row whole, so the rows of a portion's tables are shared among rows of about this size.
ROW_BYTES = 1 << 20
CHANGED = "the frame gave other rows when it was read again; pass frame.localCheckpoint()"
SPARK_TYPES = {
    "int64": "bigint",
    "double": "double",
    "bool": "boolean",
    "string": "string",
    "date32[day]": "date",
    "timestamp[us, tz=UTC]": "timestamp_ltz",
}


def tables(
    frame: "DataFrame",
    *,
    name: str,
    path: str | None = None,
    schema: Schema | None = None,
    keep_json: Places | None = None,
    map: Places | None = None,
    no_map: Places | None = None,
    depth: int | None = None,
    separator: str = "_",
    strict: bool = False,
    keep_going: bool = False,
    reliable: bool = False,
) -> "dict[str, DataFrame]":
    """Return what `living_memory.tables` does for the JSON texts in `frame`, as DataFrames.

    `frame` has one column, as `spark.read.text` gives it. A NULL or blank row is passed over. The
    keys are unique and grow in the order of the input, but have gaps.

    The result is kept in the executors, and is lost with one of them. With `reliable`, it is kept
    in the folder given to `SparkContext.setCheckpointDir`. The other options are those of
    `living_memory.tables`.

    Raises `NonConformingInputError` for the first record that is not JSON or fails the schema. Its
    `position` is that of the row in all of `frame`.
    """
    if not isinstance(name, str):
        raise wrong_type("name", "a str", name)
    options = checked(
        name=name,
        path=path,
        schema=schema,
        keep_json=keep_json,
        map=map,
        no_map=no_map,
        depth=depth,
        separator=separator,
        strict=strict,
        keep_going=keep_going,
    )
    texts = _frames.texts_of(frame, "living_memory.spark.tables")
    _frames.check_reliable(frame, reliable)
    reader = Reader(options)
    # This refuses a faulty schema before any job runs. The executors cannot see the schema's file.
    reader.shape_of([], 0)
    options = dataclasses.replace(options, schema=reader.schema, schema_file=None)

    shapes = texts.mapInArrow(partial(_survey, options), _frames.SUMMARY_COLUMNS)
    shape = _frames.summary_of(shapes).shape
    (*empty, catalog), notices, _ = reader.part_of([], shape, 0)
    schemas = [_to_arrow(table).schema for table in empty]
    lists = (f"{_frames.column(index)} {_list_type(it)}" for index, it in enumerate(schemas))
    columns = ", ".join([_frames.SUMMARY_COLUMNS, *lists])
    converted = texts.mapInArrow(partial(_fill, options, shape.save()), columns)
    converted = _frames.pinned(converted, reliable)
    summary = _frames.summary_of(converted)

    _warn(summary.findings, notices)
    frames = {
        table.name: converted.selectExpr(f"inline({_frames.column(index)})").toDF(*arrow.names)
        for index, (table, arrow) in enumerate(zip(empty, schemas))
    }
    return frames | {catalog.name: _catalog(frame, _to_arrow(catalog), summary)}


def _survey(
    options: Options, batches: Iterable["pyarrow.RecordBatch"]
) -> Iterator["pyarrow.RecordBatch"]:
    """Find the shape of one partition, up to its first refusal."""
    reader, summary = Reader(options), Summary()
    bytes_before = _frames.this_partition() * NUMBERS_OF_PARTITION
    for texts in _frames.portions(batches):
        try:
            summary.add(Summary(len(texts), shape=reader.shape_of(texts, bytes_before)))
        except NonConformingInputError as refusal:
            summary.add(Summary(refusal=refusal))
            break
        bytes_before += sum(map(len, texts))
    yield _frames.summary_row(summary)


def _fill(
    options: Options, saved_shape: bytes, batches: Iterable["pyarrow.RecordBatch"]
) -> Iterator["pyarrow.RecordBatch"]:
    """Convert one partition. Its keys depend on nothing but its number and its texts."""
    import pyarrow

    reader, shape, summary = Reader(options), Shape(saved_shape), Summary()
    rows_before = _frames.this_partition() * NUMBERS_OF_PARTITION
    for texts in _frames.portions(batches):
        try:
            read, _, found = reader.part_of(texts, shape, rows_before)
        except ValueError as error:
            raise RuntimeError(CHANGED) from error
        *parts, catalog = map(_to_arrow, read)
        summary.add(_summary_of_portion(len(texts), catalog, found))
        rows_before += max(part.num_rows for part in parts)
        rows = 1 + sum(part.nbytes for part in parts) // ROW_BYTES
        yield _frames.rows_of([_as_lists(part, rows) for part in parts], rows)

    *empty, _ = map(_to_arrow, reader.part_of([], shape, 0)[0])
    list_types = [pyarrow.list_(_row_type(table.schema)) for table in empty]
    yield _frames.summary_row(summary, list_types)


def _summary_of_portion(
    texts: int, catalog: "pyarrow.Table", found: list[tuple[str, int, int | None]]
) -> Summary:
    summary = Summary(texts, filled=dict(enumerate(catalog["count"].to_pylist())))
    for what, count, position in found:
        summary.findings.setdefault(what, Finding(0, position)).count += count
    return summary


def _to_arrow(table: Table) -> "pyarrow.Table":
    import pyarrow

    return pyarrow.RecordBatchReader.from_stream(table).read_all()


def _row_type(schema: "pyarrow.Schema") -> "pyarrow.StructType":
    import pyarrow

    return pyarrow.struct([(_frames.column(at), type) for at, type in enumerate(schema.types)])


def _list_type(schema: "pyarrow.Schema") -> str:
    fields = (f"{field.name}: {SPARK_TYPES[str(field.type)]}" for field in _row_type(schema))
    return f"array<struct<{', '.join(fields)}>>"


def _as_lists(table: "pyarrow.Table", lists: int) -> "pyarrow.ListArray":
    """The rows of `table`, in order, shared evenly among so many `lists`."""
    import pyarrow

    columns = [column.combine_chunks() for column in table.columns]
    rows = pyarrow.StructArray.from_arrays(columns, fields=list(_row_type(table.schema)))
    ends = [table.num_rows * index // lists for index in range(lists + 1)]
    return pyarrow.ListArray.from_arrays(pyarrow.array(ends, "int32"), rows)


def _catalog(frame: "DataFrame", empty: "pyarrow.Table", summary: Summary) -> "DataFrame":
    """The table `_columns`, from that of no records."""
    rows: list[dict[str, Any]] = empty.to_pylist()
    for index, row in enumerate(rows):
        row["count"] = summary.filled.get(index, 0)
    return frame.sparkSession.createDataFrame(type(empty).from_pylist(rows, empty.schema))


def _warn(findings: dict[str, Finding], notices: list[str]) -> None:
    for what, finding in findings.items():
        first = "" if finding.position is None else f"value {finding.position}: "
        logger.warning("%s", f"{first}{what} ({finding.count:,} in all)")
    for notice in notices:
        logger.warning("%s", notice)
