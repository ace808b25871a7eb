//! The one process that may change a bank, and the files that all its inputs share.

use std::fs;
use std::ops::Deref;
use std::path::Path;

use serde::Serialize;

use super::Result;
use super::lock::Lock;
use super::recover::recover;
use super::{
    Bank, FORMAT, FORMAT_NAME, FORMAT_VERSION, INPUTS, Input, LOCK, LockWait, StoredSchema,
};
use super::{READING, disk, names, state, stored_schema};

/// A bank, locked until this is dropped.
pub(crate) struct Writer {
    bank: Bank,
    pub(super) lock: Lock,
    pub(super) names: Vec<String>,
    /// Whether this writer made the bank's folder.
    is_new: bool,
}

impl Deref for Writer {
    type Target = Bank;

    fn deref(&self) -> &Bank {
        &self.bank
    }
}

impl Writer {
    /// Creates the bank if there is none.
    pub(crate) fn lock(root: &Path, lock_wait: LockWait<'_>) -> Result<Self> {
        Bank::open(root)?;
        let is_new = !root.exists();
        let lock = Lock::take(root, lock_wait)?;
        // A newer program may have had the lock.
        let bank = Bank::open(root)?;
        let mut writer = Self { names: bank.names()?, bank, lock, is_new };
        writer.finish_removal()?;
        if writer.stamp().is_none() {
            writer.lock.touch(false);
        }
        Ok(writer)
    }

    /// The names in `.inputs`.
    pub(crate) fn inputs(&self) -> &[String] {
        &self.names
    }

    /// The input `name` at its last commit, ready to be stored into. It may be a new one.
    pub(crate) fn open_input(&mut self, name: &str) -> Result<Input> {
        let is_listed = self.names.iter().any(|listed| listed == name);
        names::check(name, &self.names, &self.root)?;
        let mut input = Input::at(self, name)?;
        if is_listed {
            input = input.counted()?;
        }
        recover(&mut input)?;
        if input.exists() {
            self.list(name)?;
        }
        Ok(input)
    }

    pub(super) fn list(&mut self, name: &str) -> Result {
        if self.names.iter().any(|listed| listed == name) {
            return Ok(());
        }
        self.set_names(self.names.iter().cloned().chain([name.into()]).collect())
    }

    pub(super) fn set_names(&mut self, names: Vec<String>) -> Result {
        let text: String = names.iter().flat_map(|name| [name, "\n"]).collect();
        disk::replace(&self.root.join(INPUTS), text.as_bytes())?;
        self.names = names;
        Ok(())
    }

    /// Writes what must be there before a `.commit` that refers to `layout`.
    pub(super) fn prepare(&mut self, layout: &StoredSchema) -> Result {
        if !self.root.join(INPUTS).exists() {
            self.set_names(Vec::new())?;
        }
        if !self.root.join(FORMAT).exists() {
            let line = format!("{FORMAT_NAME}{FORMAT_VERSION}\n");
            disk::replace(&self.root.join(FORMAT), line.as_bytes())?;
        }
        let path = stored_schema::path(&self.root, &layout.id);
        let folder = path.parent().unwrap_or(&self.root);
        if stored_schema::read(&self.root, &layout.id).is_err() {
            disk::create_folder(folder)?;
            return disk::replace(&path, layout.text().as_bytes());
        }
        // The writer that put it there may have stopped before its sync.
        disk::sync(folder)
    }

    /// Saves how far the reader of a whole folder of sources has come.
    pub(crate) fn save_reading(&self, reading: &impl Serialize) -> Result {
        self.save(READING, &state::seal(reading))
    }

    /// Replaces a hidden file of a reader's own, unless it has these contents already.
    pub(crate) fn save(&self, file: &str, contents: &[u8]) -> Result {
        let path = self.root.join(file);
        if fs::read(&path).is_ok_and(|held| held == contents) {
            return Ok(());
        }
        disk::replace(&path, contents)
    }

    /// Takes away a bank that this writer made, if nothing was stored in it.
    pub(crate) fn abandon(self) {
        if self.is_new && fs::read_dir(&self.root).is_ok_and(|entries| entries.count() == 1) {
            let _ = fs::remove_file(self.root.join(LOCK));
            let _ = fs::remove_dir(&self.root);
        }
    }

    /// Removes the folder of `name` and those around it, as far as they are empty.
    pub(super) fn prune(&self, name: &str) {
        for folder in Path::new(name).ancestors().filter(|it| !it.as_os_str().is_empty()) {
            let _ = fs::remove_dir(self.root.join(folder));
        }
    }
}
