//! The arguments of `export` and `schema`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::integrations::Reader;

#[derive(Args)]
pub(crate) struct Source {
    /// A JSON file, - for standard input, a folder of conversations, or a bank
    pub(crate) input: PathBuf,
    /// How to read INPUT [default: by its extension]
    #[arg(short, long, value_name = "READER")]
    pub(crate) from: Option<Reader>,
    /// The draft-07 schema of the values [default: STEM.schema.json beside INPUT, else inferred]
    #[arg(long, value_name = "FILE")]
    pub(crate) schema: Option<PathBuf>,
    /// The input's name, which the first table gets [default: the stem of INPUT]
    #[arg(long = "as", value_name = "NAME")]
    pub(crate) name: Option<String>,
    /// Only this input of a bank
    #[arg(long = "input", value_name = "NAME")]
    pub(crate) only: Option<String>,
    /// Skip lines that are not JSON and keep values that fail the schema loose, then exit 1
    #[arg(long)]
    pub(crate) keep_going: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Sqlite,
    Csv,
}

#[derive(Args)]
pub(crate) struct Export {
    #[command(flatten)]
    pub(crate) source: Source,
    /// A .db or .sqlite file, or with --to=csv a folder
    pub(crate) output: PathBuf,
    /// What to write [default: by the extension of OUTPUT]
    #[arg(long, value_name = "FORMAT")]
    pub(crate) to: Option<Format>,
    /// Replace OUTPUT; in a folder, only the tables of an earlier export
    #[arg(long)]
    pub(crate) force: bool,
    /// In CSV, put no ' before a string that a spreadsheet would run as a formula
    #[arg(long)]
    pub(crate) raw: bool,
}
