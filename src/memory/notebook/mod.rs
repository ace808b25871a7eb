//! The lab notebook: questions, attempts that are committed to before their data, and what has been
//! ruled out. `docs/notebook.md` has the rules with their reasons.
//!
//! Everything is an event in the journal `notebook.mtsv`. `core` has the rules and `views` the
//! answers, and neither does input or output: they ask for events through a trait, which `cache`
//! implements. `tools` lists the requests, and `service` carries them out. `git` reads the state of
//! the code, and `exchange` moves a project through a file. `recall` answers `search` and the start
//! context, for the projects that `folders` finds, and `said` looks for the user's quoted words.
//! `browse` answers the viewer.

mod browse;
mod cache;
mod core;
mod exchange;
mod folders;
mod git;
mod recall;
mod said;
mod service;
pub(crate) mod tools;
mod views;
mod write;

use std::path::{Path, PathBuf};

pub(in crate::memory) use self::core::Book;
pub(crate) use self::core::Refusal;
pub(in crate::memory) use self::core::event::{Event, Kind};
pub(in crate::memory) use self::core::lookup::Filter;
pub(in crate::memory) use self::core::record::{Record, Standing};
pub(crate) use browse::ProjectDigest;
pub(crate) use recall::Digest;
pub(in crate::memory) use recall::{FoundNote, Overview};
pub(crate) use service::{Answer, Caller};
pub(crate) use views::tree;

/// The name under which its MCP server is registered.
pub(crate) const SERVER: &str = "living-memory-notebook";
/// All events are in one scope, since a rule may concern two projects.
const SCOPE: &str = "events";

pub(in crate::memory) fn bank_in(home: &Path) -> PathBuf {
    home.join("notebook.mtsv")
}
