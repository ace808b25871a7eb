//! Feeds the items of a Python iterable to work that is running meanwhile.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use living_memory::Pointer;
use living_memory::arrow::unstable::Feed;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyMapping, PyString};

use crate::errors::{self, type_of};
use crate::json::{self, Fault, Out};

/// Reading Python's objects needs the interpreter's lock, which is let go this often.
const PAUSE_INTERVAL: Duration = Duration::from_millis(10);

/// Lets other threads and signal handlers run during a long loop.
pub struct Pauses {
    last: Instant,
}

impl Pauses {
    pub fn new() -> Self {
        Self { last: Instant::now() }
    }

    pub fn take_if_due(&mut self, py: Python<'_>) -> PyResult<()> {
        if self.last.elapsed() >= PAUSE_INTERVAL {
            py.detach(|| ());
            py.check_signals()?;
            self.last = Instant::now();
        }
        Ok(())
    }
}

/// Gives `feed` each of the `records` as a JSON text, until they end or the work `has_ended`.
pub fn feed_all(
    records: &Bound<'_, PyAny>,
    feed: &mut Feed,
    has_ended: impl Fn() -> bool,
) -> PyResult<()> {
    let feed_all = || {
        let mut buffer = Out::new();
        for (position, record) in (0..).zip(records.try_iter()?) {
            let has_handed_on = feed.push(text_of(&record?, position, &mut buffer)?);
            if has_handed_on && has_ended() {
                break;
            }
            buffer.pauses.take_if_due(records.py())?;
        }
        Ok(())
    };
    // pyo3 panics if another thread changes a dict that it is going through.
    catch_unwind(AssertUnwindSafe(feed_all)).unwrap_or_else(|_| Err(errors::of_panic()))
}

fn text_of<'a>(
    record: &'a Bound<'_, PyAny>,
    position: u64,
    buffer: &'a mut Out,
) -> PyResult<&'a [u8]> {
    buffer.clear();
    if let Ok(bytes) = record.cast::<PyBytes>() {
        return Ok(bytes.as_bytes());
    } else if let Ok(text) = record.cast::<PyString>() {
        match text.to_str() {
            Ok(text) => return Ok(text.as_bytes()),
            Err(_) => buffer.text.extend(with_surrogates_escaped(text)?),
        }
    } else if let Ok(bytes) = record.cast::<PyByteArray>() {
        buffer.text.extend(bytes.to_vec());
    } else if record.is_instance_of::<PyDict>()
        || record.is_instance_of::<PyList>()
        || record.cast::<PyMapping>().is_ok()
    {
        json::write(buffer, record, 0).map_err(|fault| refusal(record.py(), *fault, position))?;
    } else {
        return Err(PyTypeError::new_err(format!(
            "source: item {position} must be a dict or a JSON text, not {}",
            type_of(record),
        )));
    }
    Ok(&buffer.text)
}

/// Python writes a lone surrogate as `\udXXX`, just as JSON does.
fn with_surrogates_escaped(text: &Bound<'_, PyString>) -> PyResult<Vec<u8>> {
    text.call_method1("encode", ("utf-8", "backslashreplace"))?.extract()
}

fn refusal(py: Python<'_>, fault: Fault, position: u64) -> PyErr {
    match fault {
        Fault::Raised(error) => error,
        Fault::TooDeep => {
            let reason = "it contains itself, or is nested past the limit of 1,000 levels";
            errors::non_conforming(py, reason, Some(position), &Pointer::default())
        }
        Fault::NoJson { what, steps_out } => {
            let place = String::from_iter(steps_out.iter().rev().map(|step| format!("[{step}]")));
            PyTypeError::new_err(format!(
                "source[{position}]{place}: JSON has no form for {what}; \
                 make it a str, or if it is one of numpy's, take its item()"
            ))
        }
    }
}
