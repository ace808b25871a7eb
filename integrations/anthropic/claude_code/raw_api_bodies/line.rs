//! One line of the index, and the two files that it names.

use std::fs;
use std::path::Path;

use crate::json::{Tape, Type};

#[derive(Clone)]
pub(super) struct Line {
    pub(super) session: String,
    pub(super) timestamp: String,
    pub(super) query_source: String,
    pub(super) model: String,
    pub(super) message_id: Option<String>,
    /// The request's and the response's, as the line gives them.
    named: [String; 2],
}

impl Line {
    /// `None` if `text` is no JSON object.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let tape = Tape::of(text).ok().filter(|tape| tape.root().is(Type::Object))?;
        let member = |name| tape.root().lossy_text_of(name);
        let [session, timestamp, query_source, model, request, response] =
            ["session_id", "timestamp", "query_source", "model", "request_file", "response_file"]
                .map(|name| member(name).unwrap_or_default());
        let message_id = member("message_id").filter(|id| !id.is_empty());
        Some(Self {
            session,
            timestamp,
            query_source,
            model,
            message_id,
            named: [request, response],
        })
    }

    /// The names of those of its files that are body files in `folder` itself. No other is ever
    /// read or removed.
    pub(super) fn files<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a str> {
        self.named.iter().filter_map(move |named| {
            let name =
                Path::new(named).strip_prefix(folder).map_or(Some(named.as_str()), Path::to_str)?;
            (name.ends_with(".json") && !name.contains(['/', '\0'])).then_some(name)
        })
    }

    /// Differs once one of its files has changed.
    pub(super) fn stamp(&self, folder: &Path) -> String {
        let stamp = |name| {
            folder.join(name).symlink_metadata().ok().map(|it| (it.len(), it.modified().ok()))
        };
        crate::bank::names::hashed(
            format!("{:?}", self.files(folder).map(stamp).collect::<Vec<_>>()).as_bytes(),
        )
    }

    /// Whether neither of its files is there.
    pub(super) fn is_bare(&self, folder: &Path) -> bool {
        self.files(folder).all(|name| !folder.join(name).exists())
    }

    /// Parses the request and the response onto `bodies`, or says why they cannot be stored yet.
    pub(super) fn read(&self, folder: &Path, bodies: &mut [Tape; 2]) -> Result<(), String> {
        if self.files(folder).count() < 2 {
            return Err("it does not name two body files inside the recording".into());
        }
        for (name, tape) in self.files(folder).zip(bodies) {
            let path = folder.join(name);
            match path.symlink_metadata() {
                Err(_) => return Err(format!("{name} is absent")),
                Ok(it) if !it.is_file() => return Err(format!("{name} is not a plain file")),
                Ok(it) if it.len() == 0 => return Err(format!("{name} is empty")),
                Ok(_) => {}
            }
            let text =
                fs::read(&path).map_err(|error| format!("{name} cannot be read: {error}"))?;
            tape.parse(&text).map_err(|fault| format!("{name}: {}", fault.problem))?;
            if !tape.root().is(Type::Object) {
                return Err(format!("{name} is not a JSON object"));
            }
        }
        Ok(())
    }
}
