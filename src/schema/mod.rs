//! Draft-07 schemas: checking one, and validating instances against any part of it.
//!
//! A [`Schema`] keeps the document on a tape, and a [`Sub`] is one subschema of it. Validation is
//! done by the `jsonschema` crate, which reads our tapes through `instance` and is given each
//! subschema, on first use, as `lower` rewrites it.

mod check;
mod exact;
mod explain;
#[cfg(feature = "cli")]
pub(crate) mod infer;
mod instance;
mod lower;
mod sub;
mod types;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use jsonschema::{PatternCache, Validator};

use crate::json::{Node, Pointer, Tape};
use crate::{Error, ErrorKind, stack};
use instance::OnTape;
pub(crate) use sub::{Sub, SubId};
pub(crate) use types::Types;

/// The most subschemas that may apply to one instance, one inside the other.
const MAX_CHAIN: usize = 1000;
/// The most levels of recursion that validating one value may take.
const MAX_LEVELS: usize = 100_000;

/// What is known of a subschema once its references are followed.
#[derive(Debug, Default)]
struct Facts {
    /// The end of its chain of `$ref`s; itself if it is none.
    resolved: u32,
    types: Types,
    /// The longest chain of subschemas that it applies to the same instance.
    chain: usize,
    /// At most how many of those one instance can be valid against.
    spread: usize,
    validator: OnceLock<Option<Validator<OnTape>>>,
}

/// A checked schema.
#[derive(Debug)]
pub(crate) struct Schema {
    tape: Arc<Tape>,
    /// One for each node of the tape, filled in for those that are subschemas.
    facts: Vec<Option<Box<Facts>>>,
    /// By the index of each `patternProperties` entry.
    patterns: HashMap<u32, Validator<OnTape>>,
    pattern_cache: PatternCache,
    longest_chain: usize,
    refers_to_root: bool,
}

impl Schema {
    /// Checks the document on `tape`. Needs [`stack::FOR_SCHEMAS`].
    pub(crate) fn new(tape: Tape) -> Result<Self, Error> {
        check::metaschema(tape.root())?;
        let schema = Self::accepted_before(tape)?;
        schema.root().compile()?;
        Ok(schema)
    }

    /// Takes a document that [`Schema::new`] has accepted, and compiles nothing until it is used.
    pub(crate) fn accepted_before(tape: Tape) -> Result<Self, Error> {
        check::subschemas(Arc::new(tape))
    }

    pub(crate) fn root(&self) -> Sub<'_> {
        self.sub(SubId::ROOT)
    }

    /// Whether a `$ref` that is not a direct member of `allOf` leads to the root.
    pub(crate) fn refers_to_root(&self) -> bool {
        self.refers_to_root
    }

    /// The stack that validating and walking `value` may take.
    #[inline]
    pub(crate) fn stack_for(&self, value: &Tape) -> Result<usize, Error> {
        let levels = (value.depth() + 1) * (self.longest_chain + 1);
        if levels > MAX_LEVELS {
            let cause = "its nesting times that of the schema passes the limit of 100,000 levels";
            return Err(Error::new(ErrorKind::Limit, Pointer::default(), cause));
        }
        Ok(levels * stack::PER_LEVEL)
    }

    /// Refuses a value that fails the schema, saying where and why.
    #[inline]
    pub(crate) fn validate(&self, value: Node<'_>) -> Result<(), Error> {
        if self.root().accepts(value) { Ok(()) } else { Err(explain::failure(self.root(), value)) }
    }
}

impl Drop for Schema {
    /// Validators nest as deeply as the schema's references do, and so does dropping them.
    fn drop(&mut self) {
        if self.facts.len() > 200 {
            stack::with(stack::FOR_SCHEMAS, || self.facts.clear());
        }
    }
}

/// A refusal of the schema at `node`.
pub(crate) fn refusal(node: Node<'_>, cause: impl Into<String>) -> Error {
    Error::at(ErrorKind::Schema, node, cause)
}
