//! The conversation lines of transcripts that are not stored yet.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Transcript;
use crate::bank::{Input, Source, StoredSchema};
use crate::convert::batches::{Batch, Flow, Values};
use crate::failure::{Context, Failure, Outcome};
use crate::json::{Node, Tape};

/// The client's bookkeeping lacks one of these.
pub(super) fn is_conversation(line: Node<'_>) -> bool {
    ["uuid", "type", "timestamp"].iter().all(|name| line.text_of(name).is_some())
        && !line.text_of("type").is_some_and(|kind| kind.starts_with("api-request"))
}

/// The end of the last line read in a file.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Place {
    offset: u64,
    lines: u64,
    /// The length and the checksum of that line, which tell that the file is the same.
    len: u32,
    crc: u32,
}

#[derive(Default, Serialize, Deserialize)]
struct Bookmark {
    last: String,
    /// By the file's name.
    files: BTreeMap<String, Place>,
}

pub(crate) struct Lines {
    /// The files still to read, the next one last.
    files: Vec<PathBuf>,
    open: Option<(PathBuf, BufReader<File>, Place)>,
    bookmark: Bookmark,
    /// If a file must be read again from its start, the `uuid` of each line held.
    held: Option<HashSet<String>>,
    deadline: Option<Instant>,
    tape: Tape,
    /// What was left out.
    pub(crate) notices: Vec<String>,
}

fn name_of(path: &std::path::Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Lines {
    pub(crate) fn new(transcripts: Vec<Transcript>, deadline: Option<Instant>) -> Self {
        let files = transcripts.into_iter().flat_map(|it| it.files).rev().collect();
        let (open, bookmark, held, tape, notices) = Default::default();
        Self { files, open, bookmark, held, deadline, tape, notices }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.files.is_empty() && self.open.is_none()
    }

    /// Reads one line into `batch`, if it is wanted. Returns `false` after the last.
    fn read_line(&mut self, line: &mut Vec<u8>, batch: &mut Batch) -> Outcome<bool> {
        let Some((path, reader, place)) = &mut self.open else {
            let Some(path) = self.files.pop() else { return Ok(false) };
            let saved = self.bookmark.files.get(&name_of(&path)).filter(|_| self.held.is_none());
            let (mut file, place) =
                (File::open(&path).context("read", &path)?, saved.copied().unwrap_or_default());
            file.seek(SeekFrom::Start(place.offset)).context("read", &path)?;
            self.open = Some((path, BufReader::with_capacity(64 << 10, file), place));
            return Ok(true);
        };
        line.clear();
        reader.read_until(b'\n', line).context("read", path)?;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        let parsed = self.tape.parse(text);
        // Half a line is read again next time.
        if line.is_empty() || (parsed.is_err() && !line.ends_with(b"\n")) {
            self.bookmark.files.insert(name_of(path), *place);
            self.open = None;
            return Ok(true);
        }
        let lines = place.lines + u64::from(line.ends_with(b"\n"));
        *place = Place {
            offset: place.offset + line.len() as u64,
            lines,
            len: line.len() as u32,
            crc: crc32fast::hash(line),
        };
        match parsed.map(|()| self.tape.root()) {
            Err(_) if text.is_empty() => {}
            Err(fault) => self.notices.push(format!(
                "{}:{lines}: {}; the line is left out",
                path.display(),
                fault.problem
            )),
            Ok(value) if is_conversation(value) => {
                let member = |name| value.text_of(name).unwrap_or_default();
                if self.held.as_mut().is_none_or(|held| held.insert(member("uuid").into())) {
                    batch.push(text);
                    self.bookmark.last = member("timestamp").max(&self.bookmark.last).into();
                }
            }
            Ok(_) => {}
        }
        Ok(true)
    }
}

impl Values for Lines {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        let mut line = Vec::new();
        while self.read_line(&mut line, batch)? {
            if batch.is_full() {
                // A reading from the start cannot be taken up again half way.
                let is_late =
                    self.held.is_none() && self.deadline.is_some_and(|it| Instant::now() >= it);
                return Ok(if is_late { Flow::End } else { Flow::More });
            }
        }
        Ok(Flow::End)
    }
}

impl Source for Lines {
    fn resume(&mut self, input: &Input, _: &StoredSchema) -> Outcome {
        self.bookmark = input.bookmark().unwrap_or_default();
        let is_same = |path: &PathBuf| {
            let Some(place) = self.bookmark.files.get(&name_of(path)) else { return true };
            let mut line = vec![0; place.len as usize];
            let read = File::open(path).and_then(|file| {
                file.read_exact_at(&mut line, place.offset - u64::from(place.len))
            });
            read.is_ok() && crc32fast::hash(&line) == place.crc
        };
        // A session that was moved to another project may have left a file of the same name.
        let names: HashSet<_> = self.files.iter().map(|path| name_of(path)).collect();
        if !self.files.iter().all(is_same) || names.len() < self.files.len() {
            let held = self.held.insert(HashSet::new());
            input.root_records(|record| held.extend(record.get(1).map(|uuid| uuid.to_string())))?;
        }
        Ok(())
    }

    fn bookmark(&self) -> serde_json::Value {
        let mut files = self.bookmark.files.clone();
        files.extend(self.open.iter().map(|(path, _, place)| (name_of(path), *place)));
        serde_json::json!(Bookmark { last: self.bookmark.last.clone(), files })
    }
}

/// Lines whose notices are given as they come.
pub(super) struct Noticed<'a>(pub(super) Lines, pub(super) &'a dyn Fn(String));

impl Values for Noticed<'_> {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        let flow = self.0.fill(batch);
        self.0.notices.drain(..).for_each(self.1);
        flow
    }
}
