//! What is made of a conversation: its calls, rewinds, title, things to do and tokens.

use serde_json::{Value, json};

use crate::claude::*;
use crate::writer::{Writer, result, todos};

const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";

fn shown(claude: &Claude, session: &str) -> Vec<Value> {
    claude.out(&["import"]);
    claude.json(&["show", session])
}

fn abandoned(claude: &Claude, session: &str) -> Vec<Value> {
    let mut turns = shown(claude, session);
    turns.retain(|turn| turn["abandoned"] == true);
    column(&turns, "text")
}

#[test]
fn a_command_has_an_exit_code_only_if_it_ran_to_its_end() {
    let claude = Claude::new();
    let cases = [
        ("ok", false, Value::Null, json!(0)),
        ("", false, Value::Null, json!(0)),
        ("Exit code 3 is what the log says", false, Value::Null, json!(0)),
        ("Exit code 101\nerror: no", true, Value::Null, json!(101)),
        (
            "Exit code 137\n[Request interrupted by user for tool use]",
            true,
            Value::Null,
            Value::Null,
        ),
        (REFUSAL, true, Value::Null, Value::Null),
        ("Command running in background with ID: b1", false, Value::Null, Value::Null),
        ("half", false, json!({"toolUseResult": {"interrupted": true}}), Value::Null),
    ];
    let mut writer = Writer::new(&claude, "s");
    for (number, (text, is_error, notes, _)) in cases.iter().enumerate() {
        let id = format!("t{number}");
        writer.call(&id, "Bash", json!({"command": format!("step {number}")}));
        writer.line(result(&id, text, *is_error), notes.clone());
    }
    writer.does("mcp__editor__run", json!({"command": "view"}), "no shell");
    let mut calls = shown(&claude, "s");
    calls.retain(|turn| turn["command"].is_string());
    assert_eq!(column(&calls, "exit"), cases.map(|(.., exit)| exit));
}

#[test]
fn only_a_call_that_succeeded_has_files_and_their_paths_are_absolute() {
    let claude = Claude::new();
    let mut writer = Writer::new(&claude, "s");
    writer.does("Write", json!({"file_path": "src/../new.rs", "content": "x"}), "");
    writer.call("a", "Edit", json!({"file_path": "/x/failed.rs"})).result(
        "a",
        "<tool_use_error>No match",
        true,
    );
    writer.call("b", "Edit", json!({"file_path": "/x/refused.rs"})).result("b", REFUSAL, true);
    writer.does("Read", json!({"file_path": "/x/read.rs"}), "text");
    let files = column(&shown(&claude, "s"), "files");
    let files: Vec<_> = files.iter().flat_map(|files| files.as_array().unwrap()).collect();
    assert_eq!(files, [&json!(claude.path("app/new.rs")), &json!("/x/read.rs")]);
}

#[test]
fn parallel_calls_find_their_results_in_a_fork_too() {
    let claude = Claude::new();
    let mut original = Writer::new(&claude, "original");
    original.ask("Check the build").answer("I will.");
    claude.out(&["import"]);
    let mut fork = Writer::new(&claude, "fork");
    claude.append(fork.path(), claude.read(original.path()));
    fork.call("a", "Bash", json!({"command": "slow"})).call(
        "b",
        "Bash",
        json!({"command": "quick"}),
    );
    fork.result("b", "of quick", false).result("a", "of slow", false);
    assert_eq!(
        column(&shown(&claude, "fork"), "result"),
        [json!(3), json!(2), Value::Null, Value::Null]
    );
}

