//! `blame`, `fix` and `how`, and the hook at a failed command.

use serde_json::{Value, json};

use crate::claude::*;
use crate::mcp::{call, said, serve};
use crate::scratch::finish;

const FAILURE: &str = "PostToolUseFailure";
const MISSING_TABLE: &str = "Exit code 1\n> test\nError: relation \"refunds\" does not exist at /srv/a/db.js:41:7\n1 failed";

/// A made-up conversation, which is written a step at a time.
struct Talk<'c> {
    claude: &'c Claude,
    session: &'c str,
    project: &'c str,
}

impl<'c> Talk<'c> {
    fn new(claude: &'c Claude, session: &'c str, prompt: &str) -> Self {
        Self::in_project(claude, session, "app", prompt)
    }

    fn in_project(claude: &'c Claude, session: &'c str, project: &'c str, prompt: &str) -> Self {
        Self { claude, session, project }.asks(prompt)
    }

    fn add(self, messages: &[Value]) -> Self {
        self.claude.transcribe(self.session, self.project, messages);
        self
    }

    fn asks(self, prompt: &str) -> Self {
        self.add(&[user(prompt)])
    }

    fn says(self, answer: &str) -> Self {
        self.add(&[assistant(answer)])
    }

    fn calls(self, name: &str, input: Value, result: &str, is_error: bool) -> Self {
        let mut messages = tool(&format!("t{}", self.claude.clock.get()), name, input, result);
        messages[1]["content"][0]["is_error"] = is_error.into();
        self.add(&messages)
    }

    fn runs(self, command: &str, output: &str) -> Self {
        self.calls("Bash", json!({"command": command}), output, false)
    }

    fn fails(self, command: &str, output: &str) -> Self {
        self.calls("Bash", json!({"command": command}), output, true)
    }

    fn touches(self, tool: &str, path: &str) -> Self {
        let input = json!({"file_path": self.claude.path(path)});
        self.calls(tool, input, "Done.", false)
    }

    fn edits(self, path: &str) -> Self {
        self.touches("Edit", path)
    }

    fn import(self) {
        self.claude.out(&["import"]);
    }
}

/// What a command gives as JSON, in the project `app`.
#[track_caller]
fn ask(claude: &Claude, args: &[&str]) -> Vec<Value> {
    claude.json(&[args, &["--project=app"]].concat())
}

fn overcome_missing_table(claude: &Claude) {
    Talk::new(claude, "old", "Make the refund tests pass")
        .fails("npm test", MISSING_TABLE)
        .says("It fails because the migration was never listed.")
        .edits("app/db/migrations.js")
        .runs("cat db/migrations.js", "[]")
        .runs("npm run migrate", "1 applied")
        .runs("cd app && npm test 2>&1 | tail -5", "4 passed")
        .says("All green.")
        .import();
}

fn failure_event(command: &str, error: &str) -> Value {
    json!({
        "hook_event_name": FAILURE, "tool_name": "Bash", "tool_input": {"command": command},
        "error": error, "is_interrupt": false,
    })
}

/// The context that the hook gives when `command` fails in the project `app`.
#[track_caller]
fn told(claude: &Claude, session: &str, command: &str, error: &str) -> String {
    let reply = claude.event(session, "app", failure_event(command, error));
    let Some(reply) = lines(&reply).pop() else { return String::new() };
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], FAILURE);
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
}

