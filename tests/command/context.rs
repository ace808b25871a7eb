//! What the hooks tell the model, and that they never stand in a prompt's way.

use serde_json::json;

use crate::claude::*;

fn converse(claude: &Claude, session: &str, project: &str, prompt: &str, answer: &str) {
    claude.start(session, project);
    claude.record(session, &[user(prompt)], answer);
    claude.stored();
}

#[test]
fn the_start_tells_of_this_project_alone() {
    let claude = Claude::new();
    claude.write("a/app/.git/HEAD", "").write("a/app/src/main.rs", "");
    claude
        .write("a/app/.git/worktrees/w/commondir", "../..\n")
        .write("w/.git", format!("gitdir: {}\n", claude.path("a/app/.git/worktrees/w").display()));
    converse(&claude, "one", "a/app/src", "Which\tdatabase?\n\x0cfacts", "PostgreSQL.");
    converse(&claude, "two", "w", "Which queue?", "NATS.");
    let context = claude.start("three", "a/app");
    let expected = [
        ["two", "2026-03-01", "Which queue?", "NATS."],
        ["one", "2026-03-01", "Which database? facts", "PostgreSQL."],
    ];
    assert_eq!(sheet(&context, "recent conversations"), expected);
    assert!(!context.starts_with('\x0c'));
    assert!(!context.ends_with("\t\n"));
    assert!(sheet(&context, "problems").is_empty());
    assert_eq!(sheet(&context, "data bank").len(), 1);
    assert_eq!(sheet(&context, "commands").len(), 4);
    let other = claude.start("four", "b/app")
        + &claude.prompt("four", "b/app", "Is the database PostgreSQL?");
    assert!(!other.contains("PostgreSQL"), "{other}");
    assert!(!other.contains("NATS"), "{other}");
}

#[test]
fn a_long_past_is_cut_to_the_cap_and_counted() {
    let claude = Claude::new();
    for number in 0..40 {
        claude.transcribe(
            &format!("s{number}"),
            "app",
            &[user(&"🦀".repeat(600)), assistant(&"🙂 ".repeat(600))],
        );
    }
    claude.out(&["import"]);
    let context = claude.start("now", "app");
    let recent = sheet(&context, "recent conversations");
    assert!(context.encode_utf16().count() < 4_000);
    assert_eq!(recent[0][0], "s39");
    assert_eq!(
        sheet(&context, "left out"),
        [["recent conversations", &(40 - recent.len()).to_string()]]
    );
}

#[test]
fn after_a_compaction_it_tells_what_was_asked() {
    let claude = Claude::new();
    let mut messages = Vec::new();
    for number in 0..60 {
        messages.extend([user(&format!("task {number} {}", "word ".repeat(100))), assistant("ok")]);
    }
    claude.record("s", &messages[..119], "ok");
    claude.record_as(
        "s",
        "compact",
        &request(&[&messages[..], &[user("Summarise it all")]].concat()),
        text("summary"),
    );
    claude.stored();
    let context =
        claude.event("s", "app", json!({"hook_event_name": "SessionStart", "source": "compact"}));
    let asked = sheet(&context, "asked in this conversation");
    assert!(asked[0][1].starts_with("task 0 "), "{context}");
    assert!(asked[asked.len() - 1][1].starts_with("task 59 "), "{context}");
    assert_eq!(sheet(&context, "left out")[0][1], (60 - asked.len()).to_string());
}

#[test]
fn a_prompt_gets_an_excerpt_once_and_only_if_it_is_related() {
    let claude = Claude::new();
    claude.said(
        "old",
        "The checkout hangs on the gateway.",
        "We raised gateway_timeout_ms and pooled the sockets.",
    );
    for prompt in [
        "yes",
        "continue",
        "Write a haiku about autumn.",
        "<task-notification>checkout gateway hangs",
    ] {
        assert_eq!(claude.prompt("new", "app", prompt), "");
    }
    assert_eq!(claude.prompt("old", "app", "Why does checkout hang at the gateway?"), "");
    let context = claude.prompt("new", "app", "Why does checkout hang at the gateway?");
    assert_eq!(
        sheet(&context, "related").iter().map(|record| record[3]).collect::<Vec<_>>(),
        ["user", "assistant"]
    );
    assert_eq!(claude.prompt("new", "app", "What is gateway_timeout_ms?"), "");
    assert_eq!(
        sheet(&claude.prompt("third", "app", "What is gateway_timeout_ms?"), "related").len(),
        1
    );
}

#[test]
fn what_the_model_was_given_is_never_a_turn() {
    let claude = Claude::new();
    claude.said("old", "Which database?", "The quokka database.");
    let context = claude.start("new", "app");
    let mut messages = vec![
        json!({"role": "system", "content": context}),
        user(&format!(
            "<system-reminder>SessionStart hook success: {context}</system-reminder>Look it up."
        )),
    ];
    messages.extend(tool(
        "t1",
        "mcp__living-memory__search",
        json!({"query": "quokka"}),
        "The quokka database.",
    ));
    messages.extend(tool(
        "t2",
        "Bash",
        json!({"command": "living-memory search quokka"}),
        "The quokka database.",
    ));
    claude.record("new", &messages, "Found.");
    claude.record_as(
        "new",
        "generate_session_title",
        &request(&[user("Title this: quokka")]),
        text("Quokka"),
    );
    claude.stored();
    assert_eq!(claude.turns("new"), ["Look it up.", "Found."]);
    assert_eq!(column(&claude.search("quokka"), "session"), ["old"]);
}

