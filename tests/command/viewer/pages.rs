//! What the served pages show.

use serde_json::{Value, json};

use super::client::Viewer;
use crate::claude::*;

#[test]
fn a_reload_shows_what_has_been_stored_or_forgotten_since() {
    let claude = Claude::new();
    let viewer = Viewer::of(&claude);
    assert_has(&viewer.page("/"), "No conversation is stored here yet");
    claude.said("chat", "herons wade", "They do.");
    assert_has(&viewer.page("/"), "herons wade");
    claude.out(&["forget", "chat", "--yes"]);
    assert_lacks(&viewer.page("/conversations"), "herons");
    assert_eq!(viewer.get("/conversations/claude-code:chat").status, 404);
}

#[test]
fn search_gives_the_command_s_hits_and_each_opens_at_its_turn() {
    let claude = Claude::new();
    let steps = (0..230)
        .map(|n| assistant(&format!("step {n}{}", [" heron", ""][usize::from(n % 70 > 0)])));
    claude.transcribe("long", "app", &Vec::from_iter(steps));
    claude.said("short", "Where does the heron stand?", "In the pond.");
    let viewer = Viewer::of(&claude);

    let page = viewer.page("/search?q=heron");
    assert_has(&page, "<mark>heron</mark>");
    let (links, hits) = (viewer.links(&page), claude.search("heron"));
    assert_eq!(links.len(), 5);
    for (link, hit) in links.iter().zip(&hits) {
        let (address, anchor) = link.split_once('#').unwrap();
        assert_has(address, hit["session"].as_str().unwrap());
        assert_eq!(anchor, format!("turn-{}", hit["turn"]));
        assert_has(&viewer.page(address), &format!("id=\"{anchor}\""));
    }
}

#[test]
fn the_list_has_each_conversation_once_over_its_pages() {
    let claude = Claude::new();
    for number in 0..60 {
        claude.transcribe(&format!("chat{number}"), ["app", "web"][number % 2], &[user("hello")]);
    }
    claude.out(&["import"]);
    let viewer = Viewer::of(&claude);
    let ids = |query: &str| {
        let links = viewer.links(&viewer.page(&format!("/conversations?{query}")));
        Vec::from_iter(
            links
                .iter()
                .filter_map(|it| it.strip_prefix("/conversations/claude-code:"))
                .map(String::from),
        )
    };
    let all = Vec::from_iter((0..60).rev().map(|number| format!("chat{number}")));
    assert_eq!([ids(""), ids("page=2"), ids("page=3")].concat(), all);
    let of_web = ids(&format!("project={}", claude.path("web").display()));
    assert_eq!(of_web, Vec::from_iter(all.into_iter().step_by(2)));
    assert!(ids("agent=codex").is_empty() && ids("since=2026-03-02").is_empty());
}

/// The removed and the added lines of the page of a conversation with this one call.
fn diff_of(name: &str, input: Value) -> [Vec<String>; 2] {
    let claude = Claude::new();
    claude.transcribe("chat", "app", &tool("t1", name, input, "ok"));
    claude.out(&["import"]);
    let page =
        Viewer::of(&claude).page("/conversations/chat").replace("<b>", "").replace("</b>", "");
    ["<del>", "<ins>"].map(|tag| {
        page.split(tag).skip(1).map(|rest| rest.split('<').next().unwrap().trim().into()).collect()
    })
}

#[test]
fn each_agent_s_edit_is_a_diff() {
    let (old, new) = ("same\nbefore", "same\nafter");
    let patch = "*** Begin Patch\n*** Update File: a.rs\n@@\n same\n-before\n+after\n*** End Patch";
    let edits = [
        (
            "Edit",
            json!({"file_path": "a.rs", "old_string": old, "new_string": new, "replace_all": false}),
        ),
        (
            "MultiEdit",
            json!({"file_path": "a.rs", "edits": [{"old_string": old, "new_string": new}]}),
        ),
        (
            "replace",
            json!({"file_path": "a.rs", "instruction": "Mend", "old_string": old, "new_string": new}),
        ),
        ("edit", json!({"filePath": "a.rs", "oldString": old, "newString": new})),
        ("edit", json!({"path": "a.rs", "old_str": old, "new_str": new})),
        ("apply_patch", json!({"input": patch})),
    ];
    for (name, input) in edits {
        assert_eq!(diff_of(name, input), [["before"], ["after"]], "{name}");
    }
    let written = diff_of("Write", json!({"file_path": "a.rs", "content": new}));
    assert_eq!(written, [vec![], vec!["same", "after"]]);
    for [old, new] in [["a\nfile_path: 1", "a\nfile_path: 2"], ["a\n1\n\n", "a\n2\n\n"]] {
        let diff =
            diff_of("Edit", json!({"file_path": "a.rs", "old_string": old, "new_string": new}));
        assert_eq!(diff, [old, new].map(|text| [text.lines().nth(1).unwrap()]));
    }
    // Where the old text begins cannot be told here, so nothing is claimed.
    let unclear = json!({"file_path": "a.rs", "old_string": "a", "new_string": "b\nold_string: c"});
    assert!(diff_of("Edit", unclear).concat().is_empty());
}

