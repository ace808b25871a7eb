"""The API of the earlier Python package."""

import json
import logging
import pickle
import re
from pathlib import Path

import pytest

from living_memory import NonConformingError, NonConformingInputError, convert, sheets

CASES = sorted((Path(__file__).parents[3] / "conformance").glob("*.jsonl"))
SCHEMA = (
    b'{"title": "t", "type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}}'
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_conformance(case, caplog):
    values, schema = case.read_bytes().split(b"\n")[:-1], case.with_suffix(".schema.json")
    if case.with_suffix(".error").exists():
        wanted = json.loads(case.with_suffix(".error").read_text())
        with pytest.raises(NonConformingError) as raised:
            convert(values, schema.read_bytes())
        # The cases have U+FFFD for a lone surrogate, which Python can keep.
        assert re.sub("[\ud800-\udfff]", "\ufffd", raised.value.pointer) == wanted["pointer"]
        assert getattr(raised.value, "position", None) == wanted["position"]
        return
    assert convert(values, schema.read_bytes()).encode() == case.with_suffix(".mtsv").read_bytes()
    lost = case.with_suffix(".not-carried")
    pointers = lost.read_text().split("\n")[:-1] if lost.exists() else []
    assert caplog.record_tuples == [
        ("living_memory._converter", logging.WARNING, f"not carried: {it}") for it in pointers
    ]


def test_a_long_text_keeps_characters_of_every_width():
    long = "".join(wide * 20_001 for wide in "aé日🙂")
    assert f"\t{long}\n" in convert([json.dumps({"a": long}).encode()], SCHEMA)


def test_many_values_give_each_sheet_once_and_in_order():
    # The last sheet begins with the first value, and the one before it only with the last.
    values = [{"a": f"é{number:040}"} for number in range(30_000)]
    values[0]["a"], values[-1]["b"] = "x\ty", "🙂"
    text = convert([json.dumps(value).encode() for value in values], SCHEMA)
    records, loose, runs = (sheet.splitlines() for sheet in text.split("\f")[1:])
    assert [records[0], loose[0], runs[0]] == ["t", "_instances", "_runs"]
    assert records[3:] == [f"{at}\t{value['a']}" for at, value in enumerate(values)][1:]
    assert loose[2:] == ["29999\t2\t0\t/b\tstring\t🙂"]


def test_a_late_refusal_gives_its_position_and_no_text():
    with pytest.raises(NonConformingInputError) as raised:
        convert([b'{"a": "%040d"}' % number for number in range(30_000)] + [b"{}"], SCHEMA)
    assert raised.value.position == 30_000


def test_no_handler_is_attached():
    names = ["living_memory", "living_memory._converter"]
    assert not any(logging.getLogger(name).handlers for name in names)


def test_any_iterable_of_any_bytes_will_do():
    reused = bytearray(b'{"a": "?"}')

    def values():
        yield memoryview(b'{"a": "x"}')
        for letter in b"yz":
            reused[7] = letter
            yield reused

    assert convert(values(), bytearray(SCHEMA)) == "\ft\n_input value\ta\n0\tx\n1\ty\n2\tz\n"
    assert sheets(schema=SCHEMA) == ["t", "_instances", "_runs"]


@pytest.mark.parametrize("start", [5, -1, 2**64])
def test_positions_count_from_any_start(start, caplog):
    text = convert([b'{"a": "x"}', b'{"a": "\\ry"}'], SCHEMA, start=start)
    assert text == f"\ft\n_input value\ta\n{start}\tx\n{start + 1}\ty\n"
    assert caplog.messages == [f'not carried: "/{start + 1}/a"']
    with pytest.raises(NonConformingInputError) as raised:
        convert([b'{"a": "x"}', b"{"], SCHEMA, start)
    assert raised.value.position == start + 1


def test_a_refusal_can_be_pickled_and_printed():
    with pytest.raises(ValueError) as raised:
        convert([b'{"\\ud800": {"b": 1, "b": 2}}'], SCHEMA, 3)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.position, error.pointer) == (NonConformingInputError, 3, "/\ud800")
    assert str(error) == f'{error.msg}: value 3, "/\\ud800"'


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((7, SCHEMA), "values"),
        ((["{}"], SCHEMA), "values"),
        ((b"{}", SCHEMA), "values"),
        (([], SCHEMA.decode()), "schema"),
        (([], 7), "schema"),
        (([], SCHEMA, 1.0), "start"),
    ],
)
def test_a_wrong_type_names_the_argument(arguments, name):
    with pytest.raises(TypeError, match=f"^{name}"):
        convert(*arguments)
