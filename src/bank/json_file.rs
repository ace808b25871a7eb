//! A JSON file as the source of an input. It goes on after the values that the input holds.
//!
//! There are three ways to find that place, and the cheapest that works is taken. The file may be
//! untouched since the last store. It may begin with the same bytes as then. Or its first values may
//! at least be equal to those held.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Error, Input, Result, Source, StoredSchema};
use crate::convert::batches::{Batch, Flow, Values};
use crate::files::Context;
use crate::input::{Origin, Place, Stream, Syntax};
use crate::json::{Tape, write};

#[derive(Serialize, Deserialize)]
struct Bookmark {
    #[serde(flatten)]
    place: Place,
    /// The stamp that the file had before it was read, if it was read to its end.
    stamp: Option<String>,
}

pub(crate) struct JsonFile<'a> {
    origin: &'a Origin,
    syntax: Syntax,
    /// This stays `None` if there is nothing new.
    stream: Option<Stream>,
    /// This is `None` for a named pipe, which can be read only once.
    stamp: Option<String>,
}

/// A text that differs once the file has been changed or replaced.
fn stamp(file: &Metadata) -> String {
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    format!("{} {} {times:?}", file.ino(), file.len())
}

/// `value` in a form that equal values share, or `None` if it is not JSON.
fn canonical(value: &[u8], tape: &mut Tape) -> Option<String> {
    tape.parse(value).ok()?;
    let mut text = String::new();
    write::canonical(&mut text, tape.root());
    Some(text)
}

impl<'a> JsonFile<'a> {
    pub(crate) fn new(origin: &'a Origin, path: &Path, syntax: Syntax) -> Result<Self> {
        let mut file = Self { origin, syntax, stream: None, stamp: None };
        let metadata = path.metadata().context("read", path)?;
        if metadata.is_file() {
            // A file that cannot be read is refused before a bank is made for it.
            File::open(path).context("read", path)?;
            file.stamp = Some(stamp(&metadata));
        }
        Ok(file)
    }

    /// The number of a last line that was left for next time.
    pub(crate) fn unfinished_line(&self) -> Option<u64> {
        self.stream.as_ref()?.unfinished_line()
    }

    /// Reads as many values as `input` holds, and refuses any that differs from the one held.
    fn compare(&self, stream: &mut Stream, input: &Input, schema: &StoredSchema) -> Result {
        let rewritten = |how: String| Error::Rewritten {
            label: self.origin.label(),
            name: input.name.clone(),
            how,
        };
        let mut rebuilder = input.rebuild(schema, 0..input.values())?;
        let mut batch = Batch::default();
        let mut held = String::new();
        let mut tape = Tape::default();
        let mut position = 0;
        while position < input.values() {
            batch.spans.clear();
            let flow = stream.fill_at_most(&mut batch, (input.values() - position) as usize)?;
            for (_, value) in batch.values() {
                rebuilder.next_into(&mut held)?;
                let is_equal = value == held.as_bytes()
                    || canonical(value, &mut tape) == canonical(held.as_bytes(), &mut tape);
                if !is_equal {
                    // It may be the bank that has changed, and not the file.
                    input.check()?;
                    return Err(rewritten(format!("value {position} differs")));
                }
                position += 1;
            }
            if flow == Flow::End && position < input.values() {
                let how = format!("it has {position} values, and {} are held", input.values());
                return Err(rewritten(how));
            }
        }
        Ok(())
    }
}

impl Values for JsonFile<'_> {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        match &mut self.stream {
            Some(stream) => Ok(stream.fill(batch)?),
            None => Ok(Flow::End),
        }
    }
}

impl Source for JsonFile<'_> {
    fn resume(&mut self, input: &Input, schema: &StoredSchema) -> Result {
        let is_lines = self.syntax == Syntax::Lines;
        if let Some(bookmark) = input.bookmark::<Bookmark>()
            && (bookmark.place.syntax == Syntax::Lines) == is_lines
        {
            if self.stamp.is_some() && bookmark.stamp == self.stamp {
                return Ok(());
            }
            // Whether an array is one value or many stays as it was first read.
            self.syntax = match bookmark.place.syntax {
                same @ (Syntax::Lines | Syntax::Texts) => same,
                _ => Syntax::Unknown,
            };
            if self.stamp.is_some() {
                let mut stream = self.origin.open_growing(self.syntax)?;
                if stream.skip_to(&bookmark.place)? {
                    self.stream = Some(stream);
                    return Ok(());
                }
            }
        }
        let mut stream = self.origin.open_growing(self.syntax)?;
        if input.exists() {
            self.compare(&mut stream, input, schema)?;
        }
        self.stream = Some(stream);
        Ok(())
    }

    fn refusal(&self, batch: &Batch, error: &crate::Error) -> Error {
        self.origin.refusal(self.syntax, batch, error).into()
    }

    fn bookmark(&self) -> serde_json::Value {
        let Some(stream) = &self.stream else { return serde_json::Value::Null };
        let stamp = if stream.unfinished_line().is_some() { None } else { self.stamp.clone() };
        serde_json::to_value(Bookmark { place: stream.place().clone(), stamp }).unwrap_or_default()
    }
}
