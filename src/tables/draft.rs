//! Writing an export whole or not at all. It is made in a hidden folder beside its destination, and
//! then renamed.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Result;
use super::destination::Destination;
use super::format::Output;
use super::job::WrittenTable;
use super::manifest::{Entry, Fingerprint, Manifest};
use super::notice::Notice;
use crate::files::{self, Blocking, Context, FolderLock, canonical, entries};

/// The start of the name of each hidden folder.
const PREFIX: &str = ".living-memory-export-";
const DRAFT: &str = "draft";
const LOCK: &str = "lock";
/// An export may hold anything, so only the user can read it.
const FILE_MODE: u32 = 0o600;
const FOLDER_MODE: u32 = 0o700;

pub(super) struct Draft<'a> {
    /// This tells the hidden folder from one that a killed export left. It is dropped before the
    /// folder, because NFS cannot remove a folder that has an open file.
    _lock: Option<FolderLock>,
    hidden_folder: TempDir,
    destination: &'a Destination<'a>,
    /// The destination's path, with its links resolved.
    target: PathBuf,
}

impl<'a> Draft<'a> {
    pub(super) fn beside(destination: &'a Destination<'a>) -> Result<Self> {
        let target = canonical(destination.path);
        let around = target.parent().unwrap_or(&target);
        clear_abandoned_drafts(around);
        let hidden_folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(FOLDER_MODE))
            .tempdir_in(around)
            // The error itself would name the hidden folder, which the person did not.
            .map_err(|error| io::Error::from(error.kind()))
            .context("write", destination.path)?;
        // Where nothing can be locked, no other export can take the draft for abandoned either.
        let lock = FolderLock::take(hidden_folder.path(), LOCK, Blocking::Yes).ok().flatten();
        let draft = Self { _lock: lock, hidden_folder, destination, target };
        if let Output::Folder { .. } = destination.format.output() {
            fs::create_dir(draft.path()).context("create", destination.path)?;
        }
        Ok(draft)
    }

    /// The file or folder that the format writes.
    pub(super) fn path(&self) -> PathBuf {
        self.hidden_folder.path().join(DRAFT)
    }

    /// Puts the draft, which holds `tables`, in the destination's place.
    pub(super) fn publish(self, tables: &[WrittenTable]) -> Result<Vec<Notice>> {
        // Something may have been put there while the export ran.
        self.destination.check()?;
        match self.destination.format.output() {
            Output::File { .. } => {
                self.publish_file().context("write", self.destination.path)?;
                Ok(Vec::new())
            }
            Output::Folder { extension } => self.publish_folder(tables, extension),
        }
    }

    fn publish_file(&self) -> io::Result<()> {
        let draft = self.path();
        fs::set_permissions(&draft, Permissions::from_mode(FILE_MODE))?;
        files::sync(&File::open(&draft)?)?;
        self.destination.format.before_replacing(&self.target);
        fs::rename(&draft, &self.target)
    }

    fn publish_folder(&self, tables: &[WrittenTable], extension: &str) -> Result<Vec<Notice>> {
        let draft = self.path();
        let label = self.destination.path;
        let mut written = Manifest::default();
        for table in tables {
            let file = format!("{}.{extension}", table.name);
            let fingerprint = Fingerprint::of(&draft.join(&file)).context("write", label)?;
            written.files.insert(file, Entry { root: table.root.clone(), fingerprint });
        }
        if self.target.exists() {
            return self.move_into_target(written, extension);
        }
        written.write(&draft)?;
        fs::set_permissions(&draft, Permissions::from_mode(FOLDER_MODE)).context("write", label)?;
        fs::rename(&draft, &self.target).context("write", label)?;
        Ok(Vec::new())
    }

    /// Moves the `written` files into a folder that exists, in the place of an earlier export's.
    fn move_into_target(&self, mut written: Manifest, extension: &str) -> Result<Vec<Notice>> {
        let label = self.destination.path;
        let new_files: Vec<String> = written.files.keys().cloned().collect();
        if new_files.iter().any(|file| self.target.join(file).is_dir()) {
            Err(io::Error::other("a folder in it has the name of a table"))
                .context("write", label)?;
        }
        let mut other_files = files::names_in(&self.target);
        other_files.retain(|file| {
            let has_extension = Path::new(file).extension().is_some_and(|own| own == extension);
            has_extension && !written.files.contains_key(file)
        });
        other_files.sort_unstable();

        // Nothing is removed until the new tables are in place. If the export is killed before its
        // record is written, they look changed, so the next one errs on the side of keeping them.
        for file in new_files {
            fs::rename(self.path().join(&file), self.target.join(&file)).context("write", label)?;
        }
        let mut notices = Vec::new();
        if let Some(mut earlier) = Manifest::read(&self.target) {
            let changed =
                self.remove_stale_tables(other_files, &mut earlier, &written, extension)?;
            if !changed.is_empty() {
                notices.push(Notice::ChangedFilesLeft { files: changed });
            }
            earlier.files.append(&mut written.files);
            written = earlier;
        } else if !other_files.is_empty() {
            notices.push(Notice::UnrecordedFilesLeft { files: other_files });
        }
        written.write(&self.target)?;
        Ok(notices)
    }

    /// Removes those of `files` that an `earlier` export wrote for the same values as were `written`
    /// now. It returns the ones that it has left because they were changed.
    fn remove_stale_tables(
        &self,
        files: Vec<String>,
        earlier: &mut Manifest,
        written: &Manifest,
        extension: &str,
    ) -> Result<Vec<String>> {
        let roots: HashSet<&String> = written.files.values().map(|entry| &entry.root).collect();
        let mut changed = Vec::new();
        for file in files {
            let Some(entry) = earlier.files.get(&file) else { continue };
            if !roots.contains(&entry.root) {
                continue;
            }
            let path = self.target.join(&file);
            if Fingerprint::of(&path).is_ok_and(|now| now == entry.fingerprint) {
                files::remove(&path)?;
            } else {
                changed.push(file);
            }
        }
        // The tables of another format in the same folder stay on record.
        let is_other_format = |file: &String| !file.ends_with(&format!(".{extension}"));
        earlier.files.retain(|file, entry| is_other_format(file) || !roots.contains(&entry.root));
        Ok(changed)
    }
}

/// Removes the hidden folders that killed exports have left in `around`.
fn clear_abandoned_drafts(around: &Path) {
    for entry in entries(around) {
        if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            continue;
        }
        // An export takes its lock before it makes its draft, so an unlocked draft has no owner.
        let folder = entry.path();
        let is_abandoned = folder.join(DRAFT).exists()
            && matches!(FolderLock::take(&folder, LOCK, Blocking::No), Ok(Some(_)));
        if is_abandoned {
            let _ = fs::remove_dir_all(&folder);
        }
    }
}
