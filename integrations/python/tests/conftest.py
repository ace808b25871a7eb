"""These tests are of the installed wheel. `tools/check_python.py` builds it and runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in [name for name in os.environ if name.startswith(("LIVING_MEMORY", "XDG_"))]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def command():
    """Runs the command that came with the wheel, and gives what it printed."""
    program = Path(sys.executable).with_name("living-memory")
    return lambda *arguments: subprocess.check_output([program, *arguments], text=True)


@pytest.fixture(scope="session")
def orders():
    """Enough records for several batches, with lists in lists' elements, a map and rare members."""

    def order(number):
        items = [{"sku": f"s{n}", "price": n + 0.5, "tags": ["é"] * n} for n in range(number % 4)]
        record = {"id": number, "at": f"2026-01-{number % 28 + 1:02}T10:00:00Z", "items": items}
        record |= {"who": {"name": f"n{number}", "Name": None, "a.b `c`": number % 2 == 0}}
        record |= {"stock": {f"2026-02-{number % 28 + 1:02}": number}, "day": "2026-03-04"}
        return record | ({"late": {"why": ["rain"]}} if number == 2999 else {})

    return [order(number) for number in range(3000)]


@pytest.fixture(scope="session")
def texts(orders):
    return [json.dumps(order) for order in orders]
