//! Listing conversations.

use std::cmp::Reverse;

use super::index::{Entry, Index, Spans, Watcher};
use super::selection::Selection;
use super::time::{self, When};
use super::{Memory, Result};

/// The default lists every conversation.
#[derive(Default)]
pub(crate) struct ListRequest {
    pub(crate) selection: Selection,
    /// A conversation is listed if any of its turns falls within these.
    pub(crate) since: Option<When>,
    pub(crate) until: Option<When>,
    pub(crate) limit: Option<usize>,
}

pub(crate) struct ListedSession {
    pub(crate) session: Entry,
    pub(crate) first_prompt: Option<String>,
}

pub(crate) struct Listed {
    pub(crate) sessions: Vec<ListedSession>,
    /// How many there are with those that were skipped, and those past the limit.
    pub(crate) total: usize,
}

impl Memory {
    /// The conversations that were active last come first. One in which nothing was said, such as
    /// a file that only holds titles, is not listed.
    pub(crate) fn list_sessions(
        &self,
        request: &ListRequest,
        watcher: &dyn Watcher,
    ) -> Result<Vec<ListedSession>> {
        Ok(self.list_sessions_after(0, request, watcher)?.sessions)
    }

    /// The same without the first `skipped`. It reads only those that it gives.
    pub(crate) fn list_sessions_after(
        &self,
        skipped: usize,
        request: &ListRequest,
        watcher: &dyn Watcher,
    ) -> Result<Listed> {
        let times = time::between(request.since, request.until);
        Index::query(self, watcher, |index| {
            let scope = index.scope(&request.selection)?;
            let mut active = Vec::new();
            for extent in scope.sessions.all().iter().filter(|extent| extent.has_speech) {
                let spans_them = extent.first <= *times.end() && extent.last >= *times.start();
                // One that was left on Monday and resumed on Wednesday is no work of Tuesday's.
                if times.contains(&extent.last)
                    || (spans_them && index.was_active(extent.id, &times)?)
                {
                    active.push(extent);
                }
            }
            active.sort_by_key(|extent| Reverse(extent.recency()));
            let mut sessions = Vec::new();
            for extent in active.iter().skip(skipped).take(request.limit.unwrap_or(usize::MAX)) {
                let session = index.entry_within(extent.id, &request.selection)?;
                let first_prompt = index.first_prompt(session.id)?.map(|turn| turn.text);
                sessions.push(ListedSession { session, first_prompt });
            }
            Ok(Listed { sessions, total: active.len() })
        })
    }

    /// When each conversation in `selection` began and ended. That costs far less than listing them.
    pub(crate) fn spans(&self, selection: &Selection, watcher: &dyn Watcher) -> Result<Vec<Spans>> {
        let mut all = Index::query(self, watcher, Index::spans)?;
        all.retain(|spans| {
            selection.has_project(spans.project.as_deref()) && selection.has_agent(&spans.agent)
        });
        Ok(all)
    }
}
