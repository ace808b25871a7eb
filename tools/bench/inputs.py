"""The inputs of the benchmark, made once and kept."""

import shutil
from pathlib import Path

import harness
import make_orders


def orders(megabytes: int) -> Path:
    """Return a file of generated orders, with its schema beside it. Past 100 MB they repeat."""
    folder = harness.CACHE / f"orders-{megabytes}"
    path = folder / "orders.jsonl"
    if not (folder / "ready").exists():
        if megabytes <= 100:
            make_orders.write(folder, megabytes * 10**6, seed=1)
        else:
            repeat(orders(100), orders(100).with_suffix(".schema.json"), path, megabytes)
        (folder / "ready").touch()
    return path


def repeat(values: Path, schema: Path, path: Path, megabytes: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(schema, path.with_suffix(".schema.json"))
    with path.open("wb") as out:
        while out.tell() < megabytes * 10**6:
            with values.open("rb") as source:
                shutil.copyfileobj(source, out)
    return path


def as_array(lines: Path, folder: Path) -> Path:
    path = folder / f"{lines.parent.name}.json"
    shutil.copy(lines.with_suffix(".schema.json"), path.with_suffix(".schema.json"))
    with lines.open("rb") as source, path.open("wb") as out:
        for number, line in enumerate(source):
            out.write((b"," if number else b"[") + line[:-1])
        out.write(b"]")
    return path


def megabytes(path: Path) -> float:
    return path.stat().st_size / 10**6
