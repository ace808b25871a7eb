"""Every kind of page can be read by everyone, in light and dark, and at any width."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

ADDRESSES = [
    "/",
    "/conversations",
    "/search?q=checkout",
    "/files",
    "/files?path=%2Fhome%2Fme%2Fteashop%2Fsrc%2Fcheckout.rs&project=%2Fhome%2Fme%2Fteashop",
    "/facts",
    "/notebook",
    "/notebook/slow-search",
    "/notebook/slow-search?node=A3",
    "/notebook/tuning",
    "/context",
    "/unknown",
]
FINDINGS = """async () => (await axe.run()).violations
    .map((it) => `${it.impact} ${it.id}: ${it.nodes[0].html.slice(0, 200)}`)"""


def check(page):
    expect(page.locator("h1")).to_be_visible()
    page.evaluate("for (const it of document.querySelectorAll('details')) it.open = true")
    page.evaluate(Path(os.environ["VIEWER_AXE"]).read_text())
    assert page.evaluate(FINDINGS) == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


@pytest.mark.parametrize(("scheme", "width"), [("light", 400), ("dark", 2000)])
def test_axe_finds_nothing_and_no_page_is_wider_than_its_window(site, scheme, width):
    site.page.emulate_media(color_scheme=scheme)
    site.page.set_viewport_size({"width": width, "height": 900})
    for address in ADDRESSES:
        check(site.open(address))
    site.open("/conversations")
    site.link("Checkout times out").click()
    expect(site.page.locator(".diff")).to_have_count(1)
    check(site.page)
