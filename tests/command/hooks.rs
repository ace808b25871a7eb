//! The installed hooks never block a prompt, with clients old and new, and storing never stops unseen.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::claude::*;
use crate::scratch::finish;

const PROGRAM: &str = env!("CARGO_BIN_EXE_living-memory");

/// Settings as release 0.2.0 wrote them, with the arguments in a list.
fn write_settings_with_args(claude: &Claude) {
    let output = format!("--output={}", claude.path(BANK).display());
    let group = |more: &[&str]| {
        let recording = claude.path(RECORDING);
        let args = [&[FROM], more, &[&output, recording.to_str().unwrap()]].concat();
        json!([{"hooks": [{"type": "command", "command": PROGRAM, "args": args}]}])
    };
    let (storing, context) = (group(&[]), group(&["--add-context=claude-code"]));
    let hooks = json!({"Stop": storing, "SessionEnd": storing, "SessionStart": context, "UserPromptSubmit": context});
    claude.write(SETTINGS, json!({"hooks": hooks}).to_string());
}

#[test]
fn a_shell_runs_the_hooks_whatever_the_paths_hold() {
    let claude = Claude::new();
    let home = claude.path("it's $(touch pwned) \"my\" memory; é");
    assert_eq!(finish(claude.command(&INSTALL).env("LIVING_MEMORY_HOME", &home), "").status, 0);
    assert_lacks(&claude.read(SETTINGS), "\"args\"");
    claude.fire("SessionStart", "one", "app", &[]);
    claude.record("one", &[user("Which database?")], "PostgreSQL.");
    claude.fire("Stop", "one", "app", &[]);
    assert_has(&claude.fire("SessionStart", "two", "app", &[]), "PostgreSQL.");
    assert!(!claude.path("pwned").exists());
    assert_eq!(claude.json(&["status"])[0]["home"], json!(home));
    claude.out(&["--uninstall=claude-code", "--yes"]);
    assert!(!claude.path(SETTINGS).exists());
}

#[test]
fn the_bare_program_does_what_the_install_says() {
    let claude = Claude::new();
    let bare = |event, session| claude.feed(&[], &claude.hook_input(event, session, "app"));
    let uninstalled = bare("UserPromptSubmit", "one");
    assert_eq!(uninstalled.status, 0);
    assert_has(&uninstalled.said, "--install=claude-code");

    write_settings_with_args(&claude);
    claude.transcribe("one", "app", &[user("Which database?"), assistant("PostgreSQL.")]);
    assert_eq!(bare("Stop", "one").status, 0);
    assert_eq!(claude.turns("one").len(), 2);
    assert_has(&bare("SessionStart", "two").out, "PostgreSQL.");
    for input in ["", "{}", "not json"] {
        assert_eq!(claude.feed(&[], input).status, 2, "{input:?} is no hook's input");
    }
}

#[test]
fn installing_over_hooks_with_args_leaves_one_set_that_a_shell_runs() {
    let claude = Claude::new();
    write_settings_with_args(&claude);
    claude.out(&INSTALL);
    let settings = claude.read(SETTINGS);
    assert_eq!(settings.matches(FROM).count(), 5);
    assert_lacks(&settings, "\"args\"");
}

#[test]
fn a_users_own_script_that_stores_is_not_taken_for_our_hook() {
    let claude = Claude::new();
    let script = format!("living-memory {FROM} --output=/backup /recording 2>/dev/null");
    let settings =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": script}]}]}})
            .to_string();
    claude.write(SETTINGS, &settings).out(&INSTALL);
    claude.out(&["--uninstall=claude-code", "--yes"]);
    assert_eq!(claude.read(SETTINGS), settings);
}

#[test]
fn a_usage_error_in_a_hook_never_exits_with_2() {
    let claude = Claude::new();
    let input = claude.hook_input("Stop", "s", "app");
    for args in [&[FROM, "--bogus", RECORDING][..], &[FROM], &["search"], &["--from=other", "x"]] {
        assert_eq!(claude.feed(args, &input).status, 1, "{args:?}");
        assert_eq!(claude.run(args).status, 2, "{args:?}");
    }
    assert_eq!(claude.run(&["--hook=claude-code", "--bogus"]).status, 1);
}

#[test]
fn with_a_client_that_writes_no_index_the_transcripts_are_stored_and_status_tells() {
    let claude = Claude::installed();
    claude.transcribe("one", "app", &[user("Which database?"), assistant("PostgreSQL.")]);
    claude.record_without_index("one", 0, "Which database?");
    claude.fire("Stop", "one", "app", &[]);
    assert_eq!(claude.turns("one"), ["Which database?", "PostgreSQL."]);
    let status = claude.run(&["status"]);
    assert_eq!(status.status, 1);
    assert_has(&status.out, "2 raw files that no index names");
    assert_has(&status.out, "--from=anthropic/claude_code/transcripts");
}

