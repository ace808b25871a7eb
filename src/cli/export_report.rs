//! What `export` says once it has written its tables.

use std::path::Path;

use super::console;
use super::error::Result;
use super::plural::counted;
use crate::convert::REPORTS;
use crate::json::write::quoted;
use crate::tables::{Exported, Notice};

/// A notice names so many files, and counts the rest, so that it stays one readable line.
const MAX_NAMED_FILES: usize = 5;

/// Gives the notices on standard error, and lists the tables on standard output.
pub(super) fn print(exported: &Exported, output: &Path) -> Result {
    let output = output.display();
    console::report_losses(&exported.totals.losses);
    for notice in exported.notices.iter().take(REPORTS) {
        console::warn(format_args!("{output}: {}", worded(notice)));
    }
    if exported.notices.len() > REPORTS {
        let rest = counted((exported.notices.len() - REPORTS) as u64, "more notice");
        console::warn(format_args!("{output}: left out {rest}"));
    }
    if console::is_quiet() {
        return Ok(());
    }

    let tables = &exported.tables;
    let width = tables.iter().map(|table| table.rows.to_string().len()).max().unwrap_or(0);
    let heading = format!("{output}: {}, with these rows", counted(tables.len() as u64, "table"));
    let mut text = console::escape_controls(&heading) + "\n";
    for table in tables {
        text += &format!("{:>width$}  {}\n", table.rows, console::escape_controls(&table.name));
    }
    console::write_output(text)
}

fn worded(notice: &Notice) -> String {
    match notice {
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

fn listed(files: &[String]) -> String {
    let named: Vec<String> = files.iter().take(MAX_NAMED_FILES).map(|file| quoted(file)).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}
