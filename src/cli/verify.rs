//! `verify`: checks a bank, and names each damaged file.

use std::path::PathBuf;

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::{Error, Result};
use super::plural::counted;
use crate::bank::Bank;
use crate::bank::verify::{Report, verify};

#[derive(clap::Args)]
pub(super) struct VerifyArgs {
    /// The bank's folder
    bank: PathBuf,
}

pub(super) fn run(args: VerifyArgs) -> Result {
    let bank = Bank::open_existing(&args.bank)?;
    let progress = Progress::of_bytes();
    let report = verify(&bank, |bytes| progress.inc(bytes));
    drop(progress);

    for damage in &report.damage {
        console::warn(damage.with_advice());
    }
    if !report.damage.is_empty() {
        return Err(Error::Unsound { root: args.bank, faults: report.damage.len() as u64 });
    }
    console::print(format_args!("{}: {}", args.bank.display(), summary(&report)))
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
    line
}
