//! The MCP server, spoken to as a client would.

use serde_json::{Value, json};

use crate::claude::*;

/// The answers to `messages`, which get the ids 1, 2 and so on, after the handshake.
fn serve(claude: &Claude, args: &[&str], messages: &[Value]) -> Vec<Value> {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut input = format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    );
    input += "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\nnot json\n";
    for (id, mut message) in (1..).zip(messages.iter().cloned()) {
        (message["jsonrpc"], message["id"]) = ("2.0".into(), id.into());
        input += &format!("{message}\n").replace("HALF", r"\ud83e");
    }
    let ran = claude.feed(&[&["mcp"], args].concat(), &input);
    assert_eq!(ran.status, 0, "{}", ran.said);
    let answers = lines(&ran.out);
    (1..=messages.len())
        .map(|id| answers.iter().find(|it| it["id"] == id).expect("each has an answer").clone())
        .collect()
}

fn call(name: &str, arguments: Value) -> Value {
    json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

fn said(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn it_answers_the_probe_and_ends_with_its_input() {
    let claude = Claude::new();
    assert_eq!(claude.run(&["mcp"]).status, 0);
    let ran = claude.feed(
        &["mcp"],
        "{\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"server/discover\",\"params\":{}}\n",
    );
    assert_eq!((ran.status, &lines(&ran.out)[0]["id"]), (0, &json!("p")), "{ran:?}");
    let listed = serve(&claude, &[], &[json!({"method": "tools/list"})]);
    assert_eq!(
        column(listed[0]["result"]["tools"].as_array().unwrap(), "name"),
        ["search", "show", "facts", "remember", "retire"]
    );
}

#[test]
fn it_keeps_to_the_project_of_its_process() {
    let claude = Claude::new();
    claude.transcribe("theirs", "other", &[user("wombats elsewhere")]);
    claude.said("ours", "about wombats", "they dig");
    let calls = [
        call("search", json!({"query": "wombats"})),
        call("show", json!({"session": "theirs"})),
        call("search", json!({"query": "wombats", "project": "other"})),
    ];
    let answers = serve(&claude, &["--project=app"], &calls);
    assert_eq!(sheet(said(&answers[0]).split("\n\n").next().unwrap(), "turns").len(), 1);
    assert!(
        answers[1]["result"]["isError"] == true && said(&answers[2]).contains("no such argument")
    );
    assert!(
        serve(&claude, &["--all"], &calls[..2]).iter().all(|it| said(it).contains("elsewhere"))
    );
}

#[test]
fn a_bad_argument_is_explained_and_the_server_goes_on() {
    let calls = [
        (call("search", json!({})), "query: it is required"),
        (call("show", json!({"session": "HALF"})), "\u{fffd}"),
        (call("search", json!({"query": 7})), "must be a string"),
        (call("search", json!({"query": "a", "limit": -1})), "whole number"),
        (call("search", json!({"query": "a", "since": "03/04/2026"})), "2026-04-03"),
        (call("show", json!({"session": "s", "turns": "x"})), "such as 3 or 2-5"),
        (call("remember", json!({"key": "k", "value": "", "source": "me"})), "value is empty"),
        (
            call("remember", json!({"key": "k", "value": "v", "source": "me", "everywhere": true})),
            "no such argument",
        ),
    ];
    let answers = serve(&Claude::new(), &[], &calls.clone().map(|it| it.0));
    for (answer, (_, words)) in answers.iter().zip(calls) {
        assert!(answer["result"]["isError"] == true && said(answer).contains(words), "{answer}");
    }
}

#[test]
fn a_long_answer_says_which_call_gives_the_rest() {
    let claude = Claude::new();
    let mut messages = vec![user(&format!("{}THE END", "x".repeat(30_000)))];
    messages.extend(
        (0..150).map(|number| assistant(&format!("wombat {number} {}", "word ".repeat(100)))),
    );
    claude.transcribe("s", "app", &messages);
    claude.out(&["import"]);
    let calls = [json!({"session": "s"}), json!({"session": "s", "turns": "0", "offset": 17_499})]
        .map(|it| call("show", it));
    let answers = serve(
        &claude,
        &["--project=app"],
        &[&calls[..], &[call("search", json!({"query": "wombat", "limit": 150}))]].concat(),
    );
    assert!(answers.iter().all(|it| said(it).len() < 20_000));
    assert!(
        said(&answers[0]).contains("offset 17499") && said(&answers[0]).contains("-150\""),
        "{}",
        answers[0]
    );
    assert!(
        said(&answers[1]).contains("THE END") && said(&answers[2]).contains("hits are left out")
    );
}

#[test]
fn a_fact_that_the_model_writes_is_marked_as_its_own() {
    let claude = Claude::new();
    let fact =
        json!({"key": "venue", "value": "Harbor Hall", "source": "the user", "until": "30d"});
    let changed = json!({"key": "venue", "value": "Library Room", "source": "the user"});
    let calls = [
        call("remember", fact.clone()),
        call("remember", fact),
        call("remember", changed),
        call("facts", json!({})),
        call("search", json!({"query": "venue"})),
    ];
    let answers = serve(&claude, &["--project=app"], &calls);
    assert!(
        said(&answers[1]).contains("revision 1")
            && said(&answers[2]).contains("current revision is 1")
    );
    for shown in [
        said(&answers[3]),
        said(&answers[4]),
        &claude.start("s", "app"),
        &claude.out(&["fact", "list", "--project=app"]),
    ] {
        assert!(shown.contains("Harbor Hall") && shown.contains("model"), "{shown}");
    }
    serve(
        &claude,
        &["--project=app"],
        &[call("retire", json!({"key": "venue", "expect": 1, "source": "the user"}))],
    );
    assert_eq!(claude.json(&["fact", "get", "venue", "--project=app"])[0]["status"], "retired");
}
