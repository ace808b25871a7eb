//! What `repair` says that it has done, and would lose.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use super::advice::Advice;
use super::console;
use super::error::Result;
use super::verify::fault_json;
use crate::memory::repair::report::{InputRepair, Report, Subject};
use crate::wording::plural::counted;
use crate::{bank, memory};

/// Says what each of the `waiting` repairs would lose.
pub(super) fn warn_of_losses(waiting: &[InputRepair]) {
    for repair in waiting {
        let losses = losses(repair, Tense::WouldBe).join("; ");
        console::warn(format_args!("{}: there is no good copy; {losses}", repair.folder.display()));
    }
}

pub(super) fn print(report: &Report, home: &Path) -> Result {
    for file in &report.files {
        console::print(format_args!("{}: mended", file.display()))?;
    }
    for bank in &report.banks {
        console::print(format_args!(
            "{}: restored as the backup had it; if you have forgotten anything since its last run, forget that again",
            bank.display()
        ))?;
    }
    for folder in &report.deleted {
        console::print(format_args!("{}: deleted, since it was forgotten", folder.display()))?;
    }
    for repair in &report.repaired {
        console::print(format_args!("{}: {}", repair.folder.display(), outcome(repair)))?;
        if let Some(place) = &repair.set_aside {
            console::print(format_args!("  The damaged files are in {}", place.display()))?;
        }
    }
    let inputs = report.repaired.len() + report.waiting.len() + report.deleted.len();
    if inputs + report.files.len() + report.banks.len() + report.failures.len() == 0 {
        console::print(format_args!("{}: nothing is damaged", home.display()))?;
    }
    Ok(())
}

/// Why something could not be mended. The usual advice for damage would be this very command.
pub(super) fn failure(failure: &memory::Error) -> String {
    match failure {
        memory::Error::Bank(bank::Error::Damaged { .. } | bank::Error::OutdatedList { .. }) => {
            format!("{failure}; put that file right by hand, or move its folder away")
        }
        _ => failure.with_advice(),
    }
}

fn outcome(repair: &InputRepair) -> String {
    let values = counted(repair.values, "value");
    let mut clauses = vec![match repair.values {
        0 => "given up".into(),
        _ if repair.is_exact => format!("restored exactly, with {values}"),
        _ => format!("rebuilt, with {values}"),
    }];
    clauses.extend(losses(repair, Tense::Is));
    if repair.is_count_unknown {
        clauses.push("nothing tells whether it had more".into());
    }
    clauses.join("; ")
}

#[derive(Clone, Copy)]
enum Tense {
    Is,
    WouldBe,
}

fn losses(repair: &InputRepair, tense: Tense) -> Vec<String> {
    let loss = &repair.loss;
    let verb = |is_one: bool| match tense {
        Tense::WouldBe => "would be",
        Tense::Is if is_one => "is",
        Tense::Is => "are",
    };
    let fates = [
        (&loss.lost, "lost"),
        (&loss.replaced, "replaced from a copy, which may differ"),
        (&loss.doubtful, "kept, but may be changed or lack a part"),
    ];
    let mut clauses = Vec::new();
    if loss.is_all_unknown {
        clauses.push(format!("all its values {} lost", verb(false)));
    }
    for (ranges, fate) in fates.into_iter().filter(|(ranges, _)| !ranges.is_empty()) {
        let is_one = count(ranges) == 1;
        let noun = if is_one { "value" } else { "values" };
        clauses.push(format!("{noun} {} {} {fate}", spelled(ranges).join(", "), verb(is_one)));
    }
    clauses
}

fn count(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

/// Each range as `--values` takes it.
fn spelled(ranges: &[Range<u64>]) -> Vec<String> {
    let spell = |range: &Range<u64>| match range.end - 1 {
        last if last == range.start => last.to_string(),
        last => format!("{}-{last}", range.start),
    };
    ranges.iter().map(spell).collect()
}

pub(super) fn json(report: &Report) -> Value {
    let mut sessions = BTreeSet::new();
    let of_banks = report.counts_of_banks;
    let mut fact_revisions = of_banks.fact_revisions as u64;
    for repair in report.repaired.iter().filter(|repair| repair.values > 0) {
        match &repair.subject {
            Subject::Conversation(id) => drop(sessions.insert(id)),
            Subject::Facts => fact_revisions += repair.values,
            Subject::Other => {}
        }
    }
    let repaired = || report.repaired.iter();
    let files: Vec<_> = report.files.iter().map(|file| file.to_string_lossy()).collect();
    json!({
        "sessions": sessions.len() + of_banks.sessions,
        "fact_revisions": fact_revisions,
        "notes": of_banks.notes,
        "forgotten": report.deleted.len(),
        "conflicts": 0,
        "waiting": report.waiting.len(),
        "bytes": repaired().map(|repair| repair.bytes).sum::<u64>() + of_banks.bytes,
        "lost": repaired().map(|repair| count(&repair.loss.lost)).sum::<u64>(),
        "doubtful": repaired().map(|repair| count(&repair.loss.doubtful)).sum::<u64>(),
        "files": files,
        "banks": Vec::from_iter(report.banks.iter().map(|bank| bank.to_string_lossy())),
        "repaired": Vec::from_iter(repaired().map(input_json)),
        "needs_consent": Vec::from_iter(report.waiting.iter().map(input_json)),
        "failures": Vec::from_iter(report.failures.iter().map(fault_json)),
    })
}

fn input_json(repair: &InputRepair) -> Value {
    let session = match &repair.subject {
        Subject::Conversation(id) => Some(&id.key),
        Subject::Facts | Subject::Other => None,
    };
    json!({
        "folder": repair.folder.to_string_lossy(),
        "session": session,
        "values": repair.values,
        "exact": repair.is_exact,
        "count_unknown": repair.is_count_unknown || repair.loss.is_all_unknown,
        "lost": spelled(&repair.loss.lost),
        "replaced": spelled(&repair.loss.replaced),
        "doubtful": spelled(&repair.loss.doubtful),
        "set_aside": repair.set_aside.as_ref().map(|place| place.to_string_lossy()),
    })
}
