//! What a path on the command line stands for.

use std::path::Path;

use super::error::{Result, usage};
use crate::bank::Bank;
use crate::files::Context;
use crate::integrations::Reader;

/// Whether `path` stands for standard input or output.
pub(super) fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// The reader that `--from` names, or else the one that `input` calls for.
pub(super) fn reader(input: &Path, from: Option<Reader>) -> Result<Reader> {
    if let Some(reader) = from {
        return Ok(reader);
    }
    if is_dash(input) {
        return Ok(Reader::Jsonl);
    }
    if let Some(reader) = Reader::detect(input) {
        return Ok(reader);
    }
    input.metadata().context("read", input)?;
    if Bank::is_at(input) {
        return usage(format!(
            "{}: it is a bank; ask it something, such as --names",
            input.display()
        ));
    }
    usage(format!("{}: nothing says how to read it; use --from", input.display()))
}
