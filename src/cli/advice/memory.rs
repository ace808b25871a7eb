//! What to do about a request that the memory cannot answer.

use super::Advice;
use crate::memory::index::Warning;
use crate::memory::{Error, FactError};

impl Advice for Error {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::Bank(error) => return error.advice(),
            Self::Meaning(error) => return error.advice(),
            Self::Copy(error) => return error.advice(),
            Self::FactRefused { cause, .. } => return cause.advice(),
            // A refusal says itself which call would be right.
            Self::Notebook(_) => return None,
            Self::NoHomeFolder => "set it to your home folder",
            Self::NewerHome { .. } => "upgrade living-memory",
            Self::NoSuchSession { .. } => "`living-memory sessions --all` lists them",
            Self::AmbiguousSession { .. } => "give more of the id",
            Self::EmptyOwner => "name somebody with --owner, or leave it out to mean yourself",
            Self::EmptyFactField("value") => "to end a fact, retire it",
            Self::EmptyFactField("source") => "say who or what said so",
            Self::EmptyFactField(_) => "name the fact, such as deploy.day",
            Self::NotAHookEvent(_) => {
                "--add-context is for a hook, which is given a JSON object there"
            }
            Self::HookStopped(_) => "please report this",
            Self::UnreadableSettings { .. } | Self::MisshapenSettings { .. } => {
                "correct the file, and run this again"
            }
            Self::PathNotUtf8(_) => "use another folder",
            Self::HalfForgotten => "`living-memory sessions`, or any store, finishes it",
            Self::DamagedForgetting(_) => "run `living-memory repair`, and forget again",
            Self::ProjectIsLink { target, .. } => {
                return Some(format!(
                    "to forget the project that it leads to, name {target} itself"
                ));
            }
            Self::UnusableIndex { .. } => "delete its folder, or make that writable",
        };
        Some(advice.into())
    }
}

impl Advice for FactError {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::SinceInFuture(_) => "set the fact once it is true",
            Self::SinceBeforePrevious { .. } => "give that time or a later one",
            Self::NeverSet => "check the key",
            Self::UntilTooFar => "give an earlier one",
            Self::UntilNotAfterSince { .. } => "give a later until or an earlier since",
            Self::WrongRevision { current, .. } => {
                return Some(format!(
                    "read the fact, and if it should still change, give --expect={current}"
                ));
            }
        };
        Some(advice.into())
    }
}

impl Advice for Warning {
    fn advice(&self) -> Option<String> {
        match self {
            Self::BankLeftOut(error)
            | Self::SessionLeftOut(error)
            | Self::PartLeftOut(error)
            | Self::FactsLeftOut(error)
            | Self::NotebookLeftOut(error)
            | Self::MeaningLeftOut(error)
            | Self::IndexUnusable(error) => error.advice(),
            Self::IndexRebuilt(_) => None,
        }
    }
}

/// The whole message for a model, which has tools and their arguments in place of flags.
pub(in crate::cli) fn for_model(error: &Error) -> String {
    match error {
        Error::NoSuchSession { .. } => format!("{error}; `search` gives the ids of this project's"),
        Error::FactRefused { cause: FactError::WrongRevision { current, .. }, .. } => {
            format!("{error}; read the fact, and if it should still change, give expect {current}")
        }
        _ => error.with_advice(),
    }
}
