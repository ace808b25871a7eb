//! The lock that lets one writer in at a time.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use super::{Error, Result};
use super::{LOCK, disk};
use crate::files::Context;

/// What to do while another writer has the lock.
#[derive(Clone, Copy)]
pub(crate) enum LockWait<'a> {
    /// Call this once, and wait.
    Forever(&'a dyn Fn()),
    /// Wait so long, then fail with [`Error::Busy`].
    Until(Instant),
}

/// Held until it is dropped. Nothing else in the process may open the file meanwhile: closing any
/// descriptor of it would give up the record lock.
pub(super) struct Lock(File);

impl Lock {
    /// Creates the bank's folder and `.lock` if need be.
    pub(super) fn take(root: &Path, mut lock_wait: LockWait<'_>) -> Result<Self> {
        let path = root.join(LOCK);
        loop {
            disk::create_folder(root)?;
            let is_new = !path.exists();
            let file = match disk::options().create(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !root.exists() => continue,
                file => file.context("write", &path)?,
            };
            if is_new {
                disk::sync(root)?;
            }
            while !lock(&file, false).context("lock", &path)? {
                match lock_wait {
                    LockWait::Until(end) if Instant::now() >= end => return Err(Error::Busy),
                    LockWait::Until(_) => std::thread::sleep(Duration::from_millis(5)),
                    LockWait::Forever(tell) => {
                        tell();
                        lock_wait = LockWait::Forever(&|| ());
                        lock(&file, true).context("lock", &path)?;
                    }
                }
            }
            // A first store that fails takes the empty bank away again.
            let held = file.metadata().context("read", &path)?;
            if path.metadata().is_ok_and(|now| now.ino() == held.ino()) {
                return Ok(Self(file));
            }
        }
    }

    /// Marks the bank as changing, or as changed. It is a hint, so a failure does not matter.
    pub(super) fn touch(&self, is_changing: bool) {
        let _ = self.0.set_modified(if is_changing {
            SystemTime::UNIX_EPOCH
        } else {
            SystemTime::now()
        });
    }
}

pub(super) fn stamp(path: &Path) -> Option<String> {
    let Ok(it) = path.metadata() else { return Some(String::new()) };
    (it.mtime() != 0)
        .then(|| format!("{} {}.{} {}", it.ino(), it.mtime(), it.mtime_nsec(), it.ctime()))
}

/// Takes both kinds of lock: the reference takes only the record lock, which does not keep threads
/// apart. On macOS the two are one.
fn lock(file: &File, wait: bool) -> io::Result<bool> {
    if cfg!(target_os = "linux") {
        match if wait { file.lock().map_err(TryLockError::Error) } else { file.try_lock() } {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    use FlockOperation::{LockExclusive, NonBlockingLockExclusive};
    match fcntl_lock(file, if wait { LockExclusive } else { NonBlockingLockExclusive }) {
        Err(Errno::AGAIN | Errno::ACCESS | Errno::INTR) => Ok(false),
        locked => Ok(locked.map(|()| true)?),
    }
}
