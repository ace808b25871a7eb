//! Answers as a model is given them. Each stays under 20,000 characters, and names the call that
//! gives the rest. Lengths are in UTF-16 units.

use std::cmp::Reverse;
use std::ops::Range;

use jiff::Timestamp;
use rmcp::model::{CallToolResult, ContentBlock};

use crate::json::write::quoted;
use crate::memory::brief::{self, Sheet, without_reminder_tags};
use crate::memory::facts::Fact;
use crate::memory::index::IndexedTurn;
use crate::memory::search::Hit;
use crate::memory::service::{Conversation, Hits};
use crate::memory::text::{cut, spelled_out, units};
use crate::memory::turn::Role;
use crate::memory::{TOOL_ANSWER_OPENING, secrets, time};

/// The room for an answer, without its opening, its warning and its last line.
const ROOM: usize = 18_500;
const WARNING_UNITS: usize = 600;
const REFUSAL_UNITS: usize = 2_000;
const EXCERPT_UNITS: usize = 400;
/// A fact's value in a list is cut to this.
const LISTED_VALUE_UNITS: usize = 600;
/// A fact that is asked for by its key is given in parts of this size.
const VALUE_PART_UNITS: usize = 10_000;
const KEY_OR_SOURCE_UNITS: usize = 2_000;
/// Tool output is cut to this in a range of turns, so that what was said has room.
const TOOL_TURN_UNITS: usize = 1_500;
/// Any other turn is cut to this.
const TURN_UNITS: usize = ROOM - 1_000;
/// What a turn's heading and the note of its rest may take.
const TURN_FRAME_UNITS: usize = 300;
/// No more turns than this fit into one answer, since each has a heading.
pub(super) const MOST_TURNS: usize = ROOM / 25;
/// It begins each line of a turn's text, so that no text can pass for a heading or a note of ours.
const QUOTE: &str = "| ";

pub(super) fn answer(warnings: &[String], text: &str) -> CallToolResult {
    let warning = match warnings {
        [] => String::new(),
        [only] => format!("Warning: {}\n", brief::field(only, WARNING_UNITS)),
        [first, rest @ ..] => {
            format!("Warning: {} ({} more)\n", brief::field(first, WARNING_UNITS), rest.len())
        }
    };
    CallToolResult::success(vec![ContentBlock::text(format!(
        "{TOOL_ANSWER_OPENING}{warning}{text}"
    ))])
}

pub(super) fn refusal(message: &str) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(brief::field(message, REFUSAL_UNITS))])
}

fn minute(turn: &IndexedTurn) -> String {
    time::minute(time::of_millisecond(turn.time))
}

pub(super) fn hits(hits: Hits, with_project: bool) -> String {
    let facts: Vec<_> = hits.facts.into_iter().map(|hit| hit.fact).collect();
    let facts = brief::facts(&facts, time::now(), LISTED_VALUE_UNITS, ROOM / 3).text();

    let mut header = vec!["session", "turn", "time", "role", "excerpt"];
    if with_project {
        header.push("project");
    }
    let mut sheet = Sheet::new("turns", &header, ROOM - units(&facts));
    sheet.add_all(&hits.turns, |Hit { session, turn, .. }| {
        let excerpt = hits.query.excerpt(&turn.text, EXCERPT_UNITS);
        let mut record = vec![
            session.key.clone(),
            turn.number.to_string(),
            minute(turn),
            turn.role.name().into(),
            excerpt,
        ];
        if with_project {
            record.push(session.project.clone().unwrap_or("unknown".into()));
        }
        record
    });
    let last_line = match (sheet.records.len(), sheet.left_out) {
        (0, _) if facts.is_empty() => "Nothing matches. Try other words, or fewer.".into(),
        (0, _) => String::new(),
        (_, 0) => {
            "\nTo read around a hit, call `show` with its session and a range of turns.".into()
        }
        (_, count) => format!(
            "\n{count} weaker hits are left out; call `search` with more words, `role`, `since` or `until` to reach them."
        ),
    };
    facts + &sheet.text() + &last_line
}

/// `text` after its first `count` characters.
fn skipped(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or("", |(offset, _)| &text[offset..])
}

