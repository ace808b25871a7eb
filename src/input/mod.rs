//! JSON and JSON Lines files.
//!
//! `decode` turns a file's bytes into UTF-8, `split` finds the values in them, and a [`Stream`]
//! hands those out in batches. For a bank, a [`JsonFile`] finds what is new in a file, and a
//! [`Pipe`] gathers standard input.

mod decode;
mod file;
mod origin;
mod pipe;
mod split;
mod stream;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::failure::{Context, Outcome};
use decode::decoded;
pub(crate) use file::JsonFile;
pub(crate) use origin::Origin;
pub(crate) use pipe::Pipe;
pub(crate) use split::Syntax;
pub(crate) use stream::Stream;

/// `path` without a last `.gz`.
fn unzipped(path: &Path) -> PathBuf {
    let zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    if zipped { path.with_extension("") } else { path.to_owned() }
}

pub(crate) fn syntax_of(path: &Path) -> Option<Syntax> {
    match unzipped(path).extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "jsonl" | "ndjson" => Some(Syntax::Lines),
        "json" => Some(Syntax::Unknown),
        _ => None,
    }
}

/// The file's name without its extensions.
pub(crate) fn stem(path: &Path) -> String {
    unzipped(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path beside `path` with its stem and `extension`.
pub(crate) fn sibling(path: &Path, extension: &str) -> PathBuf {
    unzipped(path).with_extension(extension)
}

/// All of a small file, as UTF-8.
pub(crate) fn read_whole(path: &Path) -> Outcome<Vec<u8>> {
    let mut text = Vec::new();
    let file = File::open(path).and_then(decoded).context("read", path)?;
    file.take(crate::json::MAX_BYTES as u64 + 1).read_to_end(&mut text).context("read", path)?;
    Ok(text)
}