#[test]
fn a_hook_that_is_asked_to_end_still_stores_the_last_answer() {
    let claude = Claude::installed();
    claude.fire("Stop", "one", "app", &[]);
    claude.transcribe("one", "app", &[user("Which database?"), assistant("PostgreSQL.")]);
    claude.write("event.json", claude.hook_input("Stop", "one", "app"));
    // The lock keeps the hook from finishing before the signal has come.
    let lock = std::fs::File::create(claude.path(BANK).join(".lock")).unwrap();
    rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::LockExclusive).unwrap();
    let mut hook = claude
        .command(&[FROM, "--hook=claude-code", &format!("--output={BANK}"), RECORDING])
        .env("LIVING_MEMORY_LOG", "info")
        .stdin(std::fs::File::open(claude.path("event.json")).unwrap())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(hook.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_has(&log.next().unwrap(), "is in the project");
    assert!(claude.shell(&format!("kill {}", hook.id())).status().unwrap().success());
    assert!(log.any(|line| line.contains("asked to end")));
    drop(lock);
    assert!(hook.wait().unwrap().success());
    assert_eq!(claude.turns("one"), ["Which database?", "PostgreSQL."]);
}

#[test]
fn a_failed_request_beside_a_sound_index_is_no_problem() {
    let claude = Claude::installed();
    claude.record("one", &[user("hello")], "hi");
    claude.write(format!("{RECORDING}/failed.request.json"), "{}");
    assert_eq!(claude.run(&["status"]).status, 0);
}

#[test]
fn hooks_leave_the_transcripts_from_before_the_install_to_import() {
    let claude = Claude::installed();
    claude.transcribe("before", "app", &[user("from last year")]);
    let file = std::fs::File::open(claude.path(".claude/projects/p/before.jsonl")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    claude.transcribe("after", "app", &[user("from today")]);
    claude.fire("SessionEnd", "after", "app", &[]);
    assert_eq!(claude.session_ids(), ["after"]);
    claude.out(&["import"]);
    assert_eq!(claude.session_ids().len(), 2);
}

#[test]
fn the_server_is_registered_in_the_legacy_state_file_if_there_is_one() {
    let claude = Claude::installed();
    let legacy = ".claude/.config.json";
    let state = r#"{"history": ["half \ud83e"]}"#;
    claude.write(legacy, state);
    assert_has(&claude.run(&["status"]).out, ".config.json lacks the MCP server");
    claude.out(&INSTALL);
    let parsed: Value = serde_json::from_str(&claude.read(legacy).replace(r"\ud83e", "")).unwrap();
    assert_eq!(parsed["mcpServers"]["living-memory"]["command"], PROGRAM);
    assert_eq!(claude.run(&["status"]).status, 0);
    claude.out(&["--uninstall=claude-code", "--yes"]);
    assert_eq!(claude.read(legacy), state);
    assert!(!claude.path(".claude.json").exists());
}

#[test]
fn a_failure_on_a_disk_with_no_room_for_its_note_is_still_told() {
    let claude = Claude::installed();
    claude.record("one", &[user("hello")], "hi");
    // No file may grow at all, as on a full disk.
    let without_room = |command: &str| format!("trap '' XFSZ; ulimit -f 0; {command}");
    let stop = without_room(&claude.hook_command("Stop"));
    assert_eq!(
        finish(&mut claude.shell(&stop), &claude.hook_input("Stop", "one", "app")).status,
        1
    );
    assert_has(&claude.run(&["status"]).out, "storing failed");

    claude.fire("Stop", "one", "app", &[]);
    assert_eq!(claude.run(&["status"]).status, 0);
    assert_has(
        &finish(&mut claude.shell(&without_room("$0 status")), "").out,
        "nothing can be stored",
    );
}

#[test]
fn the_log_explains_a_hook_that_says_nothing_and_holds_no_text() {
    let claude = Claude::installed();
    claude.said("old", "About wombats", "They dig.");
    let log = claude.path("log");
    let context = claude.fire(
        "UserPromptSubmit",
        "new",
        "app",
        &[("LIVING_MEMORY_LOG_FILE", log.to_str().unwrap())],
    );
    assert_eq!(context, "");
    assert_has(&claude.read("log"), "0 turns are related to the prompt");
    assert_lacks(&claude.read("log"), "billing");
    assert_eq!(claude.hook(&claude.hook_input("UserPromptSubmit", "new", "app")).said, "");
}

#[test]
fn an_index_that_is_damaged_or_cannot_be_kept_is_reported() {
    let claude = Claude::installed();
    claude.said("s", "about wombats", "they dig");
    let search = || claude.run(&["search", "--all", "wombats"]);
    let index =
        claude.files(".cache").into_keys().find(|path| path.ends_with("index.sqlite")).unwrap();
    claude.write(index, "junk".repeat(2000));
    assert_has(&search().said, "it has been built again");
    assert_eq!(search().said, "");

    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    claude.write(".cache", "");
    assert_has(&search().out, "about wombats");
    assert_has(&search().said, "each request reads all conversations");
    assert_has(&claude.run(&["status"]).out, "the search index cannot be used");
}
