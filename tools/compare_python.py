#!/usr/bin/env python3
"""Make the same calls of the wheel and of the reference, the Python package living-memory 0.1.0.

The calls are `convert` and `sheets` on the conformance cases and on random ones. Their text, their
warnings, and the class, pointer and position of an exception must be the same. Exits 1 if any differs.
"""

import argparse
import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import compare_random
import harness

Call = tuple[str, str, tuple[Any, ...]]
# The reference takes these, and docs/layout.md says why they are refused here.
STRICTER = {
    "refused-schema-surrogate-in-label",
    "refused-schema-unknown-draft",
    "refused-value-beside-ref-in-2019",
}
# This runs once with each package, since both are called living_memory.
CALLER = """
import logging, pickle, sys, living_memory
records = []
handler = logging.Handler()
handler.emit = lambda record: records.append((record.name, record.levelname, record.getMessage()))
logging.getLogger("living_memory").addHandler(handler)
outcomes = []
for _, function, arguments in pickle.load(sys.stdin.buffer):
    try:
        result = getattr(living_memory, function)(*arguments)
    except Exception as error:
        result = type(error).__name__, getattr(error, "pointer", 0), getattr(error, "position", None)
    outcomes.append((result, records[:]))
    records.clear()
pickle.dump(outcomes, sys.stdout.buffer)
"""


def conformance_calls() -> Iterator[Call]:
    for path in sorted((harness.ROOT / "conformance").glob("*.jsonl")):
        refusal = path.with_suffix(".error")
        is_of_limit = refusal.exists() and json.loads(refusal.read_text())["kind"] == "limit"
        # The reference has no limits, and cannot convert the cases of this name.
        if not (is_of_limit or path.name.startswith("differs-") or path.stem in STRICTER):
            schema = path.with_suffix(".schema.json").read_bytes()
            yield path.stem, "convert", (path.read_bytes().split(b"\n")[:-1], schema)
            yield path.stem, "sheets", (schema,)


def random_calls(seed: int, count: int) -> Iterator[Call]:
    for case in islice(compare_random.cases(seed), count):
        name, start = f"seed {case.seed}", [0, 7, -3, 2**64][case.seed % 4]
        yield name, "convert", (case.values, case.schema, start)
        yield name, "sheets", (case.schema,)
        if case.refused:
            yield name, "convert", ([*case.values, case.refused[0]], case.schema, start)


def outcomes(python: str | Path, calls: list[Call]) -> list[object]:
    output = subprocess.check_output([python, "-c", CALLER], input=pickle.dumps(calls))
    return list(pickle.loads(output))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path, help="default: a fresh release build")
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    python = harness.environment_with(harness.wheel(args.wheel)) / "python"
    calls = [*conformance_calls(), *random_calls(args.seed, args.cases)]
    both = zip(calls, outcomes(sys.executable, calls), outcomes(python, calls), strict=True)
    differences = [each for each in both if each[1] != each[2]]
    for (name, function, _), theirs, ours in differences[:10]:
        print(f"{name}, {function}:\n  the reference: {theirs!r:.300}\n  the wheel: {ours!r:.300}")
    print(f"{len(calls) - len(differences)} of {len(calls)} calls agree with the reference")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
