"""Running commands in turn, and reporting their time and memory."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass
class Job:
    """One command. It runs in an empty folder, and its output goes to a file there."""

    name: str
    command: Sequence[str | Path]
    megabytes: float = 0
    stdin: bytes = b""
    env: dict[str, str] = field(default_factory=dict)
    before: Callable[[], object] | None = None
    # Whether it prints the seconds that count, as one does that first loads its libraries and input.
    times_itself: bool = False
    times: list[float] = field(default_factory=list)
    peak_mib: float = 0
    output_bytes: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def speed(self) -> float:
        return self.megabytes / self.seconds


@dataclass
class Bench:
    binary: str
    scratch: Path
    runs: int
    cases: list[Path]
    earlier: str | None
    wheel: Path | None

    @property
    def folder(self) -> Path:
        """Where the jobs run. It has what the last one wrote."""
        return self.scratch / "run"

    def earlier_twin(self, job: Job) -> Job | None:
        """The same job for the earlier build, if one was named."""
        if not self.earlier:
            return None
        command = [self.earlier, *job.command[1:]]
        return replace(job, name=f"{job.name}, the earlier build", command=command, times=[])

    def once(self, job: Job) -> float:
        folder = self.folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / "stdin").write_bytes(job.stdin)
        if job.before:
            job.before()
        # What an earlier job left unwritten must not be charged to this one.
        os.sync()
        with (
            (folder / "stdin").open("rb") as stdin,
            (folder / "stdout").open("wb") as stdout,
            (folder / "stderr").open("wb") as stderr,
        ):
            began = time.perf_counter()
            env = os.environ | job.env
            child = subprocess.Popen(
                job.command, cwd=folder, env=env, stdin=stdin, stdout=stdout, stderr=stderr
            )
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - began
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"{job.name} failed:\n{(folder / 'stderr').read_text()[-2000:]}")
        mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        job.peak_mib = max(job.peak_mib, mib)
        job.output_bytes = (folder / "stdout").stat().st_size
        return float((folder / "stdout").read_text().split()[-1]) if job.times_itself else seconds

    def compare(self, title: str, jobs: Sequence[Job], runs: int | None = None) -> None:
        """Run all the jobs once to warm up, then in rounds, so that noise falls on each alike."""
        for job in jobs:
            self.once(job)
        for _ in range(runs or self.runs):
            for job in jobs:
                job.times.append(self.once(job))
        self.report(title, jobs)

    def report(self, title: str, jobs: Sequence[Job]) -> None:
        print(f"\n| {title} | Median, s | Range, s | MB/s | Peak MiB |\n|---|--:|--:|--:|--:|")
        for job in jobs:
            spread = f"{min(job.times):.3g}–{max(job.times):.3g}"
            speed = f"{job.speed:.3g}" if job.megabytes else ""
            print(f"| {job.name} | {job.seconds:.3g} | {spread} | {speed} | {job.peak_mib:.0f} |")
        print(flush=True)


def ratio(what: str, value: float) -> None:
    print(f"- {what}: {value:,.2f}", flush=True)


def folder_bytes(folder: Path, pattern: str = "*") -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())
