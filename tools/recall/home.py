"""A scratch home with imported conversations."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.talk import Json


@dataclass
class Home:
    binary: str
    folder: Path

    def run(self, *arguments: str, stdin: str = "") -> str:
        hub = {
            name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))
        }
        env = hub | {"HOME": str(self.folder), "TZ": "UTC"}
        return subprocess.check_output([self.binary, *arguments], env=env, input=stdin, text=True)

    def search(self, project: Path, query: str) -> list[Json]:
        out = self.run("search", f"--project={project}", "--limit=10", "--json", "--", query)
        return [json.loads(line) for line in out.split("\n")[:-1]]

    def context(self, project: Path, session: str, prompt: str) -> str:
        """What the prompt hook prints."""
        reader = "anthropic/claude_code/transcripts"
        bank = self.folder / f"Documents/living-memory/{reader}.mtsv"
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "cwd": str(project),
            "prompt": prompt,
        }
        line = [
            f"--from={reader}",
            "--add-context=claude-code",
            f"--output={bank}",
            str(self.folder / ".claude/projects"),
        ]
        return self.run(*line, stdin=json.dumps(event))
