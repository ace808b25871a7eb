"""Any JSON as Arrow tables."""

import io
import logging
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import NonConformingInputError, extra
from ._native import Reader
from ._options import Places, Schema, StrPath, checked
from ._source import paths_or_records

if TYPE_CHECKING:
    import pyarrow

logger = logging.getLogger("living_memory.tables")

Record: TypeAlias = Mapping[str, Any] | list[Any] | str | bytes | bytearray


def tables(
    source: StrPath | Iterable[StrPath] | Iterable[Record],
    *,
    name: str | None = None,
    path: str | None = None,
    schema: Schema | None = None,
    keep_json: Places | None = None,
    map: Places | None = None,
    no_map: Places | None = None,
    depth: int | None = None,
    separator: str = "_",
    strict: bool = False,
    keep_going: bool = False,
) -> "dict[str, pyarrow.Table]":
    """Return the tables that an analyst would have designed for `source`, by their names.

    The first has a row for each record, with the members of its objects as columns. Each list, and
    each object whose names are data, is a further table, whose `_parent_row` is the `_row` of the
    row that holds it. The last, `_columns`, describes the others. Whatever you might not expect of
    them is a warning on the logger `living_memory.tables`.

    Args:
        source: A path, a list of paths, or an iterable of dicts or of JSON texts. A path may be that
            of a file, a folder, a bank or a memory home. A text that is an array gives its elements.
        name: The name of the first table. Otherwise it is the first path's stem, or `records`.
        path: A JSON Pointer, such as `/data`, to the list of records in each text or dict.
        schema: A JSON Schema, as a path, a dict or its text. The records are validated against it,
            and every table and column that it names exists even if the data has none.
        keep_json: Places, such as `entries.request`, that stay JSON text in one column.
        map: Places of objects whose names are data, and that become a table.
        no_map: Places of objects whose names are fields, and that become columns.
        depth: How many levels of tables there may be. What lies below stays JSON text.
        separator: What joins the members' names in the name of a table or a column.
        strict: Whether NaN, Infinity and repeated names are refused.
        keep_going: Whether a faulty record is skipped, with a warning.

    Raises:
        NonConformingInputError: A record is not JSON, or fails the schema.
        NonConformingError: The schema is refused.
        OSError: A path cannot be read.

    >>> found = tables([{"id": 1, "items": [{"sku": "tea"}]}], name="orders")
    >>> found["orders_items"].to_pylist()
    [{'_row': 1, '_parent_row': 1, '_root_row': 1, '_index': 0, 'sku': 'tea'}]
    """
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
    # This comes before an iterator is touched, so that nothing is lost to a missing package.
    pyarrow = extra("pyarrow", "living_memory.tables")
    reader = Reader(options)
    given = paths_or_records(source)
    try:
        read, notices = (
            reader.read_paths(given) if isinstance(given, list) else reader.read_records(given)
        )
    except NonConformingInputError as refusal:
        if isinstance(source, io.IOBase) and refusal.msg.startswith("not JSON"):
            refusal.add_note("An open file is read as JSON Lines. If it is not, pass its path.")
        raise
    for notice in notices:
        logger.warning("%s", notice)
    return {table.name: pyarrow.RecordBatchReader.from_stream(table).read_all() for table in read}