#[test]
fn blame_gives_each_conversation_with_what_was_asked_and_how_it_ended() {
    let claude = Claude::new();
    Talk::new(&claude, "first", "Round every total to whole cents")
        .says("Shall I?")
        .asks("yes")
        .edits("app/src/total.js")
        .says("Half way.")
        .edits("app/src/total.js")
        .says("Totals are rounded.")
        .asks("Now something else entirely")
        .says("Something else is done.");
    Talk::new(&claude, "reader", "Explain the totals").touches("Read", "app/src/total.js");
    let input = json!({"file_path": claude.path("app/src/total.js")});
    Talk::new(&claude, "refused", "Break it").calls("Edit", input, "No match", true);
    Talk::new(&claude, "last", "Add tax").edits("app/src/total.js").says("Tax is added.").import();

    let found = ask(&claude, &["blame", "src/total.js"]);
    assert_eq!(column(&found, "session"), ["last", "first"]);
    assert_eq!(found[1]["text"], "Round every total to whole cents / yes\nTotals are rounded.");
    assert_eq!(found[1]["count"], 2);
    assert_has(
        claude.turns("first")[found[1]["turn"].as_u64().unwrap() as usize].as_str().unwrap(),
        "total.js",
    );
    let with_reads = ask(&claude, &["blame", "src/total.js", "--reads"]);
    assert_eq!(column(&with_reads, "action"), ["changed", "read", "changed"]);
    assert_eq!(ask(&claude, &["blame", "src/total.js", "--limit=1"]).len(), 1);
    assert_has(&claude.out(&["blame", "--all", "total.js"]), "  changed  src/total.js (2 times)\n");
    assert!(claude.json(&["blame", "total.js"]).is_empty());
}

#[test]
fn blame_takes_any_form_of_a_path_and_finds_worktrees() {
    let claude = Claude::new();
    claude.write("app/.git/worktrees/side/commondir", "../..").write("app/src/keep", "");
    claude.write(
        "far/side/.git",
        format!("gitdir: {}", claude.path("app/.git/worktrees/side").display()),
    );
    claude.write("app/notes.md", "").write("app/docs/notes.md", "").write("other/.git/HEAD", "");
    Talk::new(&claude, "main", "One").edits("app/src/gone.js").edits("app/docs/notes.md");
    Talk::in_project(&claude, "linked", "far/side", "Two").edits("far/side/src/gone.js");
    Talk::new(&claude, "removed", "Three").edits("app/.worktrees/x/src/gone.js");
    Talk::new(&claude, "unlike", "Four")
        .edits("app/src/bygone.js")
        .edits("other/src/gone.js")
        .import();

    let sessions = |folder: &str, path: &str| {
        let mut command = claude.command(&["blame", "--json", path]);
        column(&lines(&finish(command.current_dir(claude.path(folder)), "").out), "session")
    };
    let absolute = claude.path("app/src/gone.js");
    for (folder, path) in [
        ("app", "src/gone.js"),
        ("app/src", "gone.js"),
        ("app/docs", "../src/./gone.js"),
        ("app", absolute.to_str().unwrap()),
        ("far/side", "src/gone.js"),
    ] {
        assert_eq!(sessions(folder, path), ["removed", "linked", "main"], "{folder}: {path}");
    }
    assert_eq!(sessions("app", "bygone"), ["unlike"]);
    assert_eq!(sessions("app", "docs"), ["main"]);
    assert_eq!(sessions("app/src", "docs/notes.md"), ["main"]);
    assert!(sessions("app", "notes.md").is_empty());
    assert!(sessions("app", "one.js").is_empty());
}

#[test]
fn fix_gives_the_files_and_the_command_that_passed() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    Talk::new(&claude, "stuck", "Try the tests").fails("npm test", MISSING_TABLE).import();

    let elsewhere = MISSING_TABLE.replace("/srv/a/db.js:41:7", "/home/b/db.js:9:1");
    for error in [&elsewhere, &elsewhere.replace('\n', " "), "does not exist", "refunds relation"] {
        let found = ask(&claude, &["fix", error]);
        assert_eq!(column(&found, "session"), ["old", "stuck"], "{error}");
        assert_eq!(found[0]["failed"], "npm test");
        assert_eq!(found[0]["files"], json!([claude.path("app/db/migrations.js")]));
        assert_eq!(found[0]["commands"], json!(["npm run migrate"]));
        assert_eq!(
            column(&found, "passed"),
            [json!("cd app && npm test 2>&1 | tail -5"), Value::Null]
        );
        assert_has(found[0]["text"].as_str().unwrap(), "relation \"refunds\"");
    }
    let piped = claude.feed(&["fix", "--all", "-"], &format!("\x1b[31m{elsewhere}\x1b[0m"));
    assert_has(&piped.out, "  changed  db/migrations.js\n");
    assert_has(&piped.out, "because the migration was never listed");
    assert!(ask(&claude, &["fix", &MISSING_TABLE.replace("refunds", "orders")]).is_empty());
    assert!(ask(&claude, &["fix", "Exit code 1"]).is_empty());
    assert_eq!(claude.feed(&["fix", "-"], " \n").status, 2);
}

