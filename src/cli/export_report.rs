//! What `tables` and `export` say once they have written their tables.

use std::path::Path;

use super::console;
use super::error::Result;
use crate::convert::REPORTS;
use crate::input::pile::Report;
use crate::tables::Exported;
use crate::wording::plural::counted;
use crate::wording::{Caller, notices};

/// Names what reading the input has met and gone on from.
pub(super) fn print_reading(report: &Report) {
    notices::of_reading(report, Caller::Command).into_iter().for_each(console::warn);
}

/// Gives the notices on standard error.
pub(super) fn print_notices(exported: &Exported, output: &Path) {
    let output = output.display();
    console::report_losses(&exported.totals.losses);
    for notice in exported.notices.iter().take(REPORTS) {
        console::warn(format_args!("{output}: {}", notices::of_notice(notice, Caller::Command)));
    }
    if exported.notices.len() > REPORTS {
        let rest = counted((exported.notices.len() - REPORTS) as u64, "more notice");
        console::warn(format_args!("{output}: left out {rest}"));
    }
}

/// Gives the notices, and lists the tables on standard output.
pub(super) fn print(exported: &Exported, output: &Path) -> Result {
    print_notices(exported, output);
    if console::is_quiet() {
        return Ok(());
    }

    let output = output.display();
    let tables = &exported.tables;
    let width = tables.iter().map(|table| table.rows.to_string().len()).max().unwrap_or(0);
    let heading = format!("{output}: {}, with these rows", counted(tables.len() as u64, "table"));
    let mut text = console::escape_controls(&heading) + "\n";
    for table in tables {
        text += &format!("{:>width$}  {}\n", table.rows, console::escape_controls(&table.name));
    }
    console::write_output(text)
}
