//! `rebuild`: the values of an input as JSON Lines.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::PathBuf;

use super::console;
use super::error::Result;
use super::ranges::{self, ALL_VALUES};
use crate::bank::{self, Bank, Input};
use crate::integrations::agents::schema_of;
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct RebuildArgs {
    /// The bank's folder
    bank: PathBuf,
    /// The input
    name: String,
    /// Only these values, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = ranges::range)]
    values: Option<Range<u64>>,
}

pub(super) fn run(args: RebuildArgs) -> Result {
    let input = Bank::open_existing(&args.bank)?.input(&args.name)?;
    let positions = args.values.unwrap_or(ALL_VALUES);
    // A checksum covers a whole file, which is too much to read for the sake of a few values.
    if positions.start == 0 && positions.end >= input.values() {
        input.check()?;
    }
    warn_of_inexact_values(&input, &positions);

    let is_terminal = io::stdout().is_terminal();
    let print = |lines: &str| {
        if !is_terminal {
            return console::write_stdout(lines);
        }
        // JSON allows some controls unescaped, which a terminal would act on.
        let shown = lines.split_terminator('\n').map(|line| console::escape_controls(line) + "\n");
        console::write_stdout(shown.collect::<String>())
    };
    let rebuilder = input.rebuild(&schema_of(&input)?, positions)?;
    Ok(rebuilder.each_batch(|lines| print(lines).map_err(bank::Error::Output))?)
}

fn warn_of_inexact_values(input: &Input, wanted: &Range<u64>) {
    let doubtful = input.count_doubtful(wanted);
    if doubtful > 0 {
        console::warn(format_args!(
            "a repair kept {} of these from damaged files, and they may be changed or lack a part",
            counted(doubtful, "value")
        ));
    }
    let count = input.count_from_python(wanted);
    if count > 0 {
        console::warn(format_args!(
            "the Python package stored {} of these, \
             and what it stored comes back only as far as the sheets allow",
            counted(count, "value")
        ));
    }
}