#[test]
fn a_pipe_hides_neither_an_error_nor_that_it_is_still_there() {
    let claude = Claude::new();
    let error = "src/a.ts(3,9): error TS2304: Cannot find name 'db'.";
    Talk::new(&claude, "s", "Check the types")
        .runs("tsc 2>&1 | head", error)
        .edits("app/a.ts")
        .runs("tsc 2>&1 | head -3", error)
        .runs("tsc | grep b.ts", "")
        .runs("tsc | grep error | grep -v src/", "")
        .runs("tsc 2>&1 | tail -1", "Found 1 error.")
        .edits("app/b.ts")
        .runs("tsc 2>&1 | head -9", "")
        .runs("cat build.log | head", error)
        .import();
    let found = ask(&claude, &["fix", "Cannot find name 'db'"]);
    assert_eq!(column(&found, "passed"), ["tsc 2>&1 | head -9"]);
    assert_eq!(found[0]["files"], json!([claude.path("app/a.ts"), claude.path("app/b.ts")]));
}

#[test]
fn a_corrected_command_overcomes_an_error_but_another_test_does_not() {
    let claude = Claude::new();
    Talk::new(&claude, "s", "Report")
        .fails("python report.py", "Exit code 127\nsh: 1: python: not found")
        .runs("which python3", "/usr/bin/python3")
        .runs("python3 report.py", "written")
        .fails("cargo test refund", "Exit code 101\ntest refund::rounds ... FAILED")
        .runs("cargo test invoice", "ok")
        .runs("cargo build", "ok")
        .import();
    assert_eq!(ask(&claude, &["fix", "python: not found"])[0]["passed"], "python3 report.py");
    assert_eq!(column(&ask(&claude, &["fix", "refund::rounds"]), "passed"), [Value::Null]);
}

#[test]
fn how_counts_equal_commands_that_succeeded() {
    let claude = Claude::new();
    Talk::new(&claude, "one", "Test it")
        .runs("npm test", "ok")
        .runs("cd web && npm test 2>&1 | tail -20", "ok")
        .runs("npm test | tail", "Tests: 1 failed, 2 passed")
        .fails("npm run tests", "Exit code 1\nMissing script: tests")
        .fails("npm test -- --watch", "The user doesn't want to proceed with this tool use.")
        .runs("ls tests", "a.js")
        .runs("npm view left-pad@latest", "1.3.0");
    Talk::in_project(&claude, "foreign", "other", "Test").runs("go test", "ok");
    Talk::new(&claude, "two", "Again")
        .runs("npm test", "ok")
        .runs("npm run test:e2e", "ok")
        .import();

    let found = ask(&claude, &["how", "test"]);
    assert_eq!(column(&found, "command"), ["npm test", "npm run test:e2e"]);
    assert_eq!(column(&found, "count"), [3, 1]);
    assert_eq!(found[0]["session"], "two");
    assert_eq!(ask(&claude, &["how", "do I run the tests?"]), found);
    assert_eq!(column(&ask(&claude, &["how", "E2E", "test"]), "command"), ["npm run test:e2e"]);
    assert_eq!(claude.json(&["how", "--all", "test"]).len(), 3);
    assert_eq!(claude.run(&["how", " "]).status, 2);
}

