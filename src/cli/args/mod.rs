//! What may be typed. The comments here are the text of `--help` and of the manual page.

pub(super) mod memory;
pub(super) mod tables;

use std::ops::Range;
use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::integrations::{Host, Reader};

const EXAMPLES: &str = "\
Examples:
  living-memory --install=claude-code
      Give Claude Code a memory
  living-memory search how did we fix that timeout
      Find it in this project's conversations
  living-memory export events.jsonl events.db
      Turn any JSON into SQLite tables
  living-memory --schema=orders.schema.json orders.jsonl -
      Print the tables of a file
  cat orders.jsonl | living-memory --schema=orders.schema.json - -
      The same, from standard input
  living-memory orders.jsonl
      Store what is new in the bank orders.mtsv
  living-memory --filter=orders --values=0-9 orders.jsonl
      Print the records of the first ten values in that bank

Exit status: 0 on success, 1 for refused input or a failure to read or write, 2 for a usage error.";

/// Memory for AI systems, kept as plain tables, and JSON turned into such tables
#[derive(Parser)]
#[command(name = "living-memory", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(arg_required_else_help = true, args_override_self = true)]
pub(super) struct Args {
    #[command(subcommand)]
    pub(super) command: Option<Command>,

    #[command(flatten)]
    pub(super) plain: Plain,

    /// Show no progress, and no line on what was added
    #[arg(short, long, global = true)]
    pub(super) quiet: bool,
}

#[derive(clap::Args)]
pub(super) struct Plain {
    /// A .jsonl, .ndjson or .json file, gzipped or not; a folder of conversations; - for standard input
    pub(super) input: Option<PathBuf>,

    /// A bank, or - for standard output [default: INPUT with the extension .mtsv]
    #[arg(value_name = "OUTPUT")]
    pub(super) destination: Option<PathBuf>,

    /// OUTPUT, as an option
    #[arg(short, long)]
    pub(super) output: Option<PathBuf>,

    /// How to read INPUT [default: by its extension]
    #[arg(short, long, value_name = "READER")]
    pub(super) from: Option<Reader>,

    /// The draft-07 schema of the values [default: STEM.schema.json beside INPUT, else the bank's, else inferred]
    #[arg(long, value_name = "FILE")]
    pub(super) schema: Option<PathBuf>,

    /// The input's name [default: the stem of INPUT]
    #[arg(long = "as", value_name = "NAME")]
    pub(super) name: Option<String>,

    /// Skip lines that are not JSON and keep values that fail the schema loose, then exit 1
    #[arg(long)]
    pub(super) keep_going: bool,

    /// Keep a recording's body files once they are stored
    #[arg(short, long)]
    pub(super) keep_files: bool,

    /// Give a host a memory: add hooks and an MCP server to its settings
    #[arg(long, value_name = "HOST", group = "request", help_heading = "Hosts")]
    pub(super) install: Option<Host>,

    /// Take out what --install added, and keep the memory
    #[arg(long, value_name = "HOST", group = "request", help_heading = "Hosts")]
    pub(super) uninstall: Option<Host>,

    /// Install or uninstall without asking
    #[arg(short, long, help_heading = "Hosts")]
    pub(super) yes: bool,

    /// As a hook: store what is new, read the hook's input, and print context for the model
    #[arg(long, value_name = "HOST", group = "request", help_heading = "Hosts")]
    pub(super) add_context: Option<Host>,

    /// List the bank's inputs, their sheets and their fields
    #[arg(long, group = "request", help_heading = "Requests")]
    pub(super) names: bool,

    /// Print the records of an input
    #[arg(long, value_name = "NAME", group = "request", help_heading = "Requests")]
    pub(super) filter: Option<String>,

    /// Print the records of an input that --new has not printed before
    #[arg(long, value_name = "NAME", group = "request", help_heading = "Requests")]
    pub(super) new: Option<String>,

    /// Only these values, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = range, help_heading = "Requests")]
    pub(super) values: Option<Range<u64>>,

    /// Only the sheets at these places, counted from 0, such as '0;3'
    #[arg(long, value_name = "PLACE;...", value_parser = places, help_heading = "Requests")]
    pub(super) places: Option<Places>,
}

#[derive(Clone)]
pub(super) struct Places(pub(super) Vec<usize>);

/// A number too large to hold is past the end of anything.
fn number(digits: &str) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u64::MAX))
}

fn range(text: &str) -> Result<Range<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, ""));
    let ends = number(first).zip(number(if last.is_empty() { first } else { last }));
    let (first, last) = ends.ok_or("expected a number or a range, such as 3 or 2-5")?;
    Ok(first..last.saturating_add(1).max(first))
}

fn places(text: &str) -> Result<Places, &'static str> {
    let places = text.split(';').map(|it| Some(number(it)?.try_into().unwrap_or(usize::MAX)));
    places.collect::<Option<_>>().map(Places).ok_or("expected numbers, such as '0;3'")
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find the best turns of earlier conversations, and facts
    Search(memory::Search),
    /// Print a conversation
    Show(memory::Show),
    /// List the conversations of a project, the latest first
    Sessions {
        #[command(flatten)]
        scope: memory::Scope,
        /// One JSON object per line
        #[arg(long)]
        json: bool,
    },
    /// Record, correct and read facts
    Fact(memory::Facts),
    /// Delete a conversation, or all of a project, for good
    Forget(memory::Forget),
    /// Store Claude Code's own transcripts in the memory
    Import {
        /// Where they are [default: the client's projects folder]
        dir: Option<PathBuf>,
        /// One JSON object
        #[arg(long)]
        json: bool,
    },
    /// Say whether memory is being kept; exit 1 if something needs doing
    Status {
        /// One JSON object
        #[arg(long)]
        json: bool,
        /// Stop telling of the index lines that are damaged now
        #[arg(long)]
        dismiss: bool,
    },
    /// Print each recorded request of a conversation, whole, as JSON Lines
    Requests {
        /// The conversation's id, or a start of it that no other has
        session: String,
        /// Another bank than the installed one
        #[arg(long, value_name = "DIR")]
        bank: Option<PathBuf>,
    },
    /// Serve the memory to a model, over MCP on standard input and output
    Mcp {
        #[command(flatten)]
        scope: memory::Scope,
        /// Whose facts [default: your user name]
        #[arg(long, value_name = "NAME")]
        owner: Option<String>,
    },
    /// Write JSON or a bank as SQLite tables or CSV files
    Export(tables::Export),
    /// Print the schema that would be used, inferred if need be
    Schema(tables::Source),
    /// Print an input's values as JSON Lines, exactly as they were stored
    Rebuild {
        /// The bank's folder
        bank: PathBuf,
        /// The input
        name: String,
        /// Only these values, counted from 0, such as 3 or 2-5
        #[arg(long, value_name = "FIRST-LAST", value_parser = range)]
        values: Option<Range<u64>>,
    },
    /// Check a bank's structure, counts and checksums
    Verify {
        /// The bank's folder
        bank: PathBuf,
    },
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}
