//! The index's file: opening it, making it and throwing it away, among many processes.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};

use super::{Index, IndexError, Indexed};
use crate::failure::{Context, Failure, Outcome};
use crate::files;
use crate::memory::{Memory, turn};

/// Raise it when the same banks would give other turns, masks or tokens.
const REVISION: &str = "2";

const TABLES: &str = "
    CREATE TABLE stamps (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, project TEXT, stamp TEXT NOT NULL,
        turns INTEGER NOT NULL, words INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
        digest INTEGER NOT NULL, origin INTEGER);
    CREATE INDEX sessions_by_project ON sessions (project, turns, words, first, last);
    CREATE TABLE turns (
        place INTEGER PRIMARY KEY, posting INTEGER NOT NULL, time INTEGER NOT NULL,
        hash INTEGER NOT NULL, mark INTEGER, text TEXT NOT NULL);
    CREATE INDEX turns_by_hash ON turns (hash);
    CREATE VIRTUAL TABLE tokens USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
    INSERT INTO tokens (tokens, rank) VALUES ('hashsize', 8000000);";

/// An index that another build made is made again.
fn version() -> i32 {
    (turn::hash(&[env!("CARGO_PKG_VERSION"), REVISION, TABLES]) >> 34) as i32 + 1
}

pub(super) fn path(memory: &Memory) -> Outcome<PathBuf> {
    Ok(memory.cache()?.join("index.sqlite"))
}

fn unusable(failure: Failure) -> IndexError {
    IndexError::Unusable(failure.to_string())
}

fn create_private(path: &Path) -> Outcome<File> {
    File::options().append(true).create(true).mode(0o600).open(path).context("write", path)
}

fn lock_file(memory: &Memory) -> Outcome<File> {
    let folder = memory.cache()?;
    files::create_folder(&folder)?;
    create_private(&folder.join("index.lock"))
}

/// Tries `attempt` until it gives something, or `lock_wait` runs out.
fn retry<T>(lock_wait: Duration, mut attempt: impl FnMut() -> Indexed<Option<T>>) -> Indexed<T> {
    let began = Instant::now();
    loop {
        match attempt()? {
            Some(done) => return Ok(done),
            None if began.elapsed() >= lock_wait => return Err(IndexError::Busy),
            None => std::thread::sleep(Duration::from_micros(
                1000 + u64::from(std::process::id() % 1000),
            )),
        }
    }
}

/// `None` unless there is an index of this version.
fn connect(path: &Path, lock_wait: Duration) -> Indexed<Option<Connection>> {
    if !path.exists() {
        return Ok(None);
    }
    let db = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    db.busy_timeout(lock_wait)?;
    db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000")?;
    let held: i32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((held == version()).then_some(db))
}

pub(super) fn open(memory: &Memory, lock_wait: Duration) -> Indexed<Index> {
    let (path, lock) = (path(memory).map_err(unusable)?, lock_file(memory).map_err(unusable)?);
    let connected = || match lock.try_lock_shared() {
        Ok(()) => connect(&path, lock_wait),
        Err(_) => Ok(None),
    };
    let db = retry(lock_wait, || {
        if let Some(db) = connected()? {
            return Ok(Some(db));
        }
        let _ = lock.unlock();
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        if connect(&path, lock_wait)?.is_none() {
            wipe(&path).and_then(|()| create_private(&path)).map_err(unusable)?;
            let script = format!(
                "PRAGMA journal_mode = WAL; BEGIN; {TABLES} PRAGMA user_version = {}; COMMIT",
                version()
            );
            Connection::open(&path)?
                .execute_batch(&format!("PRAGMA synchronous = OFF; {script}"))?;
        }
        connected()
    })?;
    Ok(Index { db, _lock: Some(lock) })
}

pub(super) fn in_memory() -> Indexed<Index> {
    let db = Connection::open_in_memory()?;
    db.execute_batch(TABLES)?;
    Ok(Index { db, _lock: None })
}

/// Throws the index away, once nobody has it open.
pub(super) fn discard(memory: &Memory, lock_wait: Duration) -> Indexed<()> {
    let lock = lock_file(memory).map_err(unusable)?;
    retry(lock_wait, || Ok(lock.try_lock().ok()))?;
    path(memory).and_then(|path| wipe(&path)).map_err(unusable)
}

/// Writes over the files before it removes them, since they may hold what is to be forgotten.
fn wipe(path: &Path) -> Outcome {
    ["", "-wal", "-shm", "-journal"]
        .iter()
        .try_for_each(|suffix| {
            let mut path = PathBuf::from(path);
            path.as_mut_os_string().push(suffix);
            let _ = File::options().write(true).open(&path).and_then(|mut file| {
                io::copy(&mut io::repeat(0).take(file.metadata()?.len()), &mut file)?;
                file.sync_data()
            });
            files::remove(&path)
        })
        .map_err(Into::into)
}
