//! The table of tokens: which passages hold each, and how often.
//!
//! FTS5 is used only as an inverted index, without positions. So that it still tells how often a
//! passage has a token, a passage has several rows. The first has all its tokens, and each further
//! one has those that occur a certain number of times, which the row's [`Posting`] tells.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::Index;
use super::error::Indexed;
use super::posting::{COUNTS, PassageId, Place, Posting};
use crate::memory::passage;
use crate::memory::turn::Role;
use crate::memory::words::Tokenizer;

/// In a tool's turn a lower count is taken for one. Code repeats most of its words a time or two.
const LEAST_COUNTED_IN_TOOL: u32 = 4;

/// Which tokens a passage must hold.
pub(crate) struct Pattern(pub(super) String);

impl Pattern {
    /// A passage must hold all of these. A token has only letters and digits, so in quotes it is
    /// never taken for syntax.
    pub(crate) fn of(tokens: &[String]) -> Self {
        Self(tokens.iter().map(|token| format!("\"{token}\"")).collect::<Vec<_>>().join(" AND "))
    }

    fn joined<'a>(patterns: impl Iterator<Item = &'a Self>, operator: &str) -> Option<Self> {
        let parts: Vec<_> = patterns.map(|Self(pattern)| format!("({pattern})")).collect();
        (!parts.is_empty()).then(|| Self(parts.join(operator)))
    }

    pub(crate) fn all<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " AND ")
    }

    pub(crate) fn any<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " OR ")
    }
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Add,
    /// FTS5 keeps no text here, so to remove a text it must be given just what added it.
    Remove,
}

/// The tokens of one passage, as FTS5 is given them.
pub(super) struct PassageTokens {
    /// How many bytes the passage has.
    length: usize,
    /// One for each of the [`COUNTS`].
    rows: [String; COUNTS.len()],
}

impl PassageTokens {
    fn of(tokenizer: &mut Tokenizer, role: Role, text: &str) -> Self {
        Self { length: text.len(), rows: rows_of(tokenizer, role, text) }
    }

    /// Those of each passage of a turn.
    pub(super) fn of_turn(tokenizer: &mut Tokenizer, role: Role, text: &str) -> Vec<Self> {
        let spans = passage::of_turn(role, text).into_iter();
        spans.map(|span| Self::of(tokenizer, role, &text[span])).collect()
    }
}

/// The rows for some texts, gathered so that they can be written in order.
#[derive(Default)]
pub(super) struct TokenRows {
    /// The tokens of all the rows, one row after the other.
    text: String,
    /// Each row, and where its tokens lie in `text`.
    rows: Vec<(Posting, Range<usize>)>,
}

impl TokenRows {
    pub(super) fn add_turn(
        &mut self,
        project: Option<&str>,
        place: Place,
        role: Role,
        passages: &[PassageTokens],
    ) {
        for (number, tokens) in passages.iter().enumerate() {
            self.add_passage(project, place.passage(number), role, tokens);
        }
    }

    pub(super) fn add_title(
        &mut self,
        tokenizer: &mut Tokenizer,
        project: Option<&str>,
        session: i64,
        title: &str,
    ) {
        let id = Place::new(session, 0).passage(PassageId::TITLE);
        self.add_passage(project, id, Role::User, &PassageTokens::of(tokenizer, Role::User, title));
    }

    fn add_passage(
        &mut self,
        project: Option<&str>,
        id: PassageId,
        role: Role,
        passage: &PassageTokens,
    ) {
        let posting = Posting::new(project, id, role, passage.length);
        for (step, tokens) in passage.rows.iter().enumerate() {
            if !tokens.is_empty() {
                let start = self.text.len();
                self.text.push_str(tokens);
                self.rows.push((posting.with_count(step), start..self.text.len()));
            }
        }
    }

    pub(super) fn write(mut self, db: &Connection, change: Change) -> Indexed<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut statement = db.prepare_cached(match change {
            Change::Add => "INSERT INTO tokens (rowid, text) VALUES (?1, ?2)",
            Change::Remove => "INSERT INTO tokens (tokens, rowid, text) VALUES ('delete', ?1, ?2)",
        })?;
        // FTS5 writes out all that it has gathered whenever an id is lower than the one before.
        self.rows.sort_unstable_by_key(|(posting, _)| posting.0);
        for (posting, span) in self.rows {
            statement.execute(params![posting.0, &self.text[span]])?;
        }
        Ok(())
    }
}

/// Returns the tokens of `text` as FTS5 is given them, in one row for each of the [`COUNTS`].
fn rows_of(tokenizer: &mut Tokenizer, role: Role, text: &str) -> [String; COUNTS.len()] {
    let mut all = String::with_capacity(2 * text.len());
    let mut spans = Vec::<Range<usize>>::with_capacity(text.len() / 4);
    tokenizer.each_token(text, |token, _| {
        spans.push(all.len()..all.len() + token.len());
        all.push_str(token);
    });
    let mut counts = HashMap::<&str, u32>::default();
    counts.reserve(spans.len());
    for span in spans {
        *counts.entry(&all[span]).or_default() += 1;
    }
    let mut rows: [String; COUNTS.len()] = Default::default();
    rows[0].reserve_exact(counts.keys().map(|token| token.len() + 1).sum());
    for (token, count) in counts {
        rows[0].extend([token, " "]);
        let step = COUNTS.partition_point(|&least| least <= count) - 1;
        if step > 0 && (role != Role::Tool || count >= LEAST_COUNTED_IN_TOOL) {
            rows[step].extend([token, " "]);
        }
    }
    rows
}

impl Index {
    /// Tells whether a passage of any project matches.
    pub(crate) fn has_anywhere(&self, pattern: &Pattern) -> Indexed<bool> {
        let mut select = self.db.prepare_cached("SELECT 1 FROM tokens WHERE tokens MATCH ?1")?;
        Ok(select.exists([&pattern.0])?)
    }
}
