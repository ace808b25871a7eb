//! Nothing in a transcript is lost but the client's bookkeeping, and no real turn is hidden.

use serde_json::{Value, json};

use crate::claude::*;

const TRANSCRIPT: &str = ".claude/projects/p/s.jsonl";

fn stored_lines(claude: &Claude, input: &str) -> Vec<Value> {
    lines(&claude.out(&["rebuild", TRANSCRIPTS, input]))
}

#[test]
fn every_kind_of_line_is_stored_but_bookkeeping() {
    let claude = Claude::new();
    let mut kept = claude.transcribe("s", "app", &[user("hello")]);
    let unusual = r#"{"type":"custom-title","customTitle":"Greeting"}
{"type":"ai-title","aiTitle":"A greeting"}
{"type":"summary","summary":"Hello","leafUuid":"u1"}
{"type":"next-years-kind","n":[1.50,{}]}
{"without":"a type"}
"#;
    kept += unusual;
    let bookkeeping = "{\"type\":\"last-prompt\"}\n{\"type\":\"file-history-snapshot\"}\n{\"type\":\"api-request-blob\"}\n";
    claude.append(TRANSCRIPT, unusual).append(TRANSCRIPT, bookkeeping).out(&["import"]);
    assert_eq!(stored_lines(&claude, "2026-03-01/s"), lines(&kept));
    assert_eq!(claude.turns("s"), ["hello"]);
    assert_has(&claude.out(&[".claude/projects", "-"]), "Greeting");
}

#[test]
fn a_file_with_only_titles_is_stored_in_its_neighbours_project_and_not_listed() {
    let claude = Claude::new();
    claude.transcribe("s", "app", &[user("hello")]);
    claude.write(
        ".claude/projects/p/titles.jsonl",
        "{\"type\":\"summary\",\"summary\":\"Wombats\"}\n",
    );
    claude.out(&["import"]);
    assert_eq!(claude.holding(TRANSCRIPTS, "Wombats").len(), 1);
    assert_eq!(claude.session_ids(), ["s"]);
    claude.out(&["forget", "--project=app", "--yes"]);
    claude.assert_no_trace_of("Wombats");
}

#[test]
fn the_next_import_adds_what_release_0_2_0_left_out() {
    let claude = Claude::new();
    claude.copy_bank("format-1-partial-home", "Documents/living-memory");
    assert_eq!(claude.turns("early").len(), 4);
    let transcript = include_str!("../banks/format-1-partial-home.jsonl");
    claude.write(".claude/projects/p/early.jsonl", transcript);
    assert_eq!(claude.json(&["import"])[0]["new_lines"], 7);
    let expected = [
        "Add a cache.",
        "I will use Redis.",
        "No, keep it in memory.",
        "It is a map in memory now.",
        "Thanks.",
    ];
    assert_eq!(claude.turns("early"), expected);

    // A file that is saved again without its first line is compared with the bank.
    claude.write(".claude/projects/p/early.jsonl", transcript.split_once('\n').unwrap().1);
    assert_eq!(claude.json(&["import"])[0]["new_lines"], 0);
    let sorted = |lines: Vec<Value>| {
        let mut texts: Vec<_> = lines.iter().map(Value::to_string).collect();
        texts.sort();
        texts
    };
    assert_eq!(sorted(stored_lines(&claude, "2026-02-01/early")), sorted(lines(transcript)));
}

#[test]
fn whole_records_are_taken_from_a_line_that_has_several_or_a_torn_one() {
    let claude = Claude::new();
    let line = |words| claude.transcript_lines("s", "app", &[user(words)]).trim_end().to_owned();
    let torn = line("torn");
    let glued = [
        line("one") + &line("two"),
        format!("{}{}", &torn[..torn.find("torn").unwrap()], line("three")),
        format!("{}{}", &torn[..torn.len() - 1], line("four")),
        format!("\0\0\0{}", line("five")),
        line("six") + &line("seven"),
    ];
    let said = claude.write(TRANSCRIPT, glued.join("\n")).run(&["import"]).said;
    assert_eq!(claude.turns("s"), ["one", "two", "three", "four", "five", "six", "seven"]);
    assert_eq!(said.matches("that part of the line is left out").count(), 3, "{said}");
    assert_eq!(stored_lines(&claude, "2026-03-01/s").len(), 7);
}

fn preview(file: &str) -> String {
    format!(
        "<persisted-output>\nOutput too large. Full output saved to: /x/s/tool-results/{file}\n\nPreview:\nstarting"
    )
}

