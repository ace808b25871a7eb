//! A long text as a `str`.
//!
//! Python's decoder copies all that it has so far whenever it meets a wider character, which for a
//! long text costs as much as converting it. Joining short pieces writes the whole only once.

use std::fmt::{self, Display, Write};

use pyo3::prelude::*;
use pyo3::types::PyString;

const PIECE_BYTES: usize = 32 << 10;

struct Pieces<'py> {
    py: Python<'py>,
    done: Vec<Bound<'py, PyString>>,
}

impl Write for Pieces<'_> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        while !text.is_empty() {
            let end = (PIECE_BYTES..text.len()).find(|&end| text.is_char_boundary(end));
            let (piece, rest) = text.split_at(end.unwrap_or(text.len()));
            self.done.push(PyString::new(self.py, piece));
            text = rest;
        }
        Ok(())
    }
}

pub fn of(py: Python<'_>, shown: impl Display) -> PyResult<Bound<'_, PyAny>> {
    let mut pieces = Pieces { py, done: Vec::new() };
    write!(pieces, "{shown}").expect("writing to memory does not fail");
    drop(shown);
    PyString::new(py, "").call_method1("join", (pieces.done,))
}
