//! Where the vectors lie in a memory's cache folder, and the locks on them.
//!
//! A conversation's file is `vectors/MODEL/PROJECT/CONVERSATION`, each name being a hash. So a
//! search opens only the files of its own model and project. Readers take no lock, since a file is
//! replaced in one step. Whoever writes or deletes holds [`VectorFolder::lock_changes`].

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::bank::names;
use crate::files::{self, Blocking, Context};
use crate::memory::sessions::SessionId;
use crate::memory::{Memory, Result};

/// It is held for as long as a process embeds.
const EMBEDDER_LOCK: &str = "embedder.lock";
/// It is held by the one background process that waits to be the next embedder.
const QUEUE_LOCK: &str = "embedder-queue.lock";
/// It is held for the moment of one change.
const CHANGE_LOCK: &str = "vectors.lock";

pub(super) struct VectorFolder {
    cache: PathBuf,
}

fn file_name(session: &SessionId) -> String {
    names::hashed(session.to_string().as_bytes())
}

/// The files at and below `folder`, without the hidden ones, which are drafts.
pub(super) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file() && !is_draft(entry));
    files.map(DirEntry::into_path).collect()
}

fn is_draft(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

impl VectorFolder {
    /// `cache` is the cache folder of one memory.
    pub(super) fn in_cache(cache: &Path) -> Self {
        Self { cache: cache.into() }
    }

    fn root(&self) -> PathBuf {
        self.cache.join("vectors")
    }

    pub(super) fn of_model(&self, model: &str) -> PathBuf {
        self.root().join(model)
    }

    /// `None` stands for the conversations whose project is unknown.
    pub(super) fn of_project(&self, model: &str, project: Option<&str>) -> PathBuf {
        self.of_model(model).join(names::hashed(project.unwrap_or_default().as_bytes()))
    }

    pub(super) fn file(&self, model: &str, project: Option<&str>, session: &SessionId) -> PathBuf {
        self.of_project(model, project).join(file_name(session))
    }

    /// Takes a lock, which lasts until the file is dropped. It gives `None` if it may not wait.
    fn lock(&self, name: &str, blocking: Blocking) -> Result<Option<File>> {
        files::create_folder(&self.cache)?;
        let path = self.cache.join(name);
        let file = File::options().append(true).create(true).mode(0o600).open(&path);
        let file = file.context("write", &path)?;
        Ok(files::flock(&file, blocking).context("lock", &path)?.then_some(file))
    }

    pub(super) fn lock_changes(&self) -> Result<Option<File>> {
        self.lock(CHANGE_LOCK, Blocking::Yes)
    }

    pub(super) fn lock_embedder(&self, blocking: Blocking) -> Result<Option<File>> {
        self.lock(EMBEDDER_LOCK, blocking)
    }

    pub(super) fn join_queue(&self) -> Result<Option<File>> {
        self.lock(QUEUE_LOCK, Blocking::No)
    }

    pub(super) fn has_embedder(&self) -> bool {
        self.has_had_embedder() && matches!(self.lock_embedder(Blocking::No), Ok(None))
    }

    fn has_had_embedder(&self) -> bool {
        self.cache.join(EMBEDDER_LOCK).exists()
    }

    /// Deletes the files for which `is_unwanted` holds, the drafts that killed writers have left,
    /// and the folders that are empty then.
    pub(super) fn delete(&self, is_unwanted: impl Fn(&Path) -> bool) -> Result {
        // An embedder may be about to make the folder, so its absence alone proves nothing.
        if !self.has_had_embedder() && !self.root().exists() {
            return Ok(());
        }
        let _lock = self.lock_changes()?;
        for entry in WalkDir::new(self.root()).contents_first(true) {
            let entry = match entry.map_err(io::Error::from) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                entry => entry.context("read", &self.root())?,
            };
            if entry.file_type().is_dir() {
                // This fails for a folder that still holds something, as it should.
                let _ = fs::remove_dir(entry.path());
            } else if is_draft(&entry) || is_unwanted(entry.path()) {
                files::remove(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Memory {
    /// Deletes the vectors of conversations that the banks have marked as forgotten. An embedder
    /// looks for that mark under the same lock, and so cannot bring them back.
    pub(in crate::memory) fn remove_vectors(&self, sessions: &BTreeSet<SessionId>) -> Result {
        let names: BTreeSet<_> = sessions.iter().map(file_name).collect();
        VectorFolder::in_cache(&self.cache).delete(|path| {
            path.file_name().is_some_and(|name| names.contains(&*name.to_string_lossy()))
        })
    }
}
