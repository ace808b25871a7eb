//! What a reader finds in a stored value. `conversation` makes turns of these events.

use super::turn::{Dedup, Role};

pub(crate) struct Event {
    /// Milliseconds since 1970.
    pub(crate) time: i64,
    pub(crate) dedup: Dedup,
    pub(crate) of_subagent: bool,
    pub(crate) body: EventBody,
}

pub(crate) enum EventBody {
    /// What a person typed, what the model said, or the text of something attached to a prompt.
    Text {
        role: Role,
        text: String,
    },
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// Something joined the queue of prompts that wait for the model. These are the texts in it
    /// that a person typed. Each becomes a turn, unless it is also delivered as a `Text`.
    Enqueued(Vec<String>),
    /// One entry left that queue for the model.
    Dequeued,
    /// The person took this text back out of the queue, unsent.
    Withdrawn(String),
    /// The agent sent this as a prompt of its own. It is no turn, even if it was queued.
    Injected(String),
}

pub(crate) struct ToolCall {
    pub(crate) id: Option<String>,
    /// The tool's name and its arguments, as a person would read them.
    pub(crate) text: String,
    /// The MCP server that has the tool, if it is not built in.
    pub(crate) server: Option<String>,
    /// The line that it gives to a shell.
    pub(crate) command: Option<String>,
    /// Whether its result is the report of a subagent.
    pub(crate) starts_subagent: bool,
}

pub(crate) struct ToolResult {
    /// The id of the call that it answers.
    pub(crate) call: Option<String>,
    pub(crate) text: String,
    pub(crate) saved_as: Option<SavedAs>,
}

/// Says that the whole output is in one of the conversation's
/// [`saved_outputs`](super::reader::SessionRef::saved_outputs).
pub(crate) struct SavedAs {
    pub(crate) name: String,
    /// Whether the result's own text is only the start of that file.
    pub(crate) is_preview: bool,
}
