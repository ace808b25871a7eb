//! Small files that are the user's alone, and are replaced at one stroke without a lock.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use crate::failure::{Doing, Outcome};

pub(crate) fn create_folder(folder: &Path) -> Outcome {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).doing("create", folder)
}

/// How far a write goes before it returns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    /// The file can be made again, so a power cut may take it.
    Cache,
    Synced,
}

/// A file that is there already keeps its mode.
pub(crate) fn replace(path: &Path, contents: &[u8], care: Care) -> Outcome {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(contents)?;
        if let Ok(held) = path.metadata() {
            draft.as_file().set_permissions(held.permissions())?;
        }
        if care == Care::Synced {
            draft.as_file().sync_all()?;
        }
        draft.persist(path)?;
        if care == Care::Synced {
            // Not every file system can sync a folder.
            let _ = File::open(folder)?.sync_all();
        }
        Ok(())
    };
    write().doing("write", path)
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Outcome {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.doing("remove", path),
    }
}

/// What can be read of `folder`: nothing, if it is not there.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The names in `folder`, without the hidden ones, which are drafts.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    entries(folder)
        .filter_map(|it| it.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .collect()
}
