"""`tables`, in one process."""

import collections
import datetime
import enum
import gzip
import json
import random
import types

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

from living_memory import NonConformingError, NonConformingInputError, tables

INTEGER_ID = {"properties": {"id": {"type": "integer"}}}


def test_every_kind_of_source_gives_the_command_s_tables(orders, texts, tmp_path, command):
    file = tmp_path / "orders.jsonl"
    file.write_text("\n".join(texts))
    packed = tmp_path / "folder" / "orders.json.gz"
    packed.parent.mkdir()
    packed.write_bytes(gzip.compress(json.dumps(orders, indent=1).encode()))
    command("tables", file, tmp_path / "out", "--to=parquet")
    command(file, tmp_path / "bank")
    wanted = {it.stem: pyarrow.parquet.read_table(it) for it in tmp_path.glob("out/*.parquet")}
    assert len(wanted) == 6

    paths = [file, str(file), [file], [str(file)], tmp_path.glob("*.jsonl"), packed.parent]
    records = [orders, iter(orders), texts, map(str.encode, texts), [orders], file.open()]
    for source in [*paths, *records]:
        assert tables(source, name="orders") == wanted
    assert tables(tmp_path / "bank", name="orders")["orders_items"] == wanted["orders_items"]
    assert list(tables(file))[0] == "orders"


def test_paths_are_paths_even_if_their_names_are_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for year in ["2024", "2025"]:
        (tmp_path / year).write_text(json.dumps({"year": year}))
    assert tables(["2024", "2025"], name="t")["t"]["year"].to_pylist() == ["2024", "2025"]


def test_a_data_frame_is_refused_and_its_column_is_read():
    for library in [pandas, polars]:
        frame = library.DataFrame({"2024": ['{"a": 1}']})
        with pytest.raises(TypeError, match="^source .* not a DataFrame"):
            tables(frame)
        assert tables(frame["2024"])["records"]["a"].to_pylist() == [1]


def test_an_open_file_that_is_not_json_lines_is_explained(tmp_path):
    (tmp_path / "one.json").write_text('{\n"a": 1\n}')
    with (tmp_path / "one.json").open() as file, pytest.raises(NonConformingInputError) as raised:
        tables(file)
    assert "pass its path" in raised.value.__notes__[0]


def test_a_memory_home_gives_its_own_tables(command, tmp_path, monkeypatch):
    monkeypatch.setenv("LIVING_MEMORY_HOME", str(tmp_path / "memory"))
    monkeypatch.chdir(tmp_path)
    command("fact", "set", "deploy.day", "Tuesday", "--source=a meeting")
    assert tables(tmp_path / "memory")["facts"]["value"].to_pylist() == ["Tuesday"]


def test_pandas_polars_and_duckdb_take_them(orders):
    before = pyarrow.total_allocated_bytes()
    made = tables(orders)
    # The cells were not copied into pyarrow's own memory.
    assert pyarrow.total_allocated_bytes() - before < made["records"].nbytes / 10
    total = sum(item["price"] for order in orders for item in order["items"])
    items = made["records_items"]
    items.validate(full=True)
    assert items.to_pandas()["price"].sum() == total
    assert polars.from_arrow(items)["price"].sum() == total
    assert duckdb.from_arrow(items).sum("price").fetchall() == [(total,)]


def test_the_options_are_the_command_s(tmp_path):
    page = {"data": [{"id": 1, "a": {"b": [1]}, "m": {"x": 1}, "n": {"1": 1}, "l": [{"k": [1]}]}]}
    made = tables(
        [page],
        name="t",
        path="/data",
        keep_json="a",
        map=["m"],
        no_map=["n"],
        depth=2,
        separator=".",
    )
    assert list(made) == ["t", "t.m", "t.l", "_columns"]
    assert made["t"].to_pylist() == [{"_row": 1, "id": 1, "a": '{"b":[1]}', "n.1": 1}]
    assert made["t.l"]["k"].to_pylist() == ["[1]"]

    file = tmp_path / "schema.json"
    file.write_text(json.dumps(INTEGER_ID), encoding="utf-16")
    for schema in [INTEGER_ID, json.dumps(INTEGER_ID), json.dumps(INTEGER_ID).encode(), file]:
        assert tables([], schema=schema)["records"].schema.field("id").type == pyarrow.int64()


