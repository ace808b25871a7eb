"""The exceptions, and the checks that raise the standard ones."""

import importlib
import json
from types import ModuleType
from typing import Any


class NonConformingError(ValueError):
    """A schema or a value is refused.

    `msg` says why, and `pointer` is the JSON Pointer to the place in it.
    """

    __module__ = "living_memory"

    def __init__(self, msg: str, pointer: str) -> None:
        super().__init__(msg, pointer)
        self.msg = msg
        self.pointer = pointer

    def __str__(self) -> str:
        return f"{self.msg}: the schema, {_quoted(self.pointer)}"


class NonConformingInputError(NonConformingError):
    """A value is refused. `position` is its number among the values."""

    __module__ = "living_memory"

    def __init__(self, msg: str, position: int, pointer: str) -> None:
        super().__init__(msg, pointer)
        self.position = position

    def __str__(self) -> str:
        return f"{self.msg}: value {self.position}, {_quoted(self.pointer)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.msg, self.position, self.pointer), vars(self)


def _quoted(pointer: str) -> str:
    """`pointer` as a JSON string, which can be printed even if it has a lone surrogate."""
    return json.dumps(pointer, ensure_ascii=False).encode(errors="backslashreplace").decode()


def wrong_type(argument: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{argument} must be {wanted}, not {type(value).__name__}")


def extra(name: str, user: str) -> ModuleType:
    """Import the package `name`, which the extra of the same name installs and `user` needs."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        advice = f"{user} needs {name}; install it with: pip install 'living-memory[{name}]'"
        raise ModuleNotFoundError(advice, name=name) from None
