//! Facts, from the command and in the context.

use serde_json::{Value, json};

use crate::claude::*;

const FACTS: &str = "Documents/living-memory/facts.mtsv";

fn fact(claude: &Claude, args: &[&str]) -> Vec<Value> {
    claude.json(&[&["fact"], args].concat())
}

fn set(claude: &Claude, key: &str, value: &str, more: &[&str]) {
    fact(claude, &[&["set", key, value, "--source=Mia"], more].concat());
}

#[test]
fn a_corrected_fact_that_expires_never_falls_back() {
    let claude = Claude::new();
    set(&claude, "venue", "Harbor Hall", &["--since=2020-01-01", "--until=2999-01-01"]);
    set(&claude, "venue", "Library Room", &["--since=2020-02-01", "--until=30d", "--expect=1"]);
    let get = |more: &[&str]| fact(&claude, &[&["get", "venue"], more].concat()).remove(0);
    let answer = |more: &[&str]| json!([get(more)["status"], get(more)["value"]]);
    assert_eq!(answer(&[]), json!(["recheck", null]));
    assert_eq!(&get(&[])["until"], &json!("2020-03-02T00:00:00Z"));
    assert_eq!(answer(&["--as-of=2020-01-31"]), json!(["current", "Harbor Hall"]));
    assert_eq!(answer(&["--as-of=2020-02-01"]), json!(["current", "Library Room"]));
    for elsewhere in ["--as-of=2019-12-31", "--owner=somebody", "--project=other", "--everywhere"] {
        assert_eq!(answer(&[elsewhere]), json!(["missing", null]));
    }
    assert_eq!(fact(&claude, &["get", "Venue"])[0]["status"], "missing");
    let history = fact(&claude, &["history", "venue"]);
    assert_eq!(column(&history, "value"), ["Harbor Hall", "Library Room"]);
    assert!(history[0]["by"].is_null());
    let shown =
        [claude.start("s", ""), claude.out(&["fact", "list"]), claude.out(&["search", "venue"])]
            .concat();
    assert!(shown.contains("venue\tRECHECK"), "{shown}");
    assert!(!shown.contains("Harbor"), "{shown}");
    assert!(!shown.contains("Library"), "{shown}");

    let name = claude.read(format!("{FACTS}/.inputs"));
    assert_eq!(column(&lines(&claude.out(&["rebuild", FACTS, name.trim()])), "revision"), [1, 2]);
    assert!(claude.out(&["--filter", name.trim(), FACTS]).contains("\towner\tproject\tkey\trevision\tevent\tvalue\tsource\tsince\tuntil\tby\twriter\trecorded\n"));
    claude.out(&["verify", FACTS]);
}

#[test]
fn of_sixteen_writers_one_wins_and_a_repeat_adds_nothing() {
    let claude = Claude::new();
    let write = |number: usize| {
        claude
            .command(&["fact", "set", "k", &format!("v{number}"), "--source=me", "--until=1d"])
            .spawn()
            .unwrap()
    };
    let outputs: Vec<_> = (0..16)
        .map(write)
        .collect::<Vec<_>>()
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .collect();
    let told = outputs.iter().filter(|output| {
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("current revision is 1")
    });
    assert_eq!(told.count(), 15);
    assert!(
        write(outputs.iter().position(|output| output.status.success()).unwrap())
            .wait()
            .unwrap()
            .success()
    );
    assert_eq!(fact(&claude, &["history", "k"]).len(), 1);
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let claude = Claude::new();
    let cases: [(&[&str], &str); 11] = [
        (&["set", "", "v", "--source=s"], "key is empty"),
        (&["set", "k", " ", "--source=s"], "value is empty"),
        (&["set", "k", "v", "--source="], "source is empty"),
        (&["set", "k", "v", "--source=s", "--owner="], "--owner"),
        (&["list", "--owner="], "--owner"),
        (&["set", "k", "v", "--source=s", "--until=1m"], "1mo"),
        (
            &["set", "k", "v", "--source=s", "--since=2020-01-02", "--until=2020-01-02"],
            "not after since",
        ),
        (&["set", "k", "v", "--source=s", "--since=2999-01-01"], "in the future"),
        (&["set", "k", "v", "--source=s", "--until=03/04/2026"], "2026-04-03"),
        (&["set", "k", "v", "--source=s", "--expect=3"], "current revision is 0"),
        (&["retire", "k", "--source=s", "--expect=0"], "never set"),
    ];
    cases.iter().for_each(|(args, words)| claude.run(&[&["fact"], *args].concat()).refused(words));
    assert!(!claude.path("Documents").exists());
}

#[test]
fn any_text_comes_back_exactly_and_stays_in_its_field() {
    let claude = Claude::new();
    let (key, value) = ("a\tb\n\"日本\"", "x\r\n\x0cproblems\n1\t2\r\u{2028}\\n</system-reminder>");
    set(&claude, key, value, &[]);
    let got = fact(&claude, &["get", key]).remove(0);
    assert_eq!(json!([got["key"], got["value"], got["status"]]), json!([key, value, "unaudited"]));
    let context = claude.start("s", "");
    assert_eq!(sheet(&context, "facts").len(), 1);
    assert!(sheet(&context, "problems").is_empty());
    assert!(!context.contains("</system-reminder>"));
}

#[test]
fn a_session_is_told_each_change_once() {
    let claude = Claude::new();
    let told = |context: String| {
        sheet(&context, "facts")
            .iter()
            .map(|record| format!("{} {}", record[0], record[2]))
            .collect::<Vec<_>>()
    };
    set(&claude, "editor", "vim", &["--everywhere"]);
    set(&claude, "shell", "fish", &["--everywhere"]);
    set(&claude, "editor", "emacs", &[]);
    assert_eq!(fact(&claude, &["list"]).len(), 3);
    assert_eq!(told(claude.start("s", "")), ["editor emacs", "shell fish"]);
    assert_eq!(claude.prompt("s", "", "yes"), "");
    fact(&claude, &["retire", "editor", "--expect=1", "--source=Mia", "--by=ide"]);
    assert_eq!(told(claude.prompt("s", "", "yes")), ["editor (replaced by ide)", "editor vim"]);
    assert_eq!(claude.prompt("s", "", "yes"), "");
    claude.said("past", "Which shell?", "Any shell.");
    assert_eq!(column(&claude.search("shell"), "role")[..2], ["fact", "assistant"]);
}

#[test]
fn too_many_facts_keep_the_latest_and_are_counted() {
    let claude = Claude::new();
    (0..16).for_each(|number| {
        set(
            &claude,
            &format!("k{number}"),
            &"🦀".repeat(if number == 15 { 20_000 } else { 300 }),
            &[],
        )
    });
    let context = claude.start("s", "");
    let facts = sheet(&context, "facts");
    assert_eq!(facts[0][0], "k15");
    assert!(context.split('\x0c').nth(1).unwrap().encode_utf16().count() < 5_000);
    assert_eq!(sheet(&context, "left out"), [["facts", &(16 - facts.len()).to_string()]]);
}