#[test]
fn the_recording_gives_calls_a_title_and_a_compaction() {
    let claude = Claude::new();
    let [call, _] = tool("t", "Bash", json!({"command": "make"}), "");
    let messages = [user("Build it now"), call.clone(), result("t", "Exit code 2\nno rule", true)];
    claude.record_as("s", "sdk", &request(&messages[..1]), call["content"].clone());
    claude.record("s", &messages, "It has no rule.");
    claude.record_as(
        "s",
        "generate_session_title",
        &request(&[user("Name it")]),
        text(r#"{"title": "A missing rule"}"#),
    );
    claude.record_as("s", "compact", &request(&[user("Sum up")]), text("summary"));
    claude.stored();
    assert_eq!(claude.json(&["show", "s"])[1]["exit"], 2);
    assert_has(&claude.out(&["show", "s"]), "It has no rule.\n\n[compacted]");
    let listed = &claude.json(&["sessions", "--all"])[0];
    assert_eq!(listed["title"], "A missing rule");
    assert_eq!(listed["scripted"], true);
}

#[test]
fn a_rewind_abandons_what_followed_even_if_that_is_indexed() {
    let claude = Claude::new();
    let mut writer = Writer::new(&claude, "s");
    let point = writer.ask("Add a cache").answer("Which kind?").tip.clone();
    writer.ask("Use Redis").compact().answer("Redis it is.");
    let first_branch = writer.tip.clone();
    assert!(abandoned(&claude, "s").is_empty());
    writer.tip = point;
    writer.progress().ask("Use a map").answer("A map it is.");
    assert_eq!(abandoned(&claude, "s"), ["Use Redis", "Redis it is."]);
    assert_has(&claude.out(&["show", "s"]), "(abandoned)\nUse Redis");
    writer.tip = first_branch;
    writer.ask("Back to Redis");
    assert_eq!(abandoned(&claude, "s"), ["Use a map", "A map it is."]);
}

#[test]
fn no_other_fork_of_the_tree_is_a_rewind() {
    let claude = Claude::new();
    let mut writer = Writer::new(&claude, "s");
    let first_call = writer.progress().ask("Look at both").call("a", "Read", json!({})).tip.clone();
    let second_call = writer.call("b", "Read", json!({})).tip.clone();
    writer.progress().progress();
    writer.tip = second_call;
    writer.result("b", "two", false);
    writer.tip = first_call;
    writer
        .result("a", "one", false)
        .answer("Seen.")
        .compact()
        .ask("After a compaction")
        .answer("Yes.");
    writer.tip = Value::Null;
    writer.progress().ask("After a resume").answer("Yes, again.");
    for lost in ["lost", "lost too"] {
        writer.tip = lost.into();
        writer.ask(&format!("After a line that is {lost}")).answer("Still here.");
    }
    assert_eq!(abandoned(&claude, "s"), Vec::<Value>::new());
}

#[test]
fn an_index_that_grew_step_by_step_equals_a_new_one() {
    let claude = Claude::new();
    let mut rng = fastrand::Rng::with_seed(12);
    let mut writer = Writer::new(&claude, "s");
    let mut before_prompts = Vec::new();
    let mut waiting = Vec::new();
    for step in 0..60 {
        match rng.u8(..8) {
            0 if !before_prompts.is_empty() => {
                writer.tip = rng.choice(&before_prompts).cloned().unwrap();
                writer.ask(&format!("another way {step}"));
            }
            0 | 1 => {
                before_prompts.push(writer.answer("ok").tip.clone());
                writer.ask(&format!("prompt {step}"));
            }
            2..=4 if !waiting.is_empty() => {
                let id: String = waiting.swap_remove(rng.usize(..waiting.len()));
                writer.result(&id, rng.choice(["", "Exit code 1", "fine"]).unwrap(), rng.bool());
            }
            _ => {
                waiting.push(format!("t{step}"));
                writer.call(&format!("t{step}"), "Bash", json!({"command": format!("run {step}")}));
            }
        }
        if rng.u8(..3) == 0 {
            claude.out(&["import"]);
        }
    }
    let grown = shown(&claude, "s");
    assert!(column(&grown, "abandoned").contains(&json!(true)));
    assert!(column(&grown, "exit").contains(&json!(0)));
    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    assert_eq!(grown, shown(&claude, "s"));
}

#[test]
fn the_title_is_the_best_that_there_is() {
    let claude = Claude::new();
    let mut writer = Writer::new(&claude, "s");
    let title = || {
        claude.out(&["import"]);
        claude.json(&["sessions", "--all"])[0]["title"].clone()
    };
    writer.ask("<command-message>todos</command-message><command-name>/todos</command-name>");
    assert_eq!(title(), "/todos");
    writer
        .ask("ok, go on")
        .ask("Implement the following plan:\n\n# Plan: Pool the sockets\n\nFirst…");
    writer.note(
        json!({"type": "summary", "summary": "Of another conversation", "leafUuid": "elsewhere"}),
    );
    assert_eq!(title(), "Pool the sockets");
    let leaf = writer.tip.clone();
    writer.note(json!({"type": "summary", "summary": "Socket pooling", "leafUuid": leaf}));
    assert_eq!(title(), "Socket pooling");
    writer.note(json!({"type": "custom-title", "customTitle": "My\nname", "sessionId": "s"}));
    writer.note(json!({"type": "ai-title", "aiTitle": "The client's name", "sessionId": "s"}));
    assert_eq!(title(), "My name");
}

#[test]
fn a_warm_up_is_no_conversation_and_no_part_of_one() {
    let claude = Claude::new();
    Writer::new(&claude, "warm").ask("Warmup").answer("I am ready.");
    claude.record("recorded", &[user("Warmup")], "I am ready.");
    claude.stored();
    let mut writer = Writer::new(&claude, "real");
    writer.common = json!({"isSidechain": true});
    writer.ask("Warmup").answer("I am ready.");
    Writer::new(&claude, "real").ask("What is slow?").answer("The cache.").ask("Warmup");
    assert_eq!(column(&shown(&claude, "real"), "text"), ["What is slow?", "The cache.", "Warmup"]);
    assert_eq!(claude.session_ids(), ["real"]);
}

#[test]
fn a_teammate_is_no_person_and_the_reason_for_a_refusal_is_a_prompt() {
    let claude = Claude::new();
    let mut writer = Writer::new(&claude, "s");
    writer.ask("<teammate-message teammate_id=\"qa\">It passes.</teammate-message>");
    let refusal = format!("{REFUSAL} To tell you how to proceed, the user said:\nUse pnpm.");
    writer.call("t", "Bash", json!({"command": "npm i"})).result("t", &refusal, true);
    let turns = shown(&claude, "s");
    assert_eq!(column(&turns, "role"), ["assistant", "tool", "tool", "user"]);
    assert_eq!(turns[0]["subagent"], true);
    assert_eq!(turns[3]["text"], "Use pnpm.");
}

#[test]
fn the_things_to_do_are_the_latest_that_stand() {
    let claude = Claude::new();
    let open = |session: &str| {
        claude.out(&["import"]);
        claude.json(&["handoff", session])[0]["todos"].clone()
    };
    let mut writer = Writer::new(&claude, "list");
    writer.ask("Do both").does("TodoWrite", todos(&[["one", "pending"], ["two", "pending"]]), "ok");
    writer.does("TodoWrite", todos(&[["one", "completed"], ["two", "in_progress"]]), "ok");
    writer.call("bad", "TodoWrite", todos(&[])).result("bad", "Invalid", true);
    writer.common = json!({"isSidechain": true});
    writer.does("TodoWrite", todos(&[["a subagent's", "pending"]]), "ok");
    assert_eq!(open("list"), json!(["two"]));

    let mut writer = Writer::new(&claude, "tasks");
    writer.ask("Do three");
    for (id, subject) in [(4, "done"), (5, "dropped"), (6, "left")] {
        writer.does(
            "TaskCreate",
            json!({"subject": subject}),
            &format!("Task #{id} created successfully"),
        );
    }
    writer.does("TaskUpdate", json!({"taskId": "4", "status": "completed"}), "ok");
    writer.does("TaskUpdate", json!({"taskId": "5", "status": "deleted"}), "ok");
    assert_eq!(open("tasks"), json!(["left"]));
}

#[test]
fn a_response_counts_once_across_its_lines_the_banks_and_forks() {
    let claude = Claude::new();
    let usage = |output: u64| json!({"input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 30});
    let response = |id: &str, model: &str, output: u64| json!({"role": "assistant", "id": id, "model": model, "content": text(&format!("{id} {output}")), "usage": usage(output)});
    let number = claude.record("s", &[user("Count this")], "ok");
    let id = format!("msg{number}");
    claude.write(format!("{RECORDING}/{number}.response.json"), response(&id, "m", 7).to_string());
    claude.stored();
    assert_eq!(claude.json(&["usage", "--all"])[0]["output"], 7);

    let mut writer = Writer::new(&claude, "s");
    writer
        .ask("Count this")
        .line(response(&id, "m", 1), Value::Null)
        .line(response(&id, "m", 7), Value::Null);
    writer.line(response("made up", "<synthetic>", 1), Value::Null);
    claude.out(&["import"]);
    let mut fork = Writer::new(&claude, "fork");
    claude.append(fork.path(), claude.read(writer.path()));
    claude.clock.set(90_000);
    fork.line(response("later", "big", 50), Value::Null);
    claude.out(&["import"]);
    let row = |key: &str, output: u64| json!({"key": key, "input": 10, "output": output, "cache_read": 200, "cache_write": 30});
    assert_eq!(claude.json(&["usage", "--all", "--by=model"]), [row("big", 50), row("m", 7)]);
    assert_eq!(claude.json(&["usage", "--all"]), [row("2026-03-01", 7), row("2026-03-02", 50)]);
    assert_eq!(
        claude.json(&["usage", "--all", "--by=agent", "--since=2026-03-02"]),
        [row("claude-code", 50)]
    );
    assert_eq!(claude.out(&["usage", "--project=other"]), "");
    assert_has(
        &claude.out(&["usage", "--all"]),
        "total          20      57         400           60\n",
    );
}

#[test]
fn secrets_are_masked_in_every_part() {
    let claude = Claude::new();
    let secret = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6");
    let mut writer = Writer::new(&claude, "s");
    writer.common = json!({"gitBranch": format!("try/{secret}")});
    writer.ask("Push it now").does("Bash", json!({"command": format!("gh auth {secret}")}), "ok");
    writer.edits(&secret).does("TodoWrite", todos(&[[&secret, "pending"]]), "ok");
    writer.note(json!({"type": "ai-title", "aiTitle": format!("{} {secret}", "x".repeat(140)), "sessionId": "s"}));
    claude.out(&["import"]);
    let mut outs = vec![claude.start("now", "app"), claude.out(&["show", "s"])];
    for args in [["show", "s"], ["handoff", "s"], ["sessions", "--all"]] {
        outs.push(json!(claude.json(&args)).to_string());
    }
    for out in outs {
        assert_has(&out, "[masked]");
        assert_lacks(&out, &secret[4..12]);
    }
}

#[test]
fn a_flipped_byte_in_the_index_gives_no_wrong_text() {
    let claude = Claude::new();
    for session in ["first", "second"] {
        let mut writer = Writer::new(&claude, session);
        writer.ask(&format!("Mend the {session} zebra")).edits("zebra.rs");
        writer.does("TodoWrite", todos(&[["feed the zebra", "pending"]]), "ok");
        writer.answer(&format!("The {session} zebra {}", "has stripes, ".repeat(30)));
    }
    claude.out(&["import"]);
    let requests = [["show", "first"], ["handoff", "second"], ["sessions", "--all"]];
    let expected = requests.map(|args| claude.json(&args));
    let (path, sound) = claude
        .files(".cache")
        .into_iter()
        .find(|(path, _)| path.ends_with("index.sqlite"))
        .unwrap();
    // Most of the file is empty, so the flips are aimed at and around the stored texts.
    let targets: Vec<_> =
        (0..sound.len()).filter(|&offset| sound[offset..].starts_with(b"zebra")).collect();
    let mut rng = fastrand::Rng::with_seed(5);
    let mut rebuilds = 0;
    for _ in 0..40 {
        let mut damaged = sound.clone();
        let offset = (rng.choice(&targets).unwrap() + rng.usize(..80) - 40).min(sound.len() - 1);
        damaged[offset] ^= 1 << rng.u8(..8);
        claude.write(&path, damaged);
        for (args, expected) in requests.iter().zip(&expected) {
            let ran = claude.run(&[&args[..], &["--json"]].concat());
            assert_eq!(&lines(&ran.out), expected, "{args:?} with byte {offset}: {}", ran.said);
            rebuilds += usize::from(ran.said.contains("built again"));
        }
    }
    assert!(rebuilds > 0);
}
