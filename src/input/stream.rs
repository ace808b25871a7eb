//! The values of one file or pipe, in batches.

use std::cell::RefCell;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::origin::{Origin, Skipped};
use super::split::{Syntax, split};
use super::{Error, Location, Result};
use crate::convert::REPORTS;
use crate::convert::batches::{BATCH_BYTES, Batch, Flow, Values, count_lines};
use crate::json::{MAX_BYTES, Problem, Tape, Type, is_space};

/// The end of the last value handed out, and what came before it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) syntax: Syntax,
    offset: u64,
    lines: u64,
    crc: u32,
}

pub(crate) struct Stream {
    input: Box<dyn Read + Send>,
    /// What messages call the source.
    label: String,
    pub(crate) place: Place,
    /// What has been read beyond that.
    rest: Vec<u8>,
    /// The most values of one batch.
    pub(crate) most: usize,
    /// Whether the source is read again later, so that a last line which may yet grow can wait.
    pub(crate) has_next_time: bool,
    pub(crate) unfinished_line: Option<u64>,
    skipped: Option<Rc<RefCell<Skipped>>>,
}

impl Stream {
    /// `input` is UTF-8. It pauses by failing with `WouldBlock`.
    pub(super) fn new(input: Box<dyn Read + Send>, origin: &Origin, syntax: Syntax) -> Self {
        origin.skipped.iter().for_each(|it| drop(it.take()));
        let (place, rest) = (Place { syntax, offset: 0, lines: 0, crc: 0 }, Vec::new());
        Self {
            input,
            label: origin.label(),
            skipped: origin.skipped.clone(),
            place,
            rest,
            most: usize::MAX,
            has_next_time: false,
            unfinished_line: None,
        }
    }

    /// Reads up to `place`, and returns whether all before it is as it was.
    pub(crate) fn skip_to(&mut self, place: &Place) -> Result<bool> {
        let (mut chunk, mut hasher) = (vec![0; BATCH_BYTES], crc32fast::Hasher::new());
        let mut left = place.offset;
        while left > 0 {
            let (chunk, mut filled) = (&mut chunk[..left.min(BATCH_BYTES as u64) as usize], 0);
            if self.read(chunk, &mut filled)? == Flow::End {
                return Ok(false);
            }
            hasher.update(chunk);
            left -= filled as u64;
        }
        let (mut next, mut filled) = ([0], 0);
        self.read(&mut next, &mut filled)?;
        (self.place, self.rest) = (place.clone(), next[..filled].into());
        let value_has_ended = self.rest.iter().all(|&byte| is_space(byte) || b",]".contains(&byte));
        Ok(value_has_ended && hasher.finalize() == place.crc)
    }

    fn failure(&self, batch: &Batch, offset: usize, problem: Problem) -> Error {
        let location = Location { label: self.label.clone(), line: batch.line_at(offset) };
        Error::NotJson { location, problem }
    }

