"""The hooks beside the Python package's."""

import fcntl
import functools
import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import harness

from . import talk
from .measure import Bench, Job, folder_bytes, ratio

READER = "anthropic/claude_code/raw_api_bodies"
BANK = f"Documents/living-memory/{READER}.mtsv"


def env(home: Path) -> dict[str, str]:
    """Every folder of the command's is then inside `home`."""
    unset = [
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "CLAUDE_CONFIG_DIR",
        "LIVING_MEMORY_HOME",
    ]
    return dict.fromkeys(unset, "") | {"HOME": str(home)}


def run(program: str | Path, home: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.check_output([program, *arguments], env=os.environ | env(home), input=stdin)


def line(home: Path) -> list[str]:
    return [f"--from={READER}", f"--output={home / BANK}", str(home / "recording")]


def conversations(home: Path, count: int) -> str:
    """Record conversations of one project, each of two requests. Return a prompt like the first's."""
    prose = talk.Prose(1)
    head, prompts = talk.preamble(prose), []
    for number in range(count):
        session, turns = prose.session(), list(prose.turns(4))
        talk.record(home / "recording", session, talk.START + timedelta(hours=number), head, turns)
        # The transcript is what tells the session's project.
        talk.write_transcript(home, home / "project", session, talk.START, turns[:1])
        prompts.append(turns[0][1])
    return prompts[0]


def hook(
    name: str, program: str | Path, home: Path, prompt: str | None, session: str = "now"
) -> Job:
    event = (
        {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        if prompt
        else {"hook_event_name": "SessionStart", "source": "startup"}
    )
    stdin = json.dumps(
        {"session_id": session, "cwd": str(home / "project"), "transcript_path": "", **event}
    ).encode()
    return Job(
        name, [program, "--add-context=claude-code", *line(home)], stdin=stdin, env=env(home)
    )


def reference_hook() -> Job:
    program, home = (
        harness.environment(harness.REFERENCE) / "living-memory",
        harness.CACHE / "reference-1000",
    )
    if not (home / "ready").exists():
        print("making the Python package's bank, which takes about ten minutes", file=sys.stderr)
        shutil.rmtree(home, ignore_errors=True)
        conversations(home, 1000)
        run(program, home, *line(home))
        (home / "ready").touch()
    return hook("the Python package, 1,000 conversations", program, home, "What did we decide?")


def with_facts(bench: Bench, home: Path) -> None:
    """Give the project 5,000 facts, one of them of 80 kB."""
    calls: list[talk.Json] = [
        {
            "method": "initialize",
            "params": {
                "protocolVersion": "2025-11-25",
                "capabilities": {},
                "clientInfo": {"name": "bench", "version": "1"},
            },
        }
    ]
    for number in range(5000):
        value = "long " * 16_000 if number == 4990 else f"value {number}"
        fact = {"key": f"key.{number}", "value": value, "source": "the benchmark", "until": "30d"}
        calls.append({"method": "tools/call", "params": {"name": "remember", "arguments": fact}})
    command, pipe = [bench.binary, "mcp", f"--project={home / 'project'}"], subprocess.PIPE
    with subprocess.Popen(
        command, env=os.environ | env(home), stdin=pipe, stdout=pipe, text=True
    ) as server:
        assert server.stdin and server.stdout
        for number, call in enumerate(calls):
            print(
                json.dumps({"jsonrpc": "2.0", "id": number, **call}), file=server.stdin, flush=True
            )
            assert not json.loads(server.stdout.readline())["result"].get("isError")


def hooks(bench: Bench) -> None:
    jobs, starts = [], []
    for name, count in [
        ("100 conversations", 100),
        ("1,000 conversations", 1000),
        ("1,000 and 5,000 facts", 1000),
    ]:
        home = bench.scratch / name
        prompt = conversations(home, count)
        run(bench.binary, home, *line(home))
        # The timed hooks would otherwise store the transcripts and index them, bit by bit.
        run(bench.binary, home, "import")
        if "facts" in name:
            with_facts(bench, home)
        starts.append(hook(f"start, {name}", bench.binary, home, None))
        jobs.append(hook(f"prompt, {name}", bench.binary, home, prompt))
        # Each run is a prompt that gets excerpts, in a session that has been told its facts.
        jobs[-1].before = functools.partial(tell_again, starts[-1])
    reference = reference_hook()
    bench.compare("Hooks", [*jobs, *starts], runs=6 * bench.runs)
    bench.compare("Hooks", [reference], runs=1)
    assert all(job.output_bytes for job in jobs), "a prompt got no excerpt"
    ratio("the Python package's prompt hook, over ours", reference.seconds / jobs[1].seconds)
    ratio("prompt hook at 1,000, over that at 100", jobs[1].seconds / jobs[0].seconds)
    ratio("prompt hook with 5,000 facts, over that with none", jobs[2].seconds / jobs[1].seconds)


def tell_again(start: Job) -> None:
    for told in Path(start.env["HOME"]).glob(".cache/living-memory/*/told/*"):
        told.unlink()
    subprocess.run(
        start.command,
        env=os.environ | start.env,
        input=start.stdin,
        capture_output=True,
        check=True,
    )


def backlog(bench: Bench) -> None:
    prose, home, raw = talk.Prose(2), bench.scratch / "home", bench.scratch / "raw"
    head = talk.preamble(prose)
    talk.record(home / "recording", prose.session(), talk.START, head, prose.turns(400))
    size = folder_bytes(home / "recording")
    run(bench.binary, home, *line(home))
    print()
    ratio(
        "one conversation of 200 requests: the bank, % of the raw files",
        100 * folder_bytes(home / BANK) / size,
    )
    while not raw.exists() or folder_bytes(raw) < 200 * 10**6:
        talk.record(raw, prose.session(), talk.START, head, prose.turns(200))

    def refill() -> None:
        shutil.rmtree(home)
        shutil.copytree(raw, home / "recording")

    unread = hook("start, 200 MB unread", bench.binary, home, None)
    unread.before = refill
    bench.compare("Backlog", [unread])
    with (home / BANK / ".lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        bench.compare("Busy bank", [hook("start, the lock held", bench.binary, home, None)])
