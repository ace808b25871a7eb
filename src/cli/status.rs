//! `status`: says whether memory is being kept, and what to do if it is not.

use super::console;
use super::error::{Error, Result};
use super::meaning;
use super::plural::counted;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::env::Env;
use crate::memory::reader::UnstoredLine;
use crate::memory::status::{self, Status};
use crate::memory::time;

/// So many lines that wait or are damaged are shown. `--json` has them all.
const MOST_LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(super) struct StatusArgs {
    /// One JSON object
    #[arg(long)]
    json: bool,
    /// Stop telling of the index lines that are damaged now
    #[arg(long)]
    dismiss: bool,
}

pub(super) fn run(args: &StatusArgs) -> Result {
    let env = Env::of_this_process()?;
    if args.dismiss {
        lock_wait(&env.memory_home(), |wait| status::dismiss_damage(&env, AGENTS, wait))?;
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
    let last_stored = status.last_stored.as_ref().and_then(|time| time.parse().ok());
    print_row("last stored", &last_stored.map_or("never".into(), time::minute))?;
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

fn print_unstored(label: &str, lines: &[UnstoredLine], outlook: &str) -> Result {
    for UnstoredLine { index_line, why } in lines.iter().take(MOST_LINES_SHOWN) {
        print_row(label, &format!("index line {index_line}: {why}{outlook}"))?;
    }
    if lines.len() > MOST_LINES_SHOWN {
        print_row(label, &format!("{} more, which --json lists", lines.len() - MOST_LINES_SHOWN))?;
    }
    Ok(())
}
