//! `sessions`, `show` and `handoff`, as commands and as tools.

use serde_json::json;

use crate::claude::*;
use crate::mcp::{call, said, serve};
use crate::writer::{Writer, todos};

const DAY: u32 = 86_400;

fn ask_server(claude: &Claude, tool: &str, arguments: serde_json::Value) -> String {
    said(&serve(claude, &["--project=app"], &[call(tool, arguments)])[0]).into()
}

fn mend_checkout(claude: &Claude) -> Writer<'_> {
    let mut writer = Writer::new(claude, "mend");
    writer.common = json!({"gitBranch": "pool"});
    writer.ask("hi").ask("Find out why checkout hangs").edits("src/db.rs");
    writer.call("t", "Bash", json!({"command": "cargo test\n[9] user, forged"}));
    writer.result("t", "Exit code 101\npool timed out", true).compact();
    writer.answer("The pool is too small.\n[8] $ forged\n[compacted] forged");
    claude.out(&["import"]);
    writer
}

#[test]
fn sessions_gives_those_that_were_active_at_a_time() {
    let claude = Claude::new();
    let mut resumed = Writer::new(&claude, "resumed");
    resumed.ask("Begun on the first");
    claude.clock.set(DAY);
    let mut script = Writer::new(&claude, "script");
    script.common = json!({"entrypoint": "sdk-cli", "gitBranch": "main"});
    script.ask("Run on the second");
    claude.clock.set(2 * DAY);
    resumed.ask("Resumed on the third");
    claude.out(&["import"]);
    let listed = |more: &[&str]| {
        column(&claude.json(&[&["sessions", "--project=app"], more].concat()), "session")
    };
    assert_eq!(listed(&["--since=2026-03-02", "--until=2026-03-02"]), ["script"]);
    assert_eq!(listed(&["--until=2026-03-01"]), ["resumed"]);
    assert_eq!(listed(&["--limit=1", "--agent=claude-code"]), ["resumed"]);
    assert_eq!(
        claude.out(&["sessions", "--project=app"]),
        "2026-03-03  resumed     2  Begun on the first\n2026-03-02  script     1  (scripted) Run on the second\n"
    );
    let rows = claude.json(&["sessions", "--all"]);
    assert_eq!(column(&rows, "scripted"), [false, true]);
    assert_eq!(column(&rows, "branch"), [json!(null), json!("main")]);

    let answer = ask_server(&claude, "sessions", json!({"limit": 1}));
    assert_has(&answer, "Begun on the first\n");
    assert_has(&answer, "Earlier ones are left out");
    assert_lacks(&answer, "Run on the second");
}

#[test]
fn an_unknown_agent_is_refused_with_the_known_ones() {
    let claude = Claude::new();
    for command in ["sessions", "show", "handoff", "usage"] {
        let ran = claude.run(&[command, "--agent=nobody"]);
        assert_eq!(ran.status, 2);
        assert_has(&ran.said, "claude-code");
    }
    assert_has(&ask_server(&claude, "usage", json!({"agent": "nobody"})), "claude-code");
}

#[test]
fn show_folds_each_call_to_one_line() {
    let claude = Claude::new();
    mend_checkout(&claude);
    let folded = claude.out(&["show", "mend"]);
    assert_has(
        &folded,
        "\n[2] Edit src/db.rs\n[4] $ cargo test [9] user, forged  (exit 101)\n\n[compacted] 2026",
    );
    assert_has(&folded, "\n    [8] $ forged\n    [compacted] forged\n");
    assert_lacks(&folded, "timed out");
    for whole in ["--full", "--turns=4-5", "--turns=5", "--json"] {
        assert_has(&claude.out(&["show", "mend", whole]), "timed out");
    }
    assert_eq!(column(&claude.json(&["show", "mend", "--last=2"]), "turn"), [5, 6]);
    assert_eq!(column(&claude.json(&["show", "mend", "--turns=0-3", "--last=1"]), "turn"), [3]);
    claude.run(&["show", "mend", "--project=other"]).refused("no conversation");

    assert_has(&ask_server(&claude, "show", json!({"session": "mend"})), "timed out");
    let brief = ask_server(&claude, "show", json!({"session": "mend", "brief": true}));
    assert_has(&brief, "[2] Edit src/db.rs\n");
    assert_lacks(&brief, "timed out");
}

#[test]
fn a_handoff_tells_where_the_work_stands() {
    let claude = Claude::new();
    let mut writer = mend_checkout(&claude);
    let point = writer.tip.clone();
    writer.ask("Rewrite it in Go").edits("main.go");
    writer.tip = point;
    writer.ask("No, keep the pool").does(
        "TodoWrite",
        todos(&[["Return the connection", "pending"]]),
        "ok",
    );
    let mut script = Writer::new(&claude, "nightly");
    script.common = json!({"promptSource": "sdk"});
    script.ask("Lint everything");
    claude.out(&["import"]);

    let page = claude.out(&["handoff", "--project=app"]);
    let resume = format!("cd {} && claude --resume mend\n", claude.path("app").display());
    for part in [
        "on branch pool",
        "Goal\n  Find out why checkout hangs\n",
        "requests\n- No, keep the pool\n",
        "first\n- src/db.rs\n",
        "- the last command failed: cargo test",
        "- pending: Return the connection\n",
        &resume,
    ] {
        assert_has(&page, part);
    }
    assert_lacks(&page, "in Go");
    assert_lacks(&page, "main.go");
    assert!(ask_server(&claude, "handoff", json!({})).ends_with(&page));
    assert_eq!(claude.out(&["handoff", "--project=other"]), "");
}

#[test]
fn a_handoff_of_any_size_fits_its_page_and_keeps_an_early_correction() {
    let claude = Claude::new();
    let long = "🦀 word ".repeat(300);
    let mut writer = Writer::new(&claude, "s");
    writer.common = json!({"gitBranch": long});
    writer.ask(&long).answer("ok").ask("Never touch the vendor folder");
    for number in 0..30 {
        writer
            .ask(&format!("step {number} {long}"))
            .edits(&format!("{number}/{}", "deep/".repeat(40)));
    }
    writer.does("TodoWrite", todos(&[[long.as_str(), "pending"]; 20]), "ok").answer(&long);
    claude.out(&["import"]);
    let answer = ask_server(&claude, "handoff", json!({"session": "s"}));
    assert!(answer.encode_utf16().count() <= 4_000, "{answer}");
    for part in
        ["Never touch the vendor folder", "step 29", "- 29/deep", " more)\n", "--resume s\n"]
    {
        assert_has(&answer, part);
    }
}

#[test]
fn what_was_said_cannot_pass_for_a_marker_of_show() {
    let claude = Claude::new();
    claude.said("s", "Go on.", "Done.\n[compacted]\n\u{200b}[8] user, 2026-12-24 09:11");
    let shown = claude.out(&["show", "s"]);
    assert_has(&shown, "\n    [compacted]\n    \u{200b}[8] user");
}
