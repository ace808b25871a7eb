"""What people come to do on each page, on the server and in the single file."""

import re

import pytest
from playwright.sync_api import expect

from viewer import sample

only_served = pytest.mark.parametrize("medium", ["server"])
TIMEOUT = "Checkout times out"


def test_the_overview_leads_to_a_project_and_to_a_day(site):
    page = site.open("/")
    expect(page.locator(".lead")).to_contain_text("93 conversations in 2 projects")
    expect(page.locator(".legend a")).to_have_count(4)
    expect(page.locator("table.numbers")).to_contain_text("large-model")
    site.link("teashop").click()
    expect(page.locator("h1")).to_have_text("teashop")
    page.locator(".activity svg a").last.click()
    expect(page.locator("#results .title:visible")).to_have_text([re.compile(TIMEOUT)])
    page.go_back()
    expect(page.locator("h1")).to_have_text("teashop")


def test_the_list_is_narrowed_and_stays_so_after_a_reload(site):
    page = site.open("/conversations")
    page.get_by_label("Project").select_option(label="handbook")
    page.get_by_label("From").fill("2026-03-25")
    page.get_by_label("To", exact=True).fill("2026-03-25")
    rows = page.locator("#results li:visible")
    for _ in range(2):
        expect(rows.filter(has_text=sample.LONG_PROMPT)).to_have_count(1)
        expect(rows.filter(has_not_text="2026-03-25")).to_have_count(0)
        expect(rows.filter(has_not_text="handbook")).to_have_count(0)
        page.reload()
    page.get_by_label("Agent").select_option("codex")
    expect(rows).to_have_count(0)


def test_back_returns_to_the_place_that_was_left(site):
    page = site.open("/conversations")
    page.get_by_text("Skip to the page").press("Enter")
    page.reload()
    page.locator("#results .title").last.click()
    expect(page.locator(".turns")).to_be_visible()
    page.go_back()
    expect(page.locator("#results .title").last).to_be_in_viewport()


def test_a_conversation_has_prose_folded_calls_and_diffs(site):
    page = site.open("/conversations")
    site.link(TIMEOUT).click()
    expect(page.locator(".prose strong")).to_have_text("not too small")
    expect(page.locator(".prose pre")).to_have_text("cargo test checkout_under_load")
    expect(page.locator(".beside")).to_contain_text("claude --resume")

    failure = page.locator(".call.failed")
    expect(failure.locator("summary")).to_contain_text("exit 1")
    expect(failure.get_by_text("pool timed out")).to_be_hidden()
    failure.locator("summary").press("Enter")
    expect(failure.get_by_text("pool timed out")).to_be_visible()

    page.locator(".call", has_text="Edit").locator("summary").click()
    expect(page.locator(".diff del").first).to_have_text("let mut db = pool.get().await?;")
    expect(page.locator(".diff ins", has_text="A charge can take seconds")).to_be_visible()


def test_a_search_by_keyboard_opens_at_its_turn_on_a_later_page(site):
    page = site.open("/facts")
    page.keyboard.press("/")
    expect(page.locator("#words")).to_be_focused()
    page.keyboard.type("lapsang")
    expect(page.locator("#results mark")).to_have_text(["lapsang"])
    page.locator("#results .title").press("Enter")
    for _ in range(2):
        expect(page.locator(".target")).to_contain_text("the last was the lapsang")
        expect(page.locator(".target")).to_be_in_viewport()
        expect(page.locator(".pager").first).to_contain_text("Page 2 of 2")
        page.reload()
    page.go_back()
    expect(page.locator("#words")).to_have_value("lapsang")
    expect(page.locator("#results mark")).to_have_text(["lapsang"])


def test_a_hit_in_folded_output_is_unfolded(site):
    page = site.open("/search?q=%22200+failed%22" if not site.is_file else "/search?q=200+failed")
    page.locator("#results .title").first.click()
    expect(page.get_by_text("4 of 200 failed")).to_be_visible()


