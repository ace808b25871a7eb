//! JSON Schema, from draft-04 to 2020-12: checking a schema, and validating against any part of it.
//!
//! A [`Schema`] keeps the document on a tape, and a [`Sub`] is one subschema of it. `check` refuses a
//! faulty schema, `resources` says where its references lead, and `survey` notes what follows from
//! them. Validation is done by the `jsonschema` crate, which reads our tapes through `instance` and
//! is given each subschema, on first use, as `lower` rewrites it. `quick` spares it the commonest
//! keywords, and `explain` words a failure.

mod check;
mod document;
mod draft;
mod exact;
mod explain;
#[cfg(feature = "arrow")]
pub(crate) mod infer;
mod instance;
mod keywords;
mod lower;
#[cfg(feature = "arrow")]
pub(crate) mod outline;
mod pattern;
mod quick;
mod resources;
pub(crate) mod saved;
mod sub;
mod survey;
mod title;
mod types;

use std::sync::Arc;

use crate::json::{Node, Pointer, Tape, write};
use crate::{Error, ErrorKind, stack};
use document::Document;
pub(crate) use document::{Reading, Rules};
use draft::Draft;
pub(crate) use keywords::title_of;
pub(crate) use sub::{Sub, SubId};
pub(crate) use title::titled;
pub(crate) use types::Types;

/// The most levels of recursion that validating one value may take.
const MAX_LEVELS: usize = 100_000;
/// A document of no more nodes than this has validators that any thread has the stack to drop.
const SMALL_DOCUMENT: usize = 200;
/// How many characters of a value a message shows.
const EXCERPT_CHARS: usize = 72;

/// How a recorded schema begins if it must be read by its draft. Release 0.2.0 recorded schemas
/// without this member, and takes it for an unknown keyword.
const BY_DRAFT: &str = r#"{"x-living-memory-reading":"by-draft","#;

/// A checked schema.
#[derive(Debug)]
pub(crate) struct Schema {
    document: Document,
}

impl Schema {
    /// Checks the schema in `text`. Needs [`stack::FOR_SCHEMAS`].
    pub(crate) fn new(text: &[u8]) -> Result<Self, Error> {
        let schema = Self::read(text, Reading::ByDraft)?;
        schema.root().compile()?;
        Ok(schema)
    }

    /// Takes what [`Schema::record`] gave, in this release or an earlier one, with the meaning that
    /// it had then. It compiles nothing until it is used. Needs [`stack::FOR_SCHEMAS`].
    pub(crate) fn recorded(text: &[u8]) -> Result<Self, Error> {
        match text.strip_prefix(BY_DRAFT.as_bytes()) {
            Some(members) => Self::read(&[b"{", members].concat(), Reading::ByDraft),
            None => Self::read(text, Reading::Legacy),
        }
    }

    fn read(text: &[u8], reading: Reading) -> Result<Self, Error> {
        let tape = Tape::of(text).map_err(|fault| Error::from_fault(&fault))?;
        Ok(Self { document: check::document(Arc::new(tape), reading)? })
    }

    /// The schema as compact JSON from which [`Schema::recorded`] gets the same meaning. It is marked
    /// only if the reading matters, so any other schema has the text that 0.2.0 gave it.
    pub(crate) fn record(&self) -> String {
        let text = write::to_string(self.root().node);
        // The root is an object with at least its title.
        if self.depends_on_reading() { [BY_DRAFT, &text[1..]].concat() } else { text }
    }

    /// Whether release 0.2.0 could have given it another meaning than it has.
    pub(crate) fn depends_on_reading(&self) -> bool {
        self.document.summary.readings_differ
    }

    pub(crate) fn root(&self) -> Sub<'_> {
        self.sub(SubId::ROOT)
    }

    #[inline]
    pub(crate) fn sub(&self, id: SubId) -> Sub<'_> {
        Sub { document: &self.document, node: self.document.tape.node(id.0) }
    }

    /// Whether a `$ref` that is not a direct member of `allOf` leads to the root.
    pub(crate) fn refers_to_root(&self) -> bool {
        self.document.summary.refers_to_root
    }

    /// Whether the two [`Rules`] can disagree about an instance.
    #[inline]
    pub(crate) fn rules_differ(&self) -> bool {
        self.document.summary.rules_differ
    }

    /// The stack that validating and walking `value` may take.
    #[inline]
    pub(crate) fn stack_for(&self, value: &Tape) -> Result<usize, Error> {
        let levels = (value.depth() + 1) * (self.document.summary.longest_chain + 1);
        if levels > MAX_LEVELS {
            let cause = "its nesting times that of the schema passes the limit of 100,000 levels";
            return Err(Error::new(ErrorKind::Limit, Pointer::default(), cause));
        }
        Ok(levels * stack::PER_LEVEL)
    }

    /// Whether `value` is valid against the whole schema.
    ///
    /// Real schemas name draft-04 and yet tell the branches of a `oneOf` apart by `const`, which that
    /// draft ignores, so that no value passes. Such a schema also takes what draft-07 would take.
    #[inline]
    pub(crate) fn accepts(&self, value: Node<'_>) -> bool {
        let summary = &self.document.summary;
        self.root().accepts(value)
            || (summary.borrows_keywords
                && summary.latest_draft == Draft::V7
                && self.root().accepts_by(Rules::Draft7, value))
    }

    /// Refuses a value that fails the schema, saying where and why.
    #[inline]
    pub(crate) fn validate(&self, value: Node<'_>) -> Result<(), Error> {
        // Only `jsonschema` itself may refuse a value.
        let is_valid = self.accepts(value) || self.root().is_valid_by(Rules::OwnDraft, value);
        if is_valid { Ok(()) } else { Err(explain::failure(self.root(), value)) }
    }
}

impl Drop for Schema {
    /// Validators nest as deeply as the schema's references do, and so does dropping them.
    fn drop(&mut self) {
        if self.document.info.len() > SMALL_DOCUMENT {
            stack::with(stack::FOR_SCHEMAS, || self.document.info.clear());
        }
    }
}

/// A refusal of the schema at `node`.
pub(crate) fn refusal(node: Node<'_>, cause: impl Into<String>) -> Error {
    Error::at(ErrorKind::Schema, node, cause)
}

/// The start of `node` as JSON, short enough for a message.
fn excerpt(node: Node<'_>) -> String {
    let mut text = write::to_string(node);
    if let Some((cut, _)) = text.char_indices().nth(EXCERPT_CHARS) {
        text.replace_range(cut.., "…");
    }
    text
}
