//! `blame`: the conversations that changed a file, and why.

use std::cmp::Reverse;
use std::collections::{BTreeSet, hash_map};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::paths::{Fit, TypedPath, shortened};
use super::story::Story;
use crate::memory::index::{
    CallKind, CallRow, Entry, FileRow, Index, Indexed, Scope, Watcher, key_of_file,
};
use crate::memory::selection::Selection;
use crate::memory::{Memory, Result, project};

/// How many conversations are given unless another number is asked for.
pub(crate) const DEFAULT_LIMIT: usize = 20;
/// So many similar paths are suggested when none is the one that was meant.
const MOST_SIMILAR: usize = 5;

pub(crate) struct BlameRequest {
    /// A file or a folder: absolute, relative to `folder`, or a part of a path.
    pub(crate) path: PathBuf,
    pub(crate) folder: PathBuf,
    pub(crate) with_reads: bool,
    pub(crate) selection: Selection,
    pub(crate) limit: usize,
}

/// What one conversation did to the file. One that changed it is not also listed for reading it.
pub(crate) struct Touch {
    pub(crate) session: Entry,
    pub(crate) is_change: bool,
    /// The paths that fit, the latest first, and how many calls there were on them.
    pub(crate) files: Vec<String>,
    pub(crate) count: usize,
    /// These are of the last such call.
    pub(crate) turn: usize,
    pub(crate) time: i64,
    pub(crate) is_abandoned: bool,
    pub(crate) story: Story,
}

impl Touch {
    pub(crate) fn action(&self) -> &'static str {
        if self.is_change { "changed" } else { "read" }
    }
}

#[derive(Default)]
pub(crate) struct Blame {
    /// The latest first.
    pub(crate) touches: Vec<Touch>,
    /// How many more there are than the limit.
    pub(crate) left_out: usize,
    /// How many conversations only read the file, if those were not asked for.
    pub(crate) readers: usize,
    /// Other paths with a like name, if none fits.
    pub(crate) similar: Vec<String>,
}

/// A call on a file whose path is like the one that was typed.
struct FileCall {
    found: FileRow,
    path: String,
    fit: Fit,
}

impl FileCall {
    fn session(&self) -> i64 {
        self.found.row.place.session()
    }
}

impl Memory {
    pub(crate) fn blame(&self, request: &BlameRequest, watcher: &dyn Watcher) -> Result<Blame> {
        let own_path = project::of(&request.folder, &self.env);
        let selected = request.selection.project.as_ref();
        let project = selected.cloned().unwrap_or_else(|| self.project(&own_path));
        // What is typed outside the project counts from the project's folder.
        let base =
            if project.path() == own_path { &request.folder } else { Path::new(project.path()) };
        let typed = TypedPath::new(&request.path, base, &project, &self.env);
        Index::query(self, watcher, |index| {
            let scope = index.scope(&request.selection)?;
            let mut calls = best_calls(index, &scope, &typed)?;
            let Some(best) = calls.iter().map(|call| call.fit).max() else {
                return Ok(Blame::default());
            };
            calls.retain(|call| call.fit == best);
            if best == Fit::Similar {
                let mut paths = BTreeSet::new();
                for call in &calls {
                    paths
                        .insert(shortened(&call.path, selected.and(call.found.project.as_deref())));
                }
                let similar = paths.into_iter().take(MOST_SIMILAR).map(String::from).collect();
                return Ok(Blame { similar, ..Blame::default() });
            }
            blame_of(index, &calls, request)
        })
    }
}

/// Calls that include all those that fit best.
fn best_calls(index: &Index, scope: &Scope, typed: &TypedPath<'_>) -> Indexed<Vec<FileCall>> {
    // Mostly a file is meant, and then the calls on files with other names need not be read.
    if let Some(name) = typed.file_name() {
        let calls = file_calls(index, scope, typed, Some(name))?;
        let is_file = |fit| fit == Fit::Exact || (fit == Fit::End && name.contains('.'));
        if calls.iter().any(|call| is_file(call.fit)) {
            return Ok(calls);
        }
    }
    file_calls(index, scope, typed, None)
}

/// Conversation by conversation, the latest first. Each has its changes and then its reads, in order.
fn file_calls(
    index: &Index,
    scope: &Scope,
    typed: &TypedPath<'_>,
    name: Option<&str>,
) -> Indexed<Vec<FileCall>> {
    let mut calls = Vec::new();
    // A path is read from its turn and judged once, however many calls have it.
    let mut judged = HashMap::default();
    for found in index.calls_on_files(name)? {
        if !scope.has(found.row.place) {
            continue;
        }
        let fitting = match judged.entry((found.project.clone(), found.row.key)) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                let with_fit =
                    |path: String| Some((typed.fit(&path, found.project.as_deref())?, path));
                new.insert(path_of(index, &found.row)?.and_then(with_fit))
            }
        };
        if let Some((fit, path)) = fitting {
            calls.push(FileCall { found, path: path.clone(), fit: *fit });
        }
    }
    calls.sort_by_cached_key(|call| {
        let FileRow { row, kind, .. } = &call.found;
        (Reverse(scope.sessions[&call.session()].recency()), *kind as u8, row.place.turn())
    });
    Ok(calls)
}

fn path_of(index: &Index, row: &CallRow) -> Indexed<Option<String>> {
    let call = index.turn(row.place)?.and_then(|turn| turn.call).unwrap_or_default();
    Ok(call.changed.into_iter().chain(call.read).find(|path| key_of_file(path) == row.key))
}

fn blame_of(index: &Index, calls: &[FileCall], request: &BlameRequest) -> Indexed<Blame> {
    let mut blame = Blame::default();
    let mut groups = Vec::new();
    for of_session in calls.chunk_by(|one, next| one.session() == next.session()) {
        let kind = of_session[0].found.kind;
        if kind == CallKind::Changed || request.with_reads {
            groups.push(&of_session[..of_session.partition_point(|call| call.found.kind == kind)]);
        } else {
            blame.readers += 1;
        }
    }
    groups.sort_by_key(|group| Reverse(group.last().map(|call| call.found.row.time)));
    blame.left_out = groups.len().saturating_sub(request.limit);
    for group in groups.into_iter().take(request.limit) {
        blame.touches.extend(touch_of(index, group, &request.selection)?);
    }
    Ok(blame)
}

/// `calls` are of one conversation and one kind.
fn touch_of(index: &Index, calls: &[FileCall], selection: &Selection) -> Indexed<Option<Touch>> {
    let Some(last) = calls.last() else { return Ok(None) };
    let Some(turn) = index.turn(last.found.row.place)? else { return Ok(None) };
    let mut seen = BTreeSet::new();
    let paths = calls.iter().rev().map(|call| &call.path);
    Ok(Some(Touch {
        session: index.entry_within(last.session(), selection)?,
        is_change: last.found.kind == CallKind::Changed,
        files: paths.filter(|path| seen.insert(*path)).cloned().collect(),
        count: calls.len(),
        turn: turn.number,
        time: turn.time,
        is_abandoned: turn.is_abandoned,
        story: Story::of(index, last.session(), turn.number, turn.is_abandoned)?,
    }))
}
