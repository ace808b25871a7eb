//! Many new conversations are stored and indexed together, which must change nothing but the time.

use serde_json::{Value, json};

use crate::claude::*;

/// They are enough for the index to put off its merging until the end.
const CONVERSATIONS: usize = 52;

/// Writes the transcript of this number. Some fork the one before, and some have a subagent.
fn converse(claude: &Claude, number: usize) {
    let (id, project) = (format!("s{number:02}"), format!("app{}", number % 3));
    if number % 5 == 4 {
        let original = claude.read(format!(".claude/projects/p/s{:02}.jsonl", number - 1));
        claude.write(format!(".claude/projects/p/{id}.jsonl"), original);
    }
    let command = json!({"command": format!("make target{number}")});
    let [call, result] = tool(&format!("t{number}"), "Bash", command, "error: no rule\r\n");
    claude.transcribe(&id, &project, &[user(&format!("Why do wombats{number} dig?")), call]);
    if number % 4 == 1 {
        let work = [user("Survey the north."), assistant(&format!("Burrow {number} is cold."))];
        let lines = claude.transcript_lines(&id, &project, &work).replace("false", "true");
        claude.write(format!(".claude/projects/p/{id}/subagents/agent-1.jsonl"), lines);
    }
    claude.transcribe(&id, &project, &[result, assistant("They dig for a cold burrow.")]);
}

/// All that the memory says, without the path of the scratch home.
fn answers(claude: &Claude) -> String {
    let mut rows = claude.json(&["sessions", "--all", "--limit=100"]);
    assert_eq!(rows.len(), CONVERSATIONS);
    for query in ["cold burrow", "wombats3", "make target8", "no rule"] {
        let hits = claude.search(query);
        assert!(!hits.is_empty(), "{query}");
        rows.extend(hits);
    }
    rows.extend((0..CONVERSATIONS).flat_map(|number| claude.turns(&format!("s{number:02}"))));
    let mut said = Value::from(rows).to_string();
    for input in claude.read(format!("{TRANSCRIPTS}/.inputs")).lines() {
        said += &claude.out(&["rebuild", TRANSCRIPTS, input]);
    }
    said.replace(claude.path("").to_str().unwrap(), "~/")
}

#[test]
fn an_import_of_many_gives_what_imports_of_one_do() {
    let (together, one_by_one) = (Claude::new(), Claude::new());
    for number in 0..CONVERSATIONS {
        converse(&together, number);
        converse(&one_by_one, number);
        one_by_one.out(&["import"]);
    }
    together.out(&["import"]);
    assert_eq!(answers(&together), answers(&one_by_one));
    together.out(&["verify"]);

    // What was stored together goes on growing like any other.
    for claude in [&together, &one_by_one] {
        claude.transcribe("s05", "app2", &[user("And numbats?"), assistant("They do not.")]);
        claude.out(&["import"]);
    }
    assert_eq!(column(&together.search("numbats"), "session"), ["s05"]);
    assert_eq!(answers(&together), answers(&one_by_one));
}

#[test]
fn an_import_of_many_leaves_out_what_is_forgotten_or_ignored() {
    let claude = Claude::new();
    converse(&claude, 0);
    claude.out(&["import"]);
    claude.out(&["forget", "s00", "--yes"]);
    std::fs::create_dir(claude.path("app1")).unwrap();
    claude.out(&["ignore", "app1"]);
    (1..CONVERSATIONS).for_each(|number| converse(&claude, number));
    claude.out(&["import"]);
    for word in ["wombats0 ", "wombats1 ", "wombats7 "] {
        assert!(claude.holding("Documents", word).is_empty(), "{word}");
    }
    assert_eq!(column(&claude.search("wombats2"), "session")[0], "s02");
}
