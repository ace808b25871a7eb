"""The options of `tables`, checked. They can be pickled, and so sent to Spark's executors."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._errors import wrong_type

StrPath: TypeAlias = str | os.PathLike[str]
Schema: TypeAlias = StrPath | bytes | Mapping[str, Any]
Places: TypeAlias = str | Iterable[str]

# No record has more levels than this, so a greater depth means the same.
MAX_DEPTH = 1000


@dataclass(frozen=True)
class Options:
    name: str | None
    path: str | None
    schema: bytes | None
    schema_file: str | None
    keep_json: tuple[str, ...]
    map: tuple[str, ...]
    no_map: tuple[str, ...]
    depth: int | None
    separator: str
    strict: bool
    keep_going: bool


def checked(
    *,
    name: str | None,
    path: str | None,
    schema: Schema | None,
    keep_json: Places | None,
    map: Places | None,
    no_map: Places | None,
    depth: int | None,
    separator: str,
    strict: bool,
    keep_going: bool,
) -> Options:
    schema_text, schema_file = _text_or_file(schema)
    return Options(
        name=None if name is None else _text("name", name),
        path=None if path is None else _text("path", path),
        schema=schema_text,
        schema_file=schema_file,
        keep_json=_places("keep_json", keep_json),
        map=_places("map", map),
        no_map=_places("no_map", no_map),
        depth=None if depth is None else _depth(depth),
        separator=_text("separator", separator),
        strict=switch("strict", strict),
        keep_going=switch("keep_going", keep_going),
    )


def _text(argument: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(argument, "a str", value)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{argument} has half of a surrogate pair: {value!r}") from None
    return value


def switch(argument: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(argument, "True or False", value)
    return value


def _places(argument: str, value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise wrong_type(argument, "a str or a list of them", value)
    places = [value] if isinstance(value, str) else value
    return tuple(_text(f"each item of {argument}", place) for place in places)


def _depth(value: int) -> int:
    try:
        depth = operator.index(value)
    except TypeError:
        raise wrong_type("depth", "an int", value) from None
    if depth < 0:
        raise ValueError(f"depth cannot be {depth}; 1 gives one table")
    return min(depth, MAX_DEPTH)


def _text_or_file(schema: object) -> tuple[bytes | None, str | None]:
    if schema is None:
        return None, None
    if isinstance(schema, bytes | bytearray):
        return bytes(schema), None
    if isinstance(schema, Mapping):
        try:
            return json.dumps(dict(schema)).encode(), None
        except TypeError as error:
            raise TypeError(f"schema: {error}") from None
    if isinstance(schema, str) and schema.lstrip("\ufeff \t\r\n").startswith("{"):
        return schema.removeprefix("\ufeff").encode(errors="backslashreplace"), None
    if isinstance(schema, str | os.PathLike):
        return None, os.fsdecode(schema)
    raise wrong_type("schema", "a path, a dict or JSON text", schema)
