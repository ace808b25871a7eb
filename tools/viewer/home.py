"""A scratch home, with what fills it and what shows it."""

import contextlib
import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from bench import memory
from bench.talk import Json, stamp


@dataclass
class Home:
    binary: str
    folder: Path

    def run(self, *arguments: str) -> str:
        return memory.run(self.binary, self.folder, *arguments).decode()

    def note(self, tool: str, project: str, **arguments: str) -> None:
        options = (f"--{name.replace('_', '-')}={value}" for name, value in arguments.items())
        self.run("note", tool, f"--project={project}", *options)

    def single_file(self) -> str:
        """Write the whole memory as one file, and return its URL."""
        file = self.folder / "memory.html"
        self.run("view", "--all", f"--out={file}")
        return file.as_uri()

    @contextlib.contextmanager
    def served(self) -> Iterator[str]:
        """The address of the first page, without its last slash."""
        command = [self.binary, "view", "--port=0", "--no-open"]
        env = os.environ | memory.env(self.folder)
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                yield server.stdout.readline().rstrip("/\n")
            finally:
                server.kill()


class Transcript:
    """A conversation with Claude Code, which is written a step at a time."""

    def __init__(self, home: Home, project: str, began: datetime, branch: str = "main") -> None:
        self.id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{project} {began}"))
        self.project, self.time, self.branch, self.model = project, began, branch, "large-model"
        self.path = home.folder / f".claude/projects/made-up/{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.lines = 0

    def asks(self, prompt: str) -> Self:
        return self.add("user", {"type": "text", "text": prompt})

    def says(self, answer: str) -> Self:
        return self.add("assistant", {"type": "text", "text": answer})

    def calls(self, tool: str, arguments: Json, output: str, fails: bool = False) -> Self:
        call = f"toolu_{self.id[:8]}{self.lines}"
        self.add("assistant", {"type": "tool_use", "id": call, "name": tool, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": fails}
        return self.add("user", result)

    def runs(self, command: str, output: str) -> Self:
        return self.calls("Bash", {"command": command}, output)

    def fails(self, command: str, output: str) -> Self:
        return self.calls("Bash", {"command": command}, f"Exit code 1\n{output}", fails=True)

    def edits(self, path: str, old: str, new: str) -> Self:
        edit = {"file_path": f"{self.project}/{path}", "old_string": old, "new_string": new}
        return self.calls("Edit", edit, "The file has been updated.")

    def add(self, role: str, block: Json) -> Self:
        self.time += timedelta(seconds=20)
        self.lines += 1
        message: Json = {"role": role, "content": [block]}
        if role == "assistant":
            usage = {"input_tokens": 900, "output_tokens": 240, "cache_read_input_tokens": 21_000}
            message |= {"id": f"msg_{self.id}{self.lines}", "model": self.model, "usage": usage}
        parent = f"{self.id}-{self.lines - 1}" if self.lines > 1 else None
        line = {"type": role, "message": message, "timestamp": stamp(self.time)}
        line |= {"uuid": f"{self.id}-{self.lines}", "sessionId": self.id, "cwd": self.project}
        with self.path.open("a") as out:
            print(json.dumps(line | {"parentUuid": parent, "gitBranch": self.branch}), file=out)
        return self
