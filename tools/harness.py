"""What the tools share: the release build, and Python packages kept outside the checkout."""

import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "living-memory-tools"
REFERENCE = "living-memory==0.1.0"


def environment(*requirements: str) -> Path:
    """Return the `bin` folder of a virtual environment with these packages, made on first use."""
    name = hashlib.sha256(repr((sys.version, requirements)).encode()).hexdigest()[:12]
    folder = CACHE / f"venv-{name}"
    if not (folder / "ready").exists():
        print(f"installing {', '.join(requirements)} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True)
        install = ["install", "--quiet", "--disable-pip-version-check", *requirements]
        subprocess.run([folder / "bin/pip", *install], check=True)
        (folder / "ready").touch()
    return folder / "bin"


def run_inside(*requirements: str) -> None:
    """Start this script again with these packages, unless it has them already."""
    folder = environment(*requirements)
    if Path(sys.prefix).resolve() != folder.parent.resolve():
        os.execv(folder / "python", [str(folder / "python"), *sys.argv])


def binary(given: Path | None) -> str:
    """Return the command to check: the one given, else a fresh release build."""
    if given:
        return str(given.resolve())
    build = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(build, cwd=ROOT).splitlines())
    return next(str(each["executable"]) for each in messages if each.get("executable"))
