//! Python's objects as JSON text. It takes what `json.dumps` takes, and any other mapping.

use living_memory::arrow::unstable::MAX_DEPTH;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};

use crate::errors::type_of;
use crate::records::Pauses;

/// Within one large value, the clock is looked at after every so many bytes.
const BYTES_BETWEEN_LOOKS: usize = 64 << 10;

/// The text of one record, as it grows.
pub struct Out {
    pub text: Vec<u8>,
    pub pauses: Pauses,
    next_look: usize,
}

impl Out {
    pub fn new() -> Self {
        Self { text: Vec::new(), pauses: Pauses::new(), next_look: BYTES_BETWEEN_LOOKS }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.next_look = BYTES_BETWEEN_LOOKS;
    }

    #[inline]
    fn pause_if_due(&mut self, py: Python<'_>) -> PyResult<()> {
        if self.text.len() < self.next_look {
            return Ok(());
        }
        self.next_look = self.text.len() + BYTES_BETWEEN_LOOKS;
        self.pauses.take_if_due(py)
    }
}

pub enum Fault {
    Raised(PyErr),
    TooDeep,
    /// `steps_out` has the key or the index of each container around it, the innermost first.
    NoJson {
        what: String,
        steps_out: Vec<String>,
    },
}

/// The fault is boxed, so that a success is returned in a register.
type Written = Result<(), Box<Fault>>;

impl From<PyErr> for Box<Fault> {
    fn from(error: PyErr) -> Self {
        Box::new(Fault::Raised(error))
    }
}

impl Fault {
    #[cold]
    fn no_json(what: String) -> Box<Self> {
        Box::new(Self::NoJson { what, steps_out: Vec::new() })
    }

    #[cold]
    fn within(mut self: Box<Self>, step: String) -> Box<Self> {
        if let Self::NoJson { steps_out, .. } = &mut *self {
            steps_out.push(step);
        }
        self
    }
}

/// Appends `value`, which lies within `depth` containers.
pub fn write(out: &mut Out, value: &Bound<'_, PyAny>, depth: usize) -> Written {
    // On the stable ABI an exact type is much quicker to test for than a subclass.
    if let Ok(string) = value.cast_exact::<PyString>() {
        write_string(out, string)
    } else if value.is_exact_instance_of::<PyInt>() {
        write_integer(out, value)
    } else if let Ok(float) = value.cast_exact::<PyFloat>() {
        write_float(out, float.value())
    } else if let Ok(dict) = value.cast_exact::<PyDict>() {
        write_object(out, dict.iter(), depth)
    } else if let Ok(list) = value.cast::<PyList>() {
        write_array(out, list.iter(), depth)
    } else if value.is_none() {
        write_word(out, "null")
    } else if let Ok(boolean) = value.cast::<PyBool>() {
        write_word(out, if boolean.is_true() { "true" } else { "false" })
    } else {
        write_rarer(out, value, depth)
    }
}

#[inline(never)]
fn write_rarer(out: &mut Out, value: &Bound<'_, PyAny>, depth: usize) -> Written {
    if let Ok(string) = value.cast::<PyString>() {
        write_string(out, string)
    } else if value.is_instance_of::<PyInt>() {
        write_integer(out, value)
    } else if let Ok(float) = value.cast::<PyFloat>() {
        write_float(out, float.value())
    } else if let Ok(tuple) = value.cast::<PyTuple>() {
        write_array(out, tuple.iter(), depth)
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        let members: Vec<(Bound<'_, PyAny>, Bound<'_, PyAny>)> = mapping.items()?.extract()?;
        write_object(out, members.into_iter(), depth)
    } else {
        Err(Fault::no_json(format!("a value of the type {}", type_of(value))))
    }
}

fn write_object<'py>(
    out: &mut Out,
    members: impl Iterator<Item = (Bound<'py, PyAny>, Bound<'py, PyAny>)>,
    depth: usize,
) -> Written {
    if depth == MAX_DEPTH {
        return Err(Box::new(Fault::TooDeep));
    }
    out.text.push(b'{');
    for (index, (key, value)) in members.enumerate() {
        if index > 0 {
            out.text.push(b',');
        }
        out.pause_if_due(key.py())?;
        write_name(out, &key)?;
        out.text.push(b':');
        write(out, &value, depth + 1).map_err(|fault| fault.within(format!("{key:?}")))?;
    }
    write_word(out, "}")
}

fn write_array<'py>(
    out: &mut Out,
    elements: impl Iterator<Item = Bound<'py, PyAny>>,
    depth: usize,
) -> Written {
    if depth == MAX_DEPTH {
        return Err(Box::new(Fault::TooDeep));
    }
    out.text.push(b'[');
    for (index, element) in elements.enumerate() {
        if index > 0 {
            out.text.push(b',');
        }
        out.pause_if_due(element.py())?;
        write(out, &element, depth + 1).map_err(|fault| fault.within(index.to_string()))?;
    }
    write_word(out, "]")
}

fn write_name(out: &mut Out, key: &Bound<'_, PyAny>) -> Written {
    if let Ok(string) = key.cast_exact::<PyString>().or_else(|_| key.cast()) {
        return write_string(out, string);
    }
    if !(key.is_instance_of::<PyInt>() || key.is_instance_of::<PyFloat>() || key.is_none()) {
        return Err(Fault::no_json(format!("a key of the type {}", type_of(key))));
    }
    out.text.push(b'"');
    write(out, key, 0)?;
    write_word(out, "\"")
}

#[inline]
fn write_string(out: &mut Out, string: &Bound<'_, PyString>) -> Written {
    let Ok(text) = string.to_str() else {
        // Only Python's own encoder can see a lone surrogate.
        let escaped = string.py().import("json")?.call_method1("dumps", (string,))?;
        return write_word(out, &escaped.extract::<String>()?);
    };
    // Without an early exit, this test is done with vector instructions.
    let is_special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    if text.bytes().fold(false, |has_any, byte| has_any | is_special(byte)) {
        serde_json::to_writer(&mut out.text, text).expect("writing to memory does not fail");
    } else {
        out.text.push(b'"');
        out.text.extend_from_slice(text.as_bytes());
        out.text.push(b'"');
    }
    Ok(())
}

fn write_integer(out: &mut Out, integer: &Bound<'_, PyAny>) -> Written {
    let Ok(small) = integer.extract::<i64>() else {
        let digits = integer.py().get_type::<PyInt>().call_method1("__repr__", (integer,))?;
        return write_word(out, &digits.extract::<String>()?);
    };
    serde_json::to_writer(&mut out.text, &small).expect("writing to memory does not fail");
    Ok(())
}

fn write_float(out: &mut Out, float: f64) -> Written {
    match float {
        f64::INFINITY => write_word(out, "Infinity"),
        f64::NEG_INFINITY => write_word(out, "-Infinity"),
        _ if float.is_nan() => write_word(out, "NaN"),
        _ => {
            serde_json::to_writer(&mut out.text, &float).expect("writing to memory does not fail");
            Ok(())
        }
    }
}

#[inline]
fn write_word(out: &mut Out, word: &str) -> Written {
    out.text.extend_from_slice(word.as_bytes());
    Ok(())
}
