//! `show`: prints a conversation.

use std::ops::Range;

use super::console::{self, Paint, Progress, escape_controls};
use super::error::Result;
use super::plural::counted;
use super::scope::{open_memory, turn_json};
use crate::memory::service::{Conversation, ShowRequest};
use crate::memory::text::spelled_out;
use crate::memory::time;
use crate::memory::turn::{self, Role};

#[derive(clap::Args)]
pub(super) struct ShowArgs {
    /// The conversation's id, or a start of it that no other has
    session: String,
    /// Only these turns, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = turn::parse_range)]
    turns: Option<Range<usize>>,
    /// One JSON object per turn
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: ShowArgs) -> Result {
    let request = ShowRequest {
        session: args.session,
        project: None,
        turns: args.turns.unwrap_or(0..usize::MAX),
    };
    let Conversation { session, turns } =
        open_memory()?.show(&request, &Progress::of_indexing())?;
    if args.json {
        let lines =
            turns.iter().map(|turn| console::json_line(&turn_json(&session, turn, &turn.text)));
        return console::write_output(lines.collect::<String>());
    }
    let paint = Paint::for_output();
    let project = session.project.as_deref().unwrap_or("project unknown");
    let mut out = escape_controls(&format!(
        "{}  {project}  {}",
        session.key,
        counted(session.turns as u64, "turn")
    ));
    out.push('\n');
    for turn in turns {
        let time = time::minute(time::of_millisecond(turn.time));
        out += &format!(
            "\n{}\n",
            paint.heading(&format!("[{}] {}, {time}", turn.number, turn.role.name()))
        );
        for line in turn.text.lines() {
            let indent = if looks_like_heading(line) { "    " } else { "" };
            out += &format!("{indent}{}\n", spelled_out(line, &['\t']));
        }
    }
    console::write_output(out)
}

/// A tool's output could otherwise pass for something that the user said.
fn looks_like_heading(line: &str) -> bool {
    let after_number = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    after_number.is_some_and(|(_, rest)| Role::ALL.iter().any(|role| rest.starts_with(role.name())))
}
