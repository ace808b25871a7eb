//! What may be typed. The comments here are the text of `--help` and of the manual page.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::bank_requests::BankRequestArgs;
use super::blame::BlameArgs;
use super::choices::{AgentChoice, AgentOrAll, InputKind};
use super::completions::CompletionsArgs;
use super::copies::FolderArgs;
use super::export::ExportArgs;
use super::fact::FactArgs;
use super::fix::FixArgs;
use super::forget::ForgetArgs;
use super::handoff::HandoffArgs;
use super::how::HowArgs;
use super::ignore::IgnoreArgs;
use super::import::ImportArgs;
use super::mcp::McpArgs;
use super::meaning::MeaningArgs;
use super::merge::MergeArgs;
use super::note::NoteArgs;
use super::project::ProjectArgs;
use super::rebuild::RebuildArgs;
use super::repair::RepairArgs;
use super::requests::RequestsArgs;
use super::search::SearchArgs;
use super::sessions::SessionsArgs;
use super::show::ShowArgs;
use super::source::JsonOptions;
use super::status::StatusArgs;
use super::sweep::SweepArgs;
use super::sync::SyncArgs;
use super::table_input::TableInputArgs;
use super::tables::TablesArgs;
use super::usage::UsageArgs;
use super::verify::VerifyArgs;
use super::view::ViewArgs;

const EXAMPLES: &str = "\
Examples:
  living-memory --install=all
      Give one memory to the coding agents on this machine
  living-memory view
      Read what they did, in a browser
  living-memory search how did we fix that timeout
      Find it in this project's conversations
  living-memory backup --auto /mnt/disk/memory
      Keep a second copy of the memory
  living-memory tables events.jsonl events.db
      Turn any JSON into tables: SQLite, Parquet, xlsx or CSV
  living-memory --schema=orders.schema.json orders.jsonl -
      Print the sheets of a file
  cat orders.jsonl | living-memory --schema=orders.schema.json - -
      The same, from standard input
  living-memory orders.jsonl
      Store what is new in the bank orders.mtsv
  living-memory --filter=orders --values=0-9 orders.jsonl
      Print the records of the first ten values in that bank

Environment:
  LIVING_MEMORY=off        Keep one run of an agent out of the memory
  LIVING_MEMORY_HOME=DIR   Where the memory is kept
  LIVING_MEMORY_LOG=debug  Log to standard error, or to the file in LIVING_MEMORY_LOG_FILE

Exit status: 0 on success, 1 for refused input or a failure to read or write, 2 for a usage error.
As a hook it never exits with 2, which would block the prompt.";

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
    /// A .jsonl, .ndjson or .json file, compressed or not; a folder of conversations; - for standard input
    pub(super) input: Option<PathBuf>,

    /// A bank, or - for standard output [default: INPUT with the extension .mtsv]
    #[arg(value_name = "OUTPUT")]
    pub(super) destination: Option<PathBuf>,

    /// OUTPUT, as an option
    #[arg(short, long)]
    pub(super) output: Option<PathBuf>,

    /// How to read INPUT [default: by its extension]
    #[arg(short, long, value_name = "READER")]
    pub(super) from: Option<InputKind>,

    #[command(flatten)]
    pub(super) json: JsonOptions,

    /// Keep a recording's body files once they are stored
    #[arg(short, long)]
    pub(super) keep_files: bool,

    /// Give an agent a memory: add hooks and an MCP server to its settings; all: each one found here
    #[arg(long, value_name = "AGENT", group = "request", help_heading = "Agents")]
    pub(super) install: Option<AgentOrAll>,

    /// With --install, also register the MCP server of the lab notebook
    #[arg(long, help_heading = "Agents")]
    pub(super) notebook: bool,

    /// Take out what --install added, and keep the memory
    #[arg(long, value_name = "AGENT", group = "request", help_heading = "Agents")]
    pub(super) uninstall: Option<AgentOrAll>,

    /// Install or uninstall without asking
    #[arg(short, long, help_heading = "Agents")]
    pub(super) yes: bool,

    /// As a hook: store what is new, read the hook's input, and print context for the model
    #[arg(long, value_name = "AGENT", group = "request", help_heading = "Agents")]
    pub(super) add_context: Option<AgentChoice>,

    /// As a hook after an answer: read the hook's input, and store all that is new
    #[arg(long, value_name = "AGENT", group = "request", help_heading = "Agents")]
    pub(super) hook: Option<AgentChoice>,

    #[command(flatten)]
    pub(super) bank_request: BankRequestArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// See the conversations, files, facts and notebook in a browser
    View(ViewArgs),
    /// Find the best passages of earlier conversations, and facts
    Search(SearchArgs),
    /// Print a conversation
    Show(ShowArgs),
    /// List the conversations of a project, the latest first
    Sessions(SessionsArgs),
    /// Print one page for whoever carries on from a conversation
    Handoff(HandoffArgs),
    /// Add up tokens by day, model, project or agent
    Usage(UsageArgs),
    /// List the conversations that changed a file, with what was asked and how it ended
    Blame(BlameArgs),
    /// Find where an error was met, and what overcame it
    Fix(FixArgs),
    /// List the commands with some words that have succeeded, the most used first
    How(HowArgs),
    /// Record, correct and read facts
    Fact(FactArgs),
    /// List the projects and their paths, or say that one has moved
    Project(ProjectArgs),
    Note(NoteArgs),
    /// Delete a conversation, or all of a project, for good
    Forget(ForgetArgs),
    /// Keep the conversations of a folder out of the memory, or list such folders
    Ignore(IgnoreArgs),
    /// Store the conversations that agents have kept themselves
    Import(ImportArgs),
    /// Copy the memory to a folder, or what is new in it
    Backup(FolderArgs),
    /// Add what a backup or another memory home has; into an empty memory, that is a restore
    Merge(MergeArgs),
    /// Keep one memory on several machines, through a folder that they share
    Sync(SyncArgs),
    /// What a write starts, to bring the automatic copies of a home up to date
    #[command(hide = true)]
    CopyDue {
        home: PathBuf,
    },
    /// What a hook starts now and then, to store the conversations that no hook has stored
    #[command(hide = true)]
    Sweep(SweepArgs),
    /// Only parse and validate INPUT, and count its values. It is for the benchmark, and may change
    #[command(hide = true)]
    BenchmarkFloor(TableInputArgs),
    /// Turn search by meaning on or off, or say how it stands
    Meaning(MeaningArgs),
    /// Say whether memory is being kept; exit 1 if something needs doing
    Status(StatusArgs),
    /// Print each recorded request of a conversation, whole, as JSON Lines
    Requests(RequestsArgs),
    /// Serve the memory to a model, over MCP on standard input and output
    Mcp(McpArgs),
    /// Turn any JSON, or the memory, into tables for analysis: SQLite, Parquet, xlsx or CSV
    Tables(TablesArgs),
    /// Write the sheets of a JSON file or a bank, which follow its schema, in those formats
    Export(ExportArgs),
    /// Print the schema that would be used, inferred if need be
    Schema(TableInputArgs),
    /// Print an input's values as JSON Lines, exactly as they were stored
    Rebuild(RebuildArgs),
    /// Check the structure, counts and checksums of the memory, or of a bank
    Verify(VerifyArgs),
    /// Mend what `verify` finds in the memory, from its copies and the agents' own files
    Repair(RepairArgs),
    /// Print the completions for a shell
    Completions(CompletionsArgs),
    /// Print the manual page
    Man,
}
