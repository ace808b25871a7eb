#!/usr/bin/env python3
"""Build the wheel, install it in a fresh environment outside the checkout, and run its tests.

Spark's tests need Java 17 or later. With --sources, the project is also installed from its source
package and from a git URL of the last commit, and the README's example is run in each.
"""

import argparse
import os
import subprocess
import tempfile
import venv
from pathlib import Path

import harness

TESTS = harness.ROOT / "integrations/python/tests"
TEST_PACKAGES = ("pytest==9.2.0", "duckdb==2.0.1", "polars==2.2.0", "mypy==2.5.0")


def check(folder: Path, install: list[str], tests: list[str], env: dict[str, str]) -> None:
    venv.create(folder, with_pip=True)
    python = [str(folder / "bin/python"), "-B", "-m"]
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", *install]
    subprocess.run([*python, *pip], check=True, env=env)
    subprocess.run(
        [*python, "pytest", "-q", "-p", "no:cacheprovider", *tests], check=True, cwd=folder
    )


def source_package(folder: Path) -> Path:
    build = [harness.environment("build") / "python", "-m", "build", "--sdist"]
    subprocess.run([*map(str, build), f"--outdir={folder}", harness.ROOT], check=True)
    return next(folder.glob("*.tar.gz"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path, help="default: a fresh one")
    parser.add_argument("--profile", default="dev", help="Cargo's profile; default: dev")
    parser.add_argument("--sources", action="store_true")
    args = parser.parse_args()
    wheel = harness.wheel(args.wheel, args.profile)
    env = os.environ | harness.cargo_profile(args.profile)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        packages = [f"{wheel}[pyspark]", harness.PYARROW, harness.PYSPARK, *TEST_PACKAGES]
        check(scratch / "wheel", packages, [str(TESTS)], env)
        if args.sources:
            # The two builds then share those of the dependencies.
            env.setdefault("CARGO_TARGET_DIR", str(scratch / "target"))
            urls = {
                "sdist": source_package(scratch).as_uri(),
                # Older versions of pip take no URL without a host.
                "git": "git+" + harness.ROOT.as_uri().replace("://", "://localhost"),
            }
            for kind, url in urls.items():
                packages = [f"living-memory[pyarrow] @ {url}", *TEST_PACKAGES]
                check(scratch / kind, packages, [str(TESTS / "test_package.py")], env)


if __name__ == "__main__":
    main()
