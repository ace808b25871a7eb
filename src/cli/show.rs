//! `show`: prints a conversation.

use std::ops::Range;

use serde_json::json;

use super::console::{self, Paint, Progress, escape_controls};
use super::error::Result;
use super::scope::{ScopeArgs, open_memory, turn_json};
use crate::memory::brief::INVISIBLE;
use crate::memory::index::{Entry, IndexedTurn};
use crate::memory::show::{self, Item, ShowRequest, Shown};
use crate::memory::text::spelled_out;
use crate::memory::{time, turn};
use crate::wording::plural::counted;

/// It stands in brackets where a turn's heading has its number.
const COMPACTED: &str = "compacted";

#[derive(clap::Args)]
#[command(mut_arg("project", |arg| arg.help("Look for the id in this project alone")))]
#[command(mut_arg("all", |arg| arg.help("Look for the id in all projects, as by default")))]
pub(super) struct ShowArgs {
    /// The conversation's id, or a start of it that no other has
    session: String,
    /// Only these turns, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = turn::parse_range)]
    turns: Option<Range<usize>>,
    /// Only the last N turns
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Print calls and their results whole, and not one line for each call
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// One JSON object per turn, each whole
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: ShowArgs) -> Result {
    let memory = open_memory()?;
    let request = ShowRequest {
        session: args.session,
        selection: args.scope.selection_for_id(&memory),
        turns: args.turns.unwrap_or(0..usize::MAX),
        last: args.last,
        most: usize::MAX,
    };
    let shown = memory.show(&request, &Progress::of_indexing())?;
    if args.json {
        let lines = shown.turns.iter().map(|turn| json_line(&shown.session, turn));
        return console::write_output(lines.collect::<String>());
    }
    console::write_output(text(&shown, !args.full))
}

fn json_line(session: &Entry, turn: &IndexedTurn) -> String {
    let call = turn.call.clone().unwrap_or_default();
    let mut object = turn_json(session, turn, &turn.text);
    object["command"] = json!(call.command);
    object["exit"] = json!(call.exit);
    object["files"] = call.files().collect();
    object["result"] = json!(call.result);
    console::json_line(&object)
}

fn text(shown: &Shown, folds_calls: bool) -> String {
    let paint = Paint::for_output();
    let minute = |time: i64| time::minute(time::of_millisecond(time));
    let mut out = header(&shown.session);
    let mut follows_folded = false;
    for item in shown.items(folds_calls) {
        let is_folded = matches!(item, Item::Folded { .. });
        if !(is_folded && follows_folded) {
            out.push('\n');
        }
        follows_folded = is_folded;
        match item {
            Item::Folded { turn, line } => {
                out += &format!("{} {line}\n", paint.heading(&format!("[{}]", turn.number)));
            }
            Item::Compaction(time) => {
                out += &(paint.heading(&format!("[{COMPACTED}] {}", minute(time))) + "\n");
            }
            Item::Whole(turn) => {
                let role = turn.role.name();
                let heading =
                    format!("[{}] {role}, {}{}", turn.number, minute(turn.time), show::marks(turn));
                out += &(paint.heading(&heading) + "\n");
                for line in turn.text.lines() {
                    let indent = if looks_like_heading(line) { "    " } else { "" };
                    out += &format!("{indent}{}\n", spelled_out(line, &['\t']));
                }
            }
        }
    }
    out
}

fn header(session: &Entry) -> String {
    let project = session.project.as_deref().unwrap_or("project unknown");
    let mut first_line =
        format!("{}  {project}  {}", session.key, counted(session.turns as u64, "turn"));
    if let Some(branch) = &session.branch {
        first_line += &format!("  on {branch}");
    }
    let mut header = escape_controls(&first_line) + "\n";
    if !session.title.is_empty() {
        header += &format!("Title: {}\n", session.title);
    }
    header
}

/// A tool's output could otherwise pass for something that the user said.
fn looks_like_heading(line: &str) -> bool {
    let visible = line.replace(INVISIBLE, "");
    let label = visible.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    label.is_some_and(|(label, _)| label == COMPACTED || label.parse::<u64>().is_ok())
}
