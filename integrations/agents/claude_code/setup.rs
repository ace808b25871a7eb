//! What an install changes in the client's `settings.json` and in its file of state.

use serde_json::{Value, json};

use super::folders;
use super::hooks::{FAILURE_EVENT, SHELL_TOOL};
use super::recording::RawApiBodies;
use crate::memory::PROGRAM;
use crate::memory::env::{Env, HOME_VARIABLE};
use crate::memory::install::edit::{Change, Edit};
use crate::memory::install::hook_line::HookLine;
use crate::memory::reader::Reader;

/// Has the client write each request and response into a folder.
const RECORDING_VARIABLE: &str = "OTEL_LOG_RAW_API_BODIES";
/// The tools that only read. The client still asks before the model writes a fact.
const READING_TOOLS: [&str; 9] =
    ["search", "show", "facts", "sessions", "blame", "fix", "how", "handoff", "usage"];
/// The seconds that the hook at the end of a session may take. The client's default is 1.5.
const SESSION_END_SECONDS: u32 = 60;

pub(super) fn edits(agent: &str, env: &Env, line: &HookLine) -> Vec<Edit> {
    let settings = folders::config(env).join("settings.json");
    let in_settings = |pointer: String, change, name: String, purpose: String| Edit {
        file: settings.clone(),
        pointer,
        change,
        name,
        purpose,
        is_wanted: true,
        is_essential: true,
    };

    let recording =
        if line.records() { line.folder.clone() } else { RawApiBodies.usual_folder(env) };
    let recording = recording.display();
    let variable = in_settings(
        format!("/env/{RECORDING_VARIABLE}"),
        Change::Setting(json!(format!("file:{recording}"))),
        format!(
            "the value of {RECORDING_VARIABLE} that names the recording, so nothing is recorded"
        ),
        format!(
            "set {RECORDING_VARIABLE}, so that Claude Code records its requests in {recording}"
        ),
    );
    let mut edits = vec![Edit { is_wanted: line.records(), ..variable }];

    let hooks = hooks(agent, line);
    let events = hooks.each_ref().map(|(event, _)| *event).join(", ");
    for (event, hook) in hooks {
        let mut group = json!({"hooks": [hook]});
        if event == FAILURE_EVENT {
            group["matcher"] = SHELL_TOOL.into();
        }
        let edit = in_settings(
            format!("/hooks/{event}"),
            Change::Hook(group),
            format!("the {event} hook"),
            format!("add hooks that run {} at {events}", line.program.display()),
        );
        edits.push(Edit { is_essential: event != FAILURE_EVENT, ..edit });
    }
    for tool in READING_TOOLS {
        let edit = in_settings(
            "/permissions/allow".into(),
            Change::Element(json!(format!("mcp__{PROGRAM}__{tool}"))),
            "permissions for the tools that read the memory".into(),
            format!("allow the tools that read the memory: {}", READING_TOOLS.join(", ")),
        );
        edits.push(Edit { is_essential: false, ..edit });
    }
    let switch = "disableAllHooks";
    edits.push(in_settings(
        format!("/{switch}"),
        Change::Obstacle(json!(true)),
        switch.into(),
        String::new(),
    ));
    edits.extend(server_edits(env, line));
    edits
}

/// Each event with its hook. The arguments are in `command`, for a shell to split, because clients
/// before 2.1.139 ignore a hook's `args`.
fn hooks(agent: &str, line: &HookLine) -> [(&'static str, Value); 5] {
    let storing = line.storing_command(agent);
    let context = line.context_command(agent);
    [
        ("Stop", json!({"type": "command", "command": storing, "async": true})),
        // The client kills an async hook when it exits, so the last answer needs this one.
        (
            "SessionEnd",
            json!({"type": "command", "command": storing, "timeout": SESSION_END_SECONDS}),
        ),
        ("SessionStart", json!({"type": "command", "command": context})),
        ("UserPromptSubmit", json!({"type": "command", "command": context})),
        (FAILURE_EVENT, json!({"type": "command", "command": context})),
    ]
}

fn server_edits(env: &Env, line: &HookLine) -> Vec<Edit> {
    let server = json!({
        "type": "stdio",
        "command": line.program.to_string_lossy(),
        "args": ["mcp"],
        "env": {HOME_VARIABLE: line.home(env).to_string_lossy()},
    });
    let register_in = |file, is_wanted| Edit {
        file,
        pointer: format!("/mcpServers/{PROGRAM}"),
        change: Change::Member(server.clone()),
        name: format!("the MCP server {PROGRAM}, so the model has no tools"),
        purpose: format!("register the MCP server {PROGRAM}"),
        is_wanted,
        is_essential: true,
    };
    let legacy = folders::legacy_state_file(env);
    if legacy.exists() {
        vec![register_in(legacy, true), register_in(folders::state_file(env), false)]
    } else {
        vec![register_in(folders::state_file(env), true)]
    }
}
