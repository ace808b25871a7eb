"""One job of the benchmark's suite `python`: python_jobs.py JOB ORDERS [file|dicts]

It prints a line of JSON that describes what it has made, and then the seconds that took.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

# It does the work that is timed, and returns how to describe the result.
Work = Callable[[], Callable[[], object]]
Source = Path | list[Any]


def records_of(source: Source) -> Iterable[Any]:
    return map(json.loads, source.open("rb")) if isinstance(source, Path) else source


def convert(source: Source) -> Work:
    import living_memory

    assert isinstance(source, Path)
    values = source.read_bytes().splitlines()
    schema = source.with_suffix(".schema.json").read_bytes()

    def work() -> Callable[[], object]:
        text = living_memory.convert(values, schema)
        return lambda: hashlib.sha256(text.encode()).hexdigest()

    return work


def tables(source: Source) -> Work:
    import pyarrow  # noqa: F401

    import living_memory

    def work() -> Callable[[], object]:
        made = living_memory.tables(source, name="orders")
        return lambda: sorted(len(table) for name, table in made.items() if name != "_columns")

    return work


def pandas(source: Source) -> Work:
    import pandas

    def work() -> Callable[[], object]:
        records = list(records_of(source))
        orders = pandas.json_normalize(records)
        made = [orders.drop(columns=["items", "tags", "metadata.experiments"])]
        made.append(pandas.json_normalize(records, "items", meta="id"))
        made += [orders[name].explode().dropna() for name in ("tags", "metadata.experiments")]
        return lambda: sorted(map(len, made))

    return work


def dlt(source: Source) -> Work:
    # It would otherwise report each run over the network.
    os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
    os.environ["DLT_DATA_DIR"] = os.getcwd()
    import dlt

    pipeline = dlt.pipeline("orders", destination=dlt.destinations.filesystem("out"))

    def work() -> Callable[[], object]:
        # Its third step, which only copies the files to their destination, is left out.
        pipeline.extract(records_of(source), table_name="orders", loader_file_format="parquet")
        counts = pipeline.normalize(workers=os.cpu_count()).row_counts
        return lambda: sorted(rows for name, rows in counts.items() if name.startswith("orders"))

    return work


def main(job: str, path: str, given: str = "file") -> None:
    jobs = {each.__name__: each for each in (convert, tables, pandas, dlt)}
    work = jobs[job](Path(path) if given == "file" else list(records_of(Path(path))))
    began = time.perf_counter()
    describe = work()
    seconds = time.perf_counter() - began
    print(json.dumps(describe()), seconds, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
