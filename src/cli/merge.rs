//! `merge`: adds to this memory what another home has.

use std::path::PathBuf;

use super::console;
use super::copies::{self, OwnerArgs};
use super::error::Result;
use super::scope::open_memory;
use crate::memory::Memory;
use crate::memory::copies::merge::Merge;
use crate::memory::copies::{Manner, Summary};
use crate::wording::plural::counted;

/// So many of the conversations that would be deleted are named before the question.
const MOST_NAMED: usize = 20;

#[derive(clap::Args)]
pub(super) struct MergeArgs {
    /// A backup, or another memory home; it is only read
    dir: PathBuf,
    /// Say what it would do, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before deleting what the other home has forgotten
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    owner: OwnerArgs,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &MergeArgs) -> Result {
    let memory = open_memory()?;
    let Some(mut summary) = copies::watched(&memory, |manner| merge(&memory, args, manner))? else {
        return console::print("Nothing was changed.");
    };
    if args.dry_run {
        summary.other_owners.retain(|name| Some(name) != args.owner.same_owner.as_ref());
    } else {
        copies::follow_write(&memory);
        copies::index_arrivals(&memory, &summary.counts)?;
    }
    if args.json {
        console::print_json(&summary.counts)?;
    } else {
        let verb = if args.dry_run { "It would add" } else { "Added" };
        let amount = copies::amount(&summary.counts);
        console::print(format_args!("{verb} {amount} from {}.", args.dir.display()))?;
        copies::print_details(&summary, args.dry_run)?;
    }
    copies::conclude(&summary)
}

/// Gives `None` if the person says no.
fn merge(memory: &Memory, args: &MergeArgs, manner: Manner<'_>) -> Result<Option<Summary>> {
    let merge = memory.plan_merge(&args.dir, manner)?;
    if args.dry_run {
        return Ok(Some(merge.dry_run()?));
    }
    if !args.yes && !may_delete(&merge)? {
        return Ok(None);
    }
    merge.inherit_if_restoring()?;
    args.owner.apply(memory, manner)?;
    Ok(Some(merge.carry_out()?))
}

fn may_delete(merge: &Merge<'_>) -> Result<bool> {
    let Merge { sessions_to_forget: sessions, revisions_to_forget: revisions, .. } = merge;
    if sessions.is_empty() && *revisions == 0 && merge.notes_to_forget == 0 {
        return Ok(true);
    }
    let conversations = counted(sessions.len() as u64, "conversation");
    let revisions = counted(*revisions as u64, "revision");
    let notes = counted(merge.notes_to_forget as u64, "event");
    console::warn(format_args!(
        "the other memory has forgotten {conversations}, {revisions} of facts and {notes} of the \
         notebook that this one has"
    ));
    for id in sessions.iter().take(MOST_NAMED) {
        console::warn(format_args!("  {id}"));
    }
    console::ask("Delete them here too, for good, and merge?")
}
