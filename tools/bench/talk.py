"""Made-up conversations, written as Claude Code records them and as it keeps its transcripts."""

import itertools
import json
import random
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# A role (user, assistant or tool) and a text. A tool's text is a command, a line feed and its output.
Turn = tuple[str, str]

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Prose:
    """Seeded text of invented words, which are as unevenly common as real ones."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        syllables = [a + b for a in "bdfgklmnprstvz" for b in "aiou"]
        made = (
            "".join(self.random.choices(syllables, k=self.random.randint(2, 4)))
            for _ in range(40_000)
        )
        self.words = list(dict.fromkeys(made))
        self.weights = list(
            itertools.accumulate(1 / rank for rank in range(5, len(self.words) + 5))
        )

    def text(self, words: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=words))

    def session(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def turns(self, count: int) -> Iterator[Turn]:
        """In rounds of four: a prompt, a call, its result and an answer."""
        for _ in range(count // 4):
            yield "user", self.text(20)
            output = "\n".join(self.text(10) for _ in range(self.random.choice([1, 2, 5, 30])))
            yield (
                "tool",
                f"grep -r {'_'.join(self.text(2).split())} src/{self.text(1)}.rs\n{output}",
            )
            yield "assistant", self.text(60)


def stamp(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z")


def messages(session: str, turns: Iterable[Turn]) -> Iterator[Json]:
    for number, (role, text) in enumerate(turns):
        if role == "tool":
            call, (command, _, output) = f"toolu_{session[:8]}{number}", text.partition("\n")
            yield {
                "role": "assistant",
                "content": [
                    {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
                ],
            }
            yield {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": call, "content": output}],
            }
        else:
            yield {"role": role, "content": [{"type": "text", "text": text}]}


def write_transcript(
    home: Path, project: Path, session: str, began: datetime, turns: Iterable[Turn]
) -> None:
    """Each message is a second after the one before."""
    folder = home / ".claude/projects" / str(project).replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{session}.jsonl").open("w") as out:
        parent = None
        for number, message in enumerate(messages(session, turns)):
            own, time = (
                str(uuid.uuid5(uuid.UUID(session), str(number))),
                stamp(began + timedelta(seconds=number)),
            )
            line = {
                "parentUuid": parent,
                "isSidechain": False,
                "type": message["role"],
                "message": message,
            }
            line |= {"uuid": own, "timestamp": time, "cwd": str(project), "sessionId": session}
            print(json.dumps(line), file=out)
            parent = own


def preamble(prose: Prose) -> Json:
    """A system prompt and tools of about the real size, 45 kB."""
    schema = {"type": "object", "properties": {"command": {"type": "string"}}}
    tools = [
        {"name": f"Tool{n}", "description": prose.text(280), "input_schema": schema}
        for n in range(15)
    ]
    return {
        "model": "model",
        "system": [{"type": "text", "text": prose.text(1800)}],
        "tools": tools,
    }


def record(folder: Path, session: str, began: datetime, head: Json, turns: Iterable[Turn]) -> None:
    """Append a conversation to a recording, with one whole request for each answer."""
    folder.mkdir(parents=True, exist_ok=True)
    said = list(messages(session, turns))
    with (folder / "index.jsonl").open("a") as index:
        for number, message in enumerate(said):
            if message["role"] != "assistant":
                continue
            name = f"{session}-{number}"
            files = {
                "request_file": f"{name}.request.json",
                "response_file": f"{name}.response.json",
            }
            response = {
                "id": f"msg_{name}",
                "type": "message",
                "model": "model",
                **message,
                "stop_reason": "end_turn",
            }
            (folder / files["request_file"]).write_text(
                json.dumps(head | {"messages": said[:number]})
            )
            (folder / files["response_file"]).write_text(json.dumps(response))
            line = {"timestamp": stamp(began + timedelta(seconds=number)), "session_id": session}
            line |= {
                "query_source": "repl_main_thread",
                "model": "model",
                "message_id": f"msg_{name}",
            }
            print(json.dumps(line | files), file=index)