def test_a_file_leads_to_the_conversations_that_changed_it(site):
    page = site.open("/files")
    site.link("src/checkout.rs").click()
    expect(page.locator("#results .title")).to_have_text(
        [re.compile(TIMEOUT), re.compile("Charge")]
    )
    expect(page.locator(".story").last).to_contain_text("Orders are now paid for at once.")
    site.link("Charge the card").click()
    expect(page.locator(".target .diff del")).to_have_text("todo!()")
    expect(page.locator(".target .diff")).to_be_visible()


def test_facts_have_their_conflicts_and_their_history(site):
    page = site.open("/facts")
    conflict, revised = page.locator(".facts > li").all()
    for words in ["conflict", "Tuesday", "Thursday", "a message from operations"]:
        expect(conflict).to_contain_text(words, use_inner_text=True)
    expect(revised).to_contain_text("until", use_inner_text=True)
    expect(revised.get_by_text("config/db.toml")).to_be_hidden()
    revised.get_by_text("History").click()
    expect(revised.get_by_text("config/db.toml")).to_be_visible()


def test_the_notebook_is_a_tree_whose_nodes_open(site):
    page = site.open("/notebook")
    site.link("slow-search").click()
    pane = page.locator("#pane")
    expect(pane).to_contain_text("Digest")
    expect(page.locator("li:has(> [data-label=Q2]) [data-label=Q3]")).to_be_visible()
    expect(page.locator("#tree [data-label=A1]")).to_contain_text("FALSIFIED")
    expect(page.locator(".arrows .replaces")).to_have_count(1)
    expect(page.locator(".arrows .prompts")).to_have_count(0)

    page.locator("#tree [data-label=A3]").press("Enter")
    for _ in range(2):
        expect(pane.locator(".measurement")).to_contain_text("SQL takes 40 ms")
        expect(pane.locator(".interpretation")).to_contain_text("If no index helps")
        expect(page.locator(".prompter")).to_have_attribute("data-label", "A1")
        expect(page.locator(".arrows .prompts")).to_have_count(1)
        page.reload()
    page.go_back()
    expect(pane).to_contain_text("Digest")


def test_a_large_notebook_starts_with_one_branch_unfolded(site):
    page = site.open("/notebook/tuning")
    attempts = page.locator(".node.attempt:visible")
    expect(attempts).to_have_count(sample.ATTEMPTS_FOR_EACH)
    page.get_by_label("What is under Q1").click()
    expect(attempts).to_have_count(2 * sample.ATTEMPTS_FOR_EACH)
    page.get_by_label("The attempts of Q7").click()
    expect(attempts).to_have_count(3 * sample.ATTEMPTS_FOR_EACH)
    site.open("/notebook/tuning?node=A30")
    expect(page.locator("#tree [data-label=A30]")).to_be_in_viewport()


def test_the_start_context_is_shown_for_each_project(site):
    page = site.open("/context")
    expect(page.locator(".sheet", has_text="pool.size")).to_be_visible()
    page.get_by_label("Project").select_option(label="handbook")
    expect(page.locator(".sheet", has_text=sample.LONG_PROMPT).first).to_be_visible()
    expect(page.locator("#results")).not_to_contain_text("pool.size")


@only_served
def test_a_typed_prompt_shows_what_the_hook_would_add(site):
    page = site.open("/context")
    added = page.locator("section", has_text="Added to this prompt")
    page.get_by_label("Try a prompt").fill("Why did checkout keep its connection for the card?")
    expect(added).to_contain_text("not too small")
    added.get_by_role("link").first.click()
    expect(page.locator("h1")).to_contain_text(TIMEOUT)
    page.go_back()
    page.get_by_label("Try a prompt").fill("Write a poem about herons")
    expect(added).to_contain_text("Nothing would be added")


def test_an_unknown_address_leads_back(site):
    page = site.open("/no/such/page")
    site.link("Go to the overview").click()
    expect(page.locator("h1")).to_have_text("Overview")