def test_a_dict_is_read_as_its_json_text_is():
    class Size(enum.IntEnum):
        LARGE = 3

    generator = random.Random(1)
    scalars = [None, True, 0, -(2**63), 2**70, 1.0, 1e300, 5e-324, float("nan"), float("-inf")]
    scalars += ["", 'é"\\\n\x00🙂', "\ud800", Size.LARGE]
    keys = ["a", "b", "\udc00", 7, 2.5, None, False]

    def value(depth):
        kind = generator.choice([dict, collections.OrderedDict, list, tuple, None, None])
        if depth == 0 or kind is None:
            return generator.choice(scalars)
        parts = [value(depth - 1) for _ in range(generator.randrange(4))]
        return kind(parts) if kind in (list, tuple) else kind(zip(generator.sample(keys, 3), parts))

    records = [{"v": value(4)} for _ in range(500)]
    kept = tables(records, keep_json="v")["records"]["v"].to_pylist()
    for record, text in zip(records, kept, strict=True):
        assert json.dumps(json.loads(text or "null")) == json.dumps(record["v"])
    assert tables([types.MappingProxyType({"a": 1})]) == tables(['{"a": 1}'])


@pytest.mark.parametrize(("fault", "pointer"), [({"id": "x"}, "/id"), ('{"id":', ""), ("oops", "")])
def test_a_bad_record_has_its_position(orders, fault, pointer, caplog):
    records = [*orders, fault, {"id": 1}]
    with pytest.raises(NonConformingInputError) as raised:
        tables(records, schema=INTEGER_ID)
    assert (raised.value.position, raised.value.pointer) == (len(orders), pointer)

    assert len(tables(records, schema=INTEGER_ID, keep_going=True)["records"]) == len(orders) + 1
    assert caplog.messages[0].startswith(f"value {len(orders)}: ")


def test_a_bad_record_in_a_file_has_its_line_too(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"a": 1}\n\n{"a": NaN}\n')
    with pytest.raises(NonConformingInputError, match="log.jsonl:3: ") as raised:
        tables(tmp_path, strict=True)
    assert raised.value.position == 1


def test_a_bad_record_ends_an_endless_source():
    with pytest.raises(NonConformingInputError):
        tables(iter(lambda: "{", None))


def test_a_record_that_contains_itself_is_refused():
    record = {}
    record["self"] = record
    with pytest.raises(NonConformingInputError) as raised:
        tables([{}, record])
    assert raised.value.position == 1


def test_the_source_s_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        tables({"n": 1 / n} for n in [1, 0])


def test_other_refusals(tmp_path):
    for source in [tmp_path / "none.json", ["none.json", "other.json"]]:
        with pytest.raises(FileNotFoundError) as raised:
            tables(source)
        assert raised.value.filename.endswith("none.json")
    with pytest.raises(NonConformingError) as raised:
        tables([], schema={"type": "text"})
    assert (type(raised.value), raised.value.pointer) == (NonConformingError, "/type")
    with pytest.raises(ValueError, match="map and no_map both name a"):
        tables([], map="a", no_map="a")


@pytest.mark.parametrize("source", [7, None, {"a": 1}, b"{}", '{"a": 1}', [{}, 7], [{(1,): 2}]])
def test_a_wrong_source_is_named(source):
    with pytest.raises(TypeError, match="^source"):
        tables(source)


def test_a_value_that_json_lacks_is_named_by_its_place():
    with pytest.raises(TypeError, match=r"source\[1\]\['a'\]\[0\]: .* datetime.date"):
        tables([{}, {"a": [datetime.date.today()]}])


@pytest.mark.parametrize(
    "option", "name path schema keep_json map no_map depth separator strict keep_going".split()
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(TypeError, match=f"^{option} must be"):
        tables([], **{option: 1.5})
