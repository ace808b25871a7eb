//! What a person types while the model works is one user turn, however the client records it.

use serde_json::{Value, json};

use crate::claude::*;

/// The turns of a transcript whose lines are ten seconds apart.
fn turns_of(lines: &[Value]) -> Vec<Value> {
    let claude = Claude::new();
    let mut transcript = String::new();
    for (number, mut line) in lines.iter().cloned().enumerate() {
        line["timestamp"] = format!("2026-03-01T10:{:02}:{}0.000Z", number / 6, number % 6).into();
        if line["type"] != "queue-operation" {
            line["uuid"] = format!("u{number}").into();
            line["cwd"] = json!(claude.path("app"));
        }
        transcript += &format!("{line}\n");
        // The index must come to the same turns as the file grows.
        claude.write(".claude/projects/p/s.jsonl", &transcript).out(&["import"]);
    }
    claude.turns("s")
}

fn typed(words: &str) -> Value {
    json!({"type": "user", "message": user(words)})
}

fn answer(words: &str) -> Value {
    json!({"type": "assistant", "message": assistant(words)})
}

fn enqueue(words: &str) -> Value {
    json!({"type": "queue-operation", "operation": "enqueue", "content": words})
}

fn operation(name: &str) -> Value {
    json!({"type": "queue-operation", "operation": name})
}

#[test]
fn a_prompt_that_is_only_in_the_queue_is_a_turn_in_its_place() {
    let lines = [
        typed("go"),
        answer("working"),
        enqueue("not that file"),
        operation("remove"),
        answer("done"),
    ];
    assert_eq!(turns_of(&lines), ["go", "working", "not that file", "done"]);
}

#[test]
fn a_prompt_that_is_also_delivered_is_one_turn() {
    let attachment =
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "wait"}});
    for (leaving, delivery) in
        [("dequeue", typed("wait")), ("remove", typed("wait")), ("remove", attachment)]
    {
        let lines = [
            typed("go"),
            enqueue("wait"),
            answer("working"),
            operation(leaving),
            delivery,
            answer("done"),
        ];
        assert_eq!(turns_of(&lines), ["go", "working", "wait", "done"], "{leaving}");
    }
}

#[test]
fn the_same_words_typed_twice_are_two_turns() {
    let retyped = [typed("go"), enqueue("yes"), operation("remove"), answer("done"), typed("yes")];
    assert_eq!(turns_of(&retyped), ["go", "yes", "done", "yes"]);
    let queued_twice = [
        typed("go"),
        enqueue("yes"),
        enqueue("yes"),
        operation("remove"),
        operation("dequeue"),
        typed("yes"),
    ];
    assert_eq!(turns_of(&queued_twice), ["go", "yes", "yes"]);
}

#[test]
fn prompts_that_are_delivered_together_are_not_repeated() {
    let lines = [
        typed("go"),
        enqueue("one"),
        enqueue("two"),
        operation("dequeue"),
        operation("dequeue"),
        typed("one\ntwo"),
    ];
    assert_eq!(turns_of(&lines), ["go", "one\ntwo"]);
}

#[test]
fn what_nobody_sent_to_the_model_is_no_turn() {
    let lines = [
        typed("go"),
        enqueue(r#"{"task_id":"b1","description":"Run the tests"}"#),
        enqueue("<task-notification>done</task-notification>"),
        enqueue("/clear"),
        enqueue("a first draft"),
        json!({"type": "queue-operation", "operation": "popAll", "content": "a first draft"}),
        enqueue("check the build"),
        json!({"type": "user", "promptSource": "system", "message": user("check the build")}),
        enqueue("/tmp is full"),
    ];
    assert_eq!(turns_of(&lines), ["go", "/tmp is full"]);
}
