//! The values of one file or pipe, in batches.

use std::io::{ErrorKind, Read};

use super::split::{Syntax, split};
use crate::Error;
use crate::convert::batches::{BATCH_BYTES, Batch, Flow, Values};
use crate::failure::{Failure, Outcome};
use crate::json::{MAX_BYTES, Problem, Tape};

pub(crate) struct Stream {
    input: Box<dyn Read + Send>,
    /// What messages call the source.
    label: String,
    syntax: Syntax,
    /// What has been read beyond the last value handed out.
    rest: Vec<u8>,
    /// How many line feeds come before that.
    lines: u64,
}

impl Stream {
    /// `input` is UTF-8.
    pub(crate) fn new(input: Box<dyn Read + Send>, label: String, syntax: Syntax) -> Self {
        Self { input, label, syntax, rest: Vec::new(), lines: 0 }
    }

    /// Names the file and the line of a value that was refused.
    pub(crate) fn refusal(&self, batch: &Batch, error: &Error) -> Failure {
        let index = error.position().unwrap_or(batch.first) - batch.first;
        let offset = batch.spans[index as usize].start + error.offset();
        let advice = match self.syntax {
            Syntax::Lines if error.is_unfinished() => {
                "; if the file is pretty-printed, name it .json or use --from=json"
            }
            _ => "",
        };
        self.failure(batch, offset, format_args!("{error}{advice}"))
    }

    fn failure(&self, batch: &Batch, offset: usize, cause: impl std::fmt::Display) -> Failure {
        let line = batch.lines_before + count_lines(&batch.text[..offset]) + 1;
        Failure::at(format_args!("{}:{line}", self.label), cause)
    }

    /// Reads into `text[filled..]` until that is full.
    fn read(&mut self, text: &mut [u8], filled: &mut usize) -> Outcome<Flow> {
        while *filled < text.len() {
            match self.input.read(&mut text[*filled..]) {
                Ok(0) => return Ok(Flow::End),
                Ok(count) => *filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Failure::io(&self.label, "read", &error)),
            }
        }
        Ok(Flow::More)
    }
}

impl Values for Stream {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        batch.lines_before = self.lines;
        // The old contents stay, so that the buffer need not be zeroed again before it is read into.
        let mut filled = self.rest.len();
        batch.text.resize(filled + BATCH_BYTES, 0);
        batch.text[..filled].copy_from_slice(&self.rest);
        loop {
            let flow = self.read(&mut batch.text, &mut filled)?;
            batch.text.truncate(filled);
            if let Err(fault) =
                split(&batch.text, flow == Flow::End, &mut self.syntax, &mut batch.spans)
            {
                return Err(self.failure(batch, fault.offset, fault.problem));
            }
            if flow != Flow::More || !batch.spans.is_empty() {
                let (used, rest) =
                    batch.text.split_at(batch.spans.last().map_or(0, |span| span.end));
                self.lines += count_lines(used);
                self.rest.clear();
                self.rest.extend_from_slice(rest);
                return Ok(flow);
            }
            if filled > MAX_BYTES + BATCH_BYTES {
                let start = filled - batch.text.trim_ascii_start().len();
                return Err(self.failure(batch, start, Problem::TooLarge));
            }
            self.look_for_fault(batch)?;
            batch.text.resize((filled * 2).min(MAX_BYTES + 2 * BATCH_BYTES), 0);
        }
    }
}

impl Stream {
    /// A lost bracket makes the rest of a file look like one value. This finds that out once the
    /// value seems large, before the whole file is in memory.
    fn look_for_fault(&self, batch: &Batch) -> Outcome {
        if !(8 << 20..16 << 20).contains(&batch.text.len()) {
            return Ok(());
        }
        let start = batch.text.iter().position(|byte| !b" \t\r\n,".contains(byte)).unwrap_or(0);
        match Tape::of(&batch.text[start..]) {
            Err(fault)
                if matches!(fault.problem, Problem::Syntax(_) | Problem::Encoding)
                    && batch.text[start] == b'{' =>
            {
                Err(self.failure(batch, start + fault.offset, fault.problem))
            }
            _ => Ok(()),
        }
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
