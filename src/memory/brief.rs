//! Sheets for a model to read: MTSV within a budget, in which no text can add a field or a record.

use jiff::Timestamp;

use super::facts::{Fact, Status};
use super::text::{cut, spelled_out, units};
use super::{secrets, time};

/// `text` as one field of at most `limit` units.
pub(crate) fn field(text: &str, limit: usize) -> String {
    // A host may wrap what we say in this tag.
    cut(&spelled_out(&cut(text, limit), &[]).replace("system-reminder>", "system-reminder›"), limit)
}

pub(crate) struct Sheet {
    pub(crate) name: &'static str,
    heading: String,
    pub(crate) records: Vec<String>,
    pub(crate) left_out: usize,
    /// The units that are still free.
    room: usize,
}

impl Sheet {
    /// It takes at most `limit` units.
    pub(crate) fn new(name: &'static str, header: &[&str], limit: usize) -> Self {
        let heading = format!("\x0c{name}\n{}\n", header.join("\t"));
        Self {
            name,
            room: limit.saturating_sub(units(&heading)),
            heading,
            records: Vec::new(),
            left_out: 0,
        }
    }

    /// Adds a record, unless it does not fit or an earlier one did not. Returns whether it did.
    pub(crate) fn add(&mut self, fields: impl FnOnce() -> Vec<String>) -> bool {
        let record = (self.left_out == 0).then(|| {
            let fields: Vec<_> = fields().iter().map(|it| field(it, usize::MAX)).collect();
            fields.join("\t") + "\n"
        });
        match record.filter(|it| units(it) <= self.room) {
            Some(record) => {
                self.room -= units(&record);
                self.records.push(record);
            }
            None => self.left_out += 1,
        }
        self.left_out == 0
    }

    /// Leaves out its last records, until it takes at most `limit` units.
    pub(crate) fn shrink_to(&mut self, limit: usize) {
        while units(&self.text()) > limit {
            self.records.pop();
            self.left_out += 1;
        }
    }

    /// Nothing, if it has no records.
    pub(crate) fn text(&self) -> String {
        if self.records.is_empty() {
            String::new()
        } else {
            self.heading.clone() + &self.records.concat()
        }
    }
}

/// The sheet `facts`, as they stand at `time`, with each value cut to `longest` units.
pub(crate) fn facts(facts: &[Fact], time: Timestamp, longest: usize, limit: usize) -> Sheet {
    let mut sheet = Sheet::new(
        "facts",
        &["key", "status", "value", "source", "until", "revision", "written by"],
        limit,
    );
    for fact in facts {
        sheet.add(|| {
            let shown = |text: &str, limit| field(&secrets::masked(text.into()), limit);
            let (status, value) = match fact.status(time) {
                Status::Recheck => ("RECHECK", "(expired: ask the source again)".into()),
                Status::Retired if fact.by.is_empty() => ("retired", "(no longer holds)".into()),
                Status::Retired => ("retired", format!("(replaced by {})", shown(&fact.by, 120))),
                status => {
                    (status.name(), field(&secrets::masked_value(&fact.key, &fact.value), longest))
                }
            };
            let writer = fact.writer.name();
            vec![
                shown(&fact.key, longest.max(200)),
                status.to_owned() + if fact.is_everywhere() { ", everywhere" } else { "" },
                value,
                shown(&fact.source, longest / 3),
                fact.until.map_or("-".into(), time::minute),
                fact.revision.to_string(),
                writer.into(),
            ]
        });
    }
    sheet
}
