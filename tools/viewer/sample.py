"""A made-up memory of a small shop, with something for every page of the viewer."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.clients import Client, Codex, Conversation, Copilot, Gemini, Round

from .home import Home, Transcript

SHOP, DOCS = "/home/me/teashop", "/home/me/handbook"
TODAY = datetime(2026, 3, 27, 9, tzinfo=UTC)
TIMEOUT_PROMPT = "Checkout times out under load, about one order in fifty. Find out why and fix it."
LONG_PROMPT = "Rename every label in the catalogue"
LONG_ROUNDS = 150
CHORES = [
    "Add a filter for loose-leaf teas",
    "Why is the basket total off by a cent?",
    "Upgrade the payment library",
    "Write a migration for gift notes",
    "Make the receipt fit on one page",
    "Remove the old coupon code",
    "Translate the shipping page",
]
WIDE_QUESTIONS, ATTEMPTS_FOR_EACH = 8, 9

HELD = """\
    let mut db = pool.get().await?;
    let order = Order::reserve(&mut db, &basket).await?;
    let receipt = payments.charge(&order).await?;
    order.confirm(&mut db, receipt).await"""
LET_GO = """\
    let order = Order::reserve(&mut pool.get().await?, &basket).await?;
    // A charge can take seconds, so no connection is held meanwhile.
    let receipt = payments.charge(&order).await?;
    order.confirm(&mut pool.get().await?, receipt).await"""
EXPLANATION = """\
Fixed. The pool was **not too small**: each checkout kept its connection while it waited for the card.

| 200 orders at once | Before | After |
|---|---|---|
| Timed out | 4 | 0 |
| Slowest | 5.0 s | 1.3 s |

To see it yourself:

```sh
cargo test checkout_under_load
```"""


def fill(home: Home) -> None:
    conversations(home)
    chores(home)
    home.run("import")
    for agent in ["codex", "gemini", "copilot"]:
        home.run("import", f"--agent={agent}")
    facts(home)
    investigation(home)
    wide_investigation(home)


def conversations(home: Home) -> None:
    talk = Transcript(home, SHOP, TODAY, "fix-checkout").asks(TIMEOUT_PROMPT)
    talk.fails("cargo test checkout_under_load", "Error: pool timed out after 5s\n4 of 200 failed")
    talk.runs("rg -n 'pool.get' src", "src/checkout.rs:41:    let mut db = pool.get().await?;")
    talk.says("`place_order` holds a database connection across the call to the payment provider.")
    talk.edits("src/checkout.rs", HELD, LET_GO)
    talk.runs("cargo test checkout_under_load", "test result: ok. 1 passed").says(EXPLANATION)

    earlier = Transcript(home, SHOP, TODAY - timedelta(days=9)).asks("Charge the card at checkout")
    earlier.edits("src/checkout.rs", "    todo!()", HELD).says("Orders are now paid for at once.")

    long = Transcript(home, DOCS, TODAY - timedelta(days=2)).asks(LONG_PROMPT)
    for number in range(LONG_ROUNDS):
        long.runs(f"relabel item-{number}", f"item-{number} is relabelled")
    long.says("All labels are renamed, and the last was the lapsang.")


def chores(home: Home) -> None:
    """Short conversations with several agents, over three months."""
    chance = random.Random(1)
    clients: list[Client] = []
    for kind in [Codex, Gemini, Copilot]:
        clients.append(kind(home.folder))
        clients[-1].project.rmdir()
        clients[-1].project = Path(SHOP)
    (home.folder / Gemini.source / "project/.project_root").write_text(SHOP)

    for number in range(90):
        began = TODAY - timedelta(days=1 + int(chance.triangular(0, 85, 0)), minutes=7 * number)
        prompt, client = chance.choice(CHORES), chance.choice([*clients, None, None, None])
        if client is None:
            Transcript(home, chance.choice([SHOP, DOCS]), began).asks(prompt).says("It is done.")
        else:
            talk = Conversation(f"{number:08}-0000-4000-8000-000000000000", began)
            client.begin(talk)
            client.add(talk, Round(prompt, "cargo test", "test result: ok", "It is done."))


def facts(home: Home) -> None:
    def set_in(where: Home, key: str, value: str, source: str, *more: str) -> None:
        where.run("fact", "set", key, value, f"--source={source}", f"--project={SHOP}", *more)

    set_in(home, "pool.size", "10", "config/db.toml")
    set_in(home, "pool.size", "20", "the load test", "--until=90d", "--expect=1")
    set_in(home, "deploy.day", "Tuesday", "the team's meeting")
    laptop = Home(home.binary, home.folder / "laptop")
    laptop.folder.mkdir()
    set_in(laptop, "deploy.day", "Thursday", "a message from operations")
    home.run("merge", str(laptop.folder / "Documents/living-memory"))


def attempt(
    home: Home, project: str, hypothesis: str, verdict: str, result: str, **more: str
) -> None:
    rig = {"measure": "the time of 200 searches", "apparatus": "a copy of the shop's database"}
    more.setdefault("why_now", "It is the cheapest idea that is left")
    home.note(
        "hypothesis", project, hypothesis=hypothesis, falsifier="it gains under 10%", **rig, **more
    )
    if verdict:
        home.note("result", project, result=result, verdict=verdict)


def investigation(home: Home) -> None:
    name = "slow-search"
    home.note("start", name, description="Why the catalogue's search takes two seconds")
    home.note("ask", name, question="Which index is missing?")
    attempt(
        home, name, "An index on the name halves the time", "FALSIFIED", "1.98 s against 2.01 s"
    )
    attempt(
        home, name, "The planner's statistics are stale", "FALSIFIED", "No change after ANALYZE"
    )
    home.note("ask", name, question="Where does a search spend its time?", supersedes="Q1")
    guess = {"prompted_by": "A1", "why_now": "If no index helps, the database may not be the cause"}
    attempt(
        home, name, "Most of it is outside the database", "CONFIRMED", "SQL takes 40 ms", **guess
    )
    attempt(home, name, "Rendering the list is slow", "INCONCLUSIVE", "The runs differ by 30%")
    home.note("ask", name, question="Why are the thumbnails made at each search?", parent="Q2")
    attempt(home, name, "Their cache key has the query in it", "", "", prompted_by="A3")


def wide_investigation(home: Home) -> None:
    """It has enough attempts to start folded."""
    name, chance = "tuning", random.Random(2)
    home.note("start", name, description="The best settings for each shelf")
    for shelf in range(1, WIDE_QUESTIONS + 1):
        serving = {"parent": f"Q{shelf - 1}"} if shelf == WIDE_QUESTIONS else {}
        home.note("ask", name, question=f"Which batch size suits shelf {shelf}?", **serving)
        for size in range(1, ATTEMPTS_FOR_EACH + 1):
            verdict = chance.choice(["CONFIRMED", "FALSIFIED", "FALSIFIED", "INCONCLUSIVE"])
            hypothesis = f"Batches of {2**size} are quicker on shelf {shelf}"
            attempt(home, name, hypothesis, verdict, f"{chance.randrange(40, 400)} ms")
