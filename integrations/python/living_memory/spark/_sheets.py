"""The sheets of a schema, on Spark.

Each partition is converted once, with positions that count from its own start. The starts are known
after that, and are added when a sheet is read.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from .._converter import logger, schema_bytes, warn_not_carried
from .._errors import NonConformingInputError
from .._native import Converter
from . import _frames
from ._summary import MAX_REPORTS, Summary

if TYPE_CHECKING:
    from pyarrow import RecordBatch
    from pyspark.sql import DataFrame

# The columns with the place of a sheet, and with some of its records as MTSV has them.
PLACE, RECORDS = _frames.column(0), _frames.column(1)


def convert(frame: "DataFrame", schema: bytes, *, reliable: bool = False) -> "dict[str, DataFrame]":
    """Return each sheet that `living_memory.convert` would give for the JSON texts in `frame`.

    `frame` has one column, as `spark.read.text` gives it. A NULL or blank row is passed over, and has
    no position. `_input value` is an integer that counts over the whole input, and every other field
    is the text that the sheet has. Names that clash get a suffix, such as `_2`.

    `reliable` is as for `living_memory.spark.tables`.

    Raises `NonConformingInputError` at the first value that is not JSON or fails the schema, and
    `NonConformingError` if the schema is refused.
    """
    schema = schema_bytes(schema)
    texts = _frames.texts_of(frame, "living_memory.spark.convert")
    _frames.check_reliable(frame, reliable)
    # This refuses a faulty schema before any job runs.
    Converter(schema)

    columns = f"{_frames.SUMMARY_COLUMNS}, {PLACE} int, {RECORDS} string"
    converted = _frames.pinned(texts.mapInArrow(partial(_convert, schema), columns), reliable)
    summary = _frames.summary_of(converted)

    for pointer in summary.not_carried:
        warn_not_carried(pointer)
    if rest := summary.not_carried_count - len(summary.not_carried):
        logger.warning("%d more strings or names were not carried", rest)
    places = sorted(summary.sheets)
    names = _distinct(summary.sheets[place][0] for place in places)
    return {name: _sheet(converted, place, summary) for name, place in zip(names, places)}


def _convert(schema: bytes, batches: Iterable["RecordBatch"]) -> Iterator["RecordBatch"]:
    """Convert one partition, up to its first refusal."""
    import pyarrow

    converter, summary = Converter(schema), Summary()
    for texts in _frames.portions(batches):
        values = [text for text in texts if text.strip(b" \t\r\n")]
        try:
            sheets, not_carried = converter.convert_apart(values, summary.texts)
        except NonConformingInputError as refusal:
            summary.refusal = refusal
            break
        summary.texts += len(values)
        summary.sheets |= {place: (name, header) for place, name, header, _ in sheets}
        summary.not_carried = (summary.not_carried + not_carried)[:MAX_REPORTS]
        summary.not_carried_count += len(not_carried)
        places = pyarrow.array([place for place, *_ in sheets], "int32")
        records = pyarrow.array([records for *_, records in sheets], "string")
        yield _frames.rows_of([places, records], len(sheets))
    yield _frames.summary_row(summary, ["int32", "string"])


def _sheet(converted: "DataFrame", place: int, summary: Summary) -> "DataFrame":
    from pyspark.sql import functions

    _, header = summary.sheets[place]
    starts = (summary.starts.get(partition, 0) for partition in range(max(summary.starts) + 1))
    start = functions.split(functions.lit(",".join(map(str, starts))), ",")
    records = converted.where(f"{PLACE} = {place}").select(
        start[functions.col("partition")].cast("bigint").alias("start"),
        functions.explode(functions.split(RECORDS, "\n")).alias("record"),
    )
    fields = records.select("start", functions.split("record", "\t").alias("fields"))
    others = (f"fields[{index}]" for index in range(1, len(header)))
    return fields.selectExpr("start + CAST(fields[0] AS bigint)", *others).toDF(*_distinct(header))


def _distinct(names: Iterable[str]) -> list[str]:
    """Number each name that an earlier one has, in any letter case, since Spark ignores that."""
    wanted = list(names)
    taken = {name.casefold() for name in wanted}
    met, distinct = set(), []
    for name in wanted:
        own, number = name, 1
        while name.casefold() in met and own.casefold() in taken:
            number += 1
            own = f"{name}_{number}"
        met.add(name.casefold())
        taken.add(own.casefold())
        distinct.append(own)
    return distinct
