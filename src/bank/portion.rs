//! One portion of a pipe as the source of an input. A pipe has no past, so all of it is new.

use std::collections::VecDeque;

use super::{Error, Result, Source};
use crate::convert::batches::{Batch, Flow, Values};
use crate::input::{Origin, Syntax};

pub(crate) struct Portion<'a> {
    origin: &'a Origin,
    syntax: Syntax,
    batches: VecDeque<Batch>,
}

impl<'a> Portion<'a> {
    /// `batches` is what [`crate::input::Pipe::gather`] has gathered from `origin`.
    pub(crate) fn new(origin: &'a Origin, syntax: Syntax, batches: Vec<Batch>) -> Self {
        Self { origin, syntax, batches: batches.into() }
    }
}

impl Values for Portion<'_> {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        if let Some(next) = self.batches.pop_front() {
            *batch = Batch { first: batch.first, ..next };
        }
        Ok(if self.batches.is_empty() { Flow::Pause } else { Flow::More })
    }
}

impl Source for Portion<'_> {
    fn refusal(&self, batch: &Batch, error: &crate::Error) -> Error {
        self.origin.refusal(self.syntax, batch, error).into()
    }
}
