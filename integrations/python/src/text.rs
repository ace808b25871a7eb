//! The text of an MTSV file as a `str`.
//!
//! Decoding the whole at the end would cost as much as converting it, since Python copies all that it
//! has so far whenever it meets a wider character. So each part is decoded while the next ones are
//! made, and joining them writes the whole only once.

use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::records::Pauses;
use crate::task;

/// Some lines of the sheet at a place.
pub type Part = (usize, Vec<u8>);

/// The decoded parts of each sheet, by its place.
pub struct Sheets<'py>(BTreeMap<usize, Vec<Bound<'py, PyString>>>);

impl<'py> Sheets<'py> {
    /// Decodes the `parts` as they come, until they end.
    pub fn receive(py: Python<'py>, mut parts: Receiver<Part>) -> PyResult<Self> {
        let mut sheets = BTreeMap::<_, Vec<_>>::new();
        let mut pauses = Pauses::new();
        // Getting the interpreter's lock back may take long, so all that have come are taken at once.
        while let Some(first) = task::receive(py, &mut parts)? {
            for (place, lines) in std::iter::once(first).chain(parts.try_iter()) {
                sheets.entry(place).or_default().push(PyString::from_bytes(py, &lines)?);
                pauses.take_if_due(py)?;
            }
        }
        Ok(Self(sheets))
    }

    pub fn join(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let parts = Vec::from_iter(self.0.into_values().flatten());
        PyString::new(py, "").call_method1("join", (parts,))
    }
}
