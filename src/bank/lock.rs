//! The lock that lets one writer in at a time.
//!
//! What keeps writers apart is a record lock on `.lock`, the kind that the Python package takes. On
//! Linux it is an open file description lock, which also keeps the threads of one process apart. On
//! macOS a `flock` is both of these things.
//!
//! On Linux a writer honours and takes a `flock` too, so that a script can hold writers off with
//! `flock(1)`. But a network file system makes a record lock of that, and the two may then exclude
//! each other. So a writer never waits for one while it holds the other.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::{Error, LOCK, Result, disk};
use crate::files::{Blocking, Context, flock};

/// How long a writer with a deadline sleeps between tries. A small commit takes about as long.
const RETRY_AFTER: Duration = Duration::from_millis(5);

/// What to do while another writer has the lock.
#[derive(Clone, Copy)]
pub(crate) enum LockWait<'a> {
    /// Call this function once, and wait.
    Forever(&'a dyn Fn()),
    /// Wait until then, and fail with [`Error::Busy`].
    Until(Instant),
}

/// The lock, which is held until this is dropped.
pub(super) struct Lock {
    file: File,
}

impl Lock {
    /// Takes the lock of the bank at `root`. It creates the folder and `.lock` if need be.
    pub(super) fn take(root: &Path, mut lock_wait: LockWait<'_>) -> Result<Self> {
        let path = root.join(LOCK);
        loop {
            disk::create_folder(root)?;
            let is_new = !path.exists();
            // A first store that fails takes its empty bank away again, at any point of this loop.
            let file = match disk::options().create(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !root.exists() => continue,
                file => file.context("write", &path)?,
            };
            if is_new {
                disk::sync(root)?;
            }
            wait_for(&file, &path, &mut lock_wait)?;
            let locked = file.metadata().context("read", &path)?;
            if path.metadata().is_ok_and(|named| named.ino() == locked.ino()) {
                return Ok(Self { file });
            }
        }
    }

    /// Tells caches that the bank is changing. It is only a hint, so a failure does not matter.
    pub(super) fn mark_changing(&self) {
        let _ = self.file.set_modified(SystemTime::UNIX_EPOCH);
    }

    /// Tells caches that the bank has changed.
    pub(super) fn mark_changed(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }
}

/// A text that differs after each [`Lock::mark_changed`]. It is `None` while the bank is changing.
pub(super) fn stamp(lock: &Metadata) -> Option<String> {
    if lock.mtime() == 0 {
        return None;
    }
    Some(format!("{} {}.{} {}", lock.ino(), lock.mtime(), lock.mtime_nsec(), lock.ctime()))
}

fn wait_for(file: &File, path: &Path, lock_wait: &mut LockWait<'_>) -> Result {
    let mut blocking = Blocking::No;
    while !acquire(file, blocking).context("lock", path)? {
        match *lock_wait {
            LockWait::Until(deadline) if Instant::now() >= deadline => return Err(Error::Busy),
            LockWait::Until(_) => std::thread::sleep(RETRY_AFTER),
            LockWait::Forever(announce) => {
                announce();
                *lock_wait = LockWait::Forever(&|| ());
                blocking = Blocking::Yes;
            }
        }
    }
    Ok(())
}

#[cfg(target_os = "linux")]
use linux::acquire;

/// Returns whether the lock was taken.
#[cfg(not(target_os = "linux"))]
fn acquire(file: &File, blocking: Blocking) -> io::Result<bool> {
    flock(file, blocking)
}

#[cfg(target_os = "linux")]
mod linux {
    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;

    use super::{Blocking, File, flock, io};

    /// Returns whether the lock was taken. If it was not, nothing is held.
    pub(super) fn acquire(file: &File, blocking: Blocking) -> io::Result<bool> {
        acquire_with(file, blocking, |blocking| flock(file, blocking), || file.unlock())
    }

    /// The tests put a network file system's kind of `flock` in place of the local one.
    fn acquire_with(
        file: &File,
        blocking: Blocking,
        take_flock: impl Fn(Blocking) -> io::Result<bool>,
        release_flock: impl Fn() -> io::Result<()>,
    ) -> io::Result<bool> {
        if !take_flock(blocking)? {
            return Ok(false);
        }
        if record_lock(file, Blocking::No)? {
            return Ok(true);
        }
        // The obstacle is either another writer or the `flock` that was just taken.
        release_flock()?;
        if !record_lock(file, blocking)? {
            return Ok(false);
        }
        // The record lock is enough, so it does not matter if the `flock` is refused now.
        let _ = take_flock(Blocking::No);
        Ok(true)
    }

    /// Locks all of `file`, and returns whether that succeeded.
    fn record_lock(file: &File, blocking: Blocking) -> io::Result<bool> {
        let whole_file = libc::flock {
            l_type: libc::F_WRLCK as _,
            l_whence: libc::SEEK_SET as _,
            l_start: 0,
            l_len: 0,
            l_pid: 0,
        };
        let (by_description, by_process) = match blocking {
            Blocking::Yes => (FcntlArg::F_OFD_SETLKW(&whole_file), FcntlArg::F_SETLKW(&whole_file)),
            Blocking::No => (FcntlArg::F_OFD_SETLK(&whole_file), FcntlArg::F_SETLK(&whole_file)),
        };
        let result = match fcntl(file, by_description) {
            // Some emulations of Linux know only the older kind.
            Err(Errno::EINVAL) => fcntl(file, by_process),
            result => result,
        };
        match result {
            Ok(_) => Ok(true),
            Err(Errno::EAGAIN | Errno::EACCES | Errno::EINTR) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    #[cfg(test)]
    mod tests {
        use rustix::fs::{FlockOperation, fcntl_lock};

        use super::*;

        fn open(path: &std::path::Path) -> File {
            File::options().append(true).create(true).open(path).unwrap()
        }

        /// Tries for the lock where a `flock` is a record lock with an owner of its own.
        fn acquire_on_a_share(file: &File) -> bool {
            let take = |_| Ok(fcntl_lock(file, FlockOperation::NonBlockingLockExclusive).is_ok());
            let release = || Ok(fcntl_lock(file, FlockOperation::Unlock)?);
            acquire_with(file, Blocking::No, take, release).unwrap()
        }

        #[test]
        fn where_flock_is_a_record_lock_a_writer_excludes_all_but_itself() {
            let scratch = tempfile::tempdir().unwrap();
            let path = scratch.path().join("lock");
            let first = open(&path);
            let second = open(&path);
            assert!(acquire_on_a_share(&first));
            assert!(!acquire_on_a_share(&second), "another thread came in");
            let python = fcntl_lock(&second, FlockOperation::NonBlockingLockExclusive);
            assert!(python.is_err(), "the Python package came in");
            drop(first);
            assert!(acquire_on_a_share(&second));
        }

        #[test]
        fn a_writer_honours_either_kind_of_lock_and_holds_both() {
            let scratch = tempfile::tempdir().unwrap();
            let path = scratch.path().join("lock");
            let writer = open(&path);
            let other = open(&path);

            other.lock().unwrap();
            assert!(!acquire(&writer, Blocking::No).unwrap());
            other.unlock().unwrap();
            fcntl_lock(&other, FlockOperation::LockExclusive).unwrap();
            assert!(!acquire(&writer, Blocking::No).unwrap());
            fcntl_lock(&other, FlockOperation::Unlock).unwrap();

            assert!(acquire(&writer, Blocking::No).unwrap());
            assert!(other.try_lock().is_err());
            assert!(fcntl_lock(&other, FlockOperation::NonBlockingLockExclusive).is_err());
        }
    }
}
