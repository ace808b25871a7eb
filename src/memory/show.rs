//! Reading a conversation, whole or with its calls folded.

use std::ops::Range;
use std::path::Path;

use super::call::{Call, CallStatus, within_project};
use super::details::Details;
use super::index::{Entry, Index, IndexedTurn, Watcher};
use super::selection::Selection;
use super::sessions::{self, SessionId};
use super::text::one_line;
use super::turn::Role;
use super::{Memory, Result};

/// What a folded call says of itself is cut to this, so that its line fits a wide terminal.
const FOLDED_UNITS: usize = 100;

pub(crate) struct ShowRequest {
    /// The conversation's id, or a start of it that no other has.
    pub(crate) session: String,
    /// Only these conversations can be named.
    pub(crate) selection: Selection,
    pub(crate) turns: Range<usize>,
    /// Only so many at the end of `turns`.
    pub(crate) last: Option<usize>,
    /// No more than so many are read, from the first that is wanted.
    pub(crate) most: usize,
}

pub(crate) struct Shown {
    pub(crate) session: Entry,
    /// The numbers of the turns that were asked for, as far as it has them.
    pub(crate) wanted: Range<usize>,
    pub(crate) turns: Vec<IndexedTurn>,
    pub(crate) details: Details,
}

/// One thing to print.
pub(crate) enum Item<'s> {
    Whole(&'s IndexedTurn),
    /// A call with its result, or other text of a tool's, on one line.
    Folded {
        turn: &'s IndexedTurn,
        line: String,
    },
    /// The conversation was compacted here, at this time.
    Compaction(i64),
}

impl Memory {
    pub(crate) fn show(&self, request: &ShowRequest, watcher: &dyn Watcher) -> Result<Shown> {
        Index::query(self, watcher, |index| {
            let session = index.named(&request.session, &request.selection)?;
            let end = request.turns.end.min(session.turns);
            let start =
                request.turns.start.max(request.last.map_or(0, |last| end.saturating_sub(last)));
            let turns =
                index.turns(session.id, start..end.min(start.saturating_add(request.most)))?;
            let details = index.details(session.id)?;
            Ok(Shown { session, wanted: start..end, turns, details })
        })
    }

    /// Fails if any file of the conversation `id` is damaged. The index hides damage that came after
    /// it had read the conversation.
    pub(crate) fn check_session(&self, id: &SessionId) -> Result {
        self.session(id)?.map_or(Ok(()), |session| session.check())
    }

    /// The conversation to which the file at `path` belongs, if it is one's.
    pub(crate) fn session_with_file(&self, path: &Path) -> Option<SessionId> {
        self.banks.iter().find_map(|source| {
            let input = path.strip_prefix(&source.bank.root).ok()?.parent()?.to_str()?;
            input.contains('/').then(|| source.session_id(sessions::key_of_input(input)))
        })
    }
}

impl Shown {
    /// What to print, in order. Whoever asks for just one call or result wants to read it, so that
    /// is not folded.
    pub(crate) fn items(&self, folds_calls: bool) -> Vec<Item<'_>> {
        let is_one_call = self.turns.iter().all(|turn| turn.role == Role::Tool)
            && self.turns.iter().filter(|turn| turn.call.is_some()).count() <= 1;
        let mut items = Vec::new();
        for turn in &self.turns {
            if !folds_calls || is_one_call || turn.role != Role::Tool {
                items.push(Item::Whole(turn));
            } else if !turn.answers.is_some_and(|call| self.wanted.contains(&call)) {
                items.push(Item::Folded { turn, line: self.folded(turn) });
            }
            let after = self
                .details
                .compactions
                .iter()
                .filter(|compaction| compaction.next_turn == turn.number + 1);
            items.extend(after.map(|compaction| Item::Compaction(compaction.time)));
        }
        items
    }

    fn folded(&self, turn: &IndexedTurn) -> String {
        let line = match (&turn.call, turn.answers) {
            (Some(call), _) => {
                let gist = gist(call, &turn.text, self.session.project.as_deref());
                one_line(&gist, FOLDED_UNITS) + &ending(call)
            }
            (None, Some(call)) => {
                format!("the result of turn {call}: {}", one_line(&turn.text, FOLDED_UNITS))
            }
            (None, None) => format!("tool: {}", one_line(&turn.text, FOLDED_UNITS)),
        };
        line + marks(turn)
    }
}

/// What a call was for. `text` is that of its turn.
fn gist(call: &Call, text: &str, project: Option<&str>) -> String {
    match (&call.command, &call.subject) {
        (Some(command), _) => format!("$ {command}"),
        (None, Some(subject)) => format!("{} {}", call.tool, within_project(subject, project)),
        (None, None) => text.into(),
    }
}

fn ending(call: &Call) -> String {
    match (call.status, call.exit) {
        (CallStatus::Failed, Some(exit)) => format!("  (exit {exit})"),
        (CallStatus::Failed, None) => "  (failed)".into(),
        (CallStatus::Stopped, _) => "  (stopped)".into(),
        (CallStatus::Succeeded | CallStatus::Unknown, _) => String::new(),
    }
}

/// What follows the heading of a turn that is not an ordinary part of its conversation.
pub(crate) fn marks(turn: &IndexedTurn) -> &'static str {
    match (turn.of_subagent, turn.is_abandoned) {
        (false, false) => "",
        (true, false) => "  (subagent)",
        (false, true) => "  (abandoned)",
        (true, true) => "  (subagent, abandoned)",
    }
}
