//! What may be typed. The comments here are the text of `--help` and of the manual page.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::integrations::Reader;

const EXAMPLES: &str = "\
Examples:
  living-memory --schema=orders.schema.json orders.jsonl -
      Print the tables of a file
  cat orders.jsonl | living-memory --schema=orders.schema.json - -
      The same, from standard input

Exit status: 0 on success, 1 for refused input or a failure to read or write, 2 for a usage error.";

/// Turn JSON into related, plain tables (MTSV)
#[derive(Parser)]
#[command(name = "living-memory", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(arg_required_else_help = true, args_override_self = true)]
pub(super) struct Args {
    #[command(subcommand)]
    pub(super) command: Option<Command>,

    /// A .jsonl, .ndjson or .json file, gzipped or not; - for standard input
    pub(super) input: Option<PathBuf>,

    /// Where the tables go; - for standard output
    #[arg(value_name = "OUTPUT")]
    pub(super) destination: Option<PathBuf>,

    /// OUTPUT, as an option
    #[arg(short, long)]
    pub(super) output: Option<PathBuf>,

    /// How to read INPUT [default: by its extension]
    #[arg(short, long, value_name = "READER")]
    pub(super) from: Option<Reader>,

    /// The draft-07 schema of the values [default: STEM.schema.json beside INPUT]
    #[arg(long, value_name = "FILE")]
    pub(super) schema: Option<PathBuf>,

    /// The input's name [default: the stem of INPUT]
    #[arg(long = "as", value_name = "NAME")]
    pub(super) name: Option<String>,

    /// Show no progress
    #[arg(short, long)]
    pub(super) quiet: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}
