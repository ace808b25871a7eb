//! Which sessions a folder of transcripts has, and which files each has.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::lines::is_conversation;
use crate::failure::{Context, Outcome};
use crate::json::Tape;

/// The files of one session: its own, then its subagents'.
#[derive(Clone, Default)]
pub(crate) struct Transcript {
    pub(crate) session: String,
    pub(super) files: Vec<PathBuf>,
    pub(super) bytes: u64,
    /// Differs once one of the files has changed.
    pub(super) stamp: u32,
}

/// How a conversation begins.
pub(super) struct Opening {
    pub(super) timestamp: String,
    pub(super) cwd: Option<PathBuf>,
}

/// The transcripts in `folder`, which holds projects or is one.
pub(crate) fn list(folder: &Path) -> Outcome<Vec<Transcript>> {
    let mut found = BTreeMap::new();
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        entries => visit(entries.context("read", folder)?, None, 0, &mut found),
    }
    let transcript = |(session, mut files): (String, Vec<(bool, PathBuf, fs::Metadata)>)| {
        files.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let mut stamp = crc32fast::Hasher::new();
        for (_, _, it) in &files {
            let numbers = [it.len() as i64, it.ino() as i64, it.mtime(), it.mtime_nsec()];
            numbers.iter().for_each(|number| stamp.update(&number.to_le_bytes()));
        }
        let bytes = files.iter().map(|it| it.2.len()).sum();
        Transcript {
            session,
            files: files.into_iter().map(|it| it.1).collect(),
            bytes,
            stamp: stamp.finalize(),
        }
    };
    Ok(found.into_iter().map(transcript).collect())
}

/// Each session's files: whether it is a subagent's, where it is, and its metadata.
type Found = BTreeMap<String, Vec<(bool, PathBuf, fs::Metadata)>>;

/// `parent` is the session whose subagents these entries are.
fn visit(entries: fs::ReadDir, parent: Option<&str>, depth: usize, found: &mut Found) {
    for entry in entries.flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let Some(name) = name.to_str().filter(|name| !name.starts_with('.')) else { continue };
        if let Some(stem) = name.strip_suffix(".jsonl") {
            let Some(metadata) = path.metadata().ok().filter(|it| it.is_file()) else { continue };
            // Older clients keep a subagent's file beside its session's.
            let named = (parent.is_none() && stem.starts_with("agent-"))
                .then(|| first_text(&path, "sessionId"))
                .flatten();
            let of = parent.map(String::from).or(named);
            found.entry(of.clone().unwrap_or(stem.into())).or_default().push((
                of.is_some(),
                path,
                metadata,
            ));
        } else if depth < 6
            && (parent.is_some() || depth < 2 || name == "subagents")
            && name != "tool-results"
        {
            let session = path.parent().and_then(Path::file_name).and_then(|it| it.to_str());
            let parent = parent.or(session.filter(|_| name == "subagents"));
            fs::read_dir(&path)
                .into_iter()
                .for_each(|entries| visit(entries, parent, depth + 1, found));
        }
    }
}

/// The lines of a file that are JSON.
fn tapes(path: &Path) -> impl Iterator<Item = Tape> + use<> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    lines.map_while(Result::ok).filter_map(|line| Tape::of(&line).ok())
}

fn first_text(path: &Path, member: &str) -> Option<String> {
    tapes(path).find_map(|tape| tape.root().text_of(member).map(String::from))
}

impl Transcript {
    pub(crate) fn has_conversation(&self) -> bool {
        let is_message =
            |line: Tape| is_conversation(line.root()) && line.root().get("message").is_some();
        self.files.iter().flat_map(|path| tapes(path)).take(200).any(is_message)
    }

    /// `None` if it has no conversation line yet.
    pub(super) fn opening(&self) -> Option<Opening> {
        let lines = self.files.iter().flat_map(|path| tapes(path));
        let mut lines = lines.filter(|tape| is_conversation(tape.root())).peekable();
        let timestamp = lines.peek()?.root().text_of("timestamp").unwrap_or_default().into();
        let cwd = lines.take(50).find_map(|tape| tape.root().text_of("cwd").map(PathBuf::from));
        Some(Opening { timestamp, cwd: cwd.filter(|cwd| cwd.is_absolute()) })
    }
}

/// Puts the older session first, and so an original before a fork that copied its lines.
pub(super) fn sort_by_age(transcripts: &mut [Transcript]) {
    let began = |it: &Transcript| it.opening().map(|it| it.timestamp);
    let mut aged: Vec<_> = transcripts.iter().map(|it| (began(it), it.clone())).collect();
    aged.sort_by(|a, b| a.0.cmp(&b.0));
    for alike in aged.chunk_by_mut(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        alike.sort_by_cached_key(|(_, it)| {
            let path = &it.files[0];
            let is_copy =
                tapes(path).find(|line| is_conversation(line.root())).is_some_and(|line| {
                    line.root().get("forkedFrom").is_some()
                        || line.root().text_of("sessionId") != Some(&it.session)
                });
            // Files that were copied together were made in the same minute, in no telling order.
            let made = path.metadata().and_then(|it| it.created()).ok();
            let minute = made
                .and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok())
                .map(|it| it.as_secs() / 60);
            let times = tapes(path)
                .take(2000)
                .filter_map(|line| line.root().text_of("timestamp").map(String::from));
            (is_copy, minute, times.collect::<Vec<_>>(), made)
        });
    }
    transcripts.iter_mut().zip(aged).for_each(|(slot, (_, transcript))| *slot = transcript);
}
