//! Writing OUTPUT whole or not at all. It is made in a hidden folder beside its place, and renamed.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Destination, Kind};
use crate::bank::Bank;
use crate::failure::{Doing, Failure, Outcome};
use crate::memory::project::canonical;

const PREFIX: &str = ".living-memory-export-";

pub(super) struct Draft<'a> {
    folder: TempDir,
    /// Held while the export runs, which tells its folder from one that a killed export left.
    _lock: File,
    destination: &'a Destination<'a>,
    /// OUTPUT, with its links resolved.
    target: PathBuf,
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

impl Destination<'_> {
    /// Refuses to replace what may not be replaced.
    pub(crate) fn check(&self) -> Outcome {
        let Ok(held) = self.path.metadata() else { return Ok(()) };
        let cause = match self.kind {
            Kind::Sqlite if !held.is_file() => {
                "it is not a file; name a .db file, or add --to=csv for a folder"
            }
            Kind::Csv { .. } if !held.is_dir() => {
                "it is not a folder, and --to=csv writes one; name another"
            }
            Kind::Csv { .. } if Bank::is_at(self.path) => "it is a bank; name another folder",
            Kind::Csv { .. } if entries(self.path).next().is_none() => return Ok(()),
            _ if self.force => return Ok(()),
            _ => "it exists; name another, or add --force to replace it",
        };
        Err(Failure::at(self.path.display(), cause))
    }
}

impl<'a> Draft<'a> {
    pub(super) fn beside(destination: &'a Destination<'a>) -> Outcome<Self> {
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
            .doing("write", destination.path)?;
        let lock = File::open(folder.path()).doing("write", destination.path)?;
        let _ = lock.lock();
        Ok(Self { folder, _lock: lock, destination, target })
    }

    /// The file or folder to make.
    pub(super) fn path(&self) -> PathBuf {
        self.folder.path().join("draft")
    }

    pub(super) fn publish(self) -> Outcome {
        self.destination.check()?;
        self.rename().doing("write", self.destination.path)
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
        entries(&draft)
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|file| fs::rename(file.path(), target.join(file.file_name())))
    }
}
