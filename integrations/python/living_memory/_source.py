"""Telling whether the source of `tables` is paths or records."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from ._errors import wrong_type

WANTED = "a path, a list of paths, or an iterable of dicts or of JSON texts"


def paths_or_records(source: Any) -> list[str] | Iterator[object]:
    """Return the paths as a list, or else an iterator over the records."""
    if isinstance(source, str) and _opens_a_container(source) and not os.path.exists(source):
        raise TypeError(f"source must be {WANTED}; put one JSON text in a list")
    if isinstance(source, str | os.PathLike):
        return [os.fsdecode(source)]
    if isinstance(source, Mapping | bytes | bytearray):
        raise TypeError(f"source must be {WANTED}; put one {type(source).__name__} in a list")
    # Going through a data frame gives the names of its columns, or the columns.
    if hasattr(source, "columns"):
        raise TypeError(
            f"source must be {WANTED}, not a {type(source).__name__}; "
            "pass its column of JSON texts, or its rows as dicts"
        )
    try:
        items = iter(source)
    except TypeError:
        raise wrong_type("source", WANTED, source) from None

    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    if first and (_is_path(first[0]) or _are_missing_paths(source)):
        return [_path(index, item) for index, item in enumerate(items)]
    return items


def _path(index: int, item: object) -> str:
    if not isinstance(item, str | os.PathLike):
        raise wrong_type(f"source: item {index}", "a path, as the first is", item)
    return os.fsdecode(item)


def _is_path(item: object) -> bool:
    if isinstance(item, str):
        return os.path.exists(item) and not (_opens_a_container(item) and _is_json(item))
    return isinstance(item, os.PathLike)


def _are_missing_paths(source: object) -> bool:
    """Whether no item of a list could be a record, so that a missing file is the likelier fault."""
    return isinstance(source, list | tuple | set) and all(map(_may_be_path, source))


def _may_be_path(item: object) -> bool:
    if isinstance(item, str):
        return bool(item.strip()) and not _opens_a_container(item) and not _is_json(item)
    return isinstance(item, os.PathLike)


def _opens_a_container(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith(("{", "["))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
