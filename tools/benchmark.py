#!/usr/bin/env python3
"""Measure living-memory beside its peers, interleaved in one run.

Prints the median time, the peak memory and the ratios as Markdown. The peers and the
inputs are kept outside the checkout, under the user's cache folder. Linux and macOS.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import harness
from bench import (
    bank,
    convert,
    copies,
    export,
    growth,
    memory,
    notebook,
    python,
    search,
    spark,
    tables,
    viewer,
)
from bench.measure import Bench

SUITES = {
    "convert": convert.speed,
    "cases": convert.cases,
    "scale": convert.scale,
    "bank": bank.run,
    "export": export.run,
    "tables": tables.run,
    "python": python.run,
    "spark": spark.run,
    "hooks": memory.hooks,
    "growth": growth.run,
    "backlog": memory.backlog,
    "copies": copies.run,
    "notebook": notebook.run,
    "import": search.importing,
    "search": search.by_words,
    "meaning": search.by_meaning,
    "viewer": viewer.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(SUITES)}; default: all")
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument("--runs", type=int, default=5, help="rounds after the warm-up; default: 5")
    parser.add_argument(
        "--case",
        type=Path,
        action="append",
        default=[],
        help="a folder with values.jsonl and schema.json, for the suite `cases`",
    )
    parser.add_argument("--earlier", type=Path, help="an earlier build, to run beside this one")
    parser.add_argument("--wheel", type=Path, help="for `python` and `spark`; default: a fresh one")
    args = parser.parse_args()
    if unknown := set(args.suite) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    binary = harness.binary(args.binary)
    cases = [case.resolve() for case in args.case]
    earlier = args.earlier and str(args.earlier.resolve())
    harness.CACHE.mkdir(parents=True, exist_ok=True)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {args.runs} rounds")
    for name in args.suite or SUITES:
        with tempfile.TemporaryDirectory(dir=harness.CACHE) as scratch:
            SUITES[name](Bench(binary, Path(scratch), args.runs, cases, earlier, args.wheel))


if __name__ == "__main__":
    main()
