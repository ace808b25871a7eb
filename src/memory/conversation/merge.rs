//! Making turns of events, so that each thing that was said is there once.

use foldhash::{HashMap, HashSet};

use super::queue::Queue;
use super::saved::SavedOutputs;
use crate::memory::event::{Event, EventBody, ToolCall, ToolResult};
use crate::memory::follow::saved_output::Piece;
use crate::memory::own_calls::{self, Recall};
use crate::memory::turn::{self, Dedup, Role, Turn};

/// A report that is at most so many bytes longer than a subagent's answer only repeats that answer.
const REPORT_WRAPPING: usize = 1000;

/// What a result needs to know of its call.
#[derive(Clone, Copy)]
struct Call {
    recall: Recall,
    starts_subagent: bool,
}

/// Takes the events of one conversation, a bank at a time.
#[derive(Default)]
pub(super) struct Merger {
    /// The turns of the banks that have been read to their ends.
    earlier: Vec<Turn>,
    /// For each hash among those, how many of its turns the present bank has yet to repeat.
    unrepeated: HashMap<u64, usize>,
    /// The time up to which the earlier banks have the conversation.
    horizon: Option<i64>,
    /// The turns that the present bank adds.
    turns: Vec<Turn>,
    /// The hashes of all that the present bank has given.
    seen: HashSet<u64>,
    has_prompt: bool,
    calls: HashMap<String, Call>,
    /// The hashes of the results that are reports of subagents.
    reports: HashSet<u64>,
    queue: Queue,
    saved_outputs: SavedOutputs,
}

impl Merger {
    pub(super) fn has_prompt(&self) -> bool {
        self.has_prompt
    }

    pub(super) fn add(&mut self, event: Event) {
        let Event { time, dedup, of_subagent, body } = event;
        let turn = |role: Role, text: String, call: Option<&str>| {
            let hash = turn::hash(&[role.name(), &text, call.unwrap_or_default()]);
            Turn { time, role, text, hash, dedup, of_subagent }
        };
        match body {
            EventBody::Text { role, text } => {
                if role == Role::Assistant || !own_calls::is_our_text(&text) {
                    self.add_turn(turn(role, text, None), false);
                }
            }
            EventBody::ToolCall(call) => {
                if self.note_call(&call) != Recall::Whole {
                    let id = call.id.as_deref();
                    self.add_turn(turn(Role::Tool, call.text, id), id.is_some());
                }
            }
            EventBody::ToolResult(ToolResult { call: id, text, saved_as }) => {
                let call = id.as_ref().and_then(|id| self.calls.get(id)).copied();
                let recall = call.map_or(Recall::None, |call| call.recall);
                let result =
                    foreign_part(text, recall).map(|text| turn(Role::Tool, text, id.as_deref()));
                if let Some(saved_as) = saved_as {
                    self.saved_outputs.expect(saved_as, result.as_ref(), recall);
                }
                let Some(result) = result else { return };
                if call.is_some_and(|call| call.starts_subagent) {
                    self.reports.insert(result.hash);
                }
                self.add_turn(result, id.is_some());
            }
            EventBody::Enqueued(texts) => {
                let prompts = texts.into_iter().map(|text| turn(Role::User, text, None));
                self.queue.enqueue(prompts, self.turns.len());
            }
            EventBody::Dequeued => self.queue.dequeue(time),
            EventBody::Withdrawn(text) => self.queue.withdraw(&text, time),
            EventBody::Injected(text) => self.queue.disown(&text),
        }
    }

    pub(super) fn add_saved_output(&mut self, piece: Piece) {
        self.saved_outputs.add(piece);
    }

    fn note_call(&mut self, call: &ToolCall) -> Recall {
        let recall = own_calls::recall_of(call);
        if let Some(id) = &call.id {
            self.calls.insert(id.clone(), Call { recall, starts_subagent: call.starts_subagent });
        }
        recall
    }

    /// Adds `turn`, unless it is a copy. People do say the same thing twice, so equal text alone
    /// makes no copy, but equal text with the id of the same call does.
    fn add_turn(&mut self, turn: Turn, has_call_id: bool) {
        let is_seen = !self.seen.insert(turn.hash);
        if is_seen && (has_call_id || turn.dedup == Dedup::Repeated) {
            return;
        }
        if let Some(count @ 1..) = self.unrepeated.get_mut(&turn.hash) {
            *count -= 1;
            return;
        }
        if self.horizon.is_some_and(|horizon| turn.time <= horizon) {
            return;
        }
        self.has_prompt |= turn.role == Role::User;
        self.turns.push(turn);
    }

    /// Puts the turns of the present bank in order. The next bank adds only what comes after them.
    pub(super) fn end_bank(&mut self) {
        let mut turns = std::mem::take(&mut self.turns);
        let undelivered = std::mem::take(&mut self.queue).undelivered(&turns);
        // A subagent's file is stored after that of its conversation, but belongs in its middle.
        // A source that marks no records has them all in one file, and so in order already.
        if turns.iter().any(|turn| turn.of_subagent && turn.dedup != Dedup::New) {
            turns.sort_by_key(|turn| turn.time);
        }
        for prompt in undelivered {
            let before = turns.iter().rposition(|turn| turn.time <= prompt.time);
            turns.insert(before.map_or(0, |position| position + 1), prompt);
        }
        self.earlier.append(&mut turns);

        self.seen.clear();
        self.unrepeated.clear();
        for turn in &self.earlier {
            *self.unrepeated.entry(turn.hash).or_default() += 1;
        }
        self.horizon = self.earlier.iter().map(|turn| turn.time).max();
    }

    /// The turns of the banks that have been ended.
    pub(super) fn into_turns(mut self) -> Vec<Turn> {
        self.drop_repeated_reports();
        self.saved_outputs.put_into(self.earlier)
    }

    /// Leaves out each report that is only a subagent's own last answer in the agent's wrapping.
    fn drop_repeated_reports(&mut self) {
        if self.reports.is_empty() {
            return;
        }
        let without_spaces = |turn: &Turn| turn.text.split_whitespace().collect::<String>();
        let answers: Vec<_> = (self.earlier.iter())
            .filter(|turn| turn.of_subagent && turn.role == Role::Assistant)
            .map(without_spaces)
            .collect();
        self.earlier.retain(|turn| {
            if !self.reports.contains(&turn.hash) {
                return true;
            }
            let report = without_spaces(turn);
            let is_repeated = |answer: &String| {
                report.len() <= answer.len() + REPORT_WRAPPING && report.contains(answer)
            };
            !answers.iter().any(is_repeated)
        });
    }
}

/// The part of a result that did not come from the memory, if there is any.
fn foreign_part(text: String, recall: Recall) -> Option<String> {
    match recall {
        _ if own_calls::is_our_text(&text) => None,
        Recall::None => Some(text),
        Recall::Listing => Some(own_calls::without_listings(&text)).filter(|rest| !rest.is_empty()),
        Recall::Inseparable | Recall::Whole => None,
    }
}
