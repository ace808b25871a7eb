//! Hands a table to pyarrow without copying it, by Arrow's PyCapsule interface.

use arrow_array::RecordBatchIterator;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use living_memory::arrow;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// A table that any Arrow library can take.
#[pyclass(frozen, module = "living_memory._native")]
pub struct Table(arrow::Table);

impl Table {
    pub fn each_of(tables: &[arrow::Table]) -> Vec<Self> {
        tables.iter().cloned().map(Self).collect()
    }
}

#[pymethods]
impl Table {
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The interface lets a producer ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let batches = Vec::from_iter(self.0.batches().iter().cloned().map(Ok));
        let reader = RecordBatchIterator::new(batches, self.0.schema().clone());
        let stream = FFI_ArrowArrayStream::new(Box::new(reader));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
