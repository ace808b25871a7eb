"""`living_memory.spark.tables` beside Spark's own reader, on two executors of their own."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

import harness

from . import inputs
from .measure import Bench, ratio

JOBS = harness.ROOT / "tools/spark_jobs.py"


def results(bench: Bench, python: Path, path: Path, rounds: int, *jobs: str) -> list[Any]:
    command = [python, JOBS, path, str(rounds), *jobs]
    done = subprocess.run(
        list(map(str, command)), cwd=bench.scratch, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"Spark failed:\n{done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def run(bench: Bench) -> None:
    python = harness.environment_with(harness.wheel(bench.wheel), harness.PYSPARK) / "python"
    jobs = ("living_memory", "read_json")
    # The first round warms the JVM up.
    runs = results(bench, python, inputs.orders(100), 1 + bench.runs, *jobs)[len(jobs) :]
    if len({tuple(each["rows"]) for each in runs}) > 1:
        raise SystemExit(f"the jobs wrote different numbers of rows: {runs}")
    print("\n| 100 MB to Parquet, on Spark | Median, s | Range, s |\n|---|--:|--:|")
    medians = []
    for job in jobs:
        times = [each["seconds"] for each in runs if each["job"] == job]
        medians.append(statistics.median(times))
        print(f"| {job} | {medians[-1]:.3g} | {min(times):.3g}–{max(times):.3g} |")
    print()
    ratio("times as fast as `read.json` with `explode`", medians[1] / medians[0])

    print(
        "\n| The driver | Seconds | Python's peak, MiB | Live in the JVM, MiB |\n|---|--:|--:|--:|"
    )
    for size in (100, 1000):
        (one,) = results(bench, python, inputs.orders(size), 1, "living_memory")
        print(f"| {size} MB | {one['seconds']:.3g} | {one['python']:.0f} | {one['jvm']:.0f} |")
