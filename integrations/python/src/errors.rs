//! The library's errors as Python's exceptions.

use living_memory::Pointer;
use living_memory::arrow::{self, ErrorKind, unstable};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn of_converter(py: Python<'_>, error: &living_memory::Error) -> PyErr {
    non_conforming(py, error.reason(), error.position(), error.pointer())
}

pub fn of_reader(py: Python<'_>, error: &arrow::Error) -> PyErr {
    let details = unstable::details_of(error);
    match (error.kind(), &details.system) {
        (ErrorKind::Record | ErrorKind::Schema, _) => {
            non_conforming(py, &details.reason, error.position(), error.pointer())
        }
        (_, Some((number, path))) => {
            // Given a number, `OSError` becomes the subclass for it, such as `FileNotFoundError`.
            let cause = py.import("os").and_then(|os| os.call_method1("strerror", (number,)));
            cause.map_or_else(
                |failure| failure,
                |cause| {
                    PyOSError::new_err((*number, cause.unbind(), path.clone().into_os_string()))
                },
            )
        }
        _ => PyValueError::new_err(details.message.clone()),
    }
}

pub fn of_panic() -> PyErr {
    PyRuntimeError::new_err(
        "living-memory has failed by a fault of its own; standard error says where",
    )
}

/// The refusal of the value at `position`, or with `None`, of the schema.
pub fn non_conforming(
    py: Python<'_>,
    reason: &str,
    position: Option<u64>,
    pointer: &Pointer,
) -> PyErr {
    let make = || {
        // Only as a JSON string does the pointer keep its lone surrogates.
        let pointer = py.import("json")?.call_method1("loads", (pointer.to_string(),))?;
        let errors = py.import("living_memory._errors")?;
        match position {
            Some(at) => errors.call_method1("NonConformingInputError", (reason, at, pointer)),
            None => errors.call_method1("NonConformingError", (reason, pointer)),
        }
    };
    make().map_or_else(|failure| failure, PyErr::from_value)
}

/// The name of the type of `value`, for a message.
pub fn type_of(value: &Bound<'_, PyAny>) -> String {
    let name = value.get_type().fully_qualified_name();
    name.map_or_else(|_| "an unknown type".into(), |name| name.to_string())
}
