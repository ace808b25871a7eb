//! `import`, and conversations that have several sources.

use serde_json::json;

use crate::claude::*;

#[test]
fn only_what_is_new_and_whole_is_read_and_nothing_is_changed() {
    let (claude, path) = (Claude::new(), ".claude/projects/p/s.jsonl");
    claude.transcribe("s", "app", &[user("first")]);
    let rest = claude
        .transcript_lines("s", "app", &[assistant("HALF"), user("third")])
        .replace("HALF", r"half \ud83e");
    claude
        .append(path, "{\"type\":\"cost-state\"}\nnot json\n")
        .append(path, &rest[..rest.len() - 30]);
    let before = claude.files(".claude");
    assert!(claude.run(&["import"]).said.contains("s.jsonl:3"));
    assert_eq!(claude.turns("s").len(), 2);
    assert_eq!(claude.files(".claude"), before);
    claude.append(path, &rest[rest.len() - 30..]);
    assert_eq!(claude.json(&["import"])[0]["new_lines"], 1);
    claude.write(path, claude.read(path).replace("not json\n", ""));
    assert_eq!(claude.json(&["import"])[0]["new_lines"], 0);
    for gone in [".claude", ".cache"] {
        std::fs::remove_dir_all(claude.path(gone)).unwrap();
        assert_eq!(claude.turns("s"), ["first", "half \u{fffd}", "third"]);
    }
    assert_eq!(claude.search("third")[0]["project"], json!(claude.path("app")));
    claude.out(&["verify", TRANSCRIPTS]);
}

#[test]
fn a_session_in_both_banks_has_each_turn_once() {
    let claude = Claude::new();
    let messages = [user("yes"), assistant("one"), user("yes"), assistant("two"), user("yes")];
    claude.transcribe("s", "app", &messages[..3]);
    claude.record("s", &messages[..1], "one");
    claude.record("s", &messages[..3], "two");
    claude.record("s", &messages, "three");
    claude.stored();
    let all = ["yes", "one", "yes", "two", "yes", "three"];
    assert_eq!(claude.turns("s"), all);
    claude.out(&["import"]);
    assert_eq!(claude.turns("s"), all);
    assert_eq!(claude.json(&["sessions", "--project=app"]).len(), 1);
}

#[test]
fn what_a_fork_copied_belongs_to_the_first_session() {
    let claude = Claude::new();
    let copied =
        claude.transcribe("z-first", "app", &[user("about wombats"), assistant("they dig")]);
    claude.write(".claude/projects/p/a-fork.jsonl", copied);
    claude.transcribe("a-fork", "app", &[user("about numbats")]);
    claude.out(&["import"]);
    claude.start("recorded-fork", "app");
    claude.record(
        "recorded-fork",
        &[user("about wombats"), assistant("they dig"), user("about bilbies")],
        "they hop",
    );
    claude.stored();
    assert_eq!(column(&claude.search("wombats"), "session"), ["z-first"]);
    assert_eq!(claude.turns("a-fork").len(), 1);
    assert_eq!(claude.turns("recorded-fork").len(), 2);
    assert_eq!(
        claude.json(&["forget", "z-first", "--yes"])[0]["forks"],
        json!(["a-fork", "recorded-fork"])
    );
}

#[test]
fn a_subagents_work_is_its_sessions_and_is_found_once() {
    let claude = Claude::new();
    let [call, report] = tool(
        "t",
        "Agent",
        json!({"prompt": "Survey the north."}),
        "Report follows:\n  The tundra is cold.\nagentId: 1",
    );
    claude.transcribe("s", "app", &[user("Ask an agent."), call]);
    let work = claude.transcript_lines(
        "s",
        "elsewhere",
        &[user("Survey the north."), assistant("The tundra is cold.")],
    );
    claude.write(".claude/projects/p/s/subagents/agent-1.jsonl", work.replace("false", "true"));
    claude.transcribe("s", "app", &[report, assistant("It reported.")]);
    claude.out(&["import"]);
    assert_eq!(
        claude.turns("s"),
        [
            "Ask an agent.",
            "Agent\nprompt: Survey the north.",
            "The tundra is cold.",
            "It reported."
        ]
    );
    assert_eq!(column(&claude.search("tundra"), "project"), [json!(claude.path("app"))]);
}

#[test]
fn a_session_whose_project_is_unknown_shows_only_under_all() {
    let claude = Claude::new();
    claude.record("s", &[user("about wombats")], "they dig");
    claude.stored();
    assert_eq!(claude.out(&["search", "wombats"]), String::new());
    assert_eq!(claude.search("wombats").len(), 1);
    claude.start("s", "app");
    assert_eq!(claude.json(&["search", "wombats", "--project=app"]).len(), 1);
}

#[test]
fn a_command_of_the_users_own_is_the_turn_that_was_typed() {
    let claude = Claude::new();
    let typed = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the migration</command-args>";
    let message = json!({"role": "user", "content": [text(typed)[0], text("Fix this well: the migration")[0]]});
    let said = [
        "/fix the migration",
        "A <system-reminder> tag is closed by </system-reminder>.",
        "SessionStart hook never fires, why?",
    ];
    claude.record("s", &[message, assistant(said[1]), user(said[2])], "");
    claude.stored();
    assert_eq!(claude.turns("s"), said);
    let line = claude.transcript_lines("t", "app", &[json!({"role": "user", "content": typed})]);
    claude
        .write(".claude/projects/p/t.jsonl", line.replacen('{', r#"{"rowSource":"local","#, 1))
        .out(&["import"]);
    assert_eq!(claude.turns("t"), said[..1]);
}
