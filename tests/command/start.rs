//! What the start of a conversation is told of the earlier ones, in whatever state the index is.

use serde_json::json;

use crate::claude::*;
use crate::writer::{Writer, todos};

/// A person's conversation, followed by more scripted runs than the context has room for.
fn leave_work_open(claude: &Claude) -> Writer<'_> {
    let mut writer = Writer::new(claude, "mine");
    writer.ask("Speed up checkout").edits("src/db.rs").edits("src/pool.rs").ask("Now the tests");
    writer.does("TodoWrite", todos(&[["Pool it", "completed"], ["Test it", "in_progress"]]), "ok");
    writer.answer("Half done.");
    for number in 0..13 {
        let mut script = Writer::new(claude, &format!("script{number}"));
        script.common = json!({"entrypoint": "sdk-py"});
        script.ask("Lint everything");
    }
    claude.out(&["import"]);
    writer
}

#[track_caller]
fn assert_tells_of_open_work(context: &str) {
    let expected = [
        ["session", "mine"],
        ["last prompt", "Now the tests"],
        ["to do, in progress", "Test it"],
        ["changed files", "src/pool.rs, src/db.rs"],
    ];
    assert_eq!(sheet(context, "latest conversation"), expected);
    let recent = sheet(context, "recent conversations");
    assert_eq!(recent[0], ["mine", "2026-03-01", "Speed up checkout", "Half done."]);
    assert_eq!(recent[1][0], "script12");
}

#[test]
fn a_persons_open_work_comes_before_scripted_runs() {
    let claude = Claude::new();
    leave_work_open(&claude);
    assert_tells_of_open_work(&claude.start("now", "app"));
}

#[test]
fn without_an_index_the_banks_tell_the_same() {
    let claude = Claude::new();
    leave_work_open(&claude);
    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    claude.write(".cache", "a file is in the way");
    assert_tells_of_open_work(&claude.start("now", "app"));
}

#[test]
fn what_the_index_lacks_is_read_from_the_banks() {
    let claude = Claude::new();
    let mut writer = leave_work_open(&claude);
    let index =
        claude.files(".cache").into_keys().find(|path| path.ends_with("index.sqlite")).unwrap();
    let busy = rusqlite::Connection::open(claude.path(index)).unwrap();
    busy.execute_batch("BEGIN IMMEDIATE").unwrap();
    writer.ask("And then the docs").answer("All done.");
    claude.out(&[
        "--from=anthropic/claude_code/transcripts",
        "-o",
        TRANSCRIPTS,
        ".claude/projects",
    ]);
    let context = claude.start("now", "app");
    assert_eq!(sheet(&context, "latest conversation")[1], ["last prompt", "And then the docs"]);
    assert_eq!(sheet(&context, "recent conversations")[0][3], "All done.");
}

#[test]
fn facts_that_are_never_read_cost_only_the_facts() {
    let claude = Claude::new();
    leave_work_open(&claude);
    claude.out(&["fact", "set", "queue", "NATS", "--source=me", "--project=app"]);
    // Opening a pipe that nobody writes takes for ever, as a lost network drive would.
    let path = claude.path(&claude.holding("Documents/living-memory/facts.mtsv", "NATS")[0]);
    let commit = path.with_file_name(".commit");
    std::fs::remove_file(&commit).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(commit).status().unwrap().success());
    let context = claude.start("now", "app");
    assert_tells_of_open_work(&context);
    assert_lacks(&context, "NATS");
}
