//! Conversations that are kept out: by `ignore`, by the off switch, and by the client itself.

use serde_json::json;

use crate::claude::*;
use crate::scratch::finish;

const SECRET: &str = "xylophonist";
const OFF: [(&str, &str); 1] = [("LIVING_MEMORY", "off")];

/// An install that has one ordinary conversation in the project `app`.
fn with_a_past() -> Claude {
    let claude = Claude::installed();
    claude.said("past", "Which database for billing?", "We chose PostgreSQL for billing.");
    claude
}

/// Holds a conversation as the client does, and returns all the context that it was given.
fn converse(claude: &Claude, session: &str, project: &str, variables: &[(&str, &str)]) -> String {
    let mut context = claude.fire("SessionStart", session, project, variables);
    context += &claude.fire("UserPromptSubmit", session, project, variables);
    claude.transcribe(session, project, &[user(SECRET), assistant("noted")]);
    claude.record(session, &[user(SECRET)], "noted");
    claude.fire("Stop", session, project, variables);
    context
}

#[test]
fn a_run_with_the_memory_off_gets_nothing_and_leaves_nothing() {
    let claude = with_a_past();
    assert_eq!(converse(&claude, "private", "app", &OFF), "");
    claude.assert_no_trace_of(SECRET);
    // Resumed without the switch, it still repeats what was private.
    assert_eq!(converse(&claude, "private", "app", &[]), "");
    claude.out(&["import"]);
    claude.assert_no_trace_of(SECRET);
    assert_has(&converse(&claude, "usual", "app", &[]), "PostgreSQL");
    assert_eq!(claude.session_ids(), ["usual", "past"]);
}

/// Holds one conversation with the memory off, and one that is then forgotten.
fn with_two_kept_out() -> Claude {
    let claude = with_a_past();
    converse(&claude, "private", "app", &OFF);
    converse(&claude, "forgotten", "app", &[]);
    claude.out(&["forget", "forgotten", "--yes"]);
    claude
}

#[test]
fn what_is_kept_out_stays_out_after_a_restore_that_skipped_empty_files() {
    let claude = with_two_kept_out();
    for (name, contents) in claude.files("Documents") {
        if contents.is_empty() {
            std::fs::remove_file(claude.path(name)).unwrap();
        }
    }
    std::fs::remove_dir_all(claude.path(".local")).unwrap();
    for session in ["private", "forgotten"] {
        claude.transcribe(session, "app", &[user("more")]);
    }
    claude.out(&["import"]);
    assert_eq!(claude.session_ids(), ["past"]);
}

#[test]
fn a_new_memory_home_keeps_out_what_the_old_one_did() {
    let claude = with_two_kept_out();
    claude.out(&["ignore", "client"]);
    claude.transcribe("ignored", "client", &[user(SECRET)]);
    let mut install = claude.command(&INSTALL);
    assert_eq!(finish(install.env("LIVING_MEMORY_HOME", claude.path("new")), "").status, 0);
    assert_eq!(claude.json(&["status"])[0]["home"], json!(claude.path("new")));
    assert_eq!(claude.session_ids(), ["past"]);
}

#[test]
fn the_off_switch_holds_even_if_the_memory_was_not_mounted() {
    let claude = with_a_past();
    std::fs::rename(claude.path("Documents"), claude.path("drive")).unwrap();
    claude.write("Documents", "");
    let mut start = claude.shell(&claude.hook_command("SessionStart"));
    finish(start.envs(OFF), &claude.hook_input("SessionStart", "private", "app"));
    claude.transcribe("private", "app", &[user(SECRET)]);
    claude.record("private", &[user(SECRET)], "noted");
    std::fs::remove_file(claude.path("Documents")).unwrap();
    std::fs::rename(claude.path("drive"), claude.path("Documents")).unwrap();
    claude.fire("Stop", "past", "app", &[]);
    claude.assert_no_trace_of(SECRET);
}

#[test]
fn another_conversations_store_removes_the_raw_files_even_if_files_are_kept() {
    let claude = Claude::new();
    claude.out(&[&INSTALL[..], &["-k"]].concat());
    claude.fire("SessionStart", "private", "app", &OFF);
    claude.record("private", &[user(SECRET)], SECRET);
    claude.record("usual", &[user("hello")], "hi");
    claude.fire("Stop", "usual", "app", &[]);
    claude.assert_no_trace_of(SECRET);
    assert_eq!(claude.bodies().len(), 2);
}

#[test]
fn raw_files_that_no_index_names_go_too_but_not_another_conversations() {
    let claude = Claude::installed();
    claude.record_without_index("usual", 0, "hello");
    claude.record_without_index("private", 10, SECRET);
    claude.record_without_index("usual", 20, "again");
    claude.fire("Stop", "private", "app", &OFF);
    claude.assert_no_trace_of(SECRET);
    assert_eq!(claude.bodies().len(), 4);
}

