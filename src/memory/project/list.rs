//! Listing the projects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::observe::{Observer, Visit, Why};
use super::{Project, folder};
use crate::memory::index::{Index, Watcher};
use crate::memory::{Memory, Result};

/// What is stored under one path.
#[derive(Clone, Default)]
pub(crate) struct ListedPath {
    pub(crate) path: String,
    /// Whether the folder is on this machine.
    pub(crate) exists: bool,
    pub(crate) remotes: Vec<String>,
    pub(crate) sessions: u64,
    pub(crate) fact_revisions: u64,
    /// The time of its latest turn.
    pub(crate) last: Option<i64>,
}

impl Memory {
    /// The paths that have conversations or facts.
    pub(super) fn used_paths(&self, watcher: &dyn Watcher) -> Result<BTreeMap<String, ListedPath>> {
        let mut used = BTreeMap::<String, ListedPath>::new();
        for (path, count) in self.revisions_by_path()? {
            used.entry(path).or_default().fact_revisions = count;
        }
        for spans in Index::query(self, watcher, Index::spans)? {
            if let Some(path) = spans.project {
                let listed = used.entry(path).or_default();
                listed.sessions += spans.times.len() as u64;
                listed.last = listed.last.max(spans.times.iter().map(|times| *times.end()).max());
            }
        }
        Ok(used)
    }

    /// The projects that have these paths, each seen from a path on this machine if it has one. A
    /// path may be in several, if it is one with clones that stay apart.
    pub(in crate::memory) fn projects_of(&self, paths: BTreeSet<String>) -> Vec<Project> {
        match self.observer() {
            Ok(mut observer) => covering(&mut observer, &paths),
            // Damage fails no request, and `status` tells of it.
            Err(_) => paths.iter().map(|path| Project::alone(path)).collect(),
        }
    }

    /// The paths of each project that has anything stored.
    pub(crate) fn list_projects(&self, watcher: &dyn Watcher) -> Result<Vec<Vec<ListedPath>>> {
        let used = self.used_paths(watcher)?;
        let mut observer = self.observer()?;
        let mut projects = Vec::new();
        for project in covering(&mut observer, &used.keys().cloned().collect()) {
            let listed = project.paths().iter().map(|path| ListedPath {
                path: path.clone(),
                exists: !folder::is_gone(Path::new(path)),
                remotes: observer.atlas.remotes(path).into_iter().map(String::from).collect(),
                ..used.get(path).cloned().unwrap_or_default()
            });
            projects.push(listed.collect());
        }
        Ok(projects)
    }
}

fn covering(observer: &mut Observer, paths: &BTreeSet<String>) -> Vec<Project> {
    let mut starts = paths.clone();
    starts.extend(observer.atlas.sighted_paths().map(String::from));
    starts.extend(observer.atlas.moved_paths().map(String::from));
    observer.visit(&Vec::from_iter(starts.iter().map(|path| Visit::new(path, Why::Check))));

    let mut starts = Vec::from_iter(starts);
    starts.sort_by_cached_key(|path| {
        (folder::is_gone(Path::new(path)), !observer.is_own(path), observer.atlas.is_part(path))
    });
    let mut covered = BTreeSet::new();
    let mut projects = Vec::new();
    for start in starts {
        if !covered.contains(&start) {
            let project = observer.project_as_known(&start);
            covered.extend(project.paths().iter().cloned());
            projects.push(project);
        }
    }
    projects.retain(|project| project.paths().iter().any(|path| paths.contains(path)));
    projects.sort_by(|one, other| one.path().cmp(other.path()));
    projects
}
