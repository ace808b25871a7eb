"""What the tools share: the release build, the wheel, and Python packages kept outside the checkout."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "living-memory-tools"
REFERENCE = "living-memory==0.1.0"
PIP = "pip>=23"
PYARROW = "pyarrow==27.0.0"
PYSPARK = "pyspark[sql]==4.3.0"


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


def wheel(given: Path | None, profile: str = "release") -> Path:
    """Return the wheel to check: the one given, else one that is built now with Cargo's `profile`."""
    if given:
        return given.resolve()
    folder = CACHE / f"wheel-{profile}"
    shutil.rmtree(folder, ignore_errors=True)
    build = [str(environment(PIP) / "pip"), "wheel", "--no-deps", f"--wheel-dir={folder}"]
    subprocess.run([*build, ROOT], check=True, env=os.environ | cargo_profile(profile))
    return next(folder.glob("*.whl"))


def cargo_profile(profile: str) -> dict[str, str]:
    """The variables under which pip builds the project with this profile."""
    return {"MATURIN_PEP517_ARGS": f"--profile={profile}"}


def environment_with(wheel: Path, *requirements: str) -> Path:
    """Return what `environment` does, with `wheel` installed in it anew."""
    folder = environment(PYARROW, *requirements)
    install = ["install", "--quiet", "--disable-pip-version-check", "--force-reinstall", wheel]
    subprocess.run([folder / "python", "-m", "pip", *map(str, install)], check=True)
    return folder
