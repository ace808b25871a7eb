//! How `blame`, `fix` and `how` print one thing that happened in a conversation.

use serde_json::Value;

use super::console::{self, Paint, escape_controls};
use super::error::Result;
use super::scope::json_time;
use crate::memory::index::Entry;
use crate::memory::text::one_line;
use crate::memory::time;

/// About three lines of a terminal.
const TEXT_UNITS: usize = 300;

/// A heading that says where, and labelled lines. Stored text is always on one indented line, so
/// that it cannot pass for a heading.
pub(super) struct Paragraph(String);

impl Paragraph {
    pub(super) fn at(session: &Entry, turn: usize, time: i64, with_project: bool) -> Self {
        let time = time::minute(time::of_millisecond(time));
        let mut heading = format!("{time}  {}  turn {turn}", session.key);
        if with_project {
            heading += "  ";
            heading += session.project.as_deref().unwrap_or("(project unknown)");
        }
        Self(Paint::for_output().heading(&escape_controls(&heading)) + "\n")
    }

    /// Adds a line, unless `text` is empty.
    pub(super) fn add(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.0 += &format!("  {label:<8} {}\n", one_line(text, TEXT_UNITS));
        }
    }
}

pub(super) fn print_all(paragraphs: impl Iterator<Item = Paragraph>) -> Result {
    let texts: Vec<_> = paragraphs.map(|Paragraph(text)| text).collect();
    console::write_output(texts.join("\n"))
}

/// The object `members`, with those added that say where and when.
pub(super) fn json_line(session: &Entry, turn: usize, time: i64, mut members: Value) -> String {
    members["session"] = session.key.clone().into();
    members["turn"] = turn.into();
    members["time"] = json_time(time).into();
    members["agent"] = session.agent.clone().into();
    members["title"] = session.title.clone().into();
    members["project"] = session.project.clone().into();
    console::json_line(&members)
}