    /// Reads into `text[filled..]` until that is full.
    fn read(&mut self, text: &mut [u8], filled: &mut usize) -> Result<Flow> {
        while *filled < text.len() {
            match self.input.read(&mut text[*filled..]) {
                Ok(0) => return Ok(Flow::End),
                Ok(count) => *filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Flow::Pause),
                Err(error) => return Err(Error::of_reading(&self.label, error)),
            }
        }
        Ok(Flow::More)
    }

    /// Takes back a last line without a line feed, if more text could still change it.
    fn leave_unfinished(&mut self, batch: &mut Batch) {
        let may_grow = |line: &[u8]| match Tape::of(line) {
            Ok(tape) => tape.root().is(Type::Number) && line.last().is_some_and(u8::is_ascii_digit),
            Err(fault) => matches!(
                fault.problem,
                Problem::Unfinished | Problem::Syntax(_) | Problem::Encoding
            ),
        };
        let text = &batch.text;
        if let Some(last) =
            batch.spans.pop_if(|it| it.end == text.len() && may_grow(&text[it.clone()]))
        {
            self.unfinished_line = Some(batch.line_at(last.start));
        }
    }

    /// Moves to the end of the last value in `batch`.
    fn advance(&mut self, batch: &Batch) {
        let (used, rest) = batch.text.split_at(batch.spans.last().map_or(0, |span| span.end));
        self.place.offset += used.len() as u64;
        self.place.lines += count_lines(used);
        if self.has_next_time {
            let mut hasher = crc32fast::Hasher::new_with_initial(self.place.crc);
            hasher.update(used);
            self.place.crc = hasher.finalize();
        }
        self.rest.clear();
        self.rest.extend_from_slice(rest);
    }

    /// Whether `span` is a whole line, and no more. Around any other faulty text there is no telling
    /// where the values are, and the same goes for a file of lines that is pretty-printed after all.
    fn is_a_line(&self, batch: &Batch, span: &Range<usize>) -> bool {
        let text = &batch.text[span.clone()];
        if self.place.syntax == Syntax::Lines {
            return !matches!(text.trim_ascii(), b"{" | b"[" | b"[{")
                || batch.line_at(span.start) > 1;
        }
        let is_blank = |byte: &&u8| **byte != b'\n' && (is_space(**byte) || **byte == b',');
        let before = batch.text[..span.start].iter().rfind(|it| !is_blank(it));
        let after = batch.text[span.end..].iter().find(|it| !is_blank(it));
        let starts = before.map_or(batch.lines_before == 0, |it| *it == b'\n');
        starts && after.is_none_or(|it| *it == b'\n') && !text.trim_ascii_end().contains(&b'\n')
    }

    /// Takes the lines that are not JSON out of `batch`, if that is to be skipped.
    fn skip_faults(&self, batch: &mut Batch) {
        let Some(mut skipped) = self.skipped.as_ref().map(|it| it.borrow_mut()) else { return };
        let (mut spans, mut tape) = (std::mem::take(&mut batch.spans), Tape::default());
        spans.retain(|span| {
            let Err(fault) = tape.parse(&batch.text[span.clone()]) else { return true };
            if !self.is_a_line(batch, span) {
                return true;
            }
            skipped.count += 1;
            if skipped.first.len() < REPORTS {
                skipped.first.push(self.failure(
                    batch,
                    (span.start + fault.offset).min(span.end),
                    fault.problem,
                ));
            }
            false
        });
        batch.spans = spans;
    }

    /// A lost bracket makes the rest of a file look like one value. This finds that out once the
    /// value seems large, before the whole file is in memory.
    fn look_for_fault(&self, batch: &Batch) -> Result {
        if !(8 << 20..16 << 20).contains(&batch.text.len()) {
            return Ok(());
        }
        let start = batch.text.iter().position(|byte| !b" \t\r\n,".contains(byte)).unwrap_or(0);
        match Tape::of(&batch.text[start..]) {
            Err(fault)
                if matches!(fault.problem, Problem::Syntax(_)) && batch.text[start] == b'{' =>
            {
                Err(self.failure(batch, start + fault.offset, fault.problem))
            }
            _ => Ok(()),
        }
    }
}

impl Values for Stream {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        batch.lines_before = self.place.lines;
        // The old contents stay, so that the buffer need not be zeroed again before it is read into.
        let mut filled = self.rest.len();
        batch.text.resize(filled + BATCH_BYTES, 0);
        batch.text[..filled].copy_from_slice(&self.rest);
        loop {
            let flow = self.read(&mut batch.text, &mut filled)?;
            batch.text.truncate(filled);
            let ends = flow == Flow::End;
            if let Err(fault) =
                split(&batch.text, ends, self.most, &mut self.place.syntax, &mut batch.spans)
            {
                return Err(self.failure(batch, fault.offset, fault.problem));
            }
            if ends && self.has_next_time && self.place.syntax == Syntax::Lines {
                self.leave_unfinished(batch);
            }
            if flow != Flow::More || !batch.spans.is_empty() {
                self.advance(batch);
                let flow = if batch.spans.len() == self.most { Flow::More } else { flow };
                self.skip_faults(batch);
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
