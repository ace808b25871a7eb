//! Why no Arrow tables could be made.

use std::path::PathBuf;

use crate::files::FileError;
use crate::input::{self, Location, pile};
use crate::json::{Pointer, Problem};
use crate::tables;
use crate::wording::Caller;

/// Why the input or the options were refused. It is displayed with the place, the cause and what to do.
///
/// ```
/// use living_memory::arrow::{ErrorKind, Reader};
///
/// let reader = Reader::new().schema(r#"{"properties": {"id": {"type": "integer"}}}"#);
/// let error = reader.read_texts([r#"{"id": 1}"#, r#"{"id": "two"}"#]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Record);
/// assert_eq!((error.position(), error.pointer().as_str()), (Some(1), "/id"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(pub(super) Box<Details>);

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options contradict each other, or do not go with the input.
    Options,
    /// The schema is not one.
    Schema,
    /// A record is not JSON, fails the schema, or is past a limit.
    Record,
    /// A file, a folder or a bank cannot be read.
    Input,
}

/// The parts of an [`Error`], from which the Python module makes an exception.
#[derive(Clone, Debug)]
pub struct Details {
    pub(super) kind: ErrorKind,
    /// All that there is to say.
    pub message: String,
    /// The cause and the advice, with the line of a file but without the pointer and the position.
    pub reason: String,
    pub(super) position: Option<u64>,
    pub(super) pointer: Pointer,
    /// The system's number for its refusal, and the path that it refused.
    pub system: Option<(i32, PathBuf)>,
}

impl Error {
    /// What kind of refusal this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the fault of an [`ErrorKind::Record`] is: how many texts come before the one that has
    /// it, or in files, how many records.
    pub fn position(&self) -> Option<u64> {
        self.0.position
    }

    /// The place of the fault within the record or the schema. It is empty if there is no such place.
    pub fn pointer(&self) -> &Pointer {
        &self.0.pointer
    }

    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (message, pointer) = (message.into(), Pointer::default());
        let reason = message.clone();
        Self(Box::new(Details { kind, message, reason, position: None, pointer, system: None }))
    }

    pub(super) fn of_schema(error: &crate::Error) -> Self {
        let mut refusal = Self::new(ErrorKind::Schema, error.to_string());
        refusal.0.reason = error.reason().into();
        refusal.0.pointer = error.pointer().clone();
        refusal
    }

    /// `records_before` is asked for the position of a faulty record that lies in a file.
    pub(super) fn of_tables(error: tables::Error, records_before: impl FnOnce() -> u64) -> Self {
        match error {
            tables::Error::Pile(error) => Self::of_pile(&error, records_before),
            other => Self::new(ErrorKind::Input, other.to_string()),
        }
    }

    fn of_pile(error: &pile::Error, records_before: impl FnOnce() -> u64) -> Self {
        let advice = Caller::Library.advice_on(error).map(|advice| format!("; {advice}"));
        let advice = advice.unwrap_or_default();
        let mut refusal = Self::new(ErrorKind::Input, format!("{error}{advice}"));
        if let pile::Error::Input(input::Error::File(FileError { path, source, .. })) = error {
            refusal.0.system = source.raw_os_error().map(|number| (number, path.clone()));
        }
        if let Some(RecordFault { location, cause, pointer }) = RecordFault::of(error) {
            let line =
                if location.position().is_some() { String::new() } else { format!("{location}: ") };
            refusal.0.kind = ErrorKind::Record;
            refusal.0.reason = format!("{line}{cause}{advice}");
            refusal.0.position = Some(location.position().unwrap_or_else(records_before));
            refusal.0.pointer = pointer;
        }
        refusal
    }
}

impl From<pile::Error> for Error {
    /// This is for errors that come before any record is read.
    fn from(error: pile::Error) -> Self {
        Self::of_pile(&error, || 0)
    }
}

/// What is wrong with one record.
pub(super) struct RecordFault<'e> {
    pub(super) location: &'e Location,
    pub(super) cause: String,
    pub(super) pointer: Pointer,
}

impl<'e> RecordFault<'e> {
    pub(super) fn of(error: &'e pile::Error) -> Option<Self> {
        let (location, pointer) = match error {
            pile::Error::Invalid { location, cause } => {
                let pointer = cause.pointer().clone();
                return Some(Self { location, cause: cause.reason().into(), pointer });
            }
            pile::Error::NotJson {
                location, problem: Problem::Repeated { object, .. }, ..
            } => (location, object.clone()),
            pile::Error::NotJson { location, .. }
            | pile::Error::NoList { location, .. }
            | pile::Error::TooLarge { location, .. }
            | pile::Error::RepeatedList { location, .. } => (location, Pointer::default()),
            _ => return None,
        };
        // Each of these messages begins with its location.
        let cause = error.to_string().split_off(format!("{location}: ").len());
        Some(Self { location, cause, pointer })
    }
}
