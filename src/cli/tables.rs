//! `tables`: writes any JSON as the tables that an analyst would have designed.

use std::path::{Path, PathBuf};

use super::console::Progress;
use super::detect::is_dash;
use super::error::{Error, Result, usage};
use super::export_report;
use super::table_output::TableOutputArgs;
use super::tables_input::ReadingArgs;
use crate::input::pile;
use crate::integrations::formats;
use crate::tables::analyst::{Analysis, Choices};
use crate::tables::{self, Destination};
use crate::wording::{Caller, notices};

const EXAMPLES: &str = "\
Examples:
  living-memory tables orders.jsonl orders.db
  living-memory tables logs/ out --to=parquet --keep-going
  living-memory tables page-*.json users.xlsx --path=/data --as=users
  living-memory tables orders.jsonl - --table=orders_items

PATH is dotted member names from the record, such as entries.request; . is the record itself.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "living-memory tables [OPTIONS] <INPUT>... <OUTPUT>")]
pub(super) struct TablesArgs {
    /// INPUT: JSON files, folders of them, - for standard input, a bank, or a memory home.
    /// OUTPUT: a .db, .sqlite or .xlsx file; with --to=parquet or --to=csv, a folder; - prints one table as CSV
    // As two arguments, they could have no option between them.
    #[arg(value_name = "INPUT... OUTPUT", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    writing: TableOutputArgs,
    /// The table that - prints [default: the first]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    #[command(flatten, next_help_heading = "Reading")]
    reading: ReadingArgs,
    #[command(flatten, next_help_heading = "Layout")]
    layout: LayoutArgs,
}

#[derive(clap::Args)]
struct LayoutArgs {
    /// Keep this as JSON text in one column
    #[arg(long, value_name = "PATH")]
    keep_json: Vec<String>,
    /// This object's names are data: make a table with a row for each member
    #[arg(long = "map", value_name = "PATH")]
    maps: Vec<String>,
    /// This object's names are fields: make a column of each member
    #[arg(long = "no-map", value_name = "PATH")]
    not_maps: Vec<String>,
    /// Make so many levels of tables, and keep what lies below as JSON text; 1 gives one table
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// What joins the members' names in the name of a table or a column
    #[arg(long, value_name = "TEXT", default_value = "_")]
    separator: String,
}

pub(super) fn run(args: &TablesArgs) -> Result {
    let Some((output, inputs @ [_, ..])) = args.paths.split_last() else {
        return usage("OUTPUT is missing");
    };
    let destination = args.destination(inputs, output)?;
    let choices = args.layout.choices()?;
    let found = args.reading.open(inputs)?;

    let progress = Progress::of_two_readings(found.bytes());
    let format = destination.as_ref().map_or(formats::PRINTED, |destination| destination.format);
    let analysis = Analysis::new(&found.inputs, &choices, format, &progress)?;
    let options = args.writing.options();
    let exported = match &destination {
        Some(destination) => tables::write_analysis(&analysis, destination, options)?,
        None => {
            // The line of progress would be mixed with the rows.
            progress.finish_and_clear();
            tables::print_analysis(&analysis, args.table.as_deref(), options, formats::print)?
        }
    };
    progress.finish_and_clear();

    export_report::print_reading(&exported.report);
    match destination {
        Some(_) => export_report::print(&exported, output)?,
        None => export_report::print_notices(&exported, Path::new("standard output")),
    }
    match found.skipped + exported.report.skipped {
        0 => Ok(()),
        faults => Err(Error::SkippedFaults { faults }),
    }
}

impl TablesArgs {
    /// Gives `None` for standard output.
    fn destination<'a>(
        &self,
        inputs: &[PathBuf],
        output: &'a Path,
    ) -> Result<Option<Destination<'a>>> {
        if is_dash(output) {
            let printed = formats::PRINTED;
            if self.writing.to.is_some_and(|format| format.name() != printed.name()) {
                return usage(format!(
                    "- prints {}; for any other format, name OUTPUT",
                    printed.title()
                ));
            }
            return Ok(None);
        }
        if self.table.is_some() {
            return usage("--table goes with - as OUTPUT; a file or a folder gets all the tables");
        }
        // After `*.json` with no OUTPUT, --force would replace the last of the inputs.
        if pile::has_json_extension(output) || pile::is_json_file(output) {
            let output = output.display();
            return usage(format!(
                "{output}: the last name is OUTPUT, and this is that of a JSON file"
            ));
        }
        let inputs = inputs.iter().map(PathBuf::as_path);
        self.writing.destination(output, inputs).map(Some)
    }
}

impl LayoutArgs {
    fn choices(&self) -> Result<Choices> {
        let choices = Choices {
            keep_json: self.keep_json.clone(),
            maps: self.maps.clone(),
            not_maps: self.not_maps.clone(),
            depth: self.depth,
            separator: self.separator.clone(),
        };
        notices::fault_of_choices(&choices, Caller::Command).map_or(Ok(choices), usage)
    }
}
