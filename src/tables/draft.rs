//! Writing OUTPUT whole or not at all. It is made in a hidden folder beside its place, and renamed.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Destination, Kind};
use super::{Error, Result};
use crate::bank::Bank;
use crate::files::Context;
use crate::files::canonical;
use crate::files::entries;

const PREFIX: &str = ".living-memory-export-";

pub(super) struct Draft<'a> {
    folder: TempDir,
    /// Held while the export runs, which tells its folder from one that a killed export left.
    _lock: File,
    destination: &'a Destination<'a>,
    /// OUTPUT, with its links resolved.
    target: PathBuf,
}

/// The tables in a folder, each by its name and with whether it has a parent.
fn tables(folder: &Path) -> Vec<(String, bool)> {
    let table = |entry: fs::DirEntry| {
        let name = entry.file_name().to_str()?.strip_suffix(".csv")?.to_owned();
        let mut head = Vec::new();
        entry
            .file_type()
            .ok()
            .filter(|it| it.is_file())
            .and_then(|_| File::open(entry.path()).ok())?
            .take(64)
            .read_to_end(&mut head)
            .ok()?;
        let rest = head.strip_prefix(b"_input,").unwrap_or(&head).strip_prefix(b"_input value")?;
        Some((name, rest.starts_with(b",_instance,_parent,")))
    };
    entries(folder).filter_map(table).collect()
}

/// The child tables in `target` that an earlier export of the same values wrote and `draft` lacks.
/// They would join to the wrong rows.
fn stale(draft: &Path, target: &Path) -> Vec<PathBuf> {
    let (new, old) = (tables(draft), tables(target));
    let is_new = |name: &String| new.iter().any(|it| it.0 == *name);
    let roots = || old.iter().filter(|it| !it.1).map(|it| &it.0);
    let is_stale = |name: &String| match roots()
        .filter(|root| name.starts_with(&format!("{root}.")))
        .max_by_key(|it| it.len())
    {
        Some(root) => is_new(root),
        None => roots().all(is_new),
    };
    old.iter()
        .filter(|(name, is_child)| *is_child && !is_new(name) && is_stale(name))
        .map(|it| target.join(format!("{}.csv", it.0)))
        .collect()
}

impl Destination<'_> {
    /// Refuses to replace what may not be replaced.
    pub(crate) fn check(&self) -> Result {
        let target = canonical(self.path);
        if target.ancestors().any(Bank::was_stored_at) {
            return Err(Error::InsideBank(self.path.into()));
        }
        target
            .parent()
            .map_or(Ok(()), |around| around.read_dir().map(drop).context("write into", around))?;
        let Ok(held) = self.path.metadata() else { return Ok(()) };
        let refusal = match self.kind {
            Kind::Sqlite if !held.is_file() => Error::NotAFile,
            Kind::Csv { .. } if !held.is_dir() => Error::NotAFolder,

            Kind::Csv { .. } if entries(self.path).next().is_none() => return Ok(()),
            _ if self.force => return Ok(()),
            _ => Error::Exists,
        };
        Err(refusal(self.path.into()))
    }
}

impl<'a> Draft<'a> {
    pub(super) fn beside(destination: &'a Destination<'a>) -> Result<Self> {
        let target = canonical(destination.path);
        let around = target.parent().unwrap_or(&target);
        for left in entries(around)
            .filter(|it| it.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()))
        {
            // An export has the lock before it writes anything.
            let lock = File::open(left.path())
                .ok()
                .filter(|it| entries(&left.path()).next().is_some() && it.try_lock().is_ok());
            let _ = lock.map(|_held| fs::remove_dir_all(left.path()));
        }
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(around);
        // The error would name the hidden folder, which the user did not.
        let folder = folder
            .map_err(|error| io::Error::from(error.kind()))
            .context("write", destination.path)?;
        let lock = File::open(folder.path()).context("write", destination.path)?;
        let _ = lock.lock();
        Ok(Self { folder, _lock: lock, destination, target })
    }

    /// The file or folder to make.
    pub(super) fn path(&self) -> PathBuf {
        self.folder.path().join("draft")
    }

    pub(super) fn publish(self) -> Result {
        self.destination.check()?;
        Ok(self.rename().context("write", self.destination.path)?)
    }

    fn rename(&self) -> io::Result<()> {
        let (draft, target) = (self.path(), &self.target);
        if self.destination.kind == Kind::Sqlite {
            fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
            File::open(&draft)?.sync_all()?;
            // SQLite would apply the log of the file that is replaced to the new one.
            for suffix in ["-wal", "-shm", "-journal"] {
                let mut log = target.clone();
                log.as_mut_os_string().push(suffix);
                let _ = fs::remove_file(log);
            }
            return fs::rename(&draft, target);
        }
        if !target.exists() {
            fs::set_permissions(&draft, Permissions::from_mode(0o700))?;
            return fs::rename(&draft, target);
        }
        if entries(&draft).any(|file| target.join(file.file_name()).is_dir()) {
            return Err(io::Error::other("a folder in it has the name of a table"));
        }
        let stale = stale(&draft, target);
        entries(&draft)
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|file| fs::rename(file.path(), target.join(file.file_name())))?;
        stale.iter().try_for_each(fs::remove_file)
    }
}
