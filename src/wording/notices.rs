//! What a person is told of tables that have been made.

use std::path::Path;

use super::plural::counted;
use super::{Advice, Caller};
use crate::input::pile::{self, Extent, Report, Skip, Tally};
use crate::json::write::quoted;
use crate::tables::analyst::Choices;
use crate::tables::{JsonReason, Notice, TextReason};

/// A notice names so many files, and counts the rest, so that it stays one readable line.
const MAX_NAMED_FILES: usize = 5;

pub(crate) const NON_FINITE: &str = "NaN or Infinity, which JSON lacks, taken as a float";
pub(crate) const REPEATED_NAME: &str = "a repeated name, of which the last counts";

/// What reading the input has met and gone on from, in one line for each.
pub(crate) fn of_reading(report: &Report, caller: Caller) -> Vec<String> {
    let tallies = [
        (&report.non_finite, NON_FINITE, "number"),
        (&report.repeated_names, REPEATED_NAME, "name"),
    ];
    let mut lines = Vec::new();
    for (tally, what, noun) in tallies {
        if let Some(Tally { count, first }) = tally {
            let (all, strict) = (counted(*count, noun), caller.option("strict"));
            lines.push(format!("{first}: {what} ({all} in all); {strict} refuses them"));
        }
    }
    lines.extend(report.first_skips.iter().map(of_skip));
    lines
}

fn of_skip(skip: &Skip) -> String {
    // The advice on any other fault is to skip it.
    let fault = match &*skip.fault {
        pile::Error::Input(error) => error.with_advice(),
        fault => fault.to_string(),
    };
    match skip.extent {
        Extent::Lines(first, last) if first < last => {
            format!("{fault}; skipped lines {first} to {last}")
        }
        Extent::Value | Extent::Lines(..) => format!("{fault}; skipped"),
        Extent::UpToLine(line) => format!("{fault}; skipped from there up to line {line}"),
        Extent::RestOfFile => format!("{fault}; skipped the rest of the file"),
    }
}

/// Says that `folder` has files that were not read, if it has.
pub(crate) fn of_listing(folder: &Path, listing: &pile::Listing) -> Option<String> {
    Some(format!(
        "{}: passed over {} that did not look like JSON, such as {}; name a file to have it read",
        folder.display(),
        counted(listing.other_files.len() as u64, "file"),
        listing.other_files.first()?.display(),
    ))
}

/// Says that the schema and the pointer of `rules` seem to be meant for different things, if they do.
pub(crate) fn of_rules(rules: &pile::Rules, caller: Caller) -> Option<String> {
    let path = caller.option("path");
    rules.schema.as_ref()?.outline().has_list_at(rules.pointer.as_ref()?).then(|| {
        format!(
            "the schema has a list where {path} points, but is applied to each element of that \
             list; if it describes the whole text, leave out {path}"
        )
    })
}

/// Why `choices` cannot be followed, if they cannot.
pub(crate) fn fault_of_choices(choices: &Choices, caller: Caller) -> Option<String> {
    if let Some(path) = choices.maps.iter().find(|path| choices.not_maps.contains(path)) {
        let (map, no_map) = (caller.option("map"), caller.option("no-map"));
        return Some(format!("{map} and {no_map} both name {path}"));
    }
    let has_control = choices.separator.contains(char::is_control);
    has_control.then(|| format!("{} cannot hold a control character", caller.option("separator")))
}

pub(crate) fn of_notice(notice: &Notice, caller: Caller) -> String {
    match notice {
        Notice::ColumnAsText { table, column, reason } => {
            let (column, table) = (quoted(column), quoted(table));
            format!("the column {column} of {table} is text, since {}", why_text(reason))
        }
        Notice::ColumnAsJson { table, column, reason } => {
            let (column, table) = (quoted(column), quoted(table));
            format!("the column {column} of {table} is JSON text, since {}", why_json(*reason))
        }
        Notice::UnusedPath { option, path } => format!(
            "{}={path} changed nothing, since it applies to nothing at that path; \
             the table _columns has the paths",
            caller.option(option),
        ),
        Notice::ScalarRecords { table, count } => format!(
            "{} has {} that only a string, number or boolean fills, among objects; \
             see its column value, in case that is stray text",
            quoted(table),
            counted(*count, "record"),
        ),
        Notice::MapAfterAll { path } => {
            format!("{} has too many names to be columns, so it is a map after all", quoted(path))
        }
        Notice::LoneSurrogates { count, file } => {
            let done =
                format!("put U+FFFD for half a surrogate pair in {}", counted(*count, "string"));
            if file.is_empty() { done } else { format!("{done}, the first of them in {file}") }
        }
        Notice::NumbersAsText { table, column, count } => format!(
            "the column {} of {} has {} too large for 64 bits, kept as text; \
             cast the column to a real before you compare or sort by it",
            quoted(column),
            quoted(table),
            counted(*count, "number"),
        ),
        Notice::GuardedFormulas { count } => format!(
            "put a ' before {} that a spreadsheet would run as a formula; \
             --raw leaves strings as they are",
            counted(*count, "string"),
        ),
        Notice::ChangedFilesLeft { files } => format!(
            "kept {}, changed since an earlier export; \
             this export has no such table, so do not join the two",
            listed(files),
        ),
        Notice::UnrecordedFilesLeft { files } => format!(
            "kept {}, which no export is recorded to have written; \
             delete any that is a table of an earlier export of these values",
            listed(files),
        ),
    }
}

fn why_text(reason: &TextReason) -> String {
    match reason {
        TextReason::SeveralTypes(types) => {
            let plurals: Vec<String> = types.iter().map(|one| format!("{}s", one.name())).collect();
            format!("it has {}", plurals.join(" and "))
        }
        TextReason::HugeInteger => {
            "it has an integer beyond 64 bits, which a float would round".into()
        }
        TextReason::LongIntegerAmongFloats => {
            "it has floats, and an integer that a float would round".into()
        }
        TextReason::NotAllTimes => "not all its strings are as RFC 3339 has them".into(),
        TextReason::NoUnitOfTime => {
            "it has nanoseconds, and a year that they cannot count to".into()
        }
        TextReason::FineTimes => "it has nanoseconds, which a timestamp here cannot hold".into(),
        TextReason::OutOfRange => "it has a number beyond the range of a float".into(),
    }
}

fn why_json(reason: JsonReason) -> String {
    match reason {
        JsonReason::TooWide { format, limit } => format!(
            "its members would take the table past the {} that {format} allows; \
             --map makes rows of them",
            counted(limit as u64, "column"),
        ),
        JsonReason::TooDeep { levels } => format!("it lies within {levels} objects and lists"),
    }
}

fn listed(files: &[String]) -> String {
    let named: Vec<String> = files.iter().take(MAX_NAMED_FILES).map(|file| quoted(file)).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}
