//! The records that get a root table, and the files that a path stands for.

use std::path::Path;

use crate::bank::Bank;
use crate::files::canonical;
use crate::input::pile::{self, Listing, Pile};
use crate::input::stem;

/// Records that get a root table, called `name`.
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) pile: Pile,
}

/// The name of the records at `path`, if nobody gives them one.
pub(crate) fn name_of(path: &Path) -> String {
    if path.file_name().is_some() { stem(path) } else { stem(&canonical(path)) }
}

/// The files in `folder`, without the records' `schema`.
pub(crate) fn files_in(folder: &Path, schema: Option<&Path>) -> pile::Result<Listing> {
    let schema = schema.map(canonical);
    let is_schema = |path: &Path| {
        let is_it =
            |schema: &Path| path.file_name() == schema.file_name() && canonical(path) == schema;
        schema.as_deref().is_some_and(is_it)
    };
    // A bank beside a file holds the same values again.
    let is_bank = |path: &Path| path.is_dir() && Bank::was_stored_at(path);
    Listing::of(folder, |path| is_schema(path) || is_bank(path))
}
