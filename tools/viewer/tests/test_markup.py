"""Stored text stays text on every page that can be reached."""

import pytest
from playwright.sync_api import expect

from viewer.hostile import ELSEWHERE, TAG

LINKS = "[...document.querySelectorAll('a[href]')].map((it) => new URL(it.getAttribute('href'), location).href)"
HANDLERS = "[...document.querySelectorAll('*')].flatMap((it) => it.getAttributeNames()).filter((it) => /^on/.test(it))"
TYPED = ["/search?q=onerror+planted", "/context?prompt=What+was+that+planted+onerror+script"]


# Without the policy, this tests the escaping alone.
@pytest.mark.parametrize("bypass_csp", [False, True])
def test_nothing_runs_and_no_request_leaves(browser, hostile_roots, medium, bypass_csp):
    root = hostile_roots[medium]
    own = root.removesuffix("#")
    with browser.new_context(bypass_csp=bypass_csp) as context:
        page, requests = context.new_page(), []
        context.route(f"{ELSEWHERE}/**", lambda route: route.abort())
        page.on("request", lambda request: requests.append((request.resource_type, request.url)))

        waiting, seen, with_markup = [root + it for it in ["/", *TYPED]], set(), 0
        while waiting:
            seen.add(address := waiting.pop())
            page.goto("about:blank")
            page.goto(address)
            expect(page.locator("h1")).to_be_visible()
            assert page.evaluate("typeof ran") == "undefined", address
            assert page.locator(".planted, .language-planted").count() == 0, address
            assert page.evaluate(HANDLERS) == [], address
            with_markup += TAG in page.locator("main").text_content()
            for link in page.evaluate(LINKS):
                assert link.startswith((own, ELSEWHERE)), address
                link = link if medium == "file" else link.partition("#")[0]
                if link.startswith(root + "/") and link not in seen and link not in waiting:
                    waiting.append(link)

        assert with_markup >= 12
        assert [it for it in requests if it[0] != "document" or not it[1].startswith(own)] == []


def test_the_policy_stops_markup_that_got_in_all_the_same(browser, hostile_roots, medium):
    page = browser.new_page()
    page.goto(hostile_roots[medium] + "/")
    with page.expect_console_message(lambda said: "Content Security" in said.text):
        page.evaluate("(tag) => document.body.insertAdjacentHTML('beforeend', tag)", TAG)
    assert page.evaluate("typeof ran") == "undefined"
    page.close()
