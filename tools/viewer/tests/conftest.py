"""`check_viewer.py` names the command and axe in two variables."""

import os
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect

from viewer import hostile, sample
from viewer.browser import chromium
from viewer.home import Home

# This is no measure of speed. It lets a build without optimisation pass on a busy machine.
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Site:
    """A page in the browser, with what comes before each address of the viewer."""

    page: Page
    root: str

    @property
    def is_file(self):
        return self.root.startswith("file:")

    def open(self, address):
        self.page.goto(self.root + address)
        return self.page

    def link(self, name):
        return self.page.get_by_role("link", name=name).first


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


def roots_of(fill, tmp_path_factory):
    home = Home(os.environ["VIEWER_BINARY"], tmp_path_factory.mktemp("home"))
    fill(home)
    with home.served() as address:
        yield {"server": address, "file": home.single_file() + "#"}


@pytest.fixture(scope="session")
def sample_roots(tmp_path_factory):
    yield from roots_of(sample.fill, tmp_path_factory)


@pytest.fixture(scope="session")
def hostile_roots(tmp_path_factory):
    yield from roots_of(hostile.fill, tmp_path_factory)


@pytest.fixture(params=["server", "file"])
def medium(request):
    return request.param


@pytest.fixture
def site(browser, sample_roots, medium):
    """The sample memory. An error in a script, or a breach of the policy, fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on(
            "console", lambda said: "Content Security" in said.text and errors.append(said.text)
        )
        yield Site(page, sample_roots[medium])
        assert errors == []