/// The longest start of `text` that takes at most `limit` units once its lines are quoted.
fn start_to_quote(text: &str, limit: usize) -> &str {
    let mut used = 0;
    for (offset, char) in text.char_indices() {
        used += char.len_utf16() + if char == '\n' { QUOTE.len() } else { 0 };
        if used > limit {
            return &text[..offset];
        }
    }
    text
}

/// `wanted` is the range that was asked for, and `offset` applies to its first turn.
pub(super) fn conversation(
    conversation: &Conversation,
    wanted: &Range<usize>,
    offset: usize,
) -> String {
    let Conversation { session, turns } = conversation;
    let key = quoted(&session.key);
    let mut out = format!("Conversation {key} has {} turns, numbered from 0.\n", session.turns);
    for turn in turns {
        let number = turn.number;
        let is_first = number == wanted.start;
        let skip = if is_first { offset } else { 0 };
        let text = spelled_out(&without_reminder_tags(&turn.text), &['\n', '\t']);
        let text = skipped(&text, skip);
        let limit =
            if turn.role == Role::Tool && wanted.len() > 1 { TOOL_TURN_UNITS } else { TURN_UNITS };
        // One unit is kept for the ellipsis.
        let shown = start_to_quote(text, limit - 1);
        let quoted_text = format!("{QUOTE}{}", shown.replace('\n', &format!("\n{QUOTE}")));

        if !is_first && units(&out) + units(&quoted_text) + TURN_FRAME_UNITS > ROOM {
            let rest = format!("{number}-{}", wanted.end.min(session.turns) - 1);
            out += &format!(
                "\nTurns {rest} are left out; call `show` with session {key} and turns \"{rest}\"."
            );
            break;
        }
        out += &format!("\n[{number}] {}, {}\n{quoted_text}", turn.role.name(), minute(turn));
        if shown.len() < text.len() {
            let next = skip + shown.chars().count();
            out += &format!(
                "…\n(The rest is left out; call `show` with turns \"{number}\" and offset {next}.)"
            );
        }
        out.push('\n');
    }
    out
}

/// The facts from `offset` on, the latest written first.
pub(super) fn fact_list(mut facts: Vec<Fact>, time: Timestamp, offset: usize) -> String {
    facts.sort_by_key(|fact| Reverse(fact.recorded));
    let sheet =
        brief::facts(facts.get(offset..).unwrap_or_default(), time, LISTED_VALUE_UNITS, ROOM);
    match (sheet.records.len(), sheet.left_out) {
        (0, _) => "There are no facts to give.".into(),
        (_, 0) => sheet.text(),
        (given, count) => {
            format!(
                "{}\n{count} facts are left out; call `facts` with offset {}.",
                sheet.text(),
                offset + given
            )
        }
    }
}

/// One fact, with its value from the character at `offset` on.
pub(super) fn one_fact(key: &str, fact: Option<Fact>, time: Timestamp, offset: usize) -> String {
    let shown_key = cut(key, KEY_OR_SOURCE_UNITS);
    let Some(fact) = fact else {
        let key = brief::field(&quoted(&shown_key), KEY_OR_SOURCE_UNITS);
        return format!("The fact {key} is missing: it has no revision at that time.");
    };
    let value = spelled_out(&secrets::masked_value(key, &fact.value), &[]);
    let rest = skipped(&value, offset);
    let part = cut(rest, VALUE_PART_UNITS);
    let mut last_line = String::new();
    if part != rest && fact.status(time).has_value() {
        // The last character of the part is its ellipsis.
        let next = offset + part.chars().count() - 1;
        last_line =
            format!("\nThe rest is left out; call `facts` with this key and offset {next}.");
    }
    let source = cut(&secrets::masked(fact.source.clone()), KEY_OR_SOURCE_UNITS);
    let shown = Fact { key: shown_key, value: part, source, ..fact };
    brief::facts(&[shown], time, VALUE_PART_UNITS, ROOM).text() + &last_line
}

pub(super) fn written(fact: Fact) -> String {
    let revision = fact.revision;
    let sheet = brief::facts(&[fact], time::now(), LISTED_VALUE_UNITS, ROOM);
    format!("Written as revision {revision}.\n{}", sheet.text())
}
