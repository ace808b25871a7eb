//! The values of one file or pipe, in batches.

use std::cell::RefCell;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::decode::Bytes;
use super::split::{Syntax, split};
use super::{Error, Location, Result};
use crate::convert::REPORTS;
use crate::convert::batches::{BATCH_BYTES, Batch, Flow, Values, count_lines};
use crate::json::{MAX_BYTES, Problem, Tape, Type, is_space};

/// An unfinished value of this size is parsed once, in case it is only large for a lost bracket.
/// The buffer doubles as it grows, so it passes through this range once.
const SUSPICIOUS_BYTES: Range<usize> = 8 << 20..16 << 20;

/// The end of the last value handed out. A bank keeps it, to go on from there next time.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) syntax: Syntax,
    /// How many bytes of UTF-8 come before it.
    offset: u64,
    /// How many line feeds come before it.
    lines: u64,
    /// The checksum of all that comes before it. Only a growing stream keeps this up.
    crc: u32,
}

/// The lines that were skipped for not being JSON.
#[derive(Default)]
pub(crate) struct Skipped {
    pub(crate) count: u64,
    /// What is wrong with the first of them, up to [`REPORTS`].
    pub(crate) first: Vec<Error>,
}

pub(crate) struct Stream {
    input: Bytes,
    /// What messages call the source.
    label: String,
    place: Place,
    /// What has been read beyond the place.
    rest: Vec<u8>,
    /// Whether the source is read again later, so that a last line which may yet grow can wait.
    is_growing: bool,
    unfinished_line: Option<u64>,
    /// Where the lines that are not JSON are noted, or `None` if they are not skipped.
    skipped: Option<Rc<RefCell<Skipped>>>,
}

impl Stream {
    /// `input` is UTF-8. It can make the stream pause by failing with `WouldBlock`.
    pub(super) fn new(
        input: Bytes,
        label: String,
        syntax: Syntax,
        skipped: Option<Rc<RefCell<Skipped>>>,
    ) -> Self {
        Self {
            input,
            label,
            place: Place { syntax, offset: 0, lines: 0, crc: 0 },
            rest: Vec::new(),
            is_growing: false,
            unfinished_line: None,
            skipped,
        }
    }

    pub(super) fn growing(self) -> Self {
        Self { is_growing: true, ..self }
    }

    pub(crate) fn place(&self) -> &Place {
        &self.place
    }

    /// The number of a last line that a growing stream has left for next time.
    pub(crate) fn unfinished_line(&self) -> Option<u64> {
        self.unfinished_line
    }

    /// Reads up to `place`, and returns whether all before it is as it was. If it is not, the stream
    /// is of no further use.
    pub(crate) fn skip_to(&mut self, place: &Place) -> Result<bool> {
        let mut buffer = vec![0; BATCH_BYTES];
        let mut hasher = crc32fast::Hasher::new();
        let mut left = place.offset;
        while left > 0 {
            let chunk = &mut buffer[..left.min(BATCH_BYTES as u64) as usize];
            let mut filled = 0;
            if self.read(chunk, &mut filled)? == Flow::End {
                return Ok(false);
            }
            hasher.update(chunk);
            left -= filled as u64;
        }
        // The same bytes are not the same values if the last of them goes on, as 12 may to 123.
        let mut next_byte = [0];
        let mut filled = 0;
        self.read(&mut next_byte, &mut filled)?;
        self.place = place.clone();
        self.rest = next_byte[..filled].into();
        let value_has_ended = self.rest.iter().all(|&byte| is_space(byte) || b",]".contains(&byte));
        Ok(value_has_ended && hasher.finalize() == place.crc)
    }

    /// Does what [`Values::fill`] does, but gives no more than `limit` values.
    pub(crate) fn fill_at_most(&mut self, batch: &mut Batch, limit: usize) -> Result<Flow> {
        batch.lines_before = self.place.lines;
        // The old contents stay, so that the buffer need not be zeroed again before it is read into.
        let mut filled = self.rest.len();
        batch.text.resize(filled + BATCH_BYTES, 0);
        batch.text[..filled].copy_from_slice(&self.rest);
        loop {
            let flow = self.read(&mut batch.text, &mut filled)?;
            batch.text.truncate(filled);
            let is_last = flow == Flow::End;
            let found =
                split(&batch.text, is_last, limit, &mut self.place.syntax, &mut batch.spans);
            if let Err(fault) = found {
                return Err(self.not_json(batch, fault.offset, fault.problem));
            }
            if is_last && self.is_growing && self.place.syntax == Syntax::Lines {
                self.leave_unfinished(batch);
            }
            if flow != Flow::More || !batch.spans.is_empty() {
                self.advance(batch);
                let flow = if batch.spans.len() == limit { Flow::More } else { flow };
                self.skip_faulty_lines(batch);
                return Ok(flow);
            }
            // Not even one value has ended, so the buffer must grow.
            self.refuse_endless_value(batch)?;
            batch.text.resize((filled * 2).min(MAX_BYTES + 2 * BATCH_BYTES), 0);
        }
    }

