//! The patches that OpenAI's models write for the tool `apply_patch`.

/// How the lines begin that name a file.
pub(super) const HEADINGS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// The files that `patch` changes, as it names them.
pub(crate) fn patched_files(patch: &str) -> Vec<String> {
    let path_in = |line| HEADINGS.iter().find_map(|heading| str::strip_prefix(line, heading));
    patch.lines().filter_map(path_in).map(|path| path.trim().into()).collect()
}
