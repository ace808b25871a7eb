//! The arguments of the subcommands that work on the memory home.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::memory::time::When;
use crate::memory::turn;

#[derive(Args)]
pub(crate) struct Scope {
    /// Another project than the current folder's; it need not exist any more
    #[arg(long, value_name = "DIR", conflicts_with = "all")]
    pub(crate) project: Option<PathBuf>,
    /// All projects, and the conversations whose project is unknown
    #[arg(long)]
    pub(crate) all: bool,
}

#[derive(Args)]
pub(crate) struct Search {
    /// Words or a question; "a phrase" in double quotes must match
    #[arg(required = true, allow_negative_numbers = true)]
    pub(crate) query: Vec<String>,
    #[command(flatten)]
    pub(crate) scope: Scope,
    /// From this day or time on
    #[arg(long, value_name = "DATE", value_parser = When::parse)]
    pub(crate) since: Option<When>,
    /// Up to and including this day or time
    #[arg(long, value_name = "DATE", value_parser = When::parse)]
    pub(crate) until: Option<When>,
    /// Only turns of this role, or only facts
    #[arg(long, value_parser = ["user", "assistant", "tool", "fact"])]
    pub(crate) role: Option<String>,
    /// How many hits at most
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub(crate) limit: usize,
    /// One JSON object per line
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Show {
    /// The conversation's id, or a start of it that no other has
    pub(crate) session: String,
    /// Only these turns, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = turn::numbers)]
    pub(crate) turns: Option<Range<usize>>,
    /// One JSON object per turn
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Forget {
    /// The conversation's id, or a start of it that no other has
    #[arg(required_unless_present = "project", conflicts_with = "project")]
    pub(crate) session: Option<String>,
    /// All the conversations and facts of this project
    #[arg(long, value_name = "DIR")]
    pub(crate) project: Option<PathBuf>,
    /// Do not ask first
    #[arg(short, long)]
    pub(crate) yes: bool,
    /// One JSON object
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Facts {
    #[command(subcommand)]
    pub(crate) command: FactCommand,
    /// Whose facts [default: your user name]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) owner: Option<String>,
    /// Another project than the current folder's
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) project: Option<PathBuf>,
    /// The facts that hold in all projects
    #[arg(long, global = true)]
    pub(crate) everywhere: bool,
    /// One JSON object per line
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

// Times are read later, so that one that cannot be read is refused input and no usage error.
#[derive(Subcommand)]
pub(crate) enum FactCommand {
    /// Write the next revision of a fact
    Set {
        key: String,
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// Who or what said so
        #[arg(long, value_name = "TEXT")]
        source: String,
        /// When it became true: a date such as 2026-04-03, or an RFC 3339 time [default: now]
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
        /// When it must be checked again: a date, a time, or a span such as 30d
        #[arg(long, value_name = "WHEN")]
        until: Option<String>,
        /// The revision that you have read; 0 for a new fact
        #[arg(long, value_name = "N", default_value_t = 0)]
        expect: u64,
    },
    /// End a fact, as a revision
    Retire {
        key: String,
        /// The revision that you have read
        #[arg(long, value_name = "N")]
        expect: u64,
        /// Who or what said so
        #[arg(long, value_name = "TEXT")]
        source: String,
        /// The fact that replaces it
        #[arg(long, value_name = "KEY")]
        by: Option<String>,
        /// When it ended [default: now]
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
    },
    /// Print what holds of one fact
    Get {
        key: String,
        /// What held then
        #[arg(long, value_name = "WHEN")]
        as_of: Option<String>,
    },
    /// Print the facts that are not retired, with those for all projects
    List {
        /// What held then
        #[arg(long, value_name = "WHEN")]
        as_of: Option<String>,
    },
    /// Print every revision of a fact, oldest first
    History { key: String },
}