#[test]
fn what_a_rewind_abandoned_is_left_out_by_how_and_marked_by_blame() {
    let claude = Claude::new();
    let ran = |id, command| tool(id, "Bash", json!({"command": command}), "ok");
    let edit = tool("e", "Edit", json!({"file_path": claude.path("app/prod.yml")}), "ok");
    let opening = [user("Hello"), assistant("Hello.")];
    let first = [&[user("Deploy it")], &ran("a", "deploy prod")[..], &edit].concat();
    let second = [&[user("To staging")], &ran("b", "deploy staging")[..], &[assistant("Staged.")]];
    let messages = [&opening[..], &first, &second.concat()].concat();
    let mut records = lines(&claude.transcript_lines("s", "app", &messages));
    let rewound = opening.len() + first.len();
    for child in 1..records.len() {
        let parent = if child == rewound { opening.len() - 1 } else { child - 1 };
        records[child]["parentUuid"] = records[parent]["uuid"].clone();
    }
    let write = |records: &[Value]| {
        let text: String = records.iter().map(|record| format!("{record}\n")).collect();
        claude.write(".claude/projects/p/s.jsonl", text).out(&["import"]);
        column(&ask(&claude, &["how", "deploy"]), "command")
    };
    assert!(write(&records[..4]).is_empty(), "the call has no result yet");
    assert_eq!(write(&records[..5]), ["deploy prod"]);
    assert_eq!(write(&records), ["deploy staging"]);
    let changed = &ask(&claude, &["blame", "prod.yml"])[0];
    assert_eq!(changed["abandoned"], true);
    assert_eq!(changed["text"], "Deploy it");
}

#[test]
fn the_hook_tells_once_how_the_same_error_was_overcome() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    let error = MISSING_TABLE.replace("/srv/a/db.js:41:7", "/srv/b/db.js:50:2");
    let context = told(&claude, "new", "npx jest", &error);
    let records = sheet(&context, "overcome before");
    assert!(records.contains(&vec!["then changed", "db/migrations.js"]), "{context}");
    assert!(records.contains(&vec!["then ran", "npm run migrate"]), "{context}");
    assert_eq!(told(&claude, "new", "npm test", MISSING_TABLE), "");
    assert_eq!(told(&claude, "third", "npm test", &error), context);
}

#[test]
fn the_hook_is_otherwise_silent_and_stores_nothing() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    let flaky = "Exit code 1\nError: the mirror is busy";
    let cut_off = "Exit code 1\nPost \"https://example.com/api\": EOF";
    Talk::new(&claude, "net", "Go").fails("tool push --all", cut_off).runs("tool push", "ok");
    let open = "Exit code 1\nError: the licence has expired";
    Talk::new(&claude, "s", "Go")
        .fails("fetch", flaky)
        .runs("fetch", "ok")
        .fails("sign", open)
        .import();
    claude.record("new", &[user("not stored yet")], "No.");
    for (command, error) in [
        ("fetch", flaky),
        ("tool push --all", cut_off),
        ("sign", open),
        ("npm test", "Exit code 1"),
        ("npm test", &MISSING_TABLE.replace("refunds", "orders")),
        ("npm test", &MISSING_TABLE.replace("Exit code 1", "Permission to use Bash was denied")),
    ] {
        assert_eq!(told(&claude, "new", command, error), "", "{error}");
    }
    let event = failure_event("npm test", MISSING_TABLE);
    for (member, value) in
        [("is_interrupt", json!(true)), ("tool_name", json!("Read")), ("error", json!(7))]
    {
        let mut event = event.clone();
        event[member] = value;
        assert_eq!(claude.event("new", "app", event), "");
    }
    assert_eq!(claude.event("abroad", "other", event), "");
    assert_eq!(claude.session_ids(), ["s", "net", "old"]);

    claude.write("app/x", "").out(&["ignore", "app"]);
    assert_eq!(told(&claude, "ignored", "npm test", MISSING_TABLE), "");
}

