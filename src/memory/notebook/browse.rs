//! What a person is shown of the notebook, who has no budget of bytes.

use std::cmp::Reverse;

use serde_json::Value;

use super::views::tree::{Overview, Tree};
use crate::memory::project::Project as Folder;
use crate::memory::{Memory, Result};

/// What `note trunk` and `note path` print.
pub(crate) struct ProjectDigest {
    pub(crate) trunk: String,
    pub(crate) path: String,
}

impl Memory {
    /// The projects that belong to `folder`, or with `None` all. The one last worked on comes first.
    pub(crate) fn notebook_overviews(&self, folder: Option<&Folder>) -> Result<Vec<Overview>> {
        if !self.has_notebook() {
            return Ok(Vec::new());
        }
        self.with_book(|book, _| {
            let mut projects = Vec::from_iter(&book.projects);
            projects.retain(|project| folder.is_none_or(|it| self.belongs_to(book, project, it)));
            let mut overviews =
                Vec::from_iter(projects.iter().map(|project| book.overview(project)));
            overviews.sort_by_key(|overview| Reverse(overview.last));
            Ok(overviews)
        })
    }

    pub(crate) fn notebook_tree(&self, project: &str) -> Result<Tree> {
        self.with_book(|book, _| Ok(book.tree(book.project(project)?)))
    }

    pub(crate) fn notebook_digest(&self, project: &str) -> Result<ProjectDigest> {
        self.with_book(|book, _| {
            let project = book.project(project)?;
            Ok(ProjectDigest { trunk: book.trunk(project), path: book.path(project, None)? })
        })
    }

    /// Each record as `note open` gives it, but uncut.
    pub(crate) fn notebook_records(&self, project: &str, labels: &[&str]) -> Result<Vec<Value>> {
        self.with_book(|book, _| {
            let project = Some(book.project(project)?);
            let whole = |label| Ok(book.whole(&book.record(book.resolve(project, label)?)));
            labels.iter().copied().map(whole).collect()
        })
    }
}
