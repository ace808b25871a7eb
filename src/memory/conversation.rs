//! The turns of one session, each once, from all the banks that hold it.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::sessions::Bookmark;
use super::text::uncoloured;
use super::turn::{self, Dedup, Event, EventBody, Role, Turn};
use super::{Session, SessionBank, secrets};
use crate::bank::Input;
use crate::failure::Outcome;

#[derive(Default)]
struct Merger {
    turns: Vec<Turn>,
    own_calls: HashSet<String>,
    /// The hash of each call that starts a subagent, by its id; and the hashes of their results.
    delegations: HashMap<String, u64>,
    reports: HashSet<u64>,
    /// The hash of what was said last.
    last: u64,
    /// The hashes that the bank being read has given.
    seen: HashSet<u64>,
    /// The hashes of the earlier banks' turns, and how often this bank has yet to say each.
    owed: HashMap<u64, usize>,
    /// The time up to which the earlier banks have the conversation.
    horizon: Option<i64>,
}

impl Merger {
    fn begin_bank(&mut self) {
        self.seen.clear();
        self.owed.clear();
        self.turns.iter().for_each(|turn| *self.owed.entry(turn.hash).or_default() += 1);
        self.horizon = self.turns.iter().map(|turn| turn.time).max();
    }

    fn add(&mut self, Event { time, dedup, of_subagent, speech }: Event) {
        let (role, text, call) = match speech {
            EventBody::OwnCall(id) => return self.own_calls.extend([id]),
            EventBody::Delegation(id) => return self.delegations.extend([(id, self.last)]),
            EventBody::Text { call: Some(id), .. } if self.own_calls.contains(&id) => return,
            EventBody::Text { role, text, call } => (role, text, call),
        };
        let hash = turn::hash(&[role.name(), &text, call.as_deref().unwrap_or_default()]);
        let is_again = !self.seen.insert(hash);
        self.last = hash;
        if is_again && (dedup == Dedup::Repeated || call.is_some()) {
            return;
        }
        self.reports.extend(
            call.and_then(|id| self.delegations.get(&id))
                .filter(|&&call| call != hash)
                .map(|_| hash),
        );
        match self.owed.get_mut(&hash) {
            Some(owed @ 1..) => *owed -= 1,
            _ if self.horizon.is_some_and(|horizon| time <= horizon) => {}
            _ => self.turns.push(Turn {
                time,
                role,
                text: secrets::masked(uncoloured(text)),
                hash,
                dedup,
                of_subagent,
            }),
        }
    }

    /// Leaves out each report that is a subagent's own turn again, in the client's wrapping.
    fn drop_quoted_reports(&mut self) {
        const WRAPPING: usize = 1000;
        if self.reports.is_empty() {
            return;
        }
        let squeezed = |turn: &Turn| turn.text.split_whitespace().collect::<String>();
        let of_subagents =
            self.turns.iter().filter(|it| it.of_subagent && it.role == Role::Assistant);
        let said: Vec<_> = of_subagents.map(squeezed).collect();
        self.turns.retain(|turn| {
            let report = self.reports.contains(&turn.hash).then(|| squeezed(turn));
            !report.is_some_and(|report| {
                said.iter().any(|it| report.len() <= it.len() + WRAPPING && report.contains(it))
            })
        });
    }

    /// Reads the values at `positions`, until `is_enough` holds of the turns so far.
    fn read(
        &mut self,
        shelf: &SessionBank,
        input: &Input,
        positions: Range<u64>,
        is_enough: impl Fn(&[Turn]) -> bool,
    ) -> Outcome {
        input.each_value((shelf.dialect.layout)(), positions, |_, value| {
            (shelf.dialect.said)(value).into_iter().for_each(|said| self.add(said));
            Ok(!is_enough(&self.turns))
        })
    }
}

impl Session<'_> {
    pub(crate) fn turns(&self) -> Outcome<Vec<Turn>> {
        let mut merger = Merger::default();
        for (shelf, name) in &self.parts {
            let (input, from) = (shelf.bank.listed(name)?, merger.turns.len());
            input.check()?;
            merger.begin_bank();
            merger.read(shelf, &input, 0..u64::MAX, |_| false)?;
            // A subagent's transcript is stored after its session's, and belongs in the middle of it.
            if merger.turns[from..].iter().any(|it| it.of_subagent && it.dedup != Dedup::New) {
                merger.turns[from..].sort_by_key(|turn| turn.time);
            }
        }
        merger.drop_quoted_reports();
        Ok(merger.turns)
    }

    /// Differs once the session has grown.
    pub(super) fn stamp(&self) -> String {
        self.parts.iter().map(|(shelf, name)| shelf.bank.stamp_of(name) + ";").collect()
    }

    /// Each part that can be read, after the time of its last value.
    fn inputs(&self) -> impl Iterator<Item = (i64, &SessionBank, Input)> {
        self.parts.iter().filter_map(|(shelf, name)| {
            let input = shelf.bank.listed(name).ok().filter(Input::exists)?;
            // The reference kept no bookmark, and an input's name begins with its date.
            let day = || format!("{}T00:00:00Z", name.get(..10).unwrap_or_default());
            let last = input.bookmark::<Bookmark>().map_or_else(day, |it| it.last);
            Some((turn::time_of(Some(&last)), *shelf, input))
        })
    }

    /// About when the last thing was said. `None` if nothing can be read.
    pub(crate) fn last_time(&self) -> Option<i64> {
        self.inputs().map(|(last, ..)| last).max()
    }

    /// The first thing that the user typed. It reads no further than that.
    pub(crate) fn first_prompt(&self) -> Outcome<Option<Turn>> {
        for (_, shelf, input) in self.inputs() {
            let mut merger = Merger::default();
            merger.read(shelf, &input, 0..u64::MAX, |turns| {
                turns.iter().any(|it| it.role == Role::User)
            })?;
            if let Some(prompt) = merger.turns.into_iter().find(|it| it.role == Role::User) {
                return Ok(Some(prompt));
            }
        }
        Ok(None)
    }

    /// The last thing that the assistant said to the user. It reads back no further than that.
    pub(crate) fn last_answer(&self) -> Outcome<Option<Turn>> {
        let mut answers = Vec::new();
        for (_, shelf, input) in self.inputs() {
            let (mut end, mut step) = (input.values(), 2);
            while end > 0 {
                let (mut merger, start) = (Merger::default(), end.saturating_sub(step));
                merger.read(shelf, &input, start..end, |_| false)?;
                let answer = merger
                    .turns
                    .into_iter()
                    .rfind(|it| it.role == Role::Assistant && !it.of_subagent);
                (end, step) = (if answer.is_some() { 0 } else { start }, step * 2);
                answers.extend(answer);
            }
        }
        Ok(answers.into_iter().max_by_key(|answer| answer.time))
    }
}
