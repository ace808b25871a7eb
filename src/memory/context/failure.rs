//! The sheet `overcome before`: how the error that a command has just met was once overcome.

use super::occasion::Occasion;
use super::sent::SentContext;
use crate::memory::agent::FailedCommand;
use crate::memory::brief::Sheet;
use crate::memory::index::Index;
use crate::memory::text::one_line;
use crate::memory::work::occurrence::Occurrence;
use crate::memory::work::run::{Run, as_stored};
use crate::memory::work::{paths, precedent};
use crate::memory::{time, turn};

/// Nobody asked, so it is a few short lines.
const FIELD_UNITS: usize = 300;
const SHEET_UNITS: usize = 2_000;

/// Gives nothing unless it is likely to help. It adds to `sent` the error that it tells of.
pub(super) fn overcome_before(
    occasion: &Occasion<'_>,
    failed: &FailedCommand,
    sent: &mut SentContext,
) -> Option<Sheet> {
    let run = Run::failed(&failed.command, &as_stored(&failed.output), Some(failed.exit));
    let signatures: Vec<_> = run.errors.lines.iter().map(|line| line.signature).collect();
    if signatures.iter().all(|signature| sent.errors.contains(signature)) {
        log::info!("the output states no error that is new to this conversation");
        return None;
    }
    let found = Index::try_query(occasion.memory, |index| {
        precedent::find(index, occasion.project, &run, occasion.deadline)
    })?;
    let Some(found) = found else {
        log::info!("this error has not been overcome before, or it is not plain how");
        return None;
    };
    // The same remedy may be reached from errors that differ a little.
    let remedy = turn::hash(&[&found.session.key, &found.turn.to_string()]);
    if sent.errors.contains(&remedy) {
        return None;
    }
    sent.errors.extend(signatures.into_iter().chain([remedy]));
    sheet_of(&found)
}

fn sheet_of(found: &Occurrence) -> Option<Sheet> {
    let remedy = found.remedy.as_ref()?;
    let date = time::day(time::of_millisecond(found.time));
    let place =
        format!("session {}, turns {}-{}, {date}", found.session.key, found.turn, remedy.turn);
    let files = paths::listed(&remedy.files, found.session.project.as_deref(), usize::MAX);
    let [failed, passed] = found.shown_commands();
    let records = [
        ("error", found.error.clone()),
        ("where", place),
        ("failed", failed),
        ("then changed", files),
        ("then ran", remedy.commands.join(" ; ")),
        ("then passed", passed),
        ("the model said", found.explanation.clone().unwrap_or_default()),
    ];
    let mut sheet = Sheet::new("overcome before", &["what", "text"], SHEET_UNITS);
    for (what, text) in records.into_iter().filter(|(_, text)| !text.is_empty()) {
        sheet.add(&[what.into(), one_line(&text, FIELD_UNITS)]);
    }
    Some(sheet)
}
