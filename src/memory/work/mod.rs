//! What the calls in past conversations tell of the work: who changed a file (`blame`), how an
//! error was overcome (`fix`), and which commands succeed (`how`).
//!
//! `error_lines` and `neutral` say when two outputs show the same error, and `command_line` when
//! two commands do the same. `run` judges one command with them, and `remedy` what followed it.
//! `occurrence` puts those together, for `fix` and for the hook's `precedent`.

pub(crate) mod blame;
pub(crate) mod changed;
pub(super) mod command_line;
mod error_lines;
mod explanation;
pub(crate) mod fix;
pub(crate) mod how;
mod neutral;
pub(crate) mod occurrence;
pub(crate) mod paths;
pub(super) mod precedent;
pub(crate) mod remedy;
pub(super) mod run;
pub(crate) mod story;
#[cfg(test)]
mod tests;
