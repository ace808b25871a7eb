//! The trait of a program whose model is given a memory.

use std::path::PathBuf;

use super::env::Env;
use super::install::edit::Edit;
use super::install::hook_line::HookLine;
use super::reader::Reader;
use crate::json::Node;

/// All the agents that the command knows. The first is the default where none is named.
pub(crate) type Agents = &'static [&'static dyn Agent];

/// A coding agent. An implementation holds only what is particular to one program: where its
/// conversations and settings lie, and how its hooks speak. Storing, deadlines, the context,
/// privacy and the editing of settings are the same for all, and are done by the callers.
pub(crate) trait Agent: Sync {
    /// What `--install` calls it, in lower case. It is written into hooks and into the memory
    /// home, so it can never change.
    fn id(&self) -> &'static str;

    /// Its name in a sentence.
    fn name(&self) -> &'static str;

    /// The ways to read its conversations, each of which fills one bank. The first reads the
    /// history that the agent keeps of its own accord, and is the one that `import` uses. Where
    /// several banks hold a conversation, the turns of an earlier reader are preferred.
    fn readers(&self) -> &'static [&'static dyn Reader];

    /// The reader that an install puts into the hooks, unless `--from` names another.
    fn default_reader(&self) -> &'static dyn Reader {
        self.readers()[0]
    }

    /// Every change that an install makes to the agent's settings, so that its hooks run `line`
    /// and its model has the MCP server. Install makes these edits, uninstall undoes them, and
    /// `status` checks them. It must not write anything itself. The hooks must all be in the file
    /// that the first edit names.
    fn setup(&self, env: &Env, line: &HookLine) -> Vec<Edit>;

    /// Reads what a hook was given on standard input. `None` means that this is not the input of
    /// one of this agent's hooks. An event that the memory has no use for is [`HookKind::Other`].
    fn hook_event(&self, input: Node<'_>, env: &Env) -> Option<HookEvent>;

    /// What a hook prints so that the model is given `context`. `context` is empty when there is
    /// nothing to tell.
    fn reply(&self, event: &HookEvent, context: &str) -> String;

    /// How many UTF-16 units of context the agent lets through.
    fn context_limit(&self) -> usize;

    /// The words of the command that resumes the conversation `id`, when it is run in the folder
    /// where that began.
    fn resume_command(&self, _id: &str) -> Option<Vec<String>> {
        None
    }

    /// The variable in which the agent tells an MCP server the project's folder, if it has one.
    fn project_variable(&self) -> Option<&'static str> {
        None
    }

    /// The variable in which it tells an MCP server the conversation's id, if it has one.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }
}

/// What an agent tells a hook.
pub(crate) struct HookEvent {
    pub(crate) kind: HookKind,
    /// The agent's id of the conversation.
    pub(crate) session: Option<String>,
    /// The folder that the agent works in.
    pub(crate) folder: PathBuf,
    /// Whether the agent was told not to save this conversation. It is set only on a positive
    /// sign, such as a flag: a transcript that is missing may just be late.
    pub(crate) is_unsaved: bool,
}

/// The moment at which a hook runs.
pub(crate) enum HookKind {
    /// A conversation begins, or is resumed.
    Start,
    /// A conversation goes on from a summary of itself.
    AfterCompaction,
    /// A person has sent this prompt. It is empty if the agent sent one of its own.
    Prompt(String),
    /// A call has failed. It is `None` unless that was a command which ran to its end.
    Failure(Option<FailedCommand>),
    /// An answer or the conversation has ended. Nobody waits for the hook.
    End,
    Other,
}

pub(crate) struct FailedCommand {
    pub(crate) command: String,
    /// What the model is given as its result.
    pub(crate) output: String,
    pub(crate) exit: i32,
}

impl HookKind {
    /// Whether the model starts without the context that it was given before.
    pub(super) fn is_start(&self) -> bool {
        matches!(self, Self::Start | Self::AfterCompaction)
    }
}
