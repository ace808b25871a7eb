//! What to do about each error.
//!
//! The lower layers say where a fault is and what caused it. Only the command knows its own flags
//! and subcommands, so the advice is worded here, in one file for each layer. What the library has to
//! say too is in [`crate::wording`].

mod bank;
mod copies;
mod damage;
mod meaning;
mod memory;
mod tables;

use super::error::Error;
pub(super) use crate::wording::Advice;
pub(super) use memory::for_model;

impl Advice for Error {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::File(error) => return error.advice(),
            Self::Input(error) => return error.advice(),
            Self::Pile(error) => return error.advice(),
            Self::Bank(error) => return error.advice(),
            Self::Tables(error) => return error.advice(),
            Self::Output(error) => return error.advice(),
            Self::Memory(error) => return error.advice(),
            Self::NotRecorded { cause, .. } => return cause.advice(),
            Self::IgnoreOfFile(_) => "name the folder that it is in",
            Self::ImportOfFile(_) => {
                "name the folder that it is in, or copy it into an empty one to import it alone"
            }
            Self::NotIgnored(_) => "`living-memory ignore` lists them",
            Self::NotARecording(_) => "use `living-memory rebuild`",
            Self::Usage(_) => "see `living-memory --help`",
            Self::NoTerminal => "add --yes to go ahead",
            Self::NoAgentFound => "name one, which `living-memory --help` lists",
            Self::UnrecognisedHistory(_) => {
                "name the folder that holds them, or say whose they are with --agent"
            }
            Self::NeedsFolder { .. } => "name one",
            Self::OutputIsInput(_) | Self::NotAPage(_) => "name another",
            Self::Port { .. } => "choose another with --port, or any that is free with --port=0",
            Self::SeveralSchemas(_) => "name one with --input",
            Self::NoCopy(_) => "name a backup, another home, or the folder of `sync`",
            Self::RepairWaits { .. } => {
                "name a good copy with --from, or accept the loss with --yes"
            }
            Self::Reported
            | Self::ReportedUsage
            | Self::SkippedInputs { .. }
            | Self::Mcp(_)
            | Self::BadTime { .. }
            | Self::Schema { .. }
            | Self::SkippedFaults { .. }
            | Self::SkippedLines { .. }
            | Self::EmptyBank(_)
            | Self::Unsound { .. } => return None,
        };
        Some(advice.into())
    }
}