#[test]
fn an_edit_that_shows_no_difference_says_so() {
    let claude = Claude::new();
    let edit = json!({"file_path": ".env", "old_string": "DB_PASSWORD=k3Jx91mQz", "new_string": "DB_PASSWORD=p7Lw02nRt"});
    claude.transcribe("chat", "app", &tool("t1", "Edit", edit, "ok"));
    claude.out(&["import"]);
    assert_has(&Viewer::of(&claude).page("/conversations/chat"), "No line differs");
}

#[test]
fn pasted_code_keeps_its_marks() {
    let claude = Claude::new();
    let code = r"See /a/__init__.py, a*b + c*d, rm \*.o, C:\Users\_x and \\host";
    claude.said("chat", "[gone]: https://x.invalid", &format!("{code} *now*"));
    let page = Viewer::of(&claude).page("/conversations/chat");
    assert_has(&page, &format!("{code} <em>now</em>"));
    assert_has(&page, "<pre>[gone]: https://x.invalid</pre>");
}

#[test]
fn a_subagent_is_set_apart_and_long_output_has_a_page_of_its_own() {
    let claude = Claude::new();
    let output = String::from_iter((0..3000).map(|number| format!("row {number}\n")));
    claude.transcribe("chat", "app", &[user("Count them")]);
    claude.transcribe("chat", "app", &tool("t1", "Bash", json!({"command": "count"}), &output));
    let aside = claude.transcript_lines("chat", "app", &[assistant("I saw no herons")]);
    let aside = aside.replace("\"isSidechain\":false", "\"isSidechain\":true");
    claude.write(".claude/projects/p/chat/subagents/agent-a.jsonl", aside).out(&["import"]);

    let viewer = Viewer::of(&claude);
    let page = viewer.page("/conversations/chat");
    assert_has(page.split_once("class=\"subagent\"").unwrap().1, "I saw no herons");
    assert_lacks(&page, "row 2999");
    assert!(viewer.links(&page).contains(&"/conversations/claude-code:chat/2".into()));
    assert_has(&viewer.page("/conversations/claude-code:chat/2"), "row 2999");
}

#[test]
fn the_context_is_what_the_hooks_give() {
    let claude = Claude::new();
    claude.said(
        "chat",
        "Which database suits billing invoices?",
        "Postgres suits the billing invoices.",
    );
    claude.out(&["fact", "set", "day", "Tuesday", "--source=a meeting", "--project=app"]);
    let page = Viewer::of(&claude)
        .page("/context?prompt=Which+database+did+we+choose+for+billing+invoices");
    let start = claude.start("next", "app");
    let prompt = claude.prompt("next", "app", "Which database did we choose for billing invoices");
    assert_has(&start, "Tuesday");
    assert_has(&prompt, "Postgres");
    for told in [start, prompt] {
        assert_has(&page, told.replace('\x0c', "␌").replace('"', "&quot;").trim_end());
    }
}

#[test]
fn an_unknown_address_leads_back() {
    let claude = Claude::new();
    claude.said("chat", "herons wade", "They do.");
    let viewer = Viewer::of(&claude);
    let unknown = [
        "/nothing",
        "/conversations/none",
        "/conversations/chat?page=9",
        "/conversations/chat/99",
        "/conversations/chat/x",
        "/conversations/claude-code:..%2F..",
        "/notebook/none",
        "/%FF%00",
    ];
    for address in unknown {
        let response = viewer.get(address);
        assert_eq!(
            (response.status, viewer.links(&response.body)),
            (404, vec!["/".into()]),
            "{address}"
        );
    }
    for address in [
        "/conversations?page=4294967295",
        "/facts?page=-1",
        "/search?q=%22&role=x",
        "/files?path=%00",
    ] {
        viewer.page(address);
    }
}

#[test]
fn a_damaged_conversation_is_named_on_its_page_and_the_others_show() {
    let claude = Claude::new();
    claude.said("sound", "egrets stalk", "They do.");
    claude.said("broken", "herons wade", "They do.");
    for path in claude.holding("Documents", "herons") {
        claude.write(&path, claude.read(&path).replace("herons", "bitten"));
    }
    // It is met both with what the index has of it, and without.
    for _ in 0..2 {
        let viewer = Viewer::of(&claude);
        let page = viewer.page("/conversations/claude-code:broken");
        assert_has(&page, "This conversation is damaged");
        assert_has(&page, "living-memory repair");
        assert_lacks(&page, "bitten");
        assert_has(&viewer.page("/conversations"), "egrets stalk");
        assert_has(&viewer.page("/conversations/sound"), "egrets stalk");
        drop(viewer);
        std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    }
}

#[test]
fn every_subcommand_is_in_a_group_of_the_help() {
    let claude = Claude::new();
    let (help, manual) = (claude.out(&["--help"]), claude.out(&["completions", "fish"]));
    let offered = manual
        .lines()
        .filter(|line| line.contains("needs_command") && line.contains("command\" -a "));
    let names =
        Vec::from_iter(offered.filter_map(|line| line.split_once(" -a \"")?.1.split('"').next()));
    assert!(names.contains(&"view"));
    for name in
        names.into_iter().filter(|&name| !["copy-due", "sweep", "benchmark-floor"].contains(&name))
    {
        assert_has(&help, &format!("\n  {name} "));
    }
}
