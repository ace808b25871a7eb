//! What several agents have in common, because their makers followed each other.

pub(super) mod edits;
pub(super) mod hooks;
pub(super) mod patch;
pub(super) mod setup;
pub(super) mod text;