#[test]
fn a_hook_never_exits_with_2() {
    let claude = Claude::new();
    for input in ["", "not json", "[]", "{}", "{\"hook_event_name\":"] {
        claude.hook(input).refused("standard input");
    }
    claude.write("a.jsonl", "{}\n");
    for args in [
        &["--add-context=claude-code", "--bogus", "x"][..],
        &["--add-context=other", "x"],
        &["--add-context", "claude-code"],
        &["--add-context=claude-code", "a.jsonl"],
    ] {
        assert_eq!(claude.run(args).status, 1, "{args:?}");
    }
    let odd = claude.hook(
        r#"{"hook_event_name":"UserPromptSubmit","session_id":"../../x","prompt":"half \ud83e"}"#,
    );
    assert_eq!(odd.status, 0);
    assert_eq!(odd.out.as_str(), "");
    // An id that is no file's name is replaced by a hash, so no file anywhere is called so.
    let named_by_id: Vec<_> =
        claude.files("").into_keys().filter(|path| path.ends_with("x")).collect();
    assert_eq!(named_by_id, Vec::<std::path::PathBuf>::new());
    assert_eq!(claude.files(format!("{BANK}/.sessions")).len(), 1);
}

#[test]
fn a_busy_bank_does_not_cost_the_context() {
    let claude = Claude::new();
    converse(&claude, "one", "app", "Which database?", "PostgreSQL.");
    claude.record("two", &[user("later")], "fine");
    let lock = std::fs::File::options().write(true).open(claude.path(BANK).join(".lock")).unwrap();
    rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::LockExclusive).unwrap();
    let context = claude.start("three", "app");
    assert!(context.contains("PostgreSQL."));
    assert!(sheet(&context, "problems").is_empty());
    assert_eq!(claude.bodies().len(), 2);
}

#[test]
fn a_failure_to_store_is_told_until_it_is_over() {
    let claude = Claude::new();
    claude.out(&["--install=claude-code", "--yes"]);
    converse(&claude, "one", "app", "Which database?", "PostgreSQL.");
    claude.clock.set(90_000);
    claude.record("two", &[user("later")], "fine");
    // A file is in the way of the day's folder, which stops even a user who may write anywhere.
    let obstacle = format!("{BANK}/2026-03-02");
    claude.write(&obstacle, "");
    assert_eq!(claude.store().status, 1);
    assert_eq!(claude.bodies().len(), 2);
    assert_eq!(claude.run(&["status"]).status, 1);
    let context = claude.start("three", "app");
    assert!(context.contains("PostgreSQL."), "{context}");
    assert!(sheet(&context, "problems")[0][0].contains("2026-03-02"), "{context}");
    std::fs::remove_file(claude.path(obstacle)).unwrap();
    claude.stored();
    assert_eq!(claude.json(&["status"])[0]["ok"], true);
    assert!(sheet(&claude.start("four", "app"), "problems").is_empty());
}

#[test]
fn only_a_command_that_asks_the_memory_loses_its_result() {
    let claude = Claude::new();
    let cases = [
        ("living-memory sessions; echo done", 0),
        ("cd x && A=1 '/opt/my bin/living-memory'  search a 2>&1 | head", 0),
        ("echo \"$(living-memory show s)\"", 0),
        ("living-memory fact list && cargo test", 1),
        ("git commit -m \"Make living-memory search faster\"", 2),
        ("living-memory export a.json a.db", 2),
    ];
    for (number, (command, _)) in cases.iter().enumerate() {
        claude.transcribe(
            &format!("s{number}"),
            "app",
            &tool("t", "Bash", json!({"command": command}), "output"),
        );
    }
    claude.out(&["import"]);
    for (number, (command, turns)) in cases.into_iter().enumerate() {
        assert_eq!(claude.turns(&format!("s{number}")).len(), turns, "{command}");
    }
}

#[test]
fn a_damaged_conversation_is_told_of() {
    let claude = Claude::new();
    claude.out(&["--install=claude-code", "--yes"]);
    converse(&claude, "one", "app", "Which database?", "PostgreSQL.");
    claude.write(&claude.holding(BANK, "PostgreSQL.")[0], "cut");
    assert!(claude.run(&["status"]).out.contains("damaged"));
    assert!(sheet(&claude.start("two", "app"), "problems")[0][0].contains("damaged"));
}

#[test]
fn a_prompt_and_its_answer_are_matched_together() {
    let claude = Claude::new();
    claude.said("old", "Which database?", "PostgreSQL, since billing needs transactions.");
    assert_eq!(
        sheet(
            &claude.prompt("new", "app", "What did we pick as the database for billing?"),
            "related"
        )
        .len(),
        2
    );
    assert_eq!(
        claude.prompt("other", "app", "Draw a database as a watercolour for the poster."),
        ""
    );
}
