//! Values and a schema to sheets.

use std::sync::atomic::Ordering;

use living_memory::{Sheet, Tables};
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
        let (tables, not_carried) = self.convert_then(values, start, |tables| tables)?;
        Ok((text::of(values.py(), tables)?, not_carried))
    }

    /// The same, with each sheet that has records by itself.
    fn convert_apart(
        &self,
        values: &Bound<'_, PyAny>,
        start: u64,
    ) -> PyResult<(Vec<SheetApart>, Vec<String>)> {
        self.convert_then(values, start, |tables| tables.sheets().iter().map(apart).collect())
    }
}

impl Converter {
    fn convert_then<T: Send + 'static>(
        &self,
        values: &Bound<'_, PyAny>,
        start: u64,
        render: fn(Tables) -> T,
    ) -> PyResult<(T, Vec<String>)> {
        let (py, converter) = (values.py(), self.0.clone());
        let values = bytes_of_each(values)?;
        let task = Task::start(move |is_cancelled| {
            let wanted = values.iter().take_while(|_| !is_cancelled.load(Ordering::Relaxed));
            let converted = converter.convert(wanted, start).map(|tables| {
                let not_carried = tables.not_carried().iter().map(ToString::to_string).collect();
                (render(tables), not_carried)
            });
            // They are Python's objects, which are quicker to let go of with its lock.
            (converted, values)
        })?;
        task.wait(py)?.0.map_err(|error| errors::of_converter(py, &error))
    }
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
