//! The files that conversations have changed lately.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::memory::index::{Index, Watcher};
use crate::memory::selection::Selection;
use crate::memory::{Memory, Result};

pub(crate) struct ChangedFile {
    pub(crate) path: String,
    /// That of the conversations. A file that those of two projects changed is listed for each.
    pub(crate) project: Option<String>,
    /// When the latest of them ended.
    pub(crate) last: i64,
    /// How many of the conversations that were looked at changed it.
    pub(crate) sessions: usize,
}

impl Memory {
    /// Those that the latest so many `sessions` changed, the latest first.
    pub(crate) fn changed_files(
        &self,
        selection: &Selection,
        sessions: usize,
        watcher: &dyn Watcher,
    ) -> Result<Vec<ChangedFile>> {
        Index::query(self, watcher, |index| {
            let mut latest = index.scope(selection)?.sessions.all().to_vec();
            latest.sort_by_key(|extent| Reverse(extent.recency()));
            let mut files = Vec::<ChangedFile>::new();
            let mut positions = HashMap::default();
            for extent in latest.iter().take(sessions) {
                let project = index.entry_within(extent.id, selection)?.project;
                for path in index.details(extent.id)?.changed {
                    let position = *positions.entry((path, project.clone())).or_insert_with_key(
                        |(path, project)| {
                            let (path, project) = (path.clone(), project.clone());
                            files.push(ChangedFile {
                                path,
                                project,
                                last: extent.last,
                                sessions: 0,
                            });
                            files.len() - 1
                        },
                    );
                    files[position].sessions += 1;
                }
            }
            Ok(files)
        })
    }
}
