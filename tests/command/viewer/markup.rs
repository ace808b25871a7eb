//! Stored text is never markup, and its secrets are masked.

use serde_json::json;

use super::client::Viewer;
use crate::claude::*;

/// Puts `text` into every field that is shown. It must do as a folder's name and as a headline.
pub fn fill(claude: &Claude, text: &str) {
    let edit = json!({"file_path": claude.path(text).join(text), "old_string": text, "new_string": format!("{text} 2")});
    let mut answer =
        assistant(&format!("{text}\n\n# {text}\n\n`{text}`\n\n|{text}|\n|-|\n\n```{text}\n{text}"));
    (answer["id"], answer["model"]) = ("m1".into(), text.into());
    answer["usage"] = json!({"input_tokens": 1, "output_tokens": 1});
    let calls = [
        tool("t1", "Bash", json!({"command": text}), &format!("{text}\n").repeat(1000)),
        tool("t2", "Edit", edit, text),
        tool("t3", "Other", json!({text: text}), text),
        tool("t4", "TodoWrite", json!({"todos": [{"content": text, "status": "pending"}]}), text),
    ];
    let messages = [&[user(text)][..], calls.as_flattened(), &[answer]].concat();
    let branch = format!("\"gitBranch\":{},\"isSidechain\"", json!(text));
    let lines =
        claude.transcript_lines("chat", text, &messages).replace("\"isSidechain\"", &branch);
    claude.write(".claude/projects/p/chat.jsonl", lines).out(&["import"]);

    let with = |arguments: &[&str], options: &[&str]| {
        let options = Vec::from_iter(options.iter().map(|name| format!("--{name}={text}")));
        claude.out(&[arguments, &Vec::from_iter(options.iter().map(String::as_str))].concat());
    };
    std::fs::create_dir_all(claude.path(text)).unwrap();
    for (value, expect) in [(text, "--expect=0"), (&format!("{text} 2"), "--expect=1")] {
        with(&["fact", "set", text, value, expect], &["source", "project"]);
    }
    let study = "--project=study";
    with(&["note", "start", study], &["description"]);
    with(&["note", "ask", study], &["question"]);
    with(
        &["note", "hypothesis", study],
        &["hypothesis", "measure", "falsifier", "apparatus", "why-now"],
    );
    with(&["note", "result", study, "--verdict=FALSIFIED"], &["result"]);
    with(&["note", "postscript", study, "--label=A1"], &["text"]);
    with(&["note", "blocked", study, "--owner=rig"], &["invocation", "observed", "needed"]);
    with(&["note", "answer", study], &["answer"]);
}

/// Every served page, and the single file.
fn everything(claude: &Claude, typed: &str) -> Vec<String> {
    let typed = String::from_iter(typed.bytes().map(|byte| format!("%{byte:02X}")));
    let asked =
        ["/search?q", "/context?prompt", "/files?path", "/conversations?since", "/facts?project"]
            .map(|address| format!("{address}={typed}"));
    let pages = Viewer::of(claude).all_pages(&asked.each_ref().map(String::as_str));
    claude.out(&["view", "--all", "--out=me.html"]);
    pages.into_values().chain([claude.read("me.html")]).collect()
}

#[test]
fn tags_and_quotes_are_escaped_in_every_field() {
    const PLANTED: &str = "\" planted=\"1\"><planted heron>";
    let claude = Claude::new();
    fill(&claude, PLANTED);
    let pages = everything(&claude, PLANTED);
    for page in &pages {
        assert_lacks(page, "<planted");
        // Outside a tag a quote is only text.
        for tag in page.split('<').filter_map(|rest| Some(rest.split_once('>')?.0)) {
            assert_lacks(tag, " planted=\"");
        }
    }
    assert!(pages.iter().filter(|page| page.contains("&lt;planted heron&gt;")).count() >= 15);
}

#[test]
fn a_secret_is_masked_in_what_was_said_and_written() {
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let claude = Claude::new();
    let edit = json!({"file_path": "/app/a.env", "old_string": "heron", "new_string": secret});
    let calls =
        [tool("t1", "Bash", json!({"command": secret}), &secret), tool("t2", "Edit", edit, "ok")];
    claude.transcribe("chat", "app", calls.as_flattened());
    claude.said("chat", &format!("heron {secret}"), &secret);
    for (value, expect) in [(&*secret, "--expect=0"), ("2", "--expect=1")] {
        claude.out(&["fact", "set", "heron", value, expect, &format!("--source={secret}")]);
    }
    claude.out(&["note", "start", "--project=study", &format!("--description={secret}")]);
    claude.out(&["note", "ask", "--project=study", &format!("--question=heron {secret}")]);
    for page in everything(&claude, "heron") {
        assert_lacks(&page, "a1B2c3");
    }
}

#[test]
fn markdown_only_formats_and_links_to_the_web() {
    let pieces = [
        "[",
        "]",
        "(",
        ")",
        "![",
        "](",
        "<",
        ">",
        "\"",
        "'",
        " ",
        "\n",
        "\n\n",
        "`",
        "```",
        "|",
        "|-|",
        "> ",
        "- ",
        "*",
        "#",
        "x",
        "javascript:x",
        "data:x",
        "http://x.invalid/",
        "<img src=x>",
        "<script>",
        "<!--",
        "[x]: ",
        "[x]",
        "&#106;avascript:x",
        " onx=1",
        "{#id .class}",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut answer = || assistant(&String::from_iter((0..40).map(|_| rng.choice(pieces).unwrap())));
    let claude = Claude::new();
    claude.transcribe("chat", "app", &Vec::from_iter((0..190).map(|_| answer())));
    claude.said("chat", "![cat](http://x.invalid/c.png) [run](javascript:x) **bold**", "ok");

    let page = Viewer::of(&claude).page("/conversations/chat");
    assert_has(&page, ">Image: cat</a>");
    assert_has(&page, "<strong>bold</strong>");
    let plain = "p br hr em strong del code pre h3 h4 ul ol li blockquote table thead tbody tr th td a span";
    let starts = ["a href=\"http://", "span class=\"unlinked\" title=\"", "p class=\"tags\""];
    for prose in page.split("<div class=\"prose\">").skip(1) {
        let ends = ["</div></article>", "</div><details class=\"history\">"];
        let prose = &prose[..ends.iter().filter_map(|end| prose.find(end)).min().unwrap()];
        for tag in prose.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0) {
            let is_plain = plain.split(' ').any(|name| name == tag.trim_matches(['/', ' ']));
            let names = Vec::from_iter(tag.split('"').step_by(2).skip(1).map(str::trim));
            let has_own_names =
                matches!(names[..], [""] | ["title=", ""] | ["title=", "target=", "rel=", ""]);
            assert!(
                is_plain || (starts.iter().any(|it| tag.starts_with(it)) && has_own_names),
                "{tag}"
            );
        }
    }
}
