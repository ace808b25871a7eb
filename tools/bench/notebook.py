"""The notebook with 20,000 attempts, beside a search of the same memory."""

import hashlib
import itertools
import json
import os
import subprocess
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from . import memory, talk
from .measure import Bench, Job, ratio

ATTEMPTS = 20_000
ATTEMPTS_FOR_EACH_QUESTION = 20
CONVERSATIONS = 1_000
PROJECT = "--project=study"
Event = dict[str, str]


def events(prose: talk.Prose, attempts: int) -> Iterator[Event]:
    """One project, as `note export` writes it. Members are in the order of the bank's columns."""
    seconds = itertools.count()

    def event(kind: str, **members: str) -> Event:
        recorded = talk.stamp(talk.START + timedelta(seconds=next(seconds)))
        body = {"kind": kind, "home": "k7mq", "recorded": recorded, "project": "study", **members}
        text = json.dumps(body, separators=(",", ":"), ensure_ascii=False)
        return {"id": hashlib.sha256(text.encode()).hexdigest()[:32], **body}

    start = event("start")
    project = start["id"]
    yield start
    yield event("description", project_id=project, description=prose.text(12))
    for number in range(attempts):
        if number % ATTEMPTS_FOR_EACH_QUESTION == 0:
            label = f"Q{number // ATTEMPTS_FOR_EACH_QUESTION + 1}"
            question = event("question", project_id=project, label=label, question=prose.text(8))
            yield question
        texts = {"hypothesis": 10, "measure": 6, "falsifier": 10, "apparatus": 12, "why_now": 12}
        attempt = event(
            "attempt",
            project_id=project,
            label=f"A{number + 1}",
            about=question["id"],
            **{name: prose.text(words) for name, words in texts.items()},
        )
        yield attempt
        verdict = prose.random.choice(["CONFIRMED", "FALSIFIED", "INCONCLUSIVE"])
        yield event(
            "result",
            project_id=project,
            about=attempt["id"],
            verdict=verdict,
            result=prose.text(10),
        )


def write_file(file: Path, all_events: list[Event]) -> None:
    heading = {"format": "living-memory notebook", "version": 1, "project": "study"}
    heading |= {"project_id": all_events[0]["id"], "events": len(all_events)}
    file.write_text("".join(json.dumps(line) + "\n" for line in [heading, *all_events]))


def fill(bench: Bench, user: Path) -> str:
    """Give the memory its conversations and its notebook, and return one of the hypotheses."""
    prose = talk.Prose(4)
    for number in range(CONVERSATIONS):
        began = talk.START + timedelta(hours=number)
        talk.write_transcript(user, user / "project", prose.session(), began, prose.turns(20))
    memory.run(bench.binary, user, "import")

    all_events = list(events(prose, ATTEMPTS))
    file = user / "project/.living-memory/study.jsonl"
    file.parent.mkdir(parents=True)
    write_file(file, all_events)
    memory.run(bench.binary, user, "note", "import", f"--path={file}")
    subprocess.run(["git", "init", "--quiet", user / "project"], check=True)
    return next(event["hypothesis"] for event in all_events if event.get("label") == "A77")


def run(bench: Bench) -> None:
    user = bench.scratch / "user"
    hypothesis = fill(bench, user)

    def job(name: str, *arguments: str) -> Job:
        return Job(name, [bench.binary, *arguments], env=memory.env(user))

    def close_open_attempt() -> None:
        closing = [bench.binary, "note", "result", PROJECT, "--result=none", "--verdict=ABANDONED"]
        subprocess.run(closing, env=os.environ | memory.env(user), capture_output=True, check=False)

    texts = [f"--{name}=so" for name in ["measure", "falsifier", "apparatus", "why-now"]]
    opening = ["note", "hypothesis", PROJECT, f"--hypothesis={hypothesis}", *texts, "--json"]
    write = job("note hypothesis, with its prior art", *opening)
    write.before = close_open_attempt
    trunk = job("note trunk", "note", "trunk", PROJECT)
    searching = ["search", f"--project={user / 'project'}", hypothesis]
    search = job("search", *searching)
    turns = job("search, of the conversations alone", *searching, "--role=assistant")
    path = job("note path", "note", "path", PROJECT)
    title = f"{ATTEMPTS:,} attempts and {CONVERSATIONS:,} conversations"
    bench.compare(title, [write, trunk, search, turns, path], runs=4 * bench.runs)

    met_with = json.loads(memory.run(bench.binary, user, *opening))["already_tried"]
    assert met_with, "the write found no prior art"
    for timed in [write, trunk]:
        ratio(f"{timed.name}, over a search", timed.seconds / search.seconds)
