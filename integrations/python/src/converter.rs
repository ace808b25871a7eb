//! Values and a schema to sheets.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use living_memory::arrow::unstable;
use living_memory::{Error, Pointer, Sheet};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyMemoryView;

use crate::errors::{self, type_of};
use crate::records::Pauses;
use crate::task::Task;
use crate::text;

/// A compiled schema.
#[pyclass(frozen, module = "living_memory._native")]
pub struct Converter(living_memory::Converter);

/// A sheet's place, its name, its header, and its records with a line feed between each two.
type SheetApart = (usize, String, Vec<String>, String);

#[pymethods]
impl Converter {
    #[new]
    fn new(py: Python<'_>, schema: Vec<u8>) -> PyResult<Self> {
        let compiled = Task::start(move |_| living_memory::Converter::new(&schema))?.wait(py)?;
        compiled.map(Self).map_err(|error| errors::of_converter(py, &error))
    }

    /// The name of every sheet that the schema can give.
    fn sheets(&self) -> Vec<String> {
        self.0.sheets().iter().map(|sheet| sheet.name().into()).collect()
    }

    /// The text of the MTSV file, and each pointer to what was not carried, as a JSON string.
    fn convert<'py>(
        &self,
        values: &Bound<'py, PyAny>,
        start: u64,
    ) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
        let py = values.py();
        let (sender, parts) = mpsc::channel();
        let task = self.start(values, move |converter, values| {
            let send = |place, lines: &[u8]| drop(sender.send((place, lines.to_vec())));
            unstable::convert_in_parts(converter, values, start, send)
        })?;
        let sheets = text::Sheets::receive(py, parts)?;
        let not_carried = result_of(py, task)?;
        Ok((sheets.join(py)?, quoted(&not_carried)))
    }

    /// The same, with each sheet that has records by itself.
    fn convert_apart(
        &self,
        values: &Bound<'_, PyAny>,
        start: u64,
    ) -> PyResult<(Vec<SheetApart>, Vec<String>)> {
        let task = self.start(values, move |converter, values| {
            let tables = converter.convert(values, start)?;
            Ok((tables.sheets().iter().map(apart).collect(), quoted(tables.not_carried())))
        })?;
        result_of(values.py(), task)
    }
}

/// The values, which end early once nobody waits for the result.
type Values<'a> = &'a mut dyn Iterator<Item = &'a PyBackedBytes>;
/// It gives its values back. They are Python's objects, which are quicker to let go of with its lock.
type Conversion<T> = Task<(Result<T, Error>, Vec<PyBackedBytes>)>;

impl Converter {
    fn start<T: Send + 'static>(
        &self,
        values: &Bound<'_, PyAny>,
        work: impl FnOnce(&living_memory::Converter, Values<'_>) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<Conversion<T>> {
        let (converter, values) = (self.0.clone(), bytes_of_each(values)?);
        Task::start(move |is_cancelled| {
            let mut wanted = values.iter().take_while(|_| !is_cancelled.load(Ordering::Relaxed));
            (work(&converter, &mut wanted), values)
        })
    }
}

fn result_of<T: Send + 'static>(py: Python<'_>, task: Conversion<T>) -> PyResult<T> {
    task.wait(py)?.0.map_err(|error| errors::of_converter(py, &error))
}

fn quoted(pointers: &[Pointer]) -> Vec<String> {
    pointers.iter().map(ToString::to_string).collect()
}

fn apart(sheet: &Sheet) -> SheetApart {
    let records: Vec<String> = sheet.records().map(|record| record.to_string()).collect();
    (sheet.place(), sheet.name().into(), sheet.header().into(), records.join("\n"))
}

fn bytes_of_each(values: &Bound<'_, PyAny>) -> PyResult<Vec<PyBackedBytes>> {
    let mut all = Vec::new();
    let mut pauses = Pauses::new();
    for value in values.try_iter()? {
        let value = value?;
        let bytes = value.extract().or_else(|_| {
            let view = PyMemoryView::from(&value).map_err(|_| {
                PyTypeError::new_err(format!(
                    "values: item {} must be JSON text as bytes, not {}",
                    all.len(),
                    type_of(&value),
                ))
            })?;
            PyResult::Ok(view.call_method0("tobytes")?.extract()?)
        })?;
        all.push(bytes);
        pauses.take_if_due(values.py())?;
    }
    Ok(all)
}
