//! `view --out`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::claude::*;

#[test]
fn the_file_is_private_keeps_to_its_project_and_is_described() {
    let claude = Claude::new();
    claude.transcribe("other", "web", &[user("egrets stalk")]);
    claude.said("chat", "herons wade", "They do.");
    claude.out(&["fact", "set", "bird", "egrets", "--source=a walk", "--project=web"]);
    claude.write("me.html", "an earlier one, which all could read");

    let report = claude.out(&["view", "--out=me.html", "--project=app"]);
    assert_has(&report, "1 conversation, 0 facts");
    assert_eq!(claude.path("me.html").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let file = claude.read("me.html");
    assert_has(&file, "herons wade");
    assert_has(&file, "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';");
    assert_lacks(&file, "egrets");

    assert_has(&claude.out(&["view", "--out=me.html"]), "give --project or --all");
    assert_has(&claude.out(&["view", "--out=me.html", "--all"]), "2 conversations, 1 fact");
}

#[test]
fn every_link_has_its_page_even_to_a_file_that_two_projects_changed() {
    let claude = Claude::new();
    for project in ["app", "web"] {
        let edit = json!({"file_path": "/etc/a#b", "old_string": "1", "new_string": "2"});
        claude.transcribe(project, project, &tool(project, "Edit", edit, "ok"));
    }
    claude.out(&["import"]);
    let file = claude.out(&["view", "--all", "--out=-"]);
    let links = Vec::from_iter(
        file.split("href=\"#/files").skip(1).map(|rest| rest.split('"').next().unwrap()),
    );
    assert!(links.iter().filter(|link| link.contains("path=")).count() >= 2);
    for link in links {
        assert_has(&file, &format!("data-address=\"/files{link}\""));
    }
}

#[test]
fn only_a_page_is_replaced() {
    let claude = Claude::new();
    claude.write("notes.txt", "mine").run(&["view", "--out=notes.txt"]).refused("notes.txt");
    assert_eq!(claude.read("notes.txt"), "mine");
    claude.run(&["view", "--out=nowhere/me.html"]).refused("nowhere");
}

#[test]
fn past_its_size_the_file_leaves_out_tool_output_and_says_so() {
    let claude = Claude::new();
    // Escaped, a quote takes six bytes.
    let output = format!("egrets {}", "\"".repeat(60_000));
    for number in 0..90 {
        let call = tool(&format!("t{number}"), "Bash", json!({"command": "count herons"}), &output);
        claude.transcribe("chat", "app", &call);
    }
    claude.said("chat", "How many?", "A great many.");
    assert_has(&claude.out(&["view", "--all", "--out=me.html"]), "the output of tools is left out");
    let file = claude.read("me.html");
    assert!(file.len() < 1_000_000 && !file.contains("egrets"));
    for words in ["count herons", "A great many.", "the output of tools is left out"] {
        assert_has(&file, words);
    }
}
