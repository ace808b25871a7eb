//! The readers of sources. Adding one is a folder and a line here.

pub(crate) mod json;

use std::path::Path;

use json::Syntax;

/// What a source is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Reader {
    /// One JSON value per line (.jsonl, .ndjson)
    Jsonl,
    /// JSON texts laid out in any way, or the elements of one array (.json)
    Json,
}

impl Reader {
    /// The reader that `path` asks for by its name.
    pub(crate) fn detect(path: &Path) -> Option<Self> {
        Some(match json::syntax_of(path)? {
            Syntax::Lines => Self::Jsonl,
            _ => Self::Json,
        })
    }
}

/// The schema of an input.
pub(crate) fn layout_of(
    input: &crate::bank::Input,
) -> crate::failure::Outcome<crate::bank::Layout> {
    input
        .layout()?
        .ok_or_else(|| crate::failure::Failure::at(input.folder.display(), "it has no schema"))
}
