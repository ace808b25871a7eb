//! Removing body files. Only files in the recording's own folder go, and only for the one bank
//! that the recording belongs to.

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::reading::{READ_COUNT, Reading, files_named_by};
use super::unindexed;
use crate::bank::{self, Writer};
use crate::files::{self, Context, Durability, FileError, canonical};
use crate::memory::store::run::StoreReport;
use crate::memory::{env, sessions};

/// The file in a recording that names the bank it belongs to.
const OWNER: &str = ".bank";

fn owner(folder: &Path) -> Option<PathBuf> {
    env::read_path(&folder.join(OWNER))
}

/// Whether the recording in `folder` belongs to `bank`, or to no bank yet.
pub(super) fn is_owned_by(folder: &Path, bank: &Path) -> bool {
    owner(folder).is_none_or(|owner| canonical(&owner) == canonical(bank))
}

/// Makes the recording belong to `bank`. A new bank is told how far the one before it had read, or
/// it would wait for the files which that one removed.
pub(super) fn assign(folder: &Path, bank: &Path) -> Result<(), FileError> {
    if !bank.join(READ_COUNT).exists()
        && let Some(earlier) = owner(folder)
        && let Ok(count) = fs::read(earlier.join(READ_COUNT))
    {
        files::replace(&bank.join(READ_COUNT), &count, Durability::Synced)?;
    }
    env::write_path(&folder.join(OWNER), &canonical(bank), Durability::Synced)
}

/// Makes a recording that has no owner belong to `bank`. If two banks try at once, the first wins.
fn claim(folder: &Path, bank: &Path) -> Result<(), FileError> {
    let path = folder.join(OWNER);
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&[canonical(bank).as_os_str().as_bytes(), b"\n"].concat())?;
        files::sync(draft.as_file())?;
        match draft.persist_noclobber(&path) {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    };
    write().context("write", &path)
}

/// Removes body files for one run of storing, if the recording belongs to its bank.
pub(super) struct Remover<'a> {
    folder: &'a Path,
    bank: PathBuf,
    /// Whether the recording belongs to the bank, once that has been asked.
    is_owner: Option<bool>,
}

impl<'a> Remover<'a> {
    pub(super) fn new(folder: &'a Path, bank: &Path) -> Self {
        Self { folder, bank: bank.into(), is_owner: None }
    }

    pub(super) fn remove(&mut self, file: &str, report: &mut StoreReport) {
        if self.is_owner.is_none() {
            let claimed = self.claim_recording();
            self.is_owner = Some(claimed.is_ok());
            report.notices.extend(claimed.err());
        }
        if self.is_owner == Some(true)
            && let Err(error) = files::remove(&self.folder.join(file))
        {
            report.fail(error);
        }
    }

    /// Fails with a notice that says why the files are kept.
    fn claim_recording(&self) -> Result<(), String> {
        if owner(self.folder).is_none() {
            claim(self.folder, &self.bank)
                .map_err(|error| format!("{error}; the body files are kept"))?;
        }
        match owner(self.folder) {
            Some(owner) if !is_owned_by(self.folder, &self.bank) => Err(format!(
                "{}: the body files are kept, as with -k, since the recording belongs to the bank {}; \
                 to change that, delete its {OWNER}",
                self.folder.display(),
                owner.display()
            )),
            _ => Ok(()),
        }
    }
}

/// Removes the body files of the sessions with these `keys`, and their pending lines.
pub(super) fn remove_sessions(
    writer: &Writer,
    usual_folder: &Path,
    keys: &[String],
) -> bank::Result {
    let saved = writer.reading::<Reading>()?;
    let folder = saved.as_ref().map_or(usual_folder.into(), |saved| PathBuf::from(&saved.folder));
    if !is_owned_by(&folder, &writer.root) {
        return Ok(());
    }
    let is_removed = |session: &str| keys.contains(&sessions::key(session));
    let mut reading = saved.unwrap_or_default();
    let lines = reading.all_lines(&folder)?;
    let needed = files_named_by(lines.iter().filter(|line| !is_removed(&line.session)), &folder);
    let named = files_named_by(&lines, &folder);
    let unindexed = unindexed::files_of_sessions(&folder, &named, is_removed);
    for file in named.difference(&needed).copied().chain(unindexed.iter().map(String::as_str)) {
        files::remove(&folder.join(file))?;
    }

    let pending_before = reading.pending.len();
    reading.pending.retain(|pending| !pending.line().is_some_and(|line| is_removed(&line.session)));
    if reading.pending.len() < pending_before { writer.save_reading(&reading) } else { Ok(()) }
}
