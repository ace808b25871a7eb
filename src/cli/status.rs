//! `status`: says whether memory is being kept, and what to do if it is not.

use indicatif::HumanDuration;

use super::console;
use super::error::{Error, Result};
use super::meaning;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::copies::places::Place;
use crate::memory::env::Env;
use crate::memory::reader::UnstoredLine;
use crate::memory::status::{self, AgentStatus, Status};
use crate::memory::{home, time};
use crate::wording::plural::counted;

/// So many lines that wait or are damaged are shown. `--json` has them all.
const MOST_LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(super) struct StatusArgs {
    /// One JSON object
    #[arg(long)]
    json: bool,
    /// Stop telling of the index lines that are damaged now, and of another machine that has written here
    #[arg(long)]
    dismiss: bool,
}

pub(super) fn run(args: &StatusArgs) -> Result {
    let env = Env::of_this_process()?;
    if args.dismiss {
        lock_wait(&env.memory_home(), |wait| status::dismiss_damage(&env, AGENTS, wait))?;
        home::name::dismiss_other_writers(&env, &env.memory_home())?;
    }
    let status = Status::now(&env, AGENTS);
    if args.json {
        console::print_json(&status)?;
    } else {
        print_text(&status)?;
    }
    if status.ok { Ok(()) } else { Err(Error::Reported) }
}

fn print_row(label: &str, text: &str) -> Result {
    console::print(format_args!("{label:<12} {text}"))
}

fn print_text(status: &Status) -> Result {
    match &status.program {
        Some(program) => print_row("hooks", &format!("installed, running {program}"))?,
        None => print_row("hooks", "not installed")?,
    }
    if let Some(source) = &status.source {
        print_row("source", source)?;
    }
    let conversations = counted(status.sessions as u64, "conversation");
    let revisions = counted(status.fact_revisions, "revision");
    print_row(
        "memory",
        &format!("{}, with {conversations} and {revisions} of facts", status.home),
    )?;
    if status.notebook_events > 0 || status.agents.iter().any(|agent| agent.notebook) {
        print_row("notebook", &counted(status.notebook_events, "event"))?;
    }
    print_row("last stored", &minute_of(status.last_stored.as_deref()).unwrap_or("never".into()))?;
    for agent in &status.agents {
        print_row(agent.agent, &summary_of(agent))?;
    }
    for place in &status.copies {
        print_row(place.kind.command(), &summary_of_copy(place))?;
        if let Some(remark) = &place.remark {
            print_row("  but", remark)?;
        }
    }
    if status.copies.is_empty() {
        print_row("backup", "none; `living-memory backup --auto DIR` keeps one")?;
    }
    print_row("meaning", &meaning::summary(&status.meaning))?;
    if status.unread_bytes > 0 {
        print_row("unread", "the recording has new requests, which the next hook stores")?;
    }
    print_unstored("waiting", &status.waiting, "; the next hook tries again")?;
    print_unstored("damaged", &status.damaged, "")?;
    for suggestion in &status.suggestions {
        print_row("optional", suggestion)?;
    }
    for problem in &status.problems {
        print_row("PROBLEM", &problem.problem)?;
        print_row("  to do", &problem.advice)?;
    }
    console::print(if status.ok { "Nothing needs doing." } else { "Something needs doing." })
}

fn minute_of(time: Option<&str>) -> Option<String> {
    time?.parse().ok().map(time::minute)
}

fn summary_of(agent: &AgentStatus) -> String {
    let mut clauses = vec![match agent {
        AgentStatus { notebook: true, .. } => "installed, with the notebook".into(),
        AgentStatus { installed: true, .. } => "installed".into(),
        AgentStatus { found: true, .. } => {
            format!("found, but not installed (--install={})", agent.agent)
        }
        _ => "not found".into(),
    }];
    clauses.extend(agent.steps.iter().filter(|step| step.is_taken).map(|step| step.state.clone()));
    if let Some(time) = minute_of(agent.last_stored.as_deref()) {
        let conversations = counted(agent.sessions as u64, "conversation");
        clauses.push(format!("{conversations}, last stored {time}"));
    }
    clauses.join("; ")
}

fn summary_of_copy(place: &Place) -> String {
    let manner = if place.automatic { "automatic" } else { "by hand" };
    let last_success = place.last_success.as_deref().and_then(|time| time.parse().ok());
    let state = match last_success {
        Some(success) => {
            let age = HumanDuration(time::now().duration_since(success).unsigned_abs());
            format!("the last good one was {age} ago, at {}", time::minute(success))
        }
        None => "none has ended without a fault".into(),
    };
    format!("{}, {manner}; {state}", place.folder.display())
}

fn print_unstored(label: &str, lines: &[UnstoredLine], outlook: &str) -> Result {
    for UnstoredLine { index_line, why } in lines.iter().take(MOST_LINES_SHOWN) {
        print_row(label, &format!("index line {index_line}: {why}{outlook}"))?;
    }
    if lines.len() > MOST_LINES_SHOWN {
        print_row(label, &format!("{} more, which --json lists", lines.len() - MOST_LINES_SHOWN))?;
    }
    Ok(())
}