#[test]
fn neither_the_context_nor_an_answer_becomes_a_turn() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    let note = format!(
        "{FAILURE}:Bash hook additional context: {}",
        told(&claude, "new", "npm test", MISSING_TABLE)
    );
    let [call, mut result] = tool("a", "Bash", json!({"command": "npm test"}), MISSING_TABLE);
    let reminder = text(&format!("<system-reminder>\n{note}\n</system-reminder>"));
    result["content"].as_array_mut().unwrap().push(reminder[0].clone());
    claude.record(
        "new",
        &[user("Test"), call, result, json!({"role": "system", "content": note})],
        "Seen.",
    );
    claude.stored();
    let answer = claude.out(&["fix", "--all", "refunds"]);
    Talk::new(&claude, "asker", "Look it up")
        .runs("npm test 2>&1 | living-memory fix -", &answer)
        .import();
    assert_eq!(column(&claude.search("\"never listed\""), "session"), ["old"]);
}

#[test]
fn secrets_and_control_codes_are_not_shown_and_forget_leaves_nothing() {
    let claude = Claude::new();
    let login = "psql postgres://me:hunter2hunter2@db/zebra";
    let error = "Exit code 2\nError: no \x07role at postgres://me:hunter2hunter2@db/zebra";
    Talk::new(&claude, "s", "Log in")
        .fails(login, error)
        .edits("app/zebra\x07.sql")
        .runs(login, "ok")
        .import();
    let answers = || {
        let asked = [["fix", error], ["how", "psql"], ["blame", "app"]];
        asked.map(|args| claude.out(&[&args[..], &["--all"]].concat()))
    };
    for answer in answers().into_iter().chain([told(&claude, "new", login, error)]) {
        assert_has(&answer, "zebra");
        assert_lacks(&answer, "hunter2");
        assert_lacks(&answer, "\x07");
    }
    claude.out(&["forget", "s", "--yes"]);
    claude.assert_no_trace_of("zebra");
    // The next conversation takes the number that the forgotten one had in the index.
    Talk::new(&claude, "t", "Other").fails("psql", "Exit code 1").import();
    assert_eq!(answers(), ["", "", ""]);
}

#[test]
fn each_is_a_tool_of_the_server() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    Talk::new(&claude, "reader", "Read").touches("Read", "app/db/migrations.js").import();
    let answers = serve(
        &claude,
        &["--project=app"],
        &[
            call("blame", json!({"path": "db/migrations.js", "reads": "true"})),
            call("fix", json!({"error": MISSING_TABLE, "agent": "claude-code"})),
            call("how", json!({"words": "migrate"})),
            call("blame", json!({"path": "migration.ts"})),
            call("blame", json!({"path": "db", "reads": "perhaps"})),
            call("how", json!({"words": "test", "agent": "nobody"})),
            call("fix", json!({"error": " "})),
        ],
    );
    let expected = [
        "\tread\tdb/migrations.js",
        "\tdb/migrations.js\tnpm run migrate\t",
        "\t1\tnpm run migrate",
        "Similar are: db/migrations.js",
        "reads: it must be true or false",
        "give claude-code",
        "error: it is empty",
    ];
    for (answer, words) in answers.iter().zip(expected) {
        assert_has(said(answer), words);
    }
}

#[test]
fn an_earlier_install_goes_on_and_status_says_what_a_new_one_adds() {
    let claude = Claude::new();
    let before = "{\"hooks\":{},\"model\":\"m\"}";
    claude.write(SETTINGS, before).out(&INSTALL);
    let mut settings: Value = serde_json::from_str(&claude.read(SETTINGS)).unwrap();
    assert_eq!(settings["hooks"][FAILURE][0]["matcher"], "Bash");
    assert_eq!(claude.hook_command(FAILURE), claude.hook_command("SessionStart"));
    assert_lacks(&claude.out(&["status"]), "installing again");

    settings["hooks"].as_object_mut().unwrap().remove(FAILURE);
    settings["permissions"]["allow"].as_array_mut().unwrap().truncate(3);
    claude.write(SETTINGS, settings.to_string());
    let status = claude.out(&["status"]);
    assert_has(&status, "installing again adds the PostToolUseFailure hook and permissions");
    assert_has(&status, "Nothing needs doing.");

    claude.out(&INSTALL);
    assert_lacks(&claude.out(&["status"]), "installing again");
    claude.out(&["--uninstall=claude-code", "--yes"]);
    assert_eq!(claude.read(SETTINGS), before);
}

