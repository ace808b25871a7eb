#!/usr/bin/env python3
"""Test the viewer in a real browser, on the server and as a single file.

It needs Chromium, and npm for the accessibility checker axe. With --picture it runs no test, and
takes the README's picture of the same made-up memory.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

PACKAGES = ("playwright==1.66.1", "pytest==9.2.0")
AXE = "axe-core@4.14.1"


def axe() -> Path:
    folder = harness.CACHE / AXE
    script = folder / "node_modules/axe-core/axe.min.js"
    if not script.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", f"--prefix={folder}", AXE]
        subprocess.run(install, check=True)
    return script


def take_picture(binary: str, path: Path) -> None:
    from viewer import sample
    from viewer.browser import chromium
    from viewer.home import Home

    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        home = Home(binary, Path(scratch))
        sample.fill(home)
        with home.served() as root:
            page = browser.new_page(
                viewport={"width": 1200, "height": 720}, device_scale_factor=1.5
            )
            page.goto(root + "/conversations")
            page.get_by_role("link", name="Checkout times out").click()
            page.locator(".call", has_text="Edit").locator("summary").click()
            page.mouse.move(0, 0)
            page.screenshot(path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument("--picture", type=Path, help="the PNG file to write")
    parser.add_argument("--only", default="", help="a part of the names of the tests to run")
    args = parser.parse_args()
    harness.run_inside(*PACKAGES)
    binary = harness.binary(args.binary)
    if args.picture:
        return take_picture(binary, args.picture)
    env = os.environ | {"VIEWER_BINARY": binary, "VIEWER_AXE": str(axe()), "TZ": "UTC"}
    tests = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", args.only]
    sys.exit(
        subprocess.call([*tests, "--tb=short", "viewer/tests"], cwd=harness.ROOT / "tools", env=env)
    )


if __name__ == "__main__":
    main()
