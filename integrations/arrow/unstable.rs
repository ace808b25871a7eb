//! What the Python module needs beyond the public API. None of it is promised to stay.
//!
//! With these, records that lie on many machines become one set of tables. Each machine finds the
//! [`Shape`] of its part, the shapes are merged, and each makes the [`Part`] of the tables by the result.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indicatif::ProgressBar;

pub use super::error::Details;
use super::error::{Error, ErrorKind, RecordFault};
use super::gather::Arrow;
use super::reader::{Reader, notices_of_layout};
use super::tables::{Table, Tables};
use crate::input::pile::{self, Report};
use crate::tables::analyst::{self, Analysis, shape_of};
use crate::tables::{Exported, Notice};
use crate::wording::notices::{NON_FINITE, REPEATED_NAME};
use crate::{Converter, Pointer, input};

/// The deepest nesting of a record.
pub const MAX_DEPTH: usize = crate::json::MAX_DEPTH;

/// Texts that may still be coming while they are read.
pub struct Texts(pile::Texts);

/// Gives texts to its [`Texts`], which end when this is dropped.
pub struct Feed(pile::Feed);

impl Texts {
    pub fn with_feed() -> (Self, Feed) {
        let (texts, feed) = pile::Texts::with_feed();
        (Self(texts), Feed(feed))
    }
}

impl Feed {
    /// Adds a text, and returns whether some have thereby been handed on.
    pub fn push(&mut self, text: &[u8]) -> bool {
        self.0.push(text)
    }
}

/// Does what [`Converter::convert`] does, but gives `take` the text of each sheet with its place, part
/// by part as it is made. Returns what was not carried.
pub fn convert_in_parts(
    converter: &Converter,
    values: impl IntoIterator<Item = impl AsRef<[u8]>>,
    start: u64,
    mut take: impl FnMut(usize, &[u8]),
) -> Result<Vec<Pointer>, crate::Error> {
    let mut begun = HashSet::new();
    converter.convert_in_parts(values, start, |place, records| {
        if begun.insert(place) {
            take(place, &converter.heading(place));
        }
        take(place, records);
    })
}

pub fn details_of(error: &Error) -> &Details {
    &error.0
}

/// A copy of `reader` that gives up soon after `is_cancelled` has been set.
pub fn cancellable(reader: &Reader, is_cancelled: Arc<AtomicBool>) -> Reader {
    let mut copy = reader.clone();
    copy.is_cancelled = is_cancelled;
    copy
}

/// Gives `reader` the schema in `file`, which may be in any encoding that the command takes.
pub fn with_schema_file(reader: Reader, file: &Path) -> Result<Reader, Error> {
    let mut reader = reader.schema(input::read_whole(file).map_err(pile::Error::from)?);
    reader.schema_file = Some(file.into());
    Ok(reader)
}

/// The text of the schema that `reader` has.
pub fn schema_of(reader: &Reader) -> Option<&[u8]> {
    reader.schema.as_deref()
}

pub fn read(reader: &Reader, texts: Texts) -> Result<Tables, Error> {
    reader.read(reader.found_in(texts.0)?)
}

/// What has been seen at each place of some records.
#[derive(Clone, Default)]
pub struct Shape(analyst::Shape);

impl Shape {
    /// `bytes_before` puts the texts in order among all the others, which decides that of the columns.
    pub fn of(reader: &Reader, texts: Texts, bytes_before: u64) -> Result<Self, Error> {
        let found = reader.found_in(texts.0)?;
        let shape = shape_of(&found.inputs[0].pile, bytes_before, &ProgressBar::hidden());
        shape.map(Self).map_err(|error| Error::of_tables(error, || 0))
    }

    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    pub fn save(&self) -> Vec<u8> {
        postcard::to_allocvec(&self.0).expect("a shape has only text and numbers")
    }

    /// Takes what [`Shape::save`] gave in this same version.
    pub fn load(saved: &[u8]) -> Result<Self, Error> {
        postcard::from_bytes(saved).map(Self).map_err(|_| {
            let advice =
                "install the same version of living-memory on the driver and every executor";
            Error::new(ErrorKind::Input, format!("a shape cannot be read; {advice}"))
        })
    }
}

/// The rows that some of the records give to each table.
pub struct Part {
    pub tables: Vec<Table>,
    /// These are about the layout, and so are the same for every part.
    pub notices: Vec<String>,
    pub findings: Vec<Finding>,
}

/// Something that the texts of one part have, and that is to be counted over all parts.
pub struct Finding {
    pub what: String,
    pub count: u64,
    /// The position of the first such text, if it is known.
    pub position: Option<u64>,
}

impl Part {
    /// `whole` is the shape of all the records. Every key that counts rows is above `rows_before`.
    pub fn of(
        reader: &Reader,
        texts: Texts,
        whole: &Shape,
        rows_before: u64,
    ) -> Result<Self, Error> {
        let mut found = reader.found_in(texts.0)?;
        let (format, progress) = (Arrow::for_spark(rows_before), ProgressBar::hidden());
        let shapes = vec![whole.0.clone()];
        let analysis =
            Analysis::of_shapes(&found.inputs, shapes, &reader.choices, &format, &progress);
        let (tables, mut exported) =
            format.tables_of(analysis).map_err(|error| Error::of_tables(error, || 0))?;
        let findings = take_findings(&mut exported);
        found.notices.extend(notices_of_layout(&exported));
        Ok(Self { tables, notices: found.notices, findings })
    }
}

fn take_findings(exported: &mut Exported) -> Vec<Finding> {
    let Report { non_finite, repeated_names, skipped, first_skips } = &exported.report;
    let mut findings = Vec::new();
    let mut add = |what: &str, count, position| {
        findings.push(Finding { what: what.into(), count, position });
    };
    for (tally, what) in [(non_finite, NON_FINITE), (repeated_names, REPEATED_NAME)] {
        if let Some(tally) = tally {
            add(what, tally.count, tally.first.position());
        }
    }
    for fault in first_skips.iter().filter_map(|skip| RecordFault::of(&skip.fault)) {
        let place = if fault.pointer.as_str().is_empty() {
            String::new()
        } else {
            format!("{}: ", fault.pointer)
        };
        add(&format!("{place}{}; skipped", fault.cause), 1, fault.location.position());
    }
    if let unnamed @ 1.. = skipped - first_skips.len() as u64 {
        add("a further faulty record; skipped", unnamed, None);
    }
    exported.notices.retain(|notice| {
        let Notice::LoneSurrogates { count, .. } = notice else { return true };
        add("put U+FFFD for half a surrogate pair", *count, None);
        false
    });
    findings
}