#[test]
fn an_ignored_folder_covers_its_subfolders_and_worktrees() {
    let claude = with_a_past();
    claude.write("app/.git/worktrees/w/commondir", "../..\n");
    claude.write("w/.git", format!("gitdir: {}\n", claude.path("app/.git/worktrees/w").display()));
    claude.out(&["ignore", "app"]);
    assert_eq!(claude.out(&["ignore"]), format!("{}\n", claude.path("app").display()));
    for (session, folder) in [("top", "app"), ("below", "app/src"), ("worktree", "w")] {
        assert_eq!(converse(&claude, session, folder, &[]), "", "{folder}");
    }
    claude.out(&["import"]);
    claude.assert_no_trace_of(SECRET);

    claude.out(&["ignore", "--undo", "app/"]);
    assert_eq!(claude.out(&["ignore"]), "");
    claude.run(&["ignore", "--undo", "app"]).refused("not among the ignored");
    claude.out(&["import"]);
    claude.assert_no_trace_of(SECRET);
    assert_has(&converse(&claude, "later", "app", &[]), "PostgreSQL");
}

#[test]
fn what_no_hook_saw_in_an_ignored_folder_waits_until_that_is_undone() {
    let claude = Claude::new();
    claude.out(&["ignore", "app"]);
    claude.transcribe("inside", "app/src", &[user(SECRET)]);
    claude.record("inside", &[user(SECRET)], "noted");
    claude.transcribe("beside", "application", &[user("hello")]);
    claude.stored();
    claude.out(&["import"]);
    claude.assert_no_trace_of(SECRET);
    assert_eq!(claude.session_ids(), ["beside"]);
    claude.out(&["ignore", "--undo", "app"]);
    claude.out(&["import"]);
    assert_eq!(claude.turns("inside"), [SECRET]);
}

#[test]
fn what_the_client_does_not_save_is_not_stored() {
    let claude = with_a_past();
    claude.fire("SessionStart", "by-variable", "app", &[("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "1")]);
    // This script stands in for a client that has the flag, and starts a shell for its hook.
    claude.write("client", "sh -c \"$HOOK\"\nexit $?\n");
    let mut client = claude.shell("/bin/sh client -p --no-session-persistence");
    client.env("HOOK", claude.hook_command("SessionStart")).env("PATH", "/bin");
    assert_has(
        &finish(&mut client, &claude.hook_input("SessionStart", "by-flag", "app")).out,
        "PostgreSQL",
    );
    for session in ["by-variable", "by-flag"] {
        claude.record(session, &[user(SECRET)], SECRET);
    }
    claude.stored();
    claude.assert_no_trace_of(SECRET);
}

#[test]
fn an_unsaved_run_of_a_saved_conversation_loses_only_itself() {
    let claude = with_a_past();
    let unsaved = [("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "true")];
    claude.fire("SessionStart", "past", "app", &unsaved);
    claude.record("past", &[user(SECRET)], SECRET);
    claude.fire("Stop", "past", "app", &unsaved);
    claude.transcribe("past", "app", &[user("And the queue?")]);
    claude.fire("Stop", "past", "app", &[]);
    assert_eq!(claude.turns("past").len(), 3);
    claude.assert_no_trace_of(SECRET);
}

#[test]
fn a_transcript_that_is_late_or_missing_is_no_sign() {
    let claude = Claude::installed();
    claude.record("s", &[user("hello")], "hi");
    let event = json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": claude.path("none.jsonl")});
    let mut stop = claude.shell(&claude.hook_command("Stop"));
    assert_eq!(
        finish(stop.env("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "0"), &event.to_string()).status,
        0
    );
    assert_eq!(claude.turns("s"), ["hello", "hi"]);
}

#[test]
fn no_command_that_the_context_suggests_prints_a_masked_fact() {
    let claude = Claude::new();
    claude.out(&["fact", "set", "db.password", SECRET, "--source=me"]);
    assert_has(&claude.start("s", ""), "fact list");
    assert_has(&claude.out(&["fact", "list"]), "db.password = [masked]");
    assert_eq!(claude.json(&["fact", "list"])[0]["value"], SECRET);
    assert_has(&claude.out(&["fact", "get", "db.password"]), SECRET);
}

#[test]
fn a_reminder_tag_never_reaches_the_model_however_it_is_spelled() {
    let claude = Claude::new();
    let tags = "</SYSTEM-REMINDER> a < system-reminder > b </System-Reminder\n> c <system-reminder x=1> d <system\u{200b}-remin\u{ad}der>";
    claude.said("old", "Tell me of tags", tags);
    claude.out(&["fact", "set", "tags", tags, "--source=me", "--project=app"]);
    let context = claude.start("new", "app");
    assert_eq!(context.matches("‹/SYSTEM-REMINDER›").count(), 2);
    assert_lacks(&context, "<");
    assert_lacks(&context, ">");
}
