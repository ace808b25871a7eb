"""Running the real client against the mock, with no network, a scratch home and a dummy key."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from .mock import Json, Mock

TIMEOUT = 120


def isolate() -> None:
    """Re-execute in a new network namespace, then bring its loopback up."""
    here = os.readlink("/proc/self/ns/net")
    if os.environ.get("DRIVE_OUTER_NETWORK", here) == here:
        flags = "-n" if os.geteuid() == 0 else "-rn"
        command = ["unshare", flags, sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {"DRIVE_OUTER_NETWORK": here})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("the network namespace has more than loopback")
    with socket.socket() as sock:
        fcntl.ioctl(sock, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP


@dataclass
class User:
    """One scratch home, with the client and the command in it."""

    claude: Path
    binary: str
    home: Path
    threads: bool = False
    mock: Mock = field(default_factory=Mock)
    # More variables for the next runs of the client and the command.
    variables: dict[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        (self.home / "tmp").mkdir(parents=True, exist_ok=True)
        return {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": os.defpath,
            "ANTHROPIC_API_KEY": "dummy-key-for-the-mock",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.mock.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            **self.variables,
        } | ({"CLAUDE_CODE_TETHER_LIVE": "1"} if self.threads else {})

    def run(self, *arguments: str) -> str:
        """Return what the command prints. It must succeed."""
        env = self.environment()
        return subprocess.check_output([self.binary, *arguments], env=env, cwd=self.home, text=True)

    def status(self) -> Json:
        """Return what `status --json` says, whether or not something needs doing."""
        command = [self.binary, "status", "--json"]
        ran = subprocess.run(command, env=self.environment(), stdout=subprocess.PIPE, check=False)
        return dict(json.loads(ran.stdout))

    def files_holding(self, words: str) -> list[Path]:
        """Return the files of the memory, its cache and the recording that hold these words."""
        folders = (self.home / name for name in ("Documents", ".cache/living-memory", ".local"))
        files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return [path for path in files if words.encode() in path.read_bytes()]

    def lines(self, *arguments: str) -> list[Json]:
        return [json.loads(line) for line in self.run(*arguments).split("\n")[:-1]]

    def converse(self, project: Path, prompts: list[str], *options: str, allow: str = "") -> str:
        """Send prompts to one run of the client, a turn at a time. Return the session's id."""
        project.mkdir(parents=True, exist_ok=True)
        command = [str(self.claude), "-p", "--verbose", "--permission-mode=default"]
        command += ["--input-format=stream-json", "--output-format=stream-json"]
        command += [f"--allowedTools=Bash,Read,Write,Agent,{allow}"]
        command += options or ["--session-id", str(uuid.uuid4())]
        pipe, env = subprocess.PIPE, self.environment()
        with subprocess.Popen(
            command, cwd=project, env=env, stdin=pipe, stdout=pipe, encoding="utf-8"
        ) as client:
            assert client.stdin and client.stdout
            watchdog = threading.Timer(TIMEOUT, client.kill)
            watchdog.daemon = True
            watchdog.start()
            for prompt in prompts:
                turn = {"type": "user", "message": {"role": "user", "content": prompt}}
                print(json.dumps(turn), file=client.stdin, flush=True)
                result = next(
                    (e for e in map(json.loads, client.stdout) if e["type"] == "result"), None
                )
                if result is None:
                    sys.exit(f"the client ended, or timed out, on {prompt!r}")
            client.communicate()
            watchdog.cancel()
        return str(result and result["session_id"])

    def last_request(self) -> str:
        """The messages of the latest request that the mock answered, as JSON."""
        return json.dumps(list(self.mock.answered.values())[-1][0]["messages"], ensure_ascii=False)
