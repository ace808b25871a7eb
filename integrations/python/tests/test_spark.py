"""Real Spark, with two executors in processes of their own. It needs Java."""

import datetime
import json
import os
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession
from pyspark.sql.functions import expr

import living_memory
from living_memory import NonConformingError, NonConformingInputError, spark

KEYS = ("_row", "_parent_row", "_root_row")
SCHEMA = json.dumps(
    {
        "title": "t",
        "type": "object",
        "required": ["id"],
        "properties": {"id": {"type": "integer"}, "items": {"type": "array", "items": {}}},
    }
).encode()


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # A partition then comes in several batches.
        "spark.sql.execution.arrow.maxRecordsPerBatch": "400",
    }
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    )
    yield session
    session.stop()


def frame_of(session, texts, partitions=3):
    rows = session.sparkContext.parallelize([(text,) for text in texts], partitions)
    return session.createDataFrame(rows, "`the.text` string")


def failing_once(frame, marks):
    """`frame`, but the first attempt at its second partition fails near its end, in every job."""

    def pass_on(batches):
        task = pyspark.TaskContext.get()
        (marks / f"executor-{os.getppid()}").touch()
        yield from batches
        if (task.partitionId(), task.attemptNumber()) == (1, 0):
            (marks / f"failure-{task.stageId()}").touch()
            raise RuntimeError("this attempt is meant to fail")

    return frame.toDF("text").mapInArrow(pass_on, "text string")


def renumbered(tables, parents):
    """The rows of Arrow `tables`, with each key turned into the number of its row in order."""
    rows = {name: table.sort_by("_row").to_pylist() for name, table in tables.items()}
    numbers = {name: {row["_row"]: n for n, row in enumerate(rows[name], 1)} for name in rows}
    for name in rows:
        assert len(numbers[name]) == len(rows[name]), "a key is repeated"
        for row in rows[name]:
            for key, table in zip(KEYS, [name, parents.get(name), "t"]):
                if key in row:
                    row[key] = numbers[table][row[key]]
    return rows


def test_tables_have_the_rows_and_joins_of_one_machine(session, texts, tmp_path):
    frames = spark.tables(failing_once(frame_of(session, texts), tmp_path), name="t")
    wanted = living_memory.tables(texts, name="t")
    # Only the last partition has this member.
    assert list(frames) == list(wanted) and "t_late_why" in wanted

    assert frames.pop("_columns").toArrow().to_pylist() == wanted.pop("_columns").to_pylist()
    found = {name: frame.toArrow() for name, frame in frames.items()}
    parents = dict.fromkeys(wanted, "t") | {"t_items_tags": "t_items"}
    assert renumbered(found, parents) == {name: it.to_pylist() for name, it in wanted.items()}
    assert [it.column_names for it in found.values()] == [it.column_names for it in wanted.values()]
    assert len(list(tmp_path.glob("failure-*"))) == 2
    assert len(list(tmp_path.glob("executor-*"))) == 2


def test_keys_join_even_if_the_input_comes_in_another_order_each_time(session):
    texts = [json.dumps({"id": n, "of": [n]}) for n in range(500)]
    shuffled = frame_of(session, texts).orderBy(expr("reflect('java.lang.Math', 'random')"))
    frames = spark.tables(shuffled, name="t")
    joined = (
        frames["t"].alias("t").join(frames["t_of"].alias("of"), expr("t._row = of._parent_row"))
    )
    assert joined.where("id = value").count() == 500


def test_sheets_count_over_the_whole_input(session, texts, tmp_path, caplog):
    values = [*texts, '{"id": 0, "note": "a\\rb", "tab": "\\t"}']
    frame = failing_once(frame_of(session, ["", None, *values]), tmp_path)
    frames = spark.convert(frame, SCHEMA)
    assert caplog.messages == [f'not carried: "/{len(texts)}/note"']

    text = ""
    for name, sheet in frames.items():
        lines = ["\t".join(map(str, row)) for row in [sheet.columns, *sheet.collect()]]
        text += f"\f{name}\n" + "".join(line + "\n" for line in lines)
    assert text == living_memory.convert([value.encode() for value in values], SCHEMA)
    assert frames["t"].dtypes[0] == ("_input value", "bigint")


def test_the_first_bad_record_has_its_position(session, texts):
    frame = frame_of(session, [*texts[:1700], '{"id": "x"}', *texts[1700:], "{"])
    for call in [
        lambda: spark.tables(frame, name="t", schema=SCHEMA),
        lambda: spark.convert(frame, SCHEMA),
    ]:
        with pytest.raises(NonConformingInputError) as raised:
            call()
        assert (raised.value.position, raised.value.pointer) == (1700, "/id")


def test_what_is_skipped_or_changed_is_said_once(session, tmp_path, caplog):
    with pytest.raises(ValueError, match="setCheckpointDir"):
        spark.tables(frame_of(session, ["{}"]), name="t", reliable=True)
    session.sparkContext.setCheckpointDir(str(tmp_path))
    fine = '"2026-01-01T00:00:00.000000001Z"'
    texts = ['{"d": "2026-01-02"}', None, "{", '{"n": NaN}', "{", f'{{"n": NaN, "at": {fine}}}']
    frames = spark.tables(frame_of(session, texts), name="t", keep_going=True, reliable=True)
    rows = frames["t"].select("d", "at").collect()
    assert rows == [(datetime.date(2026, 1, 2), None), (None, None), (None, fine[1:-1])]
    places = {message.partition(":")[0]: message for message in caplog.messages}
    assert places["value 2"].endswith("skipped (2 in all)")
    assert places["value 3"].endswith("taken as a float (2 in all)")
    assert "has nanoseconds" in caplog.messages[2] and len(caplog.messages) == 3


def test_an_empty_frame_gives_the_schema_s_tables(session):
    empty = frame_of(session, ["{}"]).where("false")
    frames = spark.tables(empty, name="t", schema=SCHEMA)
    assert frames["t"].dtypes == [("_row", "bigint"), ("id", "bigint")]
    assert frames["t"].count() == 0
    assert spark.convert(empty, SCHEMA) == {}


def test_wrong_arguments_are_refused_in_the_driver(session):
    for frame in [["{}"], session.range(1), session.sql("SELECT '{}', '{}'")]:
        with pytest.raises(TypeError, match="^frame"):
            spark.tables(frame, name="t")
    with pytest.raises(NonConformingError):
        spark.convert(frame_of(session, []), b"{}")
    with pytest.raises(NonConformingError):
        spark.tables(frame_of(session, []), name="t", schema={"type": "text"})
