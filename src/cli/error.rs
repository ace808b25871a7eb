//! What stops the command. `advice` adds what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use crate::convert::batches::count_lines;
use crate::files::{FileError, cause_of};
use crate::input::{Location, pile};
use crate::integrations::mcp::ServeError;
use crate::wording::plural::counted;
use crate::{bank, input, memory, tables};

pub(super) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    /// The arguments make no sense together. The exit status is 2.
    #[error("{0}")]
    Usage(String),
    /// The command has printed what is wrong already, so only its exit status is left to give.
    #[error("something needs doing")]
    Reported,
    /// Likewise, for a usage error.
    #[error("the arguments are wrong")]
    ReportedUsage,
    #[error("standard output: cannot write: {}", cause_of(.0))]
    Output(io::Error),
    #[error("there is no terminal to ask on, and nothing was changed")]
    NoTerminal,
    #[error("no agent was found on this machine, and nothing was changed")]
    NoAgentFound,
    #[error("{}: no agent's conversations were recognised in it", .0.display())]
    UnrecognisedHistory(PathBuf),
    #[error("{}: it is a file, and conversations are imported by the folder", .0.display())]
    ImportOfFile(PathBuf),

    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error(transparent)]
    Pile(#[from] pile::Error),
    #[error(transparent)]
    Bank(#[from] bank::Error),
    #[error(transparent)]
    Tables(#[from] tables::Error),
    #[error(transparent)]
    Memory(#[from] memory::Error),
    #[error(transparent)]
    Mcp(#[from] ServeError),

    #[error("port {port}: cannot listen: {}", cause_of(cause))]
    Port { port: u16, cause: io::Error },
    #[error("{}: it exists, and is no .html file", .0.display())]
    NotAPage(PathBuf),

    /// `why` already says how to write a time.
    #[error("{option}: {why}")]
    BadTime { option: &'static str, why: String },
    #[error("{}: it is not among the ignored folders", .0.display())]
    NotIgnored(PathBuf),
    #[error("{}: it is a file, and only a folder can be ignored", .0.display())]
    IgnoreOfFile(PathBuf),
    #[error("{}: {cause}", bank.display())]
    NotRecorded { bank: PathBuf, cause: Box<memory::Error> },
    #[error("{}: it is not the bank of a recording", .0.display())]
    NotARecording(PathBuf),

    /// A schema's file was refused.
    #[error("{location}: {cause}")]
    Schema { location: Location, cause: crate::Error },
    #[error("{label}: skipped {} for not being JSON; all else was taken", counted(*lines, "line"))]
    SkippedLines { label: String, lines: u64 },
    #[error("skipped what was faulty in {}; all else was taken", counted(*faults, "place"))]
    SkippedFaults { faults: u64 },
    #[error("{}: {reader} reads a folder", path.display())]
    NeedsFolder { path: PathBuf, reader: &'static str },
    #[error("{}: it is INPUT itself", .0.display())]
    OutputIsInput(PathBuf),
    #[error("{}: the bank is empty", .0.display())]
    EmptyBank(PathBuf),
    #[error("{}: its inputs have several schemas", .0.display())]
    SeveralSchemas(PathBuf),
    #[error("{}: skipped {} for being damaged; all else was taken", root.display(), counted(*inputs, "input"))]
    SkippedInputs { root: PathBuf, inputs: u64 },
    #[error("{}: it holds no memory home, and nothing was changed", .0.display())]
    NoCopy(PathBuf),
    /// `repair` has said what each of them would lose.
    #[error("{} left damaged", counted(*inputs, "input"))]
    RepairWaits { inputs: u64 },
    /// `verify` has found damage, and has named each damaged file.
    #[error("{}: {} found; nothing was changed", root.display(), counted(*faults, "fault"))]
    Unsound { root: PathBuf, faults: u64 },
}

impl Error {
    /// The refusal of the schema whose `text` is in the file at `path`.
    pub(super) fn of_schema(path: &Path, text: &[u8], cause: crate::Error) -> Self {
        let line = count_lines(&text[..cause.offset()]) + 1;
        Self::Schema { location: Location { label: path.display().to_string(), line }, cause }
    }

    /// Whether whatever reads standard output has merely seen enough, as `head` does.
    pub(super) fn is_closed_output(&self) -> bool {
        match self {
            Self::Output(error)
            | Self::Tables(tables::Error::Output(error))
            | Self::Bank(bank::Error::Output(error))
            | Self::Memory(memory::Error::Bank(bank::Error::Output(error))) => {
                error.kind() == io::ErrorKind::BrokenPipe
            }
            _ => false,
        }
    }
}

/// Fails with a usage error.
pub(super) fn usage<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Usage(message.into()))
}
