//! `sync`: keeps one memory on several machines, through a folder that they share.

use std::path::Path;

use super::advice::Advice;
use super::console;
use super::copies::{self, FolderArgs, OwnerArgs, Wish};
use super::error::{Error, Result};
use super::scope::open_memory;
use crate::memory::copies::places::{Kind, Run};
use crate::memory::copies::sync::Synced;
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct SyncArgs {
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    owner: OwnerArgs,
}

pub(super) fn run(args: &SyncArgs) -> Result {
    let wish = args.folder.wish()?;
    let memory = open_memory()?;
    let Wish::Run { folder, is_automatic } = wish else {
        return copies::turn_off(&memory, Kind::Sync, args.folder.json);
    };
    let home = memory.home_or_usual();
    let run = Run { env: &memory.env, home: &home, kind: Kind::Sync, folder };
    copies::warn_if_vanished(&run);
    let outcome = copies::watched(&memory, |manner| {
        args.owner.apply(&memory, manner)?;
        memory.sync(folder, manner)
    });
    let synced = copies::noted(&run, is_automatic, outcome, Synced::ending)?;
    if synced.has_changed_this_home() {
        copies::follow_write(&memory);
        copies::index_arrivals(&memory, &synced.received)?;
    }

    if args.folder.json {
        let mut report = serde_json::json!(synced.summary.counts);
        report["name"] = synced.name.as_str().into();
        report["sent"] = serde_json::json!(synced.sent);
        report["received"] = serde_json::json!(synced.received);
        console::print_json(&report)?;
    } else {
        print_text(&synced, folder, is_automatic)?;
    }
    for failure in &synced.failures {
        console::warn(failure.with_advice());
    }
    copies::conclude(&synced.summary)?;
    if synced.failures.is_empty() { Ok(()) } else { Err(Error::Reported) }
}

fn print_text(synced: &Synced, folder: &Path, is_automatic: bool) -> Result {
    let sent = copies::amount(&synced.sent);
    console::print(format_args!("Copied {sent} to {}.", folder.join(&synced.name).display()))?;
    if synced.other_homes == 0 {
        console::print("No other machine has synced with that folder yet.")?;
    } else {
        let received = copies::amount(&synced.received);
        let others = counted(synced.other_homes as u64, "other home");
        console::print(format_args!("Added {received} from {others}."))?;
    }
    copies::print_details(&synced.summary, false)?;
    if is_automatic {
        console::print("From now on it syncs by itself; `living-memory status` tells how.")?;
    }
    Ok(())
}
