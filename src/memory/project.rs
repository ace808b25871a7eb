//! Which project a folder belongs to. It reads git's files and does not run git, which would cost
//! a hook more than all else.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use crate::files::canonical;

/// The main working tree of the repository that holds `folder`; outside git, the folder.
pub(crate) fn of(folder: &Path) -> String {
    let folder = canonical(folder);
    folder.ancestors().find_map(main_tree).unwrap_or(folder).to_string_lossy().into()
}

/// The project that a person means by `folder`. One that is gone is taken at its word, and not for
/// a part of some repository around it.
pub(crate) fn named(folder: &Path) -> String {
    if folder.exists() { of(folder) } else { canonical(folder).to_string_lossy().into() }
}

/// `None` unless `folder` is the top of a working tree.
fn main_tree(folder: &Path) -> Option<PathBuf> {
    let git = folder.join(".git");
    let metadata = git.metadata().ok()?;
    if !metadata.is_file() {
        return metadata.is_dir().then(|| folder.into());
    }
    let own = folder.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim());
    let common = match fs::read_to_string(own.join("commondir")) {
        Ok(common) => canonical(&own.join(common.trim())),
        // The worktree has been pruned.
        Err(_) if own.parent().is_some_and(|it| it.ends_with(".git/worktrees")) => {
            canonical(own.parent()?.parent()?)
        }
        // A submodule is a repository of its own.
        Err(_) => return Some(folder.into()),
    };
    if common.ends_with(".git") {
        return common.parent().map(PathBuf::from);
    }
    let config = fs::read_to_string(common.join("config")).unwrap_or_default();
    let tree = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "));
    Some(tree.map_or(common.clone(), |tree| canonical(&common.join(tree))))
}