    fn not_json(&self, batch: &Batch, offset: usize, problem: Problem) -> Error {
        let location = Location { label: self.label.clone(), line: batch.line_at(offset) };
        Error::NotJson { location, problem }
    }

    /// Reads into `text[filled..]` until that is full, or the input pauses or ends.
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
        let Some(last) = batch.spans.last().cloned() else { return };
        if last.end == batch.text.len() && may_grow(&batch.text[last.clone()]) {
            batch.spans.pop();
            self.unfinished_line = Some(batch.line_at(last.start));
        }
    }

    /// Moves the place to the end of the last value in `batch`.
    fn advance(&mut self, batch: &Batch) {
        let (used, rest) = batch.text.split_at(batch.spans.last().map_or(0, |span| span.end));
        self.place.offset += used.len() as u64;
        self.place.lines += count_lines(used);
        if self.is_growing {
            let mut hasher = crc32fast::Hasher::new_with_initial(self.place.crc);
            hasher.update(used);
            self.place.crc = hasher.finalize();
        }
        self.rest.clear();
        self.rest.extend_from_slice(rest);
    }

    /// Takes the lines that are not JSON out of `batch`, if such lines are to be skipped.
    fn skip_faulty_lines(&self, batch: &mut Batch) {
        let Some(skipped) = &self.skipped else { return };
        let mut skipped = skipped.borrow_mut();
        let mut tape = Tape::default();
        for span in std::mem::take(&mut batch.spans) {
            match tape.parse(&batch.text[span.clone()]) {
                Err(fault) if self.is_a_line(batch, &span) => {
                    skipped.count += 1;
                    if skipped.first.len() < REPORTS {
                        let offset = (span.start + fault.offset).min(span.end);
                        skipped.first.push(self.not_json(batch, offset, fault.problem));
                    }
                }
                _ => batch.spans.push(span),
            }
        }
    }

    /// Whether `span` is a whole line, and no more. Around any other faulty text there is no telling
    /// where the values are, and the same goes for a file of lines that is pretty-printed after all.
    fn is_a_line(&self, batch: &Batch, span: &Range<usize>) -> bool {
        let text = &batch.text[span.clone()];
        if self.place.syntax == Syntax::Lines {
            let is_lone_bracket = matches!(text.trim_ascii(), b"{" | b"[" | b"[{");
            return !is_lone_bracket || batch.line_at(span.start) > 1;
        }
        let is_padding = |byte: u8| byte != b'\n' && (is_space(byte) || byte == b',');
        let before = batch.text[..span.start].iter().rfind(|&&byte| !is_padding(byte));
        let after = batch.text[span.end..].iter().find(|&&byte| !is_padding(byte));
        let begins_line = before.map_or(batch.lines_before == 0, |&byte| byte == b'\n');
        let ends_line = after.is_none_or(|&byte| byte == b'\n');
        begins_line && ends_line && !text.trim_ascii_end().contains(&b'\n')
    }

    /// Refuses the unfinished value in `batch` if it is past the limit, or is faulty already. A lost
    /// bracket makes the rest of a file look like one value, and this finds that out before the
    /// whole file is in memory.
    fn refuse_endless_value(&self, batch: &Batch) -> Result {
        let text = &batch.text;
        if text.len() > MAX_BYTES + BATCH_BYTES {
            let start = text.len() - text.trim_ascii_start().len();
            return Err(self.not_json(batch, start, Problem::TooLarge));
        }
        if !SUSPICIOUS_BYTES.contains(&text.len()) {
            return Ok(());
        }
        let start = text.iter().position(|&byte| !is_space(byte) && byte != b',').unwrap_or(0);
        if text[start] == b'{'
            && let Err(fault) = Tape::of(&text[start..])
            && matches!(fault.problem, Problem::Syntax(_))
        {
            return Err(self.not_json(batch, start + fault.offset, fault.problem));
        }
        Ok(())
    }
}

/// Whether `line` may be only the start of the line that a writer is in the middle of.
fn may_grow(line: &[u8]) -> bool {
    match Tape::of(line) {
        Ok(tape) => tape.root().is(Type::Number) && line.last().is_some_and(u8::is_ascii_digit),
        Err(fault) => {
            matches!(fault.problem, Problem::Unfinished | Problem::Syntax(_) | Problem::Encoding)
        }
    }
}

impl Values for Stream {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        self.fill_at_most(batch, usize::MAX)
    }
}
