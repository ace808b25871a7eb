//! The library's one error type.

use std::fmt;

use crate::json::{Fault, Node, Pointer, Problem};

/// Why a schema or a value was refused, and where.
///
/// ```
/// let schema = br#"{"title": "t", "properties": {"n": {"minimum": 1}}}"#;
/// let error = living_memory::convert([r#"{"n": 0}"#], schema, 0).unwrap_err();
/// assert_eq!(error.to_string(), r#"value 0, "/n": minimum: expected at least 1, found 0"#);
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, thiserror::Error)]
struct Details {
    kind: ErrorKind,
    position: Option<u64>,
    pointer: Pointer,
    cause: String,
    /// About where the fault lies in the refused text.
    offset: usize,
    miscut: bool,
}

/// The kinds of refusal.
///
/// ```
/// use living_memory::ErrorKind;
///
/// assert_eq!(living_memory::sheets(b"{}").unwrap_err().kind(), ErrorKind::Schema);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The value or schema is not a JSON text in UTF-8.
    NotJson,
    /// An object in the value or schema has two members of one name.
    RepeatedName,
    /// The value fails the schema.
    Invalid,
    /// The schema is JSON, but not one that tables can be made from.
    Schema,
    /// The value or schema goes past a limit, which the message names.
    Limit,
}

impl Error {
    /// What kind of refusal this is.
    ///
    /// ```
    /// let error = living_memory::convert(["[1,]"], br#"{"title": "t"}"#, 0).unwrap_err();
    /// assert_eq!(error.kind(), living_memory::ErrorKind::NotJson);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The position of the refused value, or `None` if it is the schema that was refused.
    ///
    /// ```
    /// let error = living_memory::convert(["1", "?"], br#"{"title": "t"}"#, 10).unwrap_err();
    /// assert_eq!(error.position(), Some(11));
    /// ```
    pub fn position(&self) -> Option<u64> {
        self.0.position
    }

    /// The place of the fault within the value or the schema.
    ///
    /// ```
    /// let error = living_memory::sheets(br#"{"title": "t", "type": "text"}"#).unwrap_err();
    /// assert_eq!(error.pointer().as_str(), "/type");
    /// ```
    pub fn pointer(&self) -> &Pointer {
        &self.0.pointer
    }

    /// What is wrong, without the place. Its words may change from one version to the next.
    ///
    /// ```
    /// let error = living_memory::convert(["0"], br#"{"title": "t", "minimum": 1}"#, 0).unwrap_err();
    /// assert_eq!(error.reason(), "minimum: expected at least 1, found 0");
    /// ```
    pub fn reason(&self) -> &str {
        &self.0.cause
    }

    /// A refusal of the schema, until [`Error::of_value`] says otherwise.
    pub(crate) fn new(kind: ErrorKind, pointer: Pointer, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        let (position, offset) = (None, 0);
        Self(Box::new(Details { kind, position, pointer, cause, offset, miscut: false }))
    }

    pub(crate) fn at(kind: ErrorKind, node: Node<'_>, cause: impl Into<String>) -> Self {
        let mut error = Self::new(kind, Pointer::to(node), cause);
        error.0.offset = node.offset();
        error
    }

    pub(crate) fn from_fault(fault: &Fault) -> Self {
        let (kind, pointer) = match &fault.problem {
            Problem::Repeated { object, .. } => (ErrorKind::RepeatedName, object.clone()),
            Problem::TooDeep | Problem::TooLarge => (ErrorKind::Limit, Pointer::default()),
            _ => (ErrorKind::NotJson, Pointer::default()),
        };
        let mut error = Self::new(kind, pointer, fault.problem.to_string());
        error.0.offset = fault.offset;
        error.0.miscut = fault.problem.is_miscut();
        error
    }

    pub(crate) fn of_value(mut self, position: u64) -> Self {
        self.0.position = Some(position);
        self
    }

    pub(crate) fn offset(&self) -> usize {
        self.0.offset
    }

    /// Whether the refused text is only a part of a value, or more than one.
    pub(crate) fn is_miscut(&self) -> bool {
        self.0.miscut
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(position) => write!(f, "value {position}, {}: {}", self.pointer, self.cause),
            None => write!(f, "the schema, {}: {}", self.pointer, self.cause),
        }
    }
}
