//! A recording is stored piece by piece, comes back whole, and never sticks.

use serde_json::{Value, json};

use crate::claude::*;

const INDEX: &str = ".local/share/living-memory/anthropic/claude_code/raw_api_bodies/index.jsonl";

fn requests(claude: &Claude, session: &str) -> Vec<Value> {
    lines(&claude.out(&["requests", session]))
}

fn delta(previous: &str, messages: &[Value]) -> Value {
    let mut request = request(messages);
    request["thread"] = json!({"type": "continue", "previous_message_id": previous});
    request
}

#[test]
fn the_sheets_are_those_of_the_reference() {
    let schema = Claude::new().out(&["schema", FROM, "none"]);
    let sheets = living_memory::sheets(schema.as_bytes()).unwrap();
    let line = |sheet: &living_memory::Sheet| {
        format!("{}\t{}\t{}\n", sheet.place(), sheet.name(), sheet.header().join(","))
    };
    let listing =
        "place\tsheet\theader\n".to_owned() + &sheets.iter().map(line).collect::<String>();
    // The checksum of the same listing of the reference's sheets.
    assert_eq!(sheets.len(), 444);
    assert_eq!(crc32fast::hash(listing.as_bytes()), 0xb2ff_949e);
}

#[test]
fn random_conversations_come_back_and_their_files_go() {
    for seed in 0..4 {
        let (claude, mut rng) = (Claude::new(), fastrand::Rng::with_seed(seed));
        let mut sent: Vec<(u32, Value, Value)> = Vec::new();
        for step in 0..25 {
            // Each request goes on from any earlier one, as subagents and forks do.
            let parent = rng.choice(sent.clone()).filter(|_| rng.u8(..5) > 0);
            let mut messages = parent.as_ref().map_or(Vec::new(), |(_, request, content)| {
                let answer = json!({"role": "assistant", "content": content});
                request["messages"].as_array().unwrap().iter().cloned().chain([answer]).collect()
            });
            let new = match rng.u8(..3) {
                0 => tool(
                    &format!("t{step}"),
                    "Bash",
                    json!({"command": "a\tb\r\n", "list": []}),
                    "x\r\u{0}\u{c}",
                )
                .into(),
                1 => vec![
                    json!({"role": "user", "content": [{"type": "hologram", "text": "next year", "n": [1, {}]}]}),
                ],
                _ => vec![user(["yes", "no", "line\none"][rng.usize(..3)])],
            };
            messages.extend(new.clone());
            let mut whole = request(&messages);
            whole["system"] =
                [text("Be brief."), json!("plain"), json!([]), text(&format!("changed {step}"))]
                    [rng.usize(..4)]
                .clone();
            let mut recorded = parent
                .filter(|_| rng.bool())
                .map_or(whole.clone(), |parent| delta(&format!("msg{}", parent.0), &new));
            recorded["system"] = whole["system"].clone();
            let content = if rng.u8(..5) == 0 {
                json!([{"type": "novel", "data": null}])
            } else {
                text(&format!("answer {}", step % 3))
            };
            sent.push((claude.record_as("s", "sdk", &recorded, content.clone()), whole, content));
            if rng.u8(..8) == 0 {
                claude.stored();
            }
        }
        claude.stored();
        let held = requests(&claude, "s");
        assert_eq!(held.len(), sent.len());
        for (held, (_, request, content)) in held.iter().zip(&sent) {
            for part in ["system", "tools", "messages"] {
                assert_eq!(held[part], request[part], "seed {seed}, line {}", held["index_line"]);
            }
            assert_eq!(&held["content"], content);
            assert_eq!(&held["complete"], &json!(true));
        }
        assert!(claude.bodies().is_empty());
        claude.out(&["verify", BANK]);
    }
}

#[test]
fn each_piece_is_stored_once_wherever_the_cache_mark_is() {
    let claude = Claude::new();
    let marked = json!({"role": "user", "content": [{"type": "text", "text": "kumquat", "cache_control": {"type": "ephemeral"}}]});
    claude.record("s", &[marked], "persimmon");
    claude.record(
        "s",
        &[json!({"role": "user", "content": "kumquat"}), assistant("persimmon"), user("more")],
        "done",
    );
    claude.stored();
    let records = claude.out(&["--filter=2026-03-01/s", BANK]);
    assert_eq!(
        ["kumquat", "persimmon", "Be brief.", "Runs a command"]
            .map(|piece| records.matches(piece).count()),
        [1; 4]
    );
    let before = claude.files(BANK);
    claude.stored();
    assert_eq!(claude.files(BANK), before);
}

