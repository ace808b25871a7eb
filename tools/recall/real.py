"""Real Claude Code transcripts from public repositories, and model-labelled questions about them.

A set is a folder of two files. `sources.json` lists each repository's `repo`, `commit` and the
pattern of its transcripts' `paths`. Each line of `questions.jsonl` has a `question` and its `kind`.
One of the kind `unrelated` names a conversation that it is asked `beside`, and any other has the
`sessions` that answer it and a `phrase` of the answer.
"""

import json
import re
import subprocess
from pathlib import Path
from statistics import mean

from bench.measure import folder_bytes
from bench.talk import Json

from .home import Home


def extract(source: Json, clones: Path, projects: Path) -> None:
    """Lay one repository's transcripts out as the client does."""
    owner, name = source["repo"].split("/")
    clone = clones / name if (clones / name).exists() else clones / f"{owner}+{name}" / "repo"
    git = ["git", "-C", str(clone)]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", source["commit"]], text=True)
    for entry in listing.split("\0")[:-1]:
        head, path = entry.split("\t", 1)
        if not re.fullmatch(source["paths"], path):
            continue
        text = subprocess.check_output([*git, "cat-file", "blob", head.split()[2]])
        cwd = re.search(rb'"cwd": ?"([^"]*)"', text)
        session = re.search(rb'"sessionId": ?"([\w-]+)"', text)
        if cwd and session:
            folder = projects / re.sub(r"[^A-Za-z0-9]", "-", cwd[1].decode())
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{session[1].decode()}.jsonl").write_bytes(text)


def flat(text: str) -> str:
    return " ".join(re.sub(r"\\[nt]", " ", text).lower().split())


def ask(home: Home, projects: dict[str, Path], question: Json) -> dict[str, bool]:
    text, asker = question["question"], question["id"]
    if question["kind"] == "unrelated":
        context = home.context(projects[question["beside"]], asker, text)
        return {"an unrelated prompt is given something": bool(context)}
    project, phrase = projects[question["sessions"][0]], flat(question["phrase"])
    printed = home.run("search", "--limit=60", f"--project={project}", "--", text)
    return {
        "the answer is in the first 2,000 characters": phrase in flat(printed[:2000]),
        "in the first 6,000": phrase in flat(printed[:6000]),
        "in what the prompt hook gives": phrase in flat(home.context(project, asker, text)),
    }


def measure(home: Home, folder: Path, clones: Path) -> None:
    transcripts = home.folder / ".claude/projects"
    for source in json.loads((folder / "sources.json").read_text()):
        extract(source, clones, transcripts)
    home.run("import")
    listed = map(json.loads, home.run("sessions", "--all", "--json").split("\n")[:-1])
    projects = {row["session"]: Path(row["project"]) for row in listed}
    questions = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    results = [ask(home, projects, question) for question in questions]
    print(f"Real transcripts, {len(projects)} conversations, per cent:")
    for name in dict.fromkeys(name for result in results for name in result):
        print(f"- {name}: {100 * mean(result[name] for result in results if name in result):.0f}")
    index = folder_bytes(home.folder / ".cache", "index.sqlite*")
    print(f"- the index, of the transcripts' size: {100 * index / folder_bytes(transcripts):.0f}")
