"""LoCoMo (Maharana et al., 2024): long chats between two people, and questions about them.

Each conversation becomes a project. The questions of categories 1 to 4 are searched for.
"""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from bench import talk

from . import coding
from .home import Home


def write(home: Home, project: Path, chat: talk.Json) -> dict[str, tuple[str, int]]:
    """Return each turn's session and number, by its LoCoMo id."""
    found: dict[str, tuple[str, int]] = {}
    for key in filter(re.compile(r"session_\d+").fullmatch, chat):
        session = str(uuid.uuid5(uuid.NAMESPACE_URL, project.name + key))
        began = datetime.strptime(chat[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        turns = [
            (
                "user" if each["speaker"] == chat["speaker_a"] else "assistant",
                f"{each['speaker']}: {each['text']}",
            )
            for each in chat[key]
        ]
        talk.write_transcript(home.folder, project, session, began, turns)
        found |= {each["dia_id"]: (session, number) for number, each in enumerate(chat[key])}
    return found


def measure(home: Home, data: Path) -> None:
    samples = {
        home.folder / f"locomo{number}": sample
        for number, sample in enumerate(json.loads(data.read_text()))
    }
    turns = {
        project: write(home, project, sample["conversation"]) for project, sample in samples.items()
    }
    home.run("import")
    scores = []
    for project, sample in samples.items():
        for question in sample["qa"]:
            cited = re.findall(r"D:?(\d+):(\d+)", " ".join(question["evidence"]))
            ids = {f"D{int(session)}:{int(turn)}" for session, turn in cited}
            evidence = {turns[project][each] for each in ids if each in turns[project]}
            if question["category"] != 5 and evidence:
                hits = [
                    (hit["session"], hit["turn"])
                    for hit in home.search(project, question["question"])
                ]
                scores.append([len(evidence & set(hits[:k])) / len(evidence) for k in (5, 10)])
    at5, at10 = (100 * mean(column) for column in zip(*scores))
    print(f"LoCoMo, {len(scores)} questions: recall@5 {at5:.1f}, recall@10 {at10:.1f}")
    prompts = [prompt for prompt, _ in coding.read()[1]["unrelated"]]
    given = [
        sum(
            bool(home.context(project, f"{project.name}-{n}", prompt))
            for n, prompt in enumerate(prompts)
        )
        for project in samples
    ]
    print(
        f"- of the {len(prompts)} unrelated prompts, those that get an excerpt from each chat: {given}"
    )
