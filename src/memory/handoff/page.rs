//! A handoff as one page, for a person or a model. All lengths are in UTF-16 units.
//!
//! Each stored text takes one line, after an indent or a dash, so none can pass for a heading.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::Handoff;
use crate::memory::brief::field;
use crate::memory::call::within_project;
use crate::memory::text::{one_line, units};
use crate::memory::time;

/// This leaves room within 4,000 for the line with which the MCP server opens an answer.
const PAGE_UNITS: usize = 3_900;
// These parts leave the person's later prompts at least a sixth of the page, and mostly half.
const NAME_UNITS: usize = 160;
const GOAL_UNITS: usize = 600;
const ANSWER_UNITS: usize = 550;
const OPEN_UNITS: usize = 600;
const CHANGED_UNITS: usize = 500;
const RESUME_UNITS: usize = 400;
/// A thing to do or a path is cut to this.
const ITEM_UNITS: usize = 160;
/// Each later prompt gets an equal share of their room, but within these bounds.
const PROMPT_UNITS: RangeInclusive<usize> = 220..=600;
/// What a list takes besides its items: its heading, and the count of those left out.
const LIST_FRAME_UNITS: usize = 70;
const BULLET: &str = "- ";

fn line(text: &str, limit: usize) -> String {
    field(&one_line(text, limit), limit)
}

fn paragraph(heading: &str, text: Option<&str>, limit: usize) -> String {
    text.map(|text| format!("\n{heading}\n  {}\n", line(text, limit))).unwrap_or_default()
}

/// How many of `items`, from the first, fit into a list of `limit` units.
fn count_fitting<'i>(items: impl Iterator<Item = &'i String>, limit: usize) -> usize {
    let mut used = LIST_FRAME_UNITS;
    let fits = |item: &&String| {
        used += BULLET.len() + units(item) + "\n".len();
        used <= limit
    };
    items.take_while(fits).count()
}

/// A list of `shown`, out of `total` items.
fn list<'i>(
    heading: &str,
    shown: impl ExactSizeIterator<Item = &'i String>,
    total: usize,
) -> String {
    if total == 0 {
        return String::new();
    }
    let left_out = total - shown.len();
    let items: String = shown.map(|item| format!("{BULLET}{item}\n")).collect();
    let rest = if left_out > 0 { format!("(and {left_out} more)\n") } else { String::new() };
    format!("\n{heading}\n{items}{rest}")
}

fn start_of_list(heading: &str, items: &[String], limit: usize) -> String {
    list(heading, items[..count_fitting(items.iter(), limit)].iter(), items.len())
}

impl Handoff {
    pub(crate) fn page(&self) -> String {
        let opening = self.header() + &paragraph("Goal", self.goal.as_deref(), GOAL_UNITS);
        let project = self.session.project.as_deref();
        let changed: Vec<_> = self
            .changed
            .iter()
            .map(|path| line(within_project(path, project), ITEM_UNITS))
            .collect();
        // A command that is cut, or has lost a space, would do something else.
        let resume = self.resume.as_deref().filter(|resume| line(resume, RESUME_UNITS) == *resume);
        let closing = [
            start_of_list("Changed files, the latest first", &changed, CHANGED_UNITS),
            start_of_list("Open", &self.open_items(), OPEN_UNITS),
            paragraph("Last answer", self.last_answer.as_deref(), ANSWER_UNITS),
            paragraph("Resume", resume, RESUME_UNITS),
        ]
        .concat();
        let prompts =
            self.prompt_list(PAGE_UNITS.saturating_sub(units(&opening) + units(&closing)));
        opening + &prompts + &closing
    }

    fn header(&self) -> String {
        let session = &self.session;
        let mut header = format!(
            "Handoff: {}\nConversation {}, last active {}",
            line(&session.title, NAME_UNITS),
            line(&session.key, NAME_UNITS),
            time::minute(time::of_millisecond(session.last))
        );
        if let Some(branch) = &session.branch {
            header += &format!(", on branch {}", line(branch, NAME_UNITS / 2));
        }
        header + "\n"
    }

    fn open_items(&self) -> Vec<String> {
        let item = |label: &str, text: &str| format!("{label}: {}", line(text, ITEM_UNITS));
        let unanswered = self.unanswered.iter().map(|prompt| item("not answered", prompt));
        let failed =
            self.failed_command.iter().map(|command| item("the last command failed", command));
        let todos = self.open_todos.iter().map(|todo| item(todo.status.name(), &todo.text));
        unanswered.chain(failed).chain(todos).collect()
    }

    /// The later prompts, in order. If not all fit, the last one stays, then corrections, then the latest.
    fn prompt_list(&self, limit: usize) -> String {
        let prompts = &self.later_prompts;
        let share = limit.saturating_sub(LIST_FRAME_UNITS) / prompts.len().max(1);
        let longest = share
            .saturating_sub(BULLET.len() + 1)
            .clamp(*PROMPT_UNITS.start(), *PROMPT_UNITS.end());
        let lines: Vec<_> = prompts.iter().map(|prompt| line(&prompt.text, longest)).collect();
        let mut chosen: Vec<_> = (0..prompts.len()).collect();
        chosen.sort_by_key(|&number| {
            Reverse((number + 1 == prompts.len(), prompts[number].is_correction, number))
        });
        chosen.truncate(count_fitting(chosen.iter().map(|&number| &lines[number]), limit));
        chosen.sort_unstable();
        list(
            "Corrections and later requests",
            chosen.iter().map(|&number| &lines[number]),
            prompts.len(),
        )
    }
}
