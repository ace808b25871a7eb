//! What a person may say about the layout, and the paths by which they name a place.

use std::fmt;

/// Each path is dotted member names from the record. `*` stands for the entries of a map.
#[derive(Clone, Debug)]
pub(crate) struct Choices {
    pub(crate) keep_json: Vec<String>,
    pub(crate) maps: Vec<String>,
    pub(crate) not_maps: Vec<String>,
    /// How many levels of tables there may be, that of the root included.
    pub(crate) depth: Option<usize>,
    /// What stands between the members' names in the name of a table or a column.
    pub(crate) separator: String,
}

/// The way from a record to a place in it. A list has the same path as its elements.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path(Vec<Step>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Member(String),
    Entry,
}

impl Path {
    pub(super) fn to_member(&self, name: &str) -> Self {
        Self([&self.0[..], &[Step::Member(name.into())]].concat())
    }

    pub(super) fn to_entries(&self) -> Self {
        Self([&self.0[..], &[Step::Entry]].concat())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether a person means this place by `written`. They may leave out the stars in its middle,
    /// and write `.` for the record itself.
    pub(super) fn is(&self, written: &str) -> bool {
        let names = self.0.iter().filter(|step| **step != Step::Entry).map(Step::as_str);
        match self.0.last() {
            None => written.is_empty() || written == ".",
            Some(Step::Entry) => written == self.to_string(),
            Some(_) => {
                written == self.to_string() || written == names.collect::<Vec<_>>().join(".")
            }
        }
    }
}

impl Step {
    fn as_str(&self) -> &str {
        match self {
            Self::Member(name) => name,
            Self::Entry => "*",
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Step::as_str).collect::<Vec<_>>().join("."))
    }
}
