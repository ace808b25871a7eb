//! The words that the command and the library share: advice on input that cannot be read, and
//! notices of tables.

mod files;
mod input;
pub(crate) mod notices;
mod pile;
pub(crate) mod plural;

use std::fmt::Display;

/// An error for which there may be advice.
pub(crate) trait Advice: Display {
    /// Says what the person can do, as a clause in lower case without a full stop.
    fn advice(&self) -> Option<String>;

    /// Gives the whole message: the place, the cause, and what to do.
    fn with_advice(&self) -> String {
        match self.advice() {
            Some(advice) => format!("{self}; {advice}"),
            None => self.to_string(),
        }
    }
}

/// Who has asked for tables. The two spell their options differently.
#[derive(Clone, Copy)]
pub(crate) enum Caller {
    Command,
    Library,
}

impl Caller {
    /// Spells the option whose flag is `--NAME`.
    pub(crate) fn option(self, name: &str) -> String {
        match self {
            Self::Command => format!("--{name}"),
            Self::Library => name.replace('-', "_"),
        }
    }
}
