//! What the client's own tools do, and how their results say that a call ended.

use crate::json::Node;
use crate::memory::call::CallStatus;
use crate::memory::details::{Todo, TodoStatus};
use crate::memory::event::{TodoChange, ToolCall, ToolResult};

/// How a result begins when its call was not let run, or not to its end.
const STOPPED: [&str; 10] = [
    REFUSED,
    "User rejected",
    INTERRUPTED,
    "Interrupted by user",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "Hook PreToolUse",
    "PreToolUse:",
    "This command requires approval",
];
/// How an error begins when the client gave up on a call because of another.
const CANCELLED: [&str; 2] = ["Sibling tool call errored", "Cancelled: "];
const REFUSED: &str = "The user doesn't want to";
const INTERRUPTED: &str = "[Request interrupted by user";
/// How the result of a command begins that goes on running.
const IN_BACKGROUND: [&str; 2] =
    ["Command running in background with ID", "Command was manually backgrounded"];
/// What comes before the person's own words, when they refuse a call and say why.
const OBJECTION: &str = "the user said:\n";
/// The arguments that say most of a call, the best first.
const SUBJECTS: [&str; 9] = [
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "subject",
    "skill",
    "summary",
    "description",
];
/// The tag around an error of the client's own.
const ERROR_TAG: &str = "<tool_use_error>";

/// What a call of `tool` does. The caller adds its id and its text.
pub(super) fn call(tool: &str, input: Option<Node<'_>>) -> ToolCall {
    let argument = |name: &str| input.and_then(|input| input.lossy_text_of(name));
    let path = || Vec::from_iter(argument("file_path").or_else(|| argument("notebook_path")));
    let server_and_tool = tool.strip_prefix("mcp__").and_then(|rest| rest.rsplit_once("__"));
    let mut call = ToolCall {
        tool: tool.into(),
        server: server_and_tool.map(|(server, _tool)| server.into()),
        command: argument("command"),
        subject: SUBJECTS.into_iter().find_map(argument),
        ..ToolCall::default()
    };
    match tool {
        "Bash" | "PowerShell" => call.is_shell = true,
        "Agent" | "Task" => call.starts_subagent = true,
        "Read" | "NotebookRead" => call.reads = path(),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => call.changes = path(),
        _ => call.todo = input.and_then(|input| todo_change(tool, input)),
    }
    if let Some(TodoChange::Replace(todos)) = &call.todo {
        let next = todos.iter().find(|todo| todo.status != TodoStatus::Done);
        call.subject = next.map(|todo| todo.text.clone());
    }
    call
}

fn todo_change(tool: &str, input: Node<'_>) -> Option<TodoChange> {
    match tool {
        "TodoWrite" => {
            let todo = |item: Node<'_>| {
                let status = todo_status(item).unwrap_or(TodoStatus::Pending);
                Some(Todo { text: item.lossy_text_of("content")?, status })
            };
            let items = input.get("todos").filter(|items| items.is_container())?;
            Some(TodoChange::Replace(items.children().filter_map(todo).collect()))
        }
        "TaskCreate" => input.lossy_text_of("subject").map(TodoChange::Add),
        "TaskUpdate" => {
            let id = input.get("taskId").filter(|id| !id.is_container())?.text().lossy().into();
            if input.text_of("status") == Some("deleted") {
                return Some(TodoChange::Remove { id });
            }
            Some(TodoChange::Update {
                id,
                text: input.lossy_text_of("subject"),
                status: todo_status(input),
            })
        }
        // The tasks belong to the team, and go with it.
        "TeamDelete" => Some(TodoChange::Replace(Vec::new())),
        _ => None,
    }
}

fn todo_status(item: Node<'_>) -> Option<TodoStatus> {
    match item.text_of("status")? {
        "pending" => Some(TodoStatus::Pending),
        "in_progress" => Some(TodoStatus::InProgress),
        "completed" => Some(TodoStatus::Done),
        _ => None,
    }
}

/// How a call ended, by the text of its result. The caller adds the call's id and any saved file.
pub(super) fn result(text: String, is_error: bool) -> ToolResult {
    let status = status_of(&text, is_error);
    let exit = match status {
        CallStatus::Succeeded => Some(0),
        CallStatus::Failed => exit_code(&text),
        CallStatus::Unknown | CallStatus::Stopped => None,
    };
    let after_id = text.strip_prefix("Task #").and_then(|rest| rest.split_once(" created"));
    let todo_id = after_id.map(|(id, _)| id.into());
    ToolResult { call: None, text, saved_as: None, status, exit, todo_id }
}

fn status_of(text: &str, is_error: bool) -> CallStatus {
    let begins_with_any =
        |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let of_client = text.strip_prefix(ERROR_TAG);
    if !is_error && of_client.is_none() {
        let goes_on = begins_with_any(text, &IN_BACKGROUND);
        return if goes_on { CallStatus::Unknown } else { CallStatus::Succeeded };
    }
    // A command that is interrupted is killed, and the client notes that after its exit code.
    let was_killed = text.lines().nth(1).is_some_and(|line| line.starts_with(INTERRUPTED));
    let was_cancelled = of_client.is_some_and(|error| begins_with_any(error, &CANCELLED));
    if was_killed || was_cancelled || begins_with_any(of_client.unwrap_or(text), &STOPPED) {
        CallStatus::Stopped
    } else {
        CallStatus::Failed
    }
}

/// What the person typed when they refused a call.
pub(super) fn objection(result: &ToolResult) -> Option<&str> {
    let is_refusal = result.status == CallStatus::Stopped && result.text.starts_with(REFUSED);
    let (_, words) = is_refusal.then(|| result.text.split_once(OBJECTION))??;
    // The client may add a note of its own for the model.
    words.split("\n\nNote: The user's next message").next()
}

fn exit_code(text: &str) -> Option<i32> {
    let first_line = text.lines().next()?;
    let first_line = first_line.strip_prefix("Error: ").unwrap_or(first_line);
    first_line.strip_prefix("Exit code ")?.trim().parse().ok()
}

/// Corrects `result` by the `notes` that only a transcript has of it.
pub(super) fn correct(result: &mut ToolResult, notes: Node<'_>) {
    if notes.get("interrupted").and_then(Node::as_bool) == Some(true) {
        result.status = CallStatus::Stopped;
    } else if notes.text_of("backgroundTaskId").is_some() {
        result.status = CallStatus::Unknown;
    } else if notes.text_of("returnCodeInterpretation").is_none() || result.exit != Some(0) {
        return;
    }
    // The last case is a command such as `grep`, whose exit code was not 0 and yet meant no error.
    result.exit = None;
}
