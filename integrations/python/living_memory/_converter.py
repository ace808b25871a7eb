"""Values and a JSON Schema to MTSV sheets."""

import logging
import operator
from collections.abc import Iterable

from ._errors import NonConformingInputError, wrong_type
from ._native import Converter

logger = logging.getLogger(__name__)

# The native converter counts in 64 bits. From any other start, the positions are shifted afterwards.
NATIVE_STARTS = range(2**63)


def convert(values: Iterable[bytes], schema: bytes, start: int = 0) -> str:
    r"""Return the text of the MTSV file that `schema` lays `values` out in.

    Each value is one JSON text in UTF-8, and their positions count from `start`. The schema needs a
    `title`. What a sheet cannot carry, such as a carriage return, is a warning on the logger
    `living_memory._converter`.

    Raises `NonConformingInputError` at the first value that is not JSON or fails the schema, and
    `NonConformingError` if the schema is refused.

    >>> convert([b'{"id": 7}'], b'{"title": "t", "type": "object"}').splitlines()[1:4]
    ['t', '_input value', '0']
    """
    converter = Converter(schema_bytes(schema))
    try:
        start = operator.index(start)
    except TypeError:
        raise wrong_type("start", "an int", start) from None
    try:
        each_value = iter(values)
    except TypeError:
        raise wrong_type("values", "an iterable of bytes", values) from None

    shift = 0 if start in NATIVE_STARTS else start
    try:
        text, not_carried = converter.convert(each_value, start - shift)
    except NonConformingInputError as error:
        # An error of the caller's own iterable has its frames below this one, and stays as it is.
        if error.__traceback__ and not error.__traceback__.tb_next:
            error.position += shift
        raise
    for pointer in not_carried:
        warn_not_carried(shifted_pointer(pointer, shift))
    return _shifted_text(text, shift) if shift else text


def sheets(schema: bytes) -> list[str]:
    """Return the name of every sheet that `schema` can give, in the order of the file.

    Raises `NonConformingError` if the schema is refused.

    >>> sheets(b'{"title": "t", "type": "array", "items": {"type": "number"}}')
    ['t', 't.items']
    """
    return Converter(schema_bytes(schema)).sheets()


def schema_bytes(schema: bytes) -> bytes:
    try:
        return bytes(memoryview(schema))
    except TypeError:
        raise wrong_type("schema", "JSON text as bytes", schema) from None


def warn_not_carried(pointer: str) -> None:
    logger.warning("not carried: %s", pointer)


def shifted_pointer(pointer: str, shift: int) -> str:
    """`pointer` is a JSON string whose first token is the position of a value."""
    position, slash, rest = pointer[2:-1].partition("/")
    return f'"/{int(position) + shift}{slash}{rest}"'


def _shifted_text(text: str, shift: int) -> str:
    lines = []
    for sheet in text.split("\f")[1:]:
        name, header, *records, _ = sheet.split("\n")
        lines += ["\f" + name, header]
        for record in records:
            position, tab, rest = record.partition("\t")
            lines.append(f"{int(position) + shift}{tab}{rest}")
    return "".join(line + "\n" for line in lines)
