//! `sessions`: lists conversations, the latest first.

use serde_json::json;

use super::console::{self, Progress, escape_controls};
use super::error::Result;
use super::scope::{ScopeArgs, explain_empty, json_time, open_memory};
use crate::memory::service::ListedSession;
use crate::memory::text::one_line;
use crate::memory::time;

/// The first prompt is cut so that a line fits a wide terminal.
const PROMPT_UNITS: usize = 70;
const JSON_PROMPT_UNITS: usize = 300;

#[derive(clap::Args)]
pub(super) struct SessionsArgs {
    #[command(flatten)]
    scope: ScopeArgs,
    /// One JSON object per line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &SessionsArgs) -> Result {
    let memory = open_memory()?;
    let selection = args.scope.selection(&memory.env);
    let sessions = memory.list_sessions(selection.project.as_deref(), &Progress::of_indexing())?;
    if sessions.is_empty() {
        explain_empty(&memory, &selection, "no conversation is stored");
    }
    let line =
        |listed| if args.json { json_line(listed) } else { text_line(listed, args.scope.all) };
    console::write_output(sessions.iter().map(line).collect::<String>())
}

fn json_line(listed: &ListedSession) -> String {
    let ListedSession { session, first_prompt } = listed;
    console::json_line(&json!({
        "session": session.key,
        "date": time::day(time::of_millisecond(session.first)),
        "time": json_time(session.first),
        "last": json_time(session.last),
        "turns": session.turns,
        "project": session.project,
        "first_prompt": first_prompt.as_ref().map(|prompt| one_line(prompt, JSON_PROMPT_UNITS)),
    }))
}

/// `memory::own_calls` recognises this line.
fn text_line(listed: &ListedSession, with_project: bool) -> String {
    let ListedSession { session, first_prompt } = listed;
    let date = time::day(time::of_millisecond(session.first));
    let mut line = format!("{date}  {}  {:>4}  ", session.key, session.turns);
    if with_project {
        line += session.project.as_deref().unwrap_or("(project unknown)");
        line += "  ";
    }
    line += &one_line(first_prompt.as_deref().unwrap_or_default(), PROMPT_UNITS);
    escape_controls(&line) + "\n"
}
