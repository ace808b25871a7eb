"""The coding set in `coding.txt`: made-up conversations, with model-labelled questions."""

import uuid
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from bench import talk

from .home import Home

ROLES = {"U": "user", "A": "assistant", "T": "tool"}


def noise(spec: str) -> str:
    """Expand `@COUNT PATTERN`, in which `#` stands for the line's number."""
    count, _, pattern = spec[1:].partition(" ")
    return "\n".join(pattern.replace("#", str(number)) for number in range(int(count)))


def read() -> tuple[list[list[talk.Turn]], dict[str, list[tuple[str, str]]]]:
    """Return the conversations, and by their kind the queries, each with the text that it wants."""
    conversations: list[list[talk.Turn]] = []
    questions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "==":
            conversations.append([])
        elif kind in ROLES:
            parts = (noise(part) if part.startswith("@") else part for part in rest.split(" ¶ "))
            conversations[-1].append((ROLES[kind], "\n".join(parts)))
        elif kind.startswith("?"):
            query, _, wanted = rest.partition(" => ")
            questions[kind[1:]].append((query, wanted))
    return conversations, questions


def measure(home: Home) -> bool:
    """Return whether every exact search puts its turn first, and unrelated prompts are left alone."""
    project, (conversations, questions) = home.folder / "shop", read()
    for number, turns in enumerate(conversations):
        session = str(uuid.uuid5(uuid.NAMESPACE_URL, f"shop{number}"))
        talk.write_transcript(
            home.folder, project, session, talk.START + timedelta(days=3 * number), turns
        )
    home.run("import")

    def rank(query: str, wanted: str) -> int:
        """The position of the first hit whose turn holds `wanted`; 99 for none."""
        for position, hit in enumerate(home.search(project, query), 1):
            if wanted in home.run("show", hit["session"], f"--turns={hit['turn']}"):
                return position
        return 99

    prompts = {kind: questions.pop(kind) for kind in ("related", "unrelated")}
    holds = True
    print(
        f"| {len(conversations)} coding conversations | Questions | First | In the first 5 |\n|---|--:|--:|--:|"
    )
    for kind, asked in questions.items():
        ranks = [rank(*each) for each in asked]
        print(f"| {kind} | {len(ranks)} | {ranks.count(1)} | {sum(each <= 5 for each in ranks)} |")
        holds &= kind not in ("identifier", "error", "path") or set(ranks) == {1}
    given = {
        kind: [
            wanted in context and bool(context)
            for n, (prompt, wanted) in enumerate(each)
            for context in [home.context(project, f"{kind}{n}", prompt)]
        ]
        for kind, each in prompts.items()
    }
    print(
        f"\n- related prompts that get the wanted excerpt: {sum(given['related'])} of {len(given['related'])}"
    )
    print(
        f"- unrelated prompts that get any excerpt: {sum(given['unrelated'])} of {len(given['unrelated'])}"
    )
    return holds and sum(given["unrelated"]) <= 2
