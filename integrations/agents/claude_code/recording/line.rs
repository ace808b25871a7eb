//! One line of the index, and the two files that it names.

use std::fs;
use std::path::Path;

use crate::bank::names;
use crate::json::{Tape, Type};

#[derive(Clone)]
pub(super) struct Line {
    pub(super) session: String,
    pub(super) timestamp: String,
    pub(super) query_source: String,
    pub(super) model: String,
    pub(super) message_id: Option<String>,
    request_file: String,
    response_file: String,
}

/// The two files of a line, parsed. They are kept from line to line for their buffers.
#[derive(Default)]
pub(super) struct Bodies {
    pub(super) request: Tape,
    pub(super) response: Tape,
}

impl Line {
    /// Returns `None` if `text` is no JSON object.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let tape = Tape::of(text).ok().filter(|tape| tape.root().is(Type::Object))?;
        let member = |name| tape.root().lossy_text_of(name).unwrap_or_default();
        Some(Self {
            session: member("session_id"),
            timestamp: member("timestamp"),
            query_source: member("query_source"),
            model: member("model"),
            message_id: Some(member("message_id")).filter(|id| !id.is_empty()),
            request_file: member("request_file"),
            response_file: member("response_file"),
        })
    }

    /// The names of those of its files that are body files in `folder` itself. No other file is
    /// ever read or removed, whatever a line says.
    pub(super) fn files<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a str> {
        [&self.request_file, &self.response_file].into_iter().filter_map(move |named| {
            let name = match Path::new(named).strip_prefix(folder) {
                Ok(inside) => inside.to_str()?,
                Err(_) => named,
            };
            (name.ends_with(".json") && !name.contains(['/', '\0'])).then_some(name)
        })
    }

    pub(super) fn names_both_files(&self, folder: &Path) -> bool {
        self.files(folder).count() == 2
    }

    /// A text that differs once one of its files has changed.
    pub(super) fn stamp(&self, folder: &Path) -> String {
        let stamp = |name| {
            folder.join(name).symlink_metadata().ok().map(|file| (file.len(), file.modified().ok()))
        };
        let stamps: Vec<_> = self.files(folder).map(stamp).collect();
        names::hashed(format!("{stamps:?}").as_bytes())
    }

    pub(super) fn has_no_file_left(&self, folder: &Path) -> bool {
        self.files(folder).all(|name| !folder.join(name).exists())
    }

    /// Parses its files onto `bodies`, or says why they cannot be stored yet.
    pub(super) fn read(&self, folder: &Path, bodies: &mut Bodies) -> Result<(), String> {
        if !self.names_both_files(folder) {
            return Err("it does not name two body files inside the recording".into());
        }
        for (name, tape) in self.files(folder).zip([&mut bodies.request, &mut bodies.response]) {
            read_body(folder, name, tape)?;
        }
        Ok(())
    }
}

fn read_body(folder: &Path, name: &str, tape: &mut Tape) -> Result<(), String> {
    let path = folder.join(name);
    match path.symlink_metadata() {
        Err(_) => return Err(format!("{name} is absent")),
        Ok(file) if !file.is_file() => return Err(format!("{name} is not a plain file")),
        Ok(file) if file.len() == 0 => return Err(format!("{name} is empty")),
        Ok(_) => {}
    }
    let text = fs::read(&path).map_err(|error| format!("{name} cannot be read: {error}"))?;
    tape.parse(&text).map_err(|fault| format!("{name}: {}", fault.problem))?;
    if !tape.root().is(Type::Object) {
        return Err(format!("{name} is not a JSON object"));
    }
    Ok(())
}
