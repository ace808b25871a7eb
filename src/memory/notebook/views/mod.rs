//! What the notebook answers, each within its budget and with no input or output.
//!
//! `lines` words one record, and `budget` fits lines into a number of bytes. `trunk`, `path` and `lists`
//! are text. `open` and `matches` are JSON, and `paging` cuts the former into pages. `tree` is for
//! a drawing, and has no budget.

pub(super) mod budget;
pub(super) mod lines;
pub(super) mod lists;
mod map;
pub(super) mod matches;
pub(super) mod open;
mod paging;
pub(super) mod path;
mod tally;
pub(crate) mod tree;
pub(super) mod trunk;

/// No answer has more bytes. Clients cut or put aside one that is much larger.
pub(super) const LARGEST_ANSWER: usize = 28_000;
/// A path that has more bytes becomes a map within them.
const LARGEST_PATH: usize = 6_000;
