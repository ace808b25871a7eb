"""Each page of the viewer in a large memory, beside a search of it."""

import json
import statistics
import time
import urllib.request
from collections.abc import Callable
from datetime import timedelta
from urllib.parse import urlencode

from viewer.home import Home, Transcript

from . import notebook, talk
from .measure import Bench

CONVERSATIONS = 10_000
LONG_TURNS = 10_000
PROJECTS, FILES, FACTS, ATTEMPTS = 10, 500, 50, 300
# A page takes milliseconds, which vary, so it gets this many times the usual rounds.
MORE_RUNS = 3


def add_round(conversation: Transcript, prose: talk.Prose, prompt: str) -> None:
    """Six turns: a prompt, a command and an edit with their results, and an answer."""
    old = "\n".join(prose.text(6) for _ in range(5))
    conversation.asks(prompt).runs(f"grep -r {prose.text(2)}", prose.text(60))
    conversation.edits(f"src/{prose.random.randrange(FILES)}.rs", old, f"{old}\n{prose.text(6)}")
    conversation.says(prose.text(60))


def fill(home: Home) -> tuple[str, str]:
    """Return the id of the long conversation, and a question that an early one bears on."""
    prose = talk.Prose(5)
    prompts = [prose.text(20) for _ in range(CONVERSATIONS)]
    for number, prompt in enumerate(prompts):
        began = talk.START + timedelta(hours=number)
        add_round(Transcript(home, f"/home/me/p{number % PROJECTS}", began), prose, prompt)
    long = Transcript(home, "/home/me/p0", talk.START + timedelta(hours=CONVERSATIONS))
    while long.lines < LONG_TURNS:
        add_round(long, prose, prose.text(20))
    home.run("import")
    for number in range(FACTS):
        home.run(
            "fact", "set", f"key.{number}", prose.text(8), "--source=s", "--project=/home/me/p0"
        )
    file = home.folder / "study.jsonl"
    notebook.write_file(file, list(notebook.events(prose, ATTEMPTS)))
    home.run("note", "import", f"--path={file}")
    assert (
        len(home.run("sessions", "--all", "--json", "--limit=20000").splitlines()) > CONVERSATIONS
    )
    return f"claude-code:{long.id}", " ".join(prompts[0].split()[:8])


def pages(long: str, question: str) -> dict[str, str]:
    return {
        "Overview": "/",
        "Overview of one project": "/?project=/home/me/p0",
        "Conversations": "/conversations",
        "Their last page": "/conversations?page=200",
        "Narrowed": "/conversations?project=/home/me/p3&agent=claude-code&since=2026-06-01",
        "The long conversation": f"/conversations/{long}",
        "Its last page": f"/conversations/{long}?page=50",
        "Search": f"/search?{urlencode({'q': question})}",
        "Files": "/files",
        "One file": "/files?path=src/7.rs",
        "Facts": "/facts",
        "Notebook": "/notebook",
        f"A tree of {ATTEMPTS} attempts": "/notebook/study",
        "One attempt": "/notebook/study?node=A77",
        "Context": "/context",
        "Context, with a prompt": f"/context?{urlencode({'prompt': question})}",
        "The card of tokens, which comes later": "/tokens",
        "The card of health, which comes later": "/health",
    }


def run(bench: Bench) -> None:
    home = Home(bench.binary, bench.scratch)
    long, question = fill(home)
    assert json.loads(home.run("search", "--all", "--json", question).splitlines()[0])
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def search() -> int:
        return len(home.run("search", "--all", question))

    def getter(address: str) -> Callable[[], int]:
        return lambda: len(direct.open(address).read())

    with home.served() as root:
        trials = {"`search`": search}
        trials |= {name: getter(root + address) for name, address in pages(long, question).items()}
        sizes = {name: trial() for name, trial in trials.items()}
        times: dict[str, list[float]] = {name: [] for name in trials}
        for _ in range(MORE_RUNS * bench.runs):
            for name, trial in trials.items():
                began = time.perf_counter()
                trial()
                times[name].append(time.perf_counter() - began)

    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    print(
        f"\n| {CONVERSATIONS:,} conversations | Median, ms | Over a search | kB |\n|---|--:|--:|--:|"
    )
    for name, seconds in medians.items():
        over = seconds / medians["`search`"]
        print(f"| {name} | {1000 * seconds:.1f} | {over:.2f} | {sizes[name] / 1000:.0f} |")
