//! How the latest store into each bank ended. Nobody sees what a hook prints, so a failure is kept
//! for `status` and for the next conversation's context.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::files::{self, Context, Durability, FileError};
use crate::memory::env::Env;
use crate::memory::{Error, id_of, time};

/// The size of the test write. It is several blocks, as the smallest commit is.
const PROBE_BYTES: usize = 32 << 10;

/// The note is in the cache, since the bank may be the very thing that cannot be written.
fn note_of(env: &Env, bank: &Path) -> PathBuf {
    env.cache.join(format!("failure-{}", id_of(bank)))
}

pub(super) fn note(env: &Env, bank: &Path, failure: &Error) {
    let path = note_of(env, bank);
    let text = format!("{}: {failure}", time::minute(time::now()));
    // A full disk has no block for the text, but nearly always has room for an empty file.
    let noted = files::replace(&path, text.as_bytes(), Durability::Cache)
        .or_else(|_| files::replace(&path, b"", Durability::Cache));
    if let Err(error) = noted {
        log::warn!("the failure could not be noted: {error}");
    }
}

pub(super) fn clear(env: &Env, bank: &Path) {
    if let Err(error) = files::remove(&note_of(env, bank)) {
        log::warn!("{error}");
    }
}

/// When and why the latest store into `bank` failed, if it did.
pub(in crate::memory) fn last(env: &Env, bank: &Path) -> Option<String> {
    let text = fs::read_to_string(note_of(env, bank)).ok()?;
    if text.is_empty() {
        return Some("and there was no space left on the disk even to note why".into());
    }
    Some(text)
}

/// Tries a small write where `bank` is, or would be. This finds a disk that is too full for a
/// failure to have been noted at all. The file has no name, so nothing is left behind.
pub(in crate::memory) fn probe(bank: &Path) -> Result<(), FileError> {
    let folder = bank.ancestors().find(|folder| folder.is_dir()).unwrap_or(bank);
    let write = || tempfile::tempfile_in(folder)?.write_all(&[b'\n'; PROBE_BYTES]);
    write().context("write", folder)
}
