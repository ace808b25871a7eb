//! `verify`: checks a bank or a whole memory home, and names each damaged file.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::{Error, Result};
use crate::bank::Bank;
use crate::bank::verify::{Report, verify};
use crate::integrations::agents::AGENTS;
use crate::memory::env::Env;
use crate::memory::repair::survey::{CheckedBank, Survey};
use crate::memory::{self, Memory, home};
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct VerifyArgs {
    /// A bank, or a memory home [default: your memory home]
    folder: Option<PathBuf>,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: VerifyArgs) -> Result {
    let progress = Progress::of_bytes();
    let count = |bytes| progress.inc(bytes);
    let (folder, survey) = match args.folder {
        // A home may lie in a folder that has another program's `.lock`.
        Some(root) if Bank::was_stored_at(&root) || !home::is_at(&root, AGENTS) => {
            let report = verify(&Bank::open_existing(&root)?, count);
            let banks = vec![CheckedBank { root: root.clone(), report }];
            (root, Survey { banks, damage: Vec::new() })
        }
        named => {
            let env = Env::of_this_process()?;
            let home = named.unwrap_or_else(|| env.memory_home());
            let survey = Memory::at_home(&env, AGENTS, &home).survey(&count)?;
            (home, survey)
        }
    };
    drop(progress);

    let Survey { mut banks, mut damage } = survey;
    let described: Vec<Value> = banks.iter().map(bank_json).collect();
    for bank in &mut banks {
        damage.extend(bank.report.damage.drain(..).map(memory::Error::from));
    }
    for fault in &damage {
        console::warn(fault.with_advice());
    }
    if args.json {
        let faults: Vec<Value> = damage.iter().map(fault_json).collect();
        let is_sound = damage.is_empty();
        console::print_json(&json!({"sound": is_sound, "banks": described, "damage": faults}))?;
    }
    if !damage.is_empty() {
        return Err(Error::Unsound { root: folder, faults: damage.len() as u64 });
    }
    if args.json {
        return Ok(());
    }
    if banks.is_empty() {
        return console::print(format_args!("{}: nothing is stored here yet", folder.display()));
    }
    for bank in &banks {
        console::print(format_args!("{}: {}", bank.root.display(), summary(&bank.report)))?;
    }
    Ok(())
}

fn bank_json(CheckedBank { root, report }: &CheckedBank) -> Value {
    json!({
        "bank": root.to_string_lossy(),
        "sound": report.damage.is_empty(),
        "inputs": report.inputs,
        "values": report.values,
        "misfits": report.misfits,
        "from_python": report.inexact,
        "doubtful": report.doubtful,
    })
}

pub(super) fn fault_json(fault: &memory::Error) -> Value {
    json!({
        "file": fault.damaged_file().map(|path| path.to_string_lossy()),
        "problem": fault.to_string(),
        "advice": fault.advice(),
    })
}

fn summary(report: &Report) -> String {
    let values = counted(report.values, "value");
    let inputs = counted(report.inputs, "input");
    let mut line = format!("sound, with {values} in {inputs}");
    if report.misfits > 0 {
        let misfits = counted(report.misfits, "value");
        line += &format!("; {misfits} did not fit the schema, kept loose");
    }
    if report.inexact > 0 {
        let inexact = counted(report.inexact, "value");
        line += &format!("; {inexact} came from the Python package");
    }
    if report.doubtful > 0 {
        let doubtful = counted(report.doubtful, "value");
        line += &format!("; a repair kept {doubtful} that nothing vouches for");
    }
    line
}
