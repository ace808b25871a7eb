#!/usr/bin/env python3
"""Check that a bank loses and doubles nothing: under kills, many writers and a full disk.

The full disk is a small tmpfs in a mount namespace of its own, so that part needs Linux,
and root or user namespaces. Exits 1 at the first fault.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

TEXT = {"type": "string"}
SCHEMA = {
    "type": "object",
    "required": ["n", "note"],
    "properties": {
        "n": {"type": "integer"},
        "note": TEXT,
        "tags": {"type": "array", "items": TEXT},
    },
}


def value(n: int) -> dict[str, Any]:
    return {"n": n, "note": f"line {n}\r\n" * (n % 3), "tags": ["x" * 50] * (n % 4), "more": [n]}


def lines(first: int, end: int) -> bytes:
    return "".join(json.dumps(value(n)) + "\n" for n in range(first, end)).encode()


def expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")


@dataclass
class Site:
    """A source that grows, and its bank."""

    binary: str
    source: Path
    bank: Path
    count: int = 0

    def run(self, *words: str | Path, feed: bytes = b"") -> bytes:
        done = subprocess.run([self.binary, *words], input=feed, capture_output=True)
        expect(done.returncode == 0, f"{words}: {done.stderr.decode()}")
        return done.stdout

    def grow(self, count: int) -> None:
        if not self.count:
            self.source.with_suffix(".schema.json").write_text(json.dumps(SCHEMA))
        with self.source.open("ab") as file:
            file.write(lines(self.count, self.count + count))
        self.count += count

    def held(self, name: str) -> list[int]:
        values = [json.loads(line) for line in self.run("rebuild", self.bank, name).splitlines()]
        expect(all(each == value(each["n"]) for each in values), "a value came back changed")
        return [each["n"] for each in values]

    def finish(self) -> None:
        """An undisturbed store must end with the sheets of one conversion."""
        self.run(self.source, self.bank)
        self.run("verify", self.bank)
        name = self.source.stem
        expect(self.held(name) == list(range(self.count)), "values are lost or doubled")
        files = b"".join(path.read_bytes() for path in sorted((self.bank / name).glob("*.mtsv")))
        expect(files == self.run(self.source, "-"), "the sheets differ from a conversion")


def kills(binary: str, folder: Path, count: int, rng: random.Random) -> None:
    killed, pause, number = 0, 0.02, 0
    while killed < count:
        number += 1
        site = Site(binary, folder / f"k{number}.jsonl", folder / f"k{number}.mtsv")
        for _ in range(25):
            site.grow(rng.choice([1, 20, 2000]))
            child = subprocess.Popen([binary, "--quiet", site.source])
            time.sleep(rng.uniform(0, pause))
            child.kill()
            was_killed = child.wait() != 0
            expect(child.returncode <= 0, "a store failed after a kill")
            # Keeps the kills spread over the whole length of a store.
            pause *= 1.03 if was_killed else 0.9
            killed += was_killed
            if (site.bank / ".lock").exists():
                site.run("verify", site.bank)
        site.finish()
    print(f"{killed} kills: nothing lost or doubled")


def crowd(binary: str, folder: Path, rounds: int) -> None:
    site = Site(binary, folder / "c.jsonl", folder / "c.mtsv")
    schema = f"--schema={site.source.with_suffix('.schema.json')}"
    site.grow(1)
    site.run(schema, "--as=piped", "-", site.bank, feed=lines(0, 10))
    growing, done = threading.Lock(), threading.Event()

    def write(writer: int) -> None:
        for turn in range(rounds):
            with growing:
                site.grow(30)
            site.run(site.source, site.bank)
            first = 10 * (1 + writer * rounds + turn)
            site.run(schema, "--as=piped", "-", site.bank, feed=lines(first, first + 10))

    def read() -> list[int]:
        given: list[int] = []
        while True:
            is_last = done.is_set()
            site.run("verify", site.bank)
            expect(len(site.held("piped")) % 10 == 0, "a reader saw half a commit")
            new = site.run("--new=piped", "--places=0", site.bank).split(b"\n")[2:-1]
            given += [int(record.split(b"\t")[1]) for record in new]
            if is_last:
                return given

    with ThreadPoolExecutor(10) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            list(pool.map(write, range(8)))
        finally:
            done.set()
        given = [n for reader in readers for n in reader.result()]
    site.finish()
    everything = list(range(10 * (1 + 8 * rounds)))
    expect(sorted(site.held("piped")) == everything, "piped values are lost or doubled")
    expect(sorted(given) == everything, "--new gave a value twice or never")
    print(f"8 writers, 2 readers, {16 * rounds} stores: nothing lost or doubled")


def full_disk(binary: str, folder: Path) -> None:
    """Runs in its own mount namespace. Each store is tried with one more page of room."""
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    site, filler, refused = Site(binary, folder / "f.jsonl", disk / "f.mtsv"), disk / "filler", 0
    for _ in range(4):
        held = site.count
        site.grow(400)
        for pages in range(1000):
            filler.unlink(missing_ok=True)
            room = os.statvfs(disk)
            filler.write_bytes(bytes((room.f_bavail - pages) * room.f_frsize))
            done = subprocess.run([binary, site.source, site.bank], capture_output=True)
            if done.returncode == 0:
                break
            refused += 1
            expect(done.returncode == 1 and b"free some space" in done.stderr, str(done))
            if held:
                site.run("verify", site.bank)
                expect(site.held("f") == list(range(held)), "the bank is not as last committed")
    site.finish()
    expect(refused > 0, "the disk was never full")
    print(f"{refused} stores on a full disk: nothing lost or doubled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--full-disk-in", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    binary = harness.binary(args.binary)
    if args.full_disk_in:
        return full_disk(binary, args.full_disk_in)
    with tempfile.TemporaryDirectory() as scratch:
        kills(binary, Path(scratch), args.kills, random.Random(args.seed))
        crowd(binary, Path(scratch), 25)
        unshare = ["unshare", "-m" if os.geteuid() == 0 else "-rm", sys.executable, __file__]
        inner = subprocess.run([*unshare, f"--binary={binary}", f"--full-disk-in={scratch}"])
        expect(inner.returncode == 0, "the check on a full disk")


if __name__ == "__main__":
    main()
