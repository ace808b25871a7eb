#!/usr/bin/env python3
"""Measure how well `search` and the prompt hook find things, in a scratch home.

Exits 1 if an exact identifier, path or error text does not put its turn first, or if more than
two of the unrelated prompts get an excerpt.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import harness
from recall import coding, locomo, real
from recall.home import Home


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument(
        "--locomo", type=Path, help="also measure on this file of LoCoMo conversations"
    )
    parser.add_argument(
        "--real",
        type=Path,
        nargs=2,
        metavar=("SET", "CLONES"),
        help="also measure on a set of real transcripts, whose repositories are cloned in CLONES",
    )
    parser.add_argument("--model", help="turn search by meaning on, with this model")
    args = parser.parse_args()
    binary = harness.binary(args.binary)
    with tempfile.TemporaryDirectory() as scratch:

        def new_home(name: str) -> Home:
            home = Home(binary, Path(scratch).resolve() / name)
            home.folder.mkdir()
            if args.model:
                home.run("meaning", "on", f"--model={args.model}", "--yes")
            return home

        holds = coding.measure(new_home("coding"))
        if args.locomo:
            locomo.measure(new_home("locomo"), args.locomo)
        if args.real:
            real.measure(new_home("real"), *args.real)
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
