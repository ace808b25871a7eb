"""The Python module: `convert` beside the Python package, and `tables` beside its peers.

Each job times only its own call, and not the imports or the making of the list that it is given.
"""

import json
from pathlib import Path

import harness

from . import inputs
from .measure import Bench, Job, ratio
from .tables import ours, require_same

PEERS = ("pandas==3.1.2", "dlt[parquet]==1.31.0")
JOBS = harness.ROOT / "tools/python_jobs.py"


def job(name: str, python: Path, function: str, path: Path, *arguments: str) -> Job:
    command = [python, JOBS, function, path, *arguments]
    return Job(name, list(map(str, command)), inputs.megabytes(path), times_itself=True)


def printed_result(bench: Bench) -> object:
    """What the last job has said of its output, on the line before its time."""
    return json.loads((bench.folder / "stdout").read_text().splitlines()[-2])


def convert(bench: Bench, python: Path) -> None:
    path, reference = inputs.orders(10), harness.environment(harness.REFERENCE) / "python"
    own = job("`convert`, 10 MB", python, "convert", path)
    other = job("the Python package, 10 MB", reference, "convert", path)
    bench.compare("From Python", [own, other])
    theirs = printed_result(bench)
    bench.once(own)
    require_same(other, theirs, printed_result(bench))
    ratio("times as fast as the Python package", other.seconds / own.seconds)


def tables(bench: Bench, python: Path) -> None:
    path = inputs.orders(100)
    command = ours(bench, path, "Parquet", "the command")
    own = {it: job(f"`tables`, {it}", python, "tables", path, it) for it in ("file", "dicts")}
    bench.compare("Arrow tables", [command, *own.values()], runs=3 * bench.runs)
    rows = printed_result(bench)
    for each in own.values():
        ratio(f"{each.name}, over the time of the command", each.seconds / command.seconds)

    # The peers take up to minutes, so each runs once.
    for source, each in own.items():
        others = [job(f"{it}, {source}", python, it, path, source) for it in ("pandas", "dlt")]
        for other in others:
            other.times.append(bench.once(other))
            require_same(other, printed_result(bench), rows)
        bench.report(f"The same from the {source}", others)
        for other in others:
            ratio(f"times as fast as {other.name}", other.seconds / each.seconds)


def run(bench: Bench) -> None:
    python = harness.environment_with(harness.wheel(bench.wheel), *PEERS) / "python"
    convert(bench, python)
    tables(bench, python)
