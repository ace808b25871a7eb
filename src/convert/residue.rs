//! The residue: what the sheets alone do not say of a value. It is a sheet itself, and
//! `docs/bank.md` describes its notes.

use std::fmt::{Display, Write};

use crate::json::{Node, Pointer, Unit};
use crate::mtsv;

/// The kinds of note.
pub(crate) const EMPTY_ARRAY: &str = "empty";
pub(crate) const TEXT: &str = "text";
pub(crate) const LOST: &str = "lost";
pub(crate) const NAME: &str = "name";
pub(crate) const BRANCH: &str = "branch";
/// The detail of [`LOST`] when each line feed, and nothing else, came after a carriage return.
pub(crate) const CRLF: &str = "crlf";

pub(crate) fn heading() -> Vec<u8> {
    mtsv::heading("_residue", ["_input value", "_instance", "_note", "_pointer", "_detail"])
}

/// The notes on consecutive values.
pub(crate) struct Residue {
    pub(crate) text: String,
    position: u64,
    /// By place: a value's position, and how many of its records there have no parent so far.
    parentless: Vec<(u64, u32)>,
}

impl Residue {
    pub(super) fn new(places: usize) -> Self {
        Self { text: String::new(), position: 0, parentless: vec![(0, 0); places] }
    }

    pub(super) fn begin(&mut self, position: u64) {
        self.position = position;
    }

    /// `path` leads from the instance with that number to the node.
    fn note(&mut self, of: u32, kind: &str, path: Option<(u32, Node<'_>)>, detail: impl Display) {
        let _ = write!(self.text, "{}\t{of}\t{kind}\t", self.position);
        if let Some((from, node)) = path {
            Pointer::write_escaped(&mut self.text, from, node);
        }
        let _ = writeln!(self.text, "\t{detail}");
    }

    pub(super) fn empty_array(&mut self, array: Node<'_>, owner: u32) {
        self.note(owner, EMPTY_ARRAY, Some((owner, array)), "");
    }

    /// The record of `node` has a `_pointer` that lost something.
    #[cold]
    pub(super) fn exact_pointer(&mut self, node: Node<'_>, parent: u32) {
        self.note(node.index(), NAME, Some((parent, node)), "");
    }

    /// A record without a parent stands for `object`, which is `owner` or absorbed by it.
    #[inline]
    pub(super) fn parentless(&mut self, place: usize, object: Node<'_>, owner: u32) {
        let (position, count) = self.parentless[place];
        let earlier = if position == self.position { count } else { 0 };
        self.parentless[place] = (self.position, earlier + 1);
        if object.index() != owner {
            self.note(owner, BRANCH, Some((owner, object)), format_args!("{place}:{earlier}"));
        }
    }

    /// `loses` says whether the string has carriage returns or lone surrogates.
    pub(super) fn awkward_text(&mut self, string: Node<'_>, owner: u32, loses: bool) {
        if string.index() != owner {
            self.note(owner, TEXT, Some((owner, string)), string.index());
        }
        if loses {
            self.note(string.index(), LOST, None, lost(string));
        }
    }
}

/// For each unit that is left out: how many bytes are carried since the last, and for a surrogate
/// its code.
fn lost(string: Node<'_>) -> String {
    let text = string.text();
    let count = |needle: &str| memchr::memmem::find_iter(text.as_bytes(), needle).count();
    let pairs = count("\r\n");
    if !text.has_surrogate() && count("\r") == pairs && count("\n") == pairs {
        return CRLF.into();
    }
    let (mut edits, mut gap) = (Vec::new(), 0);
    for unit in text.units() {
        match unit {
            Unit::Char('\r') => edits.push(std::mem::take(&mut gap).to_string()),
            Unit::Surrogate(code) => edits.push(format!("{}:{code:x}", std::mem::take(&mut gap))),
            Unit::Char(char) => gap += char.len_utf8(),
        }
    }
    edits.join(",")
}
