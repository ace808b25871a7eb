//! Cuts the sources into pieces, and sends those off in batches.
//!
//! This file has the texts of a source, and the steps through a list and an object. `envelope`
//! takes a large record apart, `pointed` follows a pointer to the records, `damage` finds where to go
//! on after a fault, and `listed` takes texts that are apart already.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use indicatif::ProgressBar;

use super::error::{Error, Result};
use super::piece::{Cutting, Delivery, Piece, Pieces, Role};
use super::report::{Extent, Skip};
use super::source::Opened;
use super::window::{End, LARGE_BYTES, Window};
use super::{Rules, Source};
use crate::convert::batches::{BATCH_BYTES, Flow};
use crate::input;
use crate::json::{Fault, MAX_DEPTH, Problem, Tape, is_space};

/// What may stand between texts besides spaces: the mark that begins each of several files that
/// were joined, and the separator of RFC 7464.
const BETWEEN_TEXTS: [&[u8]; 2] = ["\u{feff}".as_bytes(), b"\x1e"];
const COMMA_BETWEEN_TEXTS: &str =
    "a comma between values; remove it, or put [ and ] around them all";

pub(super) struct Cutter<'a> {
    sources: &'a [Source],
    pub(super) rules: &'a Rules,
    pub(super) cutting: Cutting<'a>,
    sender: SyncSender<Delivery>,
    /// The batches that have been worked on.
    used: Receiver<Pieces>,
    pub(super) window: Window,
    pub(super) tape: Tape,
    batch: Pieces,
    /// The index of the source that is being cut.
    source: usize,
    /// How many bytes all the pieces so far have.
    offset: u64,
    /// How many lists and objects are open around the window.
    depth: usize,
    /// Before this offset in the source, no line is worth looking for.
    next_line_search: u64,
    /// The number of the line on which the text began that is being cut.
    pub(super) text_line: u64,
    /// Up to this offset, the source is known to have no fault.
    pub(super) sound_until: u64,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(
        sources: &'a [Source],
        rules: &'a Rules,
        cutting: Cutting<'a>,
        sender: SyncSender<Delivery>,
        used: Receiver<Pieces>,
    ) -> Self {
        Self {
            sources,
            rules,
            cutting,
            sender,
            used,
            window: Window::new(),
            tape: Tape::default(),
            batch: Pieces::default(),
            source: 0,
            offset: 0,
            depth: 0,
            next_line_search: 0,
            text_line: 0,
            sound_until: 0,
        }
    }

    pub(super) fn cut_all(mut self, progress: &ProgressBar) {
        let cut = (0..self.sources.len()).try_for_each(|source| {
            self.source = source;
            match self.cut_source(progress) {
                Err(fault @ Error::Input(_)) if self.rules.skips_faults => {
                    self.skip(fault, Extent::RestOfFile)
                }
                cut => cut,
            }
        });
        // If nobody listens any more, there has been an earlier error.
        let _ = self.sender.send(Delivery { pieces: self.batch, then: cut.map(|()| Flow::End) });
    }

    fn cut_source(&mut self, progress: &ProgressBar) -> Result {
        let source = &self.sources[self.source];
        let opened = source.open(progress);
        let text = match opened.map_err(|error| input::Error::of_reading(&source.label, error))? {
            Opened::Stream(text) => text,
            Opened::Texts(texts) => return self.cut_listed(texts),
        };
        self.window.reset(text, &source.label);
        (self.depth, self.next_line_search, self.sound_until) = (0, 0, 0);
        while let Some(first) = self.window.next_byte()? {
            if first == b'{' && self.rules.pointer.is_none() && self.cut_line()? {
                continue;
            }
            self.window.widen_to(BETWEEN_TEXTS[0].len());
            match BETWEEN_TEXTS.iter().find(|mark| self.window.bytes().starts_with(mark)) {
                Some(mark) => self.window.advance(mark.len()),
                None => {
                    self.text_line = self.window.line;
                    match self.cut_text(first) {
                        Err(fault @ Error::NotJson { .. }) if self.rules.skips_faults => {
                            self.depth = 0;
                            self.skip_rest_of_text(fault)?;
                        }
                        cut => cut?,
                    }
                }
            }
        }
        Ok(())
    }

    /// Cuts off the rest of the line, if it ends with `}` and the next begins with `{`, and returns
    /// whether it did. Those two never meet inside a text, so nothing before them need be scanned.
    #[inline]
    fn cut_line(&mut self) -> Result<bool> {
        if self.window.offset < self.next_line_search {
            return Ok(false);
        }
        self.window.widen_to(BATCH_BYTES / 4);
        let bytes = self.window.bytes();
        let length = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
        let (line, after) = bytes.split_at(length);
        let is_followed_well = match after.iter().find(|&&byte| !is_space(byte)) {
            Some(&next) => next == b'{',
            None => self.window.is_whole(),
        };
        if !is_followed_well || !line.trim_ascii_end().ends_with(b"}") || length > LARGE_BYTES {
            self.next_line_search = self.window.offset + length as u64;
            return Ok(false);
        }
        let line_feeds = usize::from(!after.is_empty());
        self.batch.push(line);
        self.note_piece(self.window.line, Role::Line)?;
        self.window.advance_over_lines(length + line_feeds, line_feeds as u64);
        Ok(true)
    }

    /// Cuts the text that begins with the byte `first`.
    pub(super) fn cut_text(&mut self, first: u8) -> Result {
        if self.rules.skips_faults && self.skip_faulty_lines()? {
            return Ok(());
        }
        if first == b',' {
            return Err(self.window.error_here(Problem::Syntax(COMMA_BETWEEN_TEXTS)));
        }
        if let Some(pointer) = &self.rules.pointer {
            return self.cut_pointed_text(pointer);
        }
        if first == b'[' {
            return self.each_element(|cutter, _| cutter.cut_record());
        }
        let end = self.window.value_end()?;
        if !matches!(end, End::At(_)) {
            self.refuse_broken_line()?;
        }
        self.cut_record_to(end)
    }

    pub(super) fn cut_record(&mut self) -> Result {
        let end = self.window.value_end()?;
        self.cut_record_to(end)
    }

    fn cut_record_to(&mut self, end: End) -> Result {
        match end {
            End::At(length) => self.cut(length, Role::Record),
            End::Far if self.window.bytes()[0] == b'{' => self.cut_envelope(),
            End::Far | End::Never => self.cut_whole(Role::Record),
        }
    }

    /// Makes a piece of the value that the window starts with, however large it is.
    pub(super) fn cut_whole(&mut self, role: Role) -> Result {
        let length = self.whole_value(None)?;
        self.cut(length, role)
    }

    /// The length of the value that the window starts with. `list` points to it, if it is a list
    /// whose elements could be the records.
    pub(super) fn whole_value(&mut self, list: Option<String>) -> Result<usize> {
        let Some(length) = self.window.whole_value()? else {
            return Err(Error::TooLarge { location: self.window.location(), list });
        };
        // Inside a list or an object, a value that runs to the end of the source cuts that short too.
        if self.depth > 0 && length == self.window.bytes().len() && self.window.is_whole() {
            self.check(length)?;
        }
        Ok(length)
    }

    fn cut(&mut self, length: usize, role: Role) -> Result {
        self.batch.push(&self.window.bytes()[..length]);
        self.note_piece(self.window.line, role)?;
        self.window.advance(length);
        Ok(())
    }

    /// Makes a piece of `text`, which the window has moved past.
    pub(super) fn add_piece(&mut self, text: &[u8], line: u64, role: Role) -> Result {
        self.batch.push(text);
        self.note_piece(line, role)
    }

    /// Completes the piece whose text has just been pushed.
    #[inline]
    fn note_piece(&mut self, line: u64, role: Role) -> Result {
        let piece = Piece { source: self.source, line, offset: self.offset, role };
        self.offset += self.batch.spans.last().map_or(0, |span| span.len() as u64);
        self.batch.notes.pieces.push(piece);
        self.send_if_full()
    }

    pub(super) fn skip(&mut self, fault: Error, extent: Extent) -> Result {
        let place = (self.source, self.window.line);
        self.batch.notes.skipped.push(Skip { fault: Arc::new(fault), place, extent });
        self.send_if_full()
    }

    #[inline]
    fn send_if_full(&mut self) -> Result {
        let notes = self.batch.notes.pieces.len() + self.batch.notes.skipped.len();
        if !self.batch.is_full() && notes < self.cutting.max_pieces {
            return Ok(());
        }
        let mut next = self.used.try_recv().unwrap_or_default();
        next.text.clear();
        next.spans.clear();
        next.notes.pieces.clear();
        next.notes.skipped.clear();
        next.text.reserve(BATCH_BYTES + BATCH_BYTES / 8);
        let pieces = std::mem::replace(&mut self.batch, next);
        self.sender.send(Delivery { pieces, then: Ok(Flow::More) }).map_err(|_| Error::Abandoned)
    }

    /// Parses the first `length` bytes of the window onto the tape.
    pub(super) fn check(&mut self, length: usize) -> Result {
        self.parse(0, length).map_err(|fault| self.window.error_of(fault))
    }

    /// Parses `length` bytes of the window from `start` on. A fault's offset counts from the window.
    pub(super) fn parse(&mut self, start: usize, length: usize) -> std::result::Result<(), Fault> {
        let parsed = self.rules.parse(&mut self.tape, &self.window.bytes()[start..start + length]);
        parsed.map(drop).map_err(|fault| Fault { offset: start + fault.offset, ..*fault })
    }

    /// Moves past the list that the window starts with. `visit` is called with the window at each
    /// element, and with its index, and has to move past it.
    pub(super) fn each_element(
        &mut self,
        mut visit: impl FnMut(&mut Self, u64) -> Result,
    ) -> Result {
        self.each_child(b']', "expected a comma or `]`", |cutter, index| {
            cutter.expect_value(index > 0)?;
            if index > 0 {
                cutter.refuse_next_text_as_element()?;
            }
            visit(cutter, index)
        })
    }

    /// Does the same for an object. `visit` is given each name, with the window at its value.
    pub(super) fn each_member(
        &mut self,
        mut visit: impl FnMut(&mut Self, String) -> Result,
    ) -> Result {
        self.each_child(b'}', "expected a comma or `}`", |cutter, index| {
            if cutter.window.next_byte()? != Some(b'"') {
                return Err(cutter
                    .window
                    .unexpected("expected a name in double quotes", index > 0));
            }
            let length = cutter.whole_value(None)?;
            cutter.check(length)?;
            let name = cutter.tape.root().text().as_str().to_owned();
            cutter.window.advance(length);
            if cutter.window.next_byte()? != Some(b':') {
                return Err(cutter.window.unexpected("expected a colon after the name", false));
            }
            cutter.window.advance(1);
            cutter.expect_value(false)?;
            visit(cutter, name)
        })
    }

    fn expect_value(&mut self, follows_comma: bool) -> Result {
        match self.window.next_byte()? {
            None | Some(b',' | b']' | b'}') => {
                Err(self.window.unexpected("expected a value", follows_comma))
            }
            Some(_) => Ok(()),
        }
    }

    fn each_child(
        &mut self,
        closer: u8,
        expected: &'static str,
        mut visit: impl FnMut(&mut Self, u64) -> Result,
    ) -> Result {
        if self.depth == MAX_DEPTH {
            return Err(self.window.error_here(Problem::TooDeep));
        }
        self.depth += 1;
        self.window.advance(1);
        let mut index = 0;
        while self.window.next_byte()? != Some(closer) {
            if index > 0 {
                if self.window.next_byte()? != Some(b',') {
                    return Err(self.window.unexpected(expected, false));
                }
                self.window.advance_over_lines(1, 0);
            }
            visit(self, index)?;
            index += 1;
        }
        self.window.advance(1);
        self.depth -= 1;
        Ok(())
    }
}
