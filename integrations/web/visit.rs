//! The memory as it is at one request, or for the whole of one file.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;

use super::Viewer;
use super::address::Address;
use crate::memory::index::{Warning, Watcher};
use crate::memory::project::Project;
use crate::memory::project::list::ListedPath;
use crate::memory::selection::Selection;
use crate::memory::sessions::SessionId;
use crate::memory::{Memory, Result};

/// Where the pages are going.
#[derive(Clone, Copy)]
pub(super) enum Medium<'m> {
    /// Every address follows this path, which has the token.
    Server(&'m str),
    File,
}

impl Medium<'_> {
    pub(super) fn link(self, address: &Address) -> String {
        match (self, &address.anchor) {
            (Self::Server(root), None) => format!("{root}{address}"),
            (Self::Server(root), Some(anchor)) => format!("{root}{address}#{anchor}"),
            (Self::File, None) => format!("#{address}"),
            (Self::File, Some(anchor)) => format!("#{}", address.clone().with("at", anchor)),
        }
    }
}

pub(super) struct Visit<'v> {
    pub(super) viewer: &'v Viewer,
    pub(super) memory: Memory,
    pub(super) medium: Medium<'v>,
    projects: OnceCell<Vec<ProjectSummary>>,
    notices: RefCell<Vec<Notice>>,
}

/// What had to be left out of an answer.
#[derive(PartialEq)]
pub(super) struct Notice {
    pub(super) text: String,
    /// The conversation that it is about, if it is about one.
    pub(super) session: Option<SessionId>,
}

/// A project, over all its paths.
pub(super) struct ProjectSummary {
    pub(super) path: String,
    pub(super) other_paths: Vec<String>,
    pub(super) sessions: u64,
    pub(super) last: Option<i64>,
}

impl ProjectSummary {
    fn of(paths: &[ListedPath]) -> Self {
        Self {
            path: paths[0].path.clone(),
            other_paths: paths[1..].iter().map(|listed| listed.path.clone()).collect(),
            sessions: paths.iter().map(|listed| listed.sessions).sum(),
            last: paths.iter().filter_map(|listed| listed.last).max(),
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.path == path || self.other_paths.iter().any(|other| other == path)
    }
}

impl<'v> Visit<'v> {
    pub(super) fn begin(viewer: &'v Viewer, medium: Medium<'v>) -> Result<Self> {
        let memory = Memory::open_to_read(&viewer.env, viewer.agents)?;
        Ok(Self { viewer, memory, medium, projects: OnceCell::new(), notices: RefCell::default() })
    }

    pub(super) fn link(&self, address: &Address) -> String {
        self.medium.link(address)
    }

    pub(super) fn is_file(&self) -> bool {
        matches!(self.medium, Medium::File)
    }

    /// The project that the page at `address` keeps to, or `None` for all.
    pub(super) fn project(&self, address: &Address) -> Option<Project> {
        let chosen = || address.get("project").map(|path| self.memory.project(path));
        self.viewer.project.clone().or_else(chosen)
    }

    pub(super) fn selection(&self, address: &Address) -> Selection {
        Selection { project: self.project(address), agent: address.get("agent").map(String::from) }
    }

    /// The projects that may be shown. The one that was active last comes first.
    pub(super) fn projects(&self) -> &[ProjectSummary] {
        self.projects.get_or_init(|| {
            let listed = self.memory.list_projects(self).unwrap_or_else(|error| {
                self.note(format!(
                    "the projects are left out: {}",
                    (self.viewer.word_error)(&error)
                ));
                Vec::new()
            });
            let mut projects = Vec::from_iter(listed.iter().map(|paths| ProjectSummary::of(paths)));
            if let Some(only) = &self.viewer.project {
                projects.retain(|project| project.has(only.path()));
            }
            projects.sort_by_key(|project| Reverse(project.last));
            projects
        })
    }

    /// The name of the agent that has this id.
    pub(super) fn agent_name<'a>(&self, id: &'a str) -> &'a str {
        self.viewer.agents.iter().find(|agent| agent.id() == id).map_or(id, |agent| agent.name())
    }

    pub(super) fn note(&self, text: String) {
        self.add(Notice { text, session: None });
    }

    fn add(&self, notice: Notice) {
        // Each query of a page meets the same damage.
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub(super) fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }
}

impl Watcher for Visit<'_> {
    fn warn(&self, warning: Warning) {
        let session = match &warning {
            Warning::SessionLeftOut(error) | Warning::PartLeftOut(error) => {
                error.damaged_file().and_then(|path| self.memory.session_with_file(path))
            }
            _ => None,
        };
        self.add(Notice { text: (self.viewer.word_warning)(&warning), session });
    }
}