#[test]
fn output_that_was_saved_in_a_file_is_stored_exactly_and_found_in_its_place() {
    let claude = Claude::new();
    let output = format!(
        "starting\r\n{}the wombat test failed\n{}",
        "é ok\n".repeat(30_000),
        "日".repeat(40_000)
    );
    claude.transcribe(
        "s",
        "app",
        &tool("t", "Bash", json!({"command": "make"}), &preview("b1.txt")),
    );
    claude.transcribe("s", "app", &[assistant("It failed.")]);
    claude.write(".claude/projects/p/s/tool-results/b1.txt", &output);
    claude.write(".claude/projects/p/s/tool-results/pdf/page.jpg", b"\xff\xd8\0");
    claude.out(&["import"]);
    claude.append(".claude/projects/p/s/tool-results/b1.txt", " numbat").out(&["import"]);
    std::fs::remove_dir_all(claude.path(".claude")).unwrap();

    for word in ["starting", "wombat", "numbat"] {
        assert_eq!(column(&claude.search(word), "role"), ["tool"], "{word}");
    }
    assert_eq!(claude.turns("s").last().unwrap(), "It failed.");
    let stored = stored_lines(&claude, "2026-03-01/s");
    let pieces = |file: &'static str| stored.iter().filter(move |value| value["file"] == file);
    let joined: String =
        pieces("tool-results/b1.txt").map(|piece| piece["text"].as_str().unwrap()).collect();
    assert!(joined == output + " numbat");
    assert_eq!(pieces("tool-results/pdf/page.jpg").next().unwrap()["base64"], "/9gA");
}

#[test]
fn saved_blocks_of_text_are_searched_and_masked_as_text() {
    let claude = Claude::new();
    claude.transcribe("s", "app", &tool("t", "mcp__db__log", json!({}), &preview("t.json")));
    let text = format!("{}wombat\nmysql -u root -pWq8hunter\n", "a line\n".repeat(20_000));
    let blocks = json!([{"type": "text", "text": text}]);
    claude
        .write(".claude/projects/p/s/tool-results/t.json", format!("{blocks:#}"))
        .out(&["import"]);
    assert_eq!(claude.search("wombat").len(), 1);
    assert_has(
        claude.turns("s").last().unwrap().as_str().unwrap(),
        "wombat\nmysql -u root -p[masked]",
    );
}

#[test]
fn a_here_document_that_mentions_our_command_does_not_run_it() {
    let claude = Claude::new();
    let writes = "cat > x.sh <<'EOF'\nliving-memory show 12\nEOF\nmake";
    let runs = "cat > x <<EOF\nhello\nEOF\nliving-memory show 12";
    claude.transcribe("s", "app", &tool("t", "Bash", json!({"command": writes}), "wombat"));
    claude.transcribe("s", "app", &tool("u", "Bash", json!({"command": runs}), "numbat"));
    claude.out(&["import"]);
    assert_eq!(claude.search("wombat").len(), 1);
    assert_eq!(claude.search("numbat").len(), 0);
}

#[test]
fn saved_output_of_our_own_or_of_an_unsaved_conversation_is_no_turn() {
    let claude = Claude::new();
    claude.transcribe(
        "s",
        "app",
        &tool("t", "Bash", json!({"command": "living-memory show x"}), &preview("b1.txt")),
    );
    claude.write(".claude/projects/p/s/tool-results/b1.txt", "recalled wombats");
    claude.write(".claude/projects/p/unsaved/tool-results/b2.txt", "private numbats");
    claude.out(&["import"]);
    assert_eq!(claude.search("wombats").len(), 0);
    claude.assert_no_trace_of("numbats");
}

#[test]
fn text_that_only_looks_like_ours_or_the_clients_is_a_turn() {
    let claude = Claude::new();
    let mention = "Why does it say recalled by living-memory at the top?";
    let grep = "main.rs:3: \"recalled by living-memory\"";
    claude.transcribe(
        "s",
        "app",
        &[user(mention), user("<ide_opened_file>a.rs</ide_opened_file>\nFix this.")],
    );
    claude.transcribe("s", "app", &tool("t", "mcp__living-memory-notes__find", json!({}), grep));
    let line = claude.transcript_lines("s", "app", &[user("Stop hook feedback: is it shown?")]);
    claude
        .append(TRANSCRIPT, line.replacen('{', r#"{"promptSource":"typed","#, 1))
        .out(&["import"]);
    let expected = [
        mention,
        "Fix this.",
        "mcp__living-memory-notes__find",
        grep,
        "Stop hook feedback: is it shown?",
    ];
    assert_eq!(claude.turns("s"), expected);
}

#[test]
fn other_work_beside_a_question_to_the_memory_keeps_its_output() {
    let claude = Claude::new();
    claude.said("old", "about wombats", "they dig");
    claude.out(&["fact", "set", "wombats", "three", "--source=me", "--everywhere"]);
    let panic = "thread main: panic at the disco";
    let questions: [&[&str]; 4] = [
        &["search", "--all", "wombats"],
        &["search", "--all", "--json", "wombats"],
        &["sessions", "--all"],
        &["sessions", "--project=app"],
    ];
    let mut cases: Vec<_> =
        questions.iter().map(|args| (args.join(" "), claude.out(args))).collect();
    cases.push(("status".into(), String::new()));
    for (number, (arguments, answer)) in cases.iter().enumerate() {
        let command = format!("living-memory {arguments}; grep panic app.log");
        let session = format!("s{number}");
        claude.transcribe(
            &session,
            "app",
            &tool("t", "Bash", json!({"command": command}), &format!("{answer}{panic}")),
        );
        claude.out(&["import"]);
        assert_eq!(claude.turns(&session), [format!("Bash\ncommand: {command}"), panic.into()]);
    }
}