#[test]
fn half_an_emoji_and_a_delta_without_its_parent_are_stored() {
    let claude = Claude::new();
    let n = claude.record_as("s", "sdk", &delta("gone", &[user("go on")]), text("HALF"));
    let response = format!("{RECORDING}/{n}.response.json");
    claude.write(&response, claude.read(&response).replace("HALF", r"crab \ud83e"));
    claude.stored();
    let out = claude.out(&["requests", "s"]);
    assert!(out.contains(r#""crab \ud83e""#), "{out}");
    assert!(out.contains(r#""complete":false"#), "{out}");
    assert_eq!(claude.turns("s"), ["go on", "crab \u{fffd}"]);
}

#[test]
fn a_line_without_its_response_holds_up_only_its_own_session() {
    for is_absent in [false, true] {
        let claude = Claude::new();
        claude.out(&["--install=claude-code", "--yes"]);
        let response =
            format!("{RECORDING}/{}.response.json", claude.record("a", &[user("one")], "1"));
        claude.record("a", &[user("one"), assistant("1"), user("two")], "2");
        claude.record("b", &[user("other")], "fine");
        let whole = claude.read(&response);
        claude.write(&response, "");
        if is_absent {
            std::fs::remove_file(claude.path(&response)).unwrap();
        }
        assert!(claude.store().said.contains("index.jsonl:1: 1.response.json is"));
        assert_eq!(requests(&claude, "b").len(), 1);
        assert_eq!(claude.run(&["requests", "a"]).status, 1);
        assert_eq!(claude.json(&["status"])[0]["waiting"].as_array().unwrap().len(), 2);
        claude.write(&response, whole);
        claude.stored();
        assert_eq!(requests(&claude, "a").len(), 2);
        assert_eq!(claude.bodies().len(), 0);
    }
}

#[test]
fn after_ten_minutes_a_waiting_line_is_damaged_and_is_still_stored_once_whole() {
    let claude = Claude::new();
    claude.out(&["--install=claude-code", "--yes"]);
    let response = format!("{RECORDING}/{}.response.json", claude.record("a", &[user("one")], "1"));
    claude.record("a", &[user("two")], "2");
    let whole = claude.read(&response);
    claude.write(&response, &whole[..9]);
    claude.stored();
    // The wait began long ago.
    let path = format!("{BANK}/.reading");
    let mut reading = lines(claude.read(&path).lines().next().unwrap()).remove(0);
    reading["pending"][0]["since"] = 1.into();
    claude.write(
        &path,
        format!("{reading}\n{:08x}\n", crc32fast::hash(reading.to_string().as_bytes())),
    );
    claude.stored();
    assert_eq!(requests(&claude, "a").len(), 1);
    assert_eq!(claude.bodies().len(), 2);
    let status = claude.run(&["status"]);
    assert_eq!(status.status, 1, "{status:?}");
    assert!(status.out.contains("index.jsonl:1 is damaged"), "{status:?}");
    assert_eq!(sheet(&claude.start("b", "app"), "problems").len(), 1);
    claude.out(&["status", "--dismiss"]);
    claude.write(&response, whole);
    claude.stored();
    assert_eq!(requests(&claude, "a").len(), 2);
    assert_eq!(claude.bodies().len(), 0);
}

#[test]
fn an_index_that_is_deleted_replaced_or_cut_stores_nothing_twice() {
    let claude = Claude::new();
    claude.record("s", &[user("one")], "1");
    claude.record("s", &[user("two")], "2");
    claude.stored();
    let index = claude.read(INDEX);
    std::fs::remove_file(claude.path(INDEX)).unwrap();
    claude.stored();
    claude.record("s", &[user("three")], "3");
    let third = claude.read(INDEX);
    claude.write(INDEX, &third[..40]);
    claude.stored();
    assert_eq!(requests(&claude, "s").len(), 2);
    claude.write(INDEX, format!("{third}not json\n{index}"));
    claude.stored();
    let numbers = column(&requests(&claude, "s"), "index_line");
    assert_eq!(numbers.len(), 3, "{numbers:?}");
    assert!(numbers[2].as_u64() > Some(2), "{numbers:?}");
    assert_eq!(
        lines(&claude.run(&["status", "--json"]).out)[0]["damaged"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn nothing_outside_the_recording_is_read_or_removed() {
    let claude = Claude::new();
    claude.write("mine.json", request(&[user("private")]).to_string());
    claude.record("s", &[user("one")], "1");
    for name in ["../../../../../../mine.json", claude.path("mine.json").to_str().unwrap()] {
        let line = json!({"session_id": "../x", "timestamp": name, "request_file": name, "response_file": name});
        claude.append(INDEX, format!("{line}\n"));
    }
    claude.record("../../escape", &[user("two")], "2");
    claude.stored();
    assert!(claude.path("mine.json").exists());
    assert!(claude.holding(BANK, "private").is_empty());
    assert_eq!(requests(&claude, "s").len(), 1);
    assert_eq!(requests(&claude, "../../escape").len(), 1);
}

#[test]
fn only_the_bank_that_owns_a_recording_removes_its_files() {
    let claude = Claude::new();
    claude.record("s", &[user("one")], "1");
    assert!(claude.out(&[RECORDING, "-"]).starts_with("\x0craw_api_bodies\n"));
    claude.out(&["-k", RECORDING, "kept"]);
    claude.out(&["export", RECORDING, "out.db"]);
    assert_eq!(claude.bodies().len(), 2);
    claude.stored();
    claude.record("s", &[user("two")], "2");
    assert!(claude.run(&[RECORDING, "other"]).said.contains("belongs to the bank"));
    assert_eq!(claude.bodies().len(), 2);
}

#[test]
fn an_old_request_without_a_line_goes_only_between_sound_lines() {
    let claude = Claude::new();
    let stray = |name: &str, seconds: u64| {
        let path = format!("{RECORDING}/{name}.request.json");
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_772_323_200 + seconds);
        std::fs::File::open(claude.write(&path, "{}").path(&path))
            .unwrap()
            .set_modified(time)
            .unwrap();
    };
    claude.record("s", &[user("one")], "1");
    claude.clock.set(100);
    claude.record("s", &[user("two")], "2");
    stray("between", 50);
    stray("after", 500);
    claude.stored();
    assert_eq!(claude.bodies(), ["after.request.json"]);
}

#[test]
fn a_bank_of_the_reference_answers_as_it_did_and_is_continued() {
    let claude = Claude::new();
    claude.copy_bank("reference", BANK);
    claude.copy_bank("reference-recording", RECORDING);
    assert_eq!(claude.out(&["--names", BANK]), include_str!("../banks/reference.names.mtsv"));
    assert_eq!(
        claude.out(&["--filter=2026-01-02/old", BANK]),
        include_str!("../banks/reference.filter.mtsv")
    );
    assert!(claude.out(&["verify", BANK]).contains("2 values came from the Python package"));

    claude.record_as("old", "sdk", &delta("ref2", &[user("And logs?")]), text("Plain files."));
    claude.stored();
    let held = requests(&claude, "old");
    assert_eq!(column(&held, "complete")[..2], [false, false]);
    let expected = [
        user("Which queue?"),
        assistant("NATS.\nIt is small."),
        user("And the cache?"),
        assistant("None for now."),
        user("And logs?"),
    ];
    assert_eq!(held[2]["messages"], json!(expected));
    assert_eq!(
        claude.bodies(),
        ["r1.request.json", "r1.response.json", "r2.request.json", "r2.response.json"]
    );
    assert_eq!(claude.turns("old").len(), 6);
    claude.out(&["verify", BANK]);
}

#[test]
fn a_memory_home_of_format_1_opens_and_is_continued() {
    let claude = Claude::new();
    claude.copy_bank("format-1-home", "Documents/living-memory");
    let project = "--project=/home/me/app";
    assert_eq!(column(&claude.json(&["sessions", project]), "session"), ["typed", "old"]);
    assert_eq!(
        claude.json(&["fact", "get", "queue", "--owner=me", project])[0]["value"],
        "NATS\tv2"
    );

    claude.record_as("old", "sdk", &delta("ref2", &[user("And logs?")]), text("Plain files."));
    claude.stored();
    claude.said("typed", "And metrics?", "Later.");
    claude.out(&["fact", "retire", "queue", "--expect=1", "--source=me", "--owner=me", project]);
    let held = requests(&claude, "old");
    assert_eq!(&held[2]["complete"], &json!(true));
    assert_eq!(held[2]["messages"].as_array().unwrap().len(), 5);
    assert_eq!(claude.turns("typed"), ["Which logo?", "And metrics?", "Later."]);
    [BANK, TRANSCRIPTS, "Documents/living-memory/facts.mtsv"]
        .iter()
        .for_each(|bank| drop(claude.out(&["verify", bank])));
}

#[test]
fn requests_escapes_the_controls_that_json_allows() {
    let claude = Claude::new();
    let words = "a\u{9b}2J b\u{202e}c \u{7f}";
    claude.record("s", &[user(words)], "ok");
    claude.stored();
    assert_has(&claude.out(&["requests", "s"]), r"a\u009b2J b\u202ec \u007f");
    assert_eq!(requests(&claude, "s")[0]["messages"], json!([user(words)]));
}
