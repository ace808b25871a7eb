//! Comparing what was said with the vectors that there are.

use std::path::PathBuf;
use std::{fs, io};

use foldhash::{HashMap, HashSet};

use super::vector_file::{Packed, PassageId, VectorFile};
use super::vector_folder::{VectorFolder, files_below};
use crate::memory::index::{Entry, Index, Indexed, Logger};
use crate::memory::sessions::SessionId;
use crate::memory::turn::Role;
use crate::memory::{Memory, Result, passage};

/// Which conversations are cut into passages again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// Those that have changed since their file was complete.
    Changed,
    All,
}

/// The files of vectors that one model has made.
#[derive(Default)]
pub(super) struct Stored {
    files: HashMap<PathBuf, StoredFile>,
    pub(super) damaged: Vec<PathBuf>,
    /// The vectors in all the sound files, so that a text is embedded once wherever it was said.
    pub(super) vectors: HashMap<PassageId, Packed>,
}

struct StoredFile {
    complete_at: Option<String>,
    passages: Vec<PassageId>,
}

/// A conversation whose file is to be written.
pub(super) struct Outdated {
    pub(super) session: SessionId,
    pub(super) path: PathBuf,
    pub(super) state: String,
    pub(super) passages: Vec<PassageId>,
    /// It is complete once so many of [`Survey::texts`] are embedded.
    pub(super) needs: usize,
}

/// A passage that has no vector in any file.
pub(super) struct Text {
    pub(super) passage: PassageId,
    pub(super) text: String,
}

#[derive(Default)]
pub(super) struct Survey {
    /// How many passages there are. Equal ones in one conversation count once.
    pub(super) passages: usize,
    /// How many of those have a vector in their conversation's file.
    pub(super) embedded: usize,
    /// The latest conversation comes first, since it is the likeliest to be asked about.
    pub(super) outdated: Vec<Outdated>,
    /// Each text once, in the order in which the outdated conversations need them.
    pub(super) texts: Vec<Text>,
    /// The file that each conversation has or should have.
    pub(super) paths: HashSet<PathBuf>,
}

impl Stored {
    pub(super) fn read(folder: &VectorFolder, model: &str) -> Self {
        let mut stored = Self::default();
        for path in files_below(&folder.of_model(model)) {
            let bytes = match fs::read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                bytes => bytes.unwrap_or_default(),
            };
            let Some(file) = VectorFile::parse(&bytes, model) else {
                stored.damaged.push(path);
                continue;
            };
            stored.vectors.extend(file.records().map(|record| (record.passage, record.vector())));
            let passages = file.records().map(|record| record.passage).collect();
            stored
                .files
                .insert(path, StoredFile { complete_at: file.header.complete_at, passages });
        }
        stored
    }
}

/// A text that changes when a conversation grows, or when another release may cut it otherwise.
fn state_of(entry: &Entry) -> String {
    format!("{} {} {} {}", env!("CARGO_PKG_VERSION"), entry.turns, entry.first, entry.last)
}

impl Survey {
    pub(super) fn of(
        memory: &Memory,
        model: &str,
        stored: &Stored,
        reading: Reading,
    ) -> Result<Self> {
        let folder = VectorFolder::in_cache(&memory.cache);
        Index::query(memory, &Logger, |index| {
            let mut survey = Self::default();
            let mut listed = HashSet::default();
            for entry in index.entries(None)? {
                let session = entry.session_id();
                let path = folder.file(model, entry.project.as_deref(), &session);
                survey.paths.insert(path.clone());
                let state = state_of(&entry);
                let file = stored.files.get(&path);
                let had = file.map_or(&[][..], |file| &file.passages);
                let seems_complete =
                    file.is_some_and(|file| file.complete_at.as_ref() == Some(&state));
                if seems_complete && reading == Reading::Changed {
                    survey.count(had, had);
                    continue;
                }

                let passages = passages_of(index, &entry, |passage, text| {
                    if !stored.vectors.contains_key(&passage) && listed.insert(passage) {
                        survey.texts.push(Text { passage, text: text.into() });
                    }
                })?;
                survey.count(&passages, had);
                if !seems_complete || passages != had {
                    let needs = survey.texts.len();
                    survey.outdated.push(Outdated { session, path, state, passages, needs });
                }
            }
            Ok(survey)
        })
    }

    fn count(&mut self, passages: &[PassageId], in_file: &[PassageId]) {
        let in_file: HashSet<_> = in_file.iter().collect();
        self.passages += passages.len();
        self.embedded += passages.iter().filter(|passage| in_file.contains(passage)).count();
    }
}

/// Lists the different passages of what was said in a conversation, and shows each to `visit`.
fn passages_of(
    index: &Index,
    entry: &Entry,
    mut visit: impl FnMut(PassageId, &str),
) -> Indexed<Vec<PassageId>> {
    let mut passages = Vec::new();
    let mut seen = HashSet::default();
    index.each_turn(entry.id, 0..usize::MAX, |turn| {
        if turn.role != Role::Tool {
            for range in passage::split(&turn.text) {
                let text = &turn.text[range];
                let passage = PassageId::of(text);
                if seen.insert(passage) {
                    passages.push(passage);
                    visit(passage, text);
                }
            }
        }
        true
    })?;
    Ok(passages)
}
