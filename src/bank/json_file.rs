//! A JSON file as the source of an input: it goes on after the values that the input holds.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Error, Result};
use super::{Input, Source, StoredSchema};
use crate::convert::batches::{Batch, Flow, Values};
use crate::files::Context;
use crate::input::{Origin, Place, Stream, Syntax};
use crate::json::{Tape, write};

#[derive(Serialize, Deserialize)]
struct Bookmark {
    #[serde(flatten)]
    place: Place,
    /// The file as it was before it was read, if it was read to its end.
    stamp: Option<String>,
}

pub(crate) struct JsonFile<'a> {
    origin: &'a Origin,
    syntax: Syntax,
    /// `None` if there is nothing new.
    stream: Option<Stream>,
    /// `None` for a pipe, which can be read only once.
    stamp: Option<String>,
}

fn stamp(it: &Metadata) -> String {
    let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
    format!("{} {} {times:?}", it.ino(), it.len())
}

impl<'a> JsonFile<'a> {
    pub(crate) fn new(origin: &'a Origin, path: &Path, syntax: Syntax) -> Result<Self> {
        let metadata = path.metadata().context("read", path)?;
        let stamp = metadata.is_file().then(|| stamp(&metadata));
        if stamp.is_some() {
            File::open(path).context("read", path)?;
        }
        Ok(Self { origin, syntax, stream: None, stamp })
    }

    /// The number of a last line that was left for next time.
    pub(crate) fn unfinished_line(&self) -> Option<u64> {
        self.stream.as_ref()?.unfinished_line
    }

    /// Reads as many values as `input` holds, and refuses any that differs from the one held.
    fn compare(&self, stream: &mut Stream, input: &Input, layout: &StoredSchema) -> Result {
        let rewritten = |how: String| Error::Rewritten {
            label: self.origin.label(),
            name: input.name.clone(),
            how,
        };
        let mut held = input.rebuild(layout, 0..input.values())?;
        let (mut batch, mut text, mut tape) = (Batch::default(), String::new(), Tape::default());
        let mut canonical = |value: &[u8]| {
            let mut out = String::new();
            tape.parse(value).ok().map(|()| write::canonical(&mut out, tape.root())).map(|()| out)
        };
        while !held.positions.is_empty() {
            stream.most = (held.positions.end - held.positions.start) as usize;
            batch.spans.clear();
            let flow = stream.fill(&mut batch)?;
            for (_, value) in batch.values() {
                let position = held.next_into(&mut text)?.unwrap_or_default();
                if value != text.as_bytes() && canonical(value) != canonical(text.as_bytes()) {
                    input.check()?;
                    return Err(rewritten(format!("value {position} differs")));
                }
            }
            if flow == Flow::End && !held.positions.is_empty() {
                let (found, wanted) = (held.positions.start, input.values());
                return Err(rewritten(format!("it has {found} values, and {wanted} are held")));
            }
        }
        stream.most = usize::MAX;
        Ok(())
    }
}

impl Values for JsonFile<'_> {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        self.stream.as_mut().map_or(Ok(Flow::End), |stream| Ok(stream.fill(batch)?))
    }
}

impl Source for JsonFile<'_> {
    fn resume(&mut self, input: &Input, layout: &StoredSchema) -> Result {
        let is_lines = self.syntax == Syntax::Lines;
        let bookmark = input.bookmark::<Bookmark>();
        if let Some(bookmark) = bookmark.filter(|it| (it.place.syntax == Syntax::Lines) == is_lines)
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
            self.compare(&mut stream, input, layout)?;
        }
        self.stream = Some(stream);
        Ok(())
    }

    fn refusal(&self, batch: &Batch, error: &crate::Error) -> Error {
        self.origin.refusal(self.syntax, batch, error).into()
    }

    fn bookmark(&self) -> serde_json::Value {
        let stamp = self.stamp.clone().filter(|_| self.unfinished_line().is_none());
        let bookmark = self.stream.as_ref().map(|it| Bookmark { place: it.place.clone(), stamp });
        serde_json::to_value(bookmark).unwrap_or_default()
    }
}
