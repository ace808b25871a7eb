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
from recall import coding, locomo
from recall.home import Home


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument(
        "--locomo", type=Path, help="also measure on this file of LoCoMo conversations"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(harness.binary(args.binary), Path(scratch).resolve())
        holds = coding.measure(home)
        if args.locomo:
            locomo.measure(home, args.locomo)
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
