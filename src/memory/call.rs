//! What a call of a tool did, in terms that hold for every agent.

use serde::{Deserialize, Serialize};

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CallStatus {
    /// It has no result yet, or goes on in the background.
    #[default]
    Unknown,
    Succeeded,
    /// The tool itself met an error.
    Failed,
    /// It was refused, cancelled or interrupted, which says nothing of whether it would have worked.
    Stopped,
}

/// A call, as its turn has it. That turn's text holds all its arguments, and so the edit that it
/// made to a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Call {
    pub(crate) tool: String,
    /// The line that it gave to a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// For any other call, the argument that says most, such as a path or a pattern.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) subject: Option<String>,
    /// The command's exit code, if it ran to its end and the agent noted one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<i32>,
    pub(crate) status: CallStatus,
    /// The absolute paths of the files that it read. A call that did not succeed has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) read: Vec<String>,
    /// Likewise of the files that it changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) changed: Vec<String>,
    /// The number of the turn of its result, or of the first if long output takes several. An
    /// empty result has no turn. It is set by [`super::turn::link_results`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<usize>,
}

impl Call {
    /// The files that it changed or read.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().chain(&self.read).map(String::as_str)
    }
}

/// `path` from the folder of `project`, if it lies inside.
pub(crate) fn within_project<'p>(path: &'p str, project: Option<&str>) -> &'p str {
    let inside = project.and_then(|project| path.strip_prefix(project)?.strip_prefix('/'));
    inside.filter(|inside| !inside.is_empty()).unwrap_or(path)
}