#[test]
fn other_work_that_passes_overcomes_nothing() {
    let compiler = "src/a.ts(3,9): error TS2304: Cannot find name 'db'.";
    for (failed, error, later) in [
        ("npm run build", "Error: Cannot find module 'leftpad'", "npm run lint"),
        ("cd api && npx tsc --noEmit", compiler, "cd web && npx tsc --noEmit"),
        ("make release", "Error: the key for signing is missing", "make release -n"),
        ("/tmp/shop-test aaaa", "Error: unknown command \"aaaa\"", "rm /tmp/shop-test"),
    ] {
        let claude = Claude::new();
        let output = format!("Exit code 1\n{error}");
        Talk::new(&claude, "s", "Go")
            .fails(failed, &output)
            .edits("app/b.ts")
            .runs(later, "ok")
            .import();
        assert_eq!(column(&ask(&claude, &["fix", error]), "passed"), [Value::Null], "{later}");
        assert_eq!(told(&claude, "new", failed, &output), "", "{later}");
    }
}

#[test]
fn a_remedy_is_told_again_after_a_compaction() {
    let claude = Claude::new();
    overcome_missing_table(&claude);
    let context = told(&claude, "new", "npm test", MISSING_TABLE);
    assert_has(&context, "npm run migrate");
    claude.event("new", "app", json!({"hook_event_name": "SessionStart", "source": "compact"}));
    assert_eq!(told(&claude, "new", "npm test", MISSING_TABLE), context);
}

#[test]
fn a_continued_line_is_joined_and_its_secret_masked() {
    let claude = Claude::new();
    Talk::new(&claude, "s", "Go")
        .runs("shop login --password \\\n  hunter2Secret9", "ok")
        .runs("curl -u \\\n  bob:hunter2Secret9 \\\n  localhost", "ok")
        .runs("export API_TOKEN=\\\n  \"hunter2Secret9\"", "ok")
        .import();
    assert_eq!(
        column(&ask(&claude, &["how", "login"]), "command"),
        ["shop login --password [masked]"]
    );
    assert_lacks(&claude.out(&["show", "s", "--json"]), "hunter2");
}

#[test]
fn a_subagents_calls_are_read_once_from_lines_of_progress_or_its_own_file() {
    let claude = Claude::new();
    Talk::new(&claude, "s", "Have it done");
    let long = "a line of the file\n".repeat(300);
    let edit = tool("e", "Edit", json!({"file_path": claude.path("app/a.js")}), "Updated.");
    let read = tool("r", "Read", json!({"file_path": claude.path("app/b.js")}), &long);
    let own_lines = lines(&claude.transcript_lines("s", "app", &[edit, read].concat()));
    for line in &own_lines {
        let mut progress = lines(&claude.transcript_lines("s", "app", &[Value::Null])).remove(0);
        progress["type"] = "progress".into();
        progress["data"] = json!({"type": "agent_progress", "message": line});
        claude.append(".claude/projects/p/s.jsonl", format!("{progress}\n"));
    }
    claude.out(&["import"]);
    assert_eq!(column(&ask(&claude, &["blame", "a.js"]), "count"), [1]);
    assert_eq!(column(&claude.json(&["show", "s"]), "subagent"), [false, true, true, true]);

    let in_own_file = own_lines.into_iter().map(|mut line| {
        line["isSidechain"] = true.into();
        format!("{line}\n")
    });
    claude.write(".claude/projects/p/s/subagents/agent-1.jsonl", in_own_file.collect::<String>());
    claude.out(&["import"]);
    assert_eq!(column(&ask(&claude, &["blame", "a.js"]), "count"), [1]);
    let turns = claude.turns("s");
    assert_eq!(turns.len(), 5);
    assert_eq!(turns[4], long.trim());
}
