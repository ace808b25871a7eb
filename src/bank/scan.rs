//! Finds the folders of inputs that a list of names does not account for.
//!
//! Hooks do this on banks of ten thousand inputs, so the folder of a known input is never opened.
//! That rules out `walkdir`, which opens each folder before its caller can skip it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::names;
use super::state::{COMMIT, RESIDUE, VALUES};

/// The folders that were found, each by its path from the root of the bank, in sorted order.
#[derive(Default)]
pub(super) struct Unlisted {
    /// The folders that hold any file of an input, committed or not.
    pub(super) inputs: Vec<String>,
    /// The folders that hold nothing at all.
    pub(super) empty: Vec<String>,
}

/// Searches the bank at `root`, outside the folders of the `known` inputs. A folder that cannot be
/// read is passed over, since it may be anybody's.
pub(super) fn unlisted(root: &Path, known: &[String]) -> Unlisted {
    let known: HashSet<&str> = known.iter().map(String::as_str).collect();
    let mut found = Unlisted::default();
    let mut waiting = vec![String::new()];
    let mut child = String::new();
    while let Some(folder) = waiting.pop() {
        let Ok(entries) = fs::read_dir(root.join(&folder)) else { continue };
        let mut is_empty = true;
        let mut is_input = false;
        for entry in entries.flatten() {
            is_empty = false;
            let Ok(file) = entry.file_name().into_string() else { continue };
            if !entry.file_type().is_ok_and(|file_type| file_type.is_dir()) {
                is_input |= belongs_to_an_input(&file);
                continue;
            }
            child.clone_from(&folder);
            if !child.is_empty() {
                child.push('/');
            }
            child.push_str(&file);
            if !known.contains(child.as_str()) && names::fault(&child).is_none() {
                waiting.push(child.clone());
            }
        }
        let is_root = folder.is_empty();
        if is_input && !is_root {
            found.inputs.push(folder);
        } else if is_empty && !is_root {
            found.empty.push(folder);
        }
    }
    found.inputs.sort_unstable();
    found.empty.sort_unstable();
    found
}

/// Finds the unlisted inputs that could stand beside the `known` ones, and reads fewer folders.
///
/// Most file systems give a folder two links, and one more for each folder in it. If the known inputs
/// in a folder account for all its links, it has no others, and one `stat` has shown that.
pub(super) fn unlisted_beside(root: &Path, known: &[String]) -> Vec<String> {
    const LINKS_OF_AN_EMPTY_FOLDER: u64 = 2;
    let mut complete: HashMap<&str, u64> = HashMap::default();
    for (folder, _) in known.iter().filter_map(|name| name.rsplit_once('/')) {
        *complete.entry(folder).or_insert(LINKS_OF_AN_EMPTY_FOLDER) += 1;
    }
    complete.retain(|folder, links| {
        root.join(folder).metadata().is_ok_and(|metadata| metadata.nlink() == *links)
    });
    let is_in_complete_folder =
        |name: &str| name.rsplit_once('/').is_some_and(|(folder, _)| complete.contains_key(folder));
    let mut skipped: Vec<String> = complete.keys().map(|folder| folder.to_string()).collect();
    skipped.extend(known.iter().filter(|name| !is_in_complete_folder(name)).cloned());
    unlisted(root, &skipped).inputs
}

/// Whether a store writes files of this name, counting the drafts of those that it replaces.
fn belongs_to_an_input(file: &str) -> bool {
    [VALUES, COMMIT, RESIDUE].iter().any(|own| file.starts_with(own))
        || names::place_of(file).is_some()
}
