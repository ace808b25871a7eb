//! The index's file: opening it, making it and throwing it away, among many processes.
//!
//! Whoever has the index open shares a lock on `index.lock`. Making the index and throwing it away
//! take that lock alone.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};

use super::Index;
use super::error::{IndexError, Indexed};
use crate::files::{self, Context, FileError};
use crate::memory::{Memory, turn};

/// Raise this when the same banks would give other turns, masks or tokens.
const REVISION: &str = "12";

/// Many turns take a kilobyte or two, so pages of the usual size would be left partly empty.
const PAGE_BYTES: u32 = 8192;

/// The log is copied into the file when it has this many pages, and when the last process closes
/// it. With SQLite's usual 1,000, an import would wait for the disk twice after each transaction.
const LOG_PAGES: u32 = 8000;

const TABLES: &str = "
    CREATE TABLE stamps (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, agent TEXT NOT NULL, key TEXT NOT NULL, project TEXT,
        stamp TEXT NOT NULL, turns INTEGER NOT NULL, last INTEGER NOT NULL, digest INTEGER NOT NULL,
        origin INTEGER, entry BLOB NOT NULL, UNIQUE (agent, key));
    CREATE INDEX sessions_by_project ON sessions (project, last);
    CREATE INDEX sessions_by_origin ON sessions (origin) WHERE origin IS NOT NULL;
    CREATE TABLE extents (
        project TEXT NOT NULL, agent TEXT NOT NULL, block INTEGER NOT NULL, records BLOB NOT NULL,
        UNIQUE (project, agent, block));
    CREATE TABLE outlines (session INTEGER PRIMARY KEY, outline BLOB NOT NULL);
    CREATE TABLE endings (session INTEGER PRIMARY KEY, ending BLOB NOT NULL);
    CREATE TABLE drafts (session INTEGER PRIMARY KEY);
    CREATE TABLE titles (session INTEGER PRIMARY KEY, title BLOB NOT NULL);
    CREATE TABLE details (session INTEGER PRIMARY KEY, details BLOB NOT NULL, responses BLOB NOT NULL);
    CREATE TABLE turns (
        place INTEGER PRIMARY KEY, role INTEGER NOT NULL, time INTEGER NOT NULL,
        flags INTEGER NOT NULL, answers INTEGER, hash INTEGER NOT NULL, mark INTEGER, body BLOB NOT NULL);
    CREATE INDEX turns_by_hash ON turns (hash);
    CREATE TABLE calls (
        place INTEGER, kind INTEGER, key INTEGER, time INTEGER NOT NULL, PRIMARY KEY (place, kind, key))
        WITHOUT ROWID;
    CREATE INDEX calls_by_error ON calls (key, time) WHERE kind = 0;
    CREATE INDEX calls_by_file ON calls (key, time) WHERE kind >= 3;
    CREATE VIRTUAL TABLE tokens USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
    INSERT INTO tokens (tokens, rank) VALUES ('hashsize', 8000000);";

/// A positive number that differs for an index which another build made.
fn version() -> i32 {
    (turn::hash(&[env!("CARGO_PKG_VERSION"), REVISION, TABLES]) >> 34) as i32 + 1
}

pub(super) fn path(memory: &Memory) -> PathBuf {
    memory.cache.join("index.sqlite")
}

/// On NFS a shared lock needs a file that is open for reading, and an exclusive one for writing.
fn create_private(path: &Path) -> Result<File, FileError> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path)
        .context("write", path)
}

fn lock_file(memory: &Memory) -> Result<File, FileError> {
    files::create_folder(&memory.cache)?;
    create_private(&memory.cache.join("index.lock"))
}

/// Tries `attempt` until it gives something, or `wait` has passed.
fn retry<T>(wait: Duration, mut attempt: impl FnMut() -> Indexed<Option<T>>) -> Indexed<T> {
    // Each process pauses for a time of its own, so that two do not keep meeting.
    let pause = Duration::from_micros(1000 + u64::from(std::process::id() % 1000));
    let began = Instant::now();
    loop {
        match attempt()? {
            Some(done) => return Ok(done),
            None if began.elapsed() >= wait => return Err(IndexError::Busy),
            None => std::thread::sleep(pause),
        }
    }
}

/// Returns `None` unless there is an index of this version.
fn connect(path: &Path, wait: Duration) -> Indexed<Option<Connection>> {
    if !path.exists() {
        return Ok(None);
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(wait)?;
    db.execute_batch(&format!(
        "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;
         PRAGMA wal_autocheckpoint = {LOG_PAGES}"
    ))?;
    let found: i32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((found == version()).then_some(db))
}

/// Replaces whatever is at `path` with an empty index.
fn create(path: &Path) -> Indexed<()> {
    wipe(path)?;
    create_private(path)?;
    let version = version();
    Ok(Connection::open(path)?.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;
         PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
         BEGIN; {TABLES} PRAGMA user_version = {version}; COMMIT"
    ))?)
}

/// Whether an attempt to lock got the lock. Only another process's lock is worth waiting for.
fn is_locked(attempt: Result<(), std::fs::TryLockError>) -> Indexed<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(std::fs::TryLockError::WouldBlock) => Ok(false),
        Err(error) => Err(IndexError::Unusable(format!("it cannot be locked: {error}"))),
    }
}

/// Opens the index, and first makes it if there is none of this version.
pub(super) fn open(memory: &Memory, wait: Duration) -> Indexed<Index> {
    let path = path(memory);
    let lock = lock_file(memory)?;
    let connect_shared =
        || if is_locked(lock.try_lock_shared())? { connect(&path, wait) } else { Ok(None) };
    let db = retry(wait, || {
        if let Some(db) = connect_shared()? {
            return Ok(Some(db));
        }
        let _ = lock.unlock();
        if !is_locked(lock.try_lock())? {
            return Ok(None);
        }
        // Another process may have made it while this one held no lock.
        if connect(&path, wait)?.is_none() {
            create(&path)?;
        }
        connect_shared()
    })?;
    Ok(Index { db, _lock: Some(lock) })
}

pub(super) fn in_memory() -> Indexed<Index> {
    let db = Connection::open_in_memory()?;
    db.execute_batch(TABLES)?;
    Ok(Index { db, _lock: None })
}

/// Throws the index away, once nobody has it open.
pub(super) fn discard(memory: &Memory, wait: Duration) -> Indexed<()> {
    let lock = lock_file(memory)?;
    retry(wait, || Ok(is_locked(lock.try_lock())?.then_some(())))?;
    Ok(wipe(&path(memory))?)
}

/// Writes over the index's files before it removes them, since they may hold what is to be forgotten.
fn wipe(path: &Path) -> Result<(), FileError> {
    let overwrite = |path: &Path| -> io::Result<()> {
        let mut file = File::options().write(true).open(path)?;
        io::copy(&mut io::repeat(0).take(file.metadata()?.len()), &mut file)?;
        file.sync_data()
    };
    for suffix in ["", "-wal", "-shm", "-journal"] {
        let mut path = PathBuf::from(path);
        path.as_mut_os_string().push(suffix);
        // Most of these do not exist, and one that cannot be overwritten must still go.
        let _ = overwrite(&path);
        files::remove(&path)?;
    }
    Ok(())
}
