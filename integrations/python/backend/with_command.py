"""maturin's build backend, with the command `living-memory` added to the wheel.

maturin builds either a module or a program. An entry point into the module would do as the command,
but it would start Python before every hook. So this has Cargo build the program first, and leaves it
where maturin looks for a wheel's scripts.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

Settings = Mapping[str, Any] | None

COMMAND = "living-memory"
# maturin packs a folder of this name, if there is one.
DATA = Path("living_memory._native.data")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
if not shutil.which("cargo"):
    sys.exit("Building living-memory needs Rust 1.89 or later, and `cargo` is not on PATH.")


def cargo_arguments(settings: Settings) -> list[str]:
    """Those of maturin's arguments that the command must be built with too."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    parser.add_argument("--target-dir")
    known, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    return [f"--{name.replace('_', '-')}={value}" for name, value in vars(known).items() if value]


def build_command(settings: Settings) -> str:
    # With the whole workspace the crates get the features that the module needs, and are built once.
    build = ["cargo", "build", "--locked", "--workspace", f"--bin={COMMAND}"]
    output = subprocess.check_output(
        [*build, "--message-format=json-render-diagnostics", *cargo_arguments(settings)]
    )
    messages = map(json.loads, output.splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


@contextmanager
def command_among_scripts(settings: Settings) -> Iterator[None]:
    command = build_command(settings)
    scripts = DATA / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(command, scripts / COMMAND)
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_among_scripts(config_settings):
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_among_scripts(config_settings):
        return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
