//! `requests`: prints each recorded request of a conversation, whole.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use super::error::{Error, Result};
use crate::bank::Bank;
use crate::integrations::agents::{AGENTS, schema_of};
use crate::memory::env::Env;
use crate::memory::sessions::{self, SessionId};
use crate::memory::status;

#[derive(clap::Args)]
pub(super) struct RequestsArgs {
    /// The conversation's id, or a start of it that no other has
    session: String,
    /// Another bank than the installed one
    #[arg(long, value_name = "DIR")]
    bank: Option<PathBuf>,
}

pub(super) fn run(args: RequestsArgs) -> Result {
    let recordings = status::recording_banks(&Env::of_this_process()?, AGENTS);
    let usual = &recordings[0];
    let bank = Bank::open_existing(args.bank.as_ref().unwrap_or(&usual.bank.root))?;
    let input = bank.input(&input_name(&bank, usual.agent.id(), &args.session)?)?;
    let schema = schema_of(&input)?;
    let reader = recordings
        .iter()
        .map(|source| source.reader)
        .find(|reader| reader.schema().is_same(&schema));
    let Some(recording) = reader.and_then(|reader| reader.recording()) else {
        return Err(Error::NotARecording(bank.root));
    };
    Ok(recording.write_requests(&input, &mut BufWriter::new(io::stdout().lock()))?)
}

/// The input that `typed` names, by its own name or by its conversation's id.
fn input_name(bank: &Bank, agent: &str, typed: &str) -> Result<String> {
    let mut names = bank.names()?;
    if names.iter().any(|name| name == typed) {
        return Ok(typed.into());
    }
    let id_of =
        |name: &String| SessionId { agent: agent.into(), key: sessions::key_of_input(name) };
    let ids: Vec<_> = names.iter().map(id_of).collect();
    let chosen = sessions::choose(typed, &ids)
        .map_err(|cause| Error::NotRecorded { bank: bank.root.clone(), cause: cause.into() })?;
    Ok(names.swap_remove(ids.iter().position(|id| id == chosen).unwrap_or_default()))
}
