//! What somebody needs to carry on from a conversation.
//!
//! All of it is quoted from the conversation, and no model writes any of it. `prompts` chooses among
//! what the person said, and `page` fits the whole into its room.

mod page;
mod prompts;

use std::path::Path;

use super::call::CallStatus;
use super::details::{Details, Todo};
use super::index::{Entry, Index, Indexed, IndexedTurn, Watcher};
use super::install::hook_line::shell_word;
use super::selection::Selection;
use super::sessions::SessionId;
use super::{Memory, Result};
pub(crate) use prompts::Prompt;

pub(crate) struct HandoffRequest {
    /// The conversation's id, or a start of it. `None` means the latest, a person's before a script's.
    pub(crate) session: Option<String>,
    /// The conversation that asks, which does not count as the latest.
    pub(crate) asker: Option<SessionId>,
    pub(crate) selection: Selection,
}

/// What a rewind abandoned is no part of it.
pub(crate) struct Handoff {
    pub(crate) session: Entry,
    /// The first prompt that says something.
    pub(crate) goal: Option<String>,
    /// The person's prompts after that, in order.
    pub(crate) later_prompts: Vec<Prompt>,
    /// The latest first.
    pub(crate) changed: Vec<String>,
    pub(crate) open_todos: Vec<Todo>,
    /// The last command that ran, if it failed.
    pub(crate) failed_command: Option<String>,
    /// The person's last prompt, if the model said nothing after it.
    pub(crate) unanswered: Option<String>,
    pub(crate) last_answer: Option<String>,
    /// The line for a shell that resumes the conversation.
    pub(crate) resume: Option<String>,
}

impl Memory {
    /// It is `None` if no conversation was named, and the selection has none.
    pub(crate) fn handoff(
        &self,
        request: &HandoffRequest,
        watcher: &dyn Watcher,
    ) -> Result<Option<Handoff>> {
        Index::query(self, watcher, |index| {
            let session = match &request.session {
                Some(typed) => Some(index.named(typed, &request.selection)?),
                None => latest(index.selected(&request.selection)?, request.asker.as_ref()),
            };
            session.map(|session| self.handoff_of(index, session)).transpose()
        })
    }

    fn handoff_of(&self, index: &Index, session: Entry) -> Indexed<Handoff> {
        let details = index.details(session.id)?;
        let turns = index.turns(session.id, 0..session.turns)?;
        let text_of = |number: Option<usize>| Some(turns.get(number?)?.text.clone());
        let mut later_prompts = prompts::of(&turns);
        let goal = (!later_prompts.is_empty()).then(|| later_prompts.remove(0).text);
        Ok(Handoff {
            goal,
            later_prompts,
            open_todos: details.open_todos().cloned().collect(),
            failed_command: failed_command(&turns),
            unanswered: text_of(
                details.last_prompt.filter(|_| details.last_prompt > details.last_answer),
            ),
            last_answer: text_of(details.last_answer),
            resume: self.resume_line(&session, &details),
            changed: details.changed,
            session,
        })
    }

    /// The line for a shell that takes the conversation up again, if its agent has one.
    pub(crate) fn resume_line(&self, session: &Entry, details: &Details) -> Option<String> {
        let folder = details.folder.as_deref().or(session.project.as_deref());
        let words = self.banks_of(&session.agent).next()?.agent.resume_command(&session.key)?;
        let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
        Some(match folder {
            Some(folder) => format!("cd {} && {command}", shell_word(Path::new(folder))),
            None => command,
        })
    }
}

/// `sessions` has the latest first.
fn latest(sessions: Vec<Entry>, asker: Option<&SessionId>) -> Option<Entry> {
    let spoken = sessions
        .into_iter()
        .filter(|session| session.has_speech && Some(&session.session_id()) != asker);
    spoken.min_by_key(|session| session.is_scripted)
}

fn failed_command(turns: &[IndexedTurn]) -> Option<String> {
    let own = turns.iter().filter(|turn| !turn.is_abandoned && !turn.of_subagent);
    let mut commands =
        own.filter_map(|turn| turn.call.as_ref()).filter(|call| call.command.is_some());
    let last =
        commands.rfind(|call| matches!(call.status, CallStatus::Succeeded | CallStatus::Failed))?;
    last.command.clone().filter(|_| last.status == CallStatus::Failed)
}
