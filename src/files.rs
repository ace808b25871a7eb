//! What every layer above the converter needs of the file system: errors that name their file,
//! and small private files that are replaced in one step.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};

/// An I/O error, with the file that it happened on.
#[derive(Debug, thiserror::Error)]
#[error("{}: cannot {action}: {}", path.display(), cause_of(source))]
pub(crate) struct FileError {
    pub(crate) path: PathBuf,
    /// A verb that completes "cannot …", such as "read".
    pub(crate) action: &'static str,
    pub(crate) source: io::Error,
}

impl FileError {
    /// A failure to write a temporary file. Such a file has no name, so this names its folder.
    pub(crate) fn of_temporary_file(source: io::Error) -> Self {
        let path = format!("{} (TMPDIR)", std::env::temp_dir().display()).into();
        Self { path, action: "write a temporary file", source }
    }
}

/// The system's description of `error`, without the error number.
pub(crate) fn cause_of(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((cause, _)) => cause.into(),
        None => text,
    }
}

/// Turns an I/O error into a [`FileError`].
pub(crate) trait Context<T> {
    /// `action` is a verb that completes "cannot …".
    fn context(self, action: &'static str, path: &Path) -> Result<T, FileError>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T, FileError> {
        self.map_err(|source| FileError { path: path.into(), action, source })
    }
}

/// The contents of a file, or `None` if there is no such file.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, FileError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).context("read", path),
    }
}

/// Creates `folder` and the missing folders above it, readable by the user alone.
pub(crate) fn create_folder(folder: &Path) -> Result<(), FileError> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).context("create", folder)
}

/// Whether a write must reach the disk before it returns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    /// The file can be made again, so a power cut may take it.
    Cache,
    /// The file survives a power cut.
    Synced,
}

/// Gives `path` new contents in one step, so that readers need no lock. A new file is readable by
/// the user alone, and an existing one keeps its mode.
pub(crate) fn replace(
    path: &Path,
    contents: &[u8],
    durability: Durability,
) -> Result<(), FileError> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.as_file_mut().write_all(contents)?;
        if let Ok(existing) = path.metadata() {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        if durability == Durability::Synced {
            draft.as_file().sync_all()?;
        }
        draft.persist(path)?;
        if durability == Durability::Synced {
            // Not every file system can sync a folder.
            let _ = File::open(folder)?.sync_all();
        }
        Ok(())
    };
    write().context("write", path)
}

/// Removes a file. It is no error if there is none.
pub(crate) fn remove(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.context("remove", path),
    }
}

/// The entries of `folder` that can be read. A missing folder has none.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The names in `folder`, without the hidden ones, which are the drafts of [`replace`].
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    entries(folder)
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .collect()
}

/// `path` made absolute, with its symbolic links resolved as far as the path exists.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for ancestor in path.ancestors() {
        let (Ok(mut resolved), Ok(missing)) =
            (ancestor.canonicalize(), path.strip_prefix(ancestor))
        else {
            continue;
        };
        for component in missing.components() {
            if component == Component::ParentDir {
                resolved.pop();
            } else {
                resolved.push(component);
            }
        }
        return resolved;
    }
    path
}
