"""Exporting with no schema, beside flatterer."""

import os
from pathlib import Path

import harness

from . import inputs
from .convert import PEERS
from .measure import Bench, Job, ratio


def bare(bench: Bench, megabytes: int) -> Path:
    """The orders, with no schema beside them."""
    path = bench.scratch / str(megabytes) / "orders.jsonl"
    path.parent.mkdir()
    os.link(inputs.orders(megabytes), path)
    return path


def ours(bench: Bench, path: Path) -> list[Job]:
    size, command = inputs.megabytes(path), [bench.binary, "export", str(path)]
    return [
        Job(f"CSV, {size:.0f} MB", [*command, "out", "--to=csv"], size),
        Job(f"SQLite, {size:.0f} MB", [*command, "out.db"], size),
    ]


def run(bench: Bench) -> None:
    path = bare(bench, 100)
    flatterer = [
        str(harness.environment(*PEERS) / "flatterer"),
        "--ndjson",
        "--threads=0",
        str(path),
        "out",
    ]
    size, own = inputs.megabytes(path), ours(bench, path)
    theirs = [
        Job("flatterer, CSV", flatterer, size),
        Job("flatterer, SQLite", [*flatterer, "--sqlite", "--nocsv"], size),
    ]
    bench.compare("Export", [*own, *theirs])
    for job, other in zip(own, theirs):
        ratio(f"times as fast as {other.name}", other.seconds / job.seconds)
    bench.compare("Export at ten times the size", ours(bench, bare(bench, 1000)), runs=1)
