//! Cuts texts that are apart already. A fault in one never reaches into the next.

use std::io::Cursor;

use super::cutter::Cutter;
use super::error::{Error, Result};
use super::piece::Role;
use super::report::Extent;
use super::texts::Texts;
use crate::json::is_space;

/// The first line of a file may begin with this.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl Cutter<'_> {
    pub(super) fn cut_listed(&mut self, texts: &Texts) -> Result {
        // A text is parsed before the window moves over it.
        self.sound_until = u64::MAX;
        for chunk in texts.chunks() {
            for (position, text) in chunk.values() {
                let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
                let Some(start) = text.iter().position(|&byte| !is_space(byte)) else { continue };
                if text[start] == b'[' || self.rules.pointer.is_some() {
                    self.cut_records_out_of(&text[start..], position + 1)?;
                } else {
                    self.add_piece(text, position + 1, Role::Record)?;
                }
            }
        }
        Ok(())
    }

    fn cut_records_out_of(&mut self, text: &[u8], line: u64) -> Result {
        self.window.reset(Box::new(Cursor::new(text.to_vec())), "");
        self.window.line = line;
        if let Err(fault) = self.rules.parse(&mut self.tape, text) {
            let location = self.window.location();
            let fault = Error::NotJson { location, problem: fault.problem, can_be_skipped: true };
            return if self.rules.skips_faults {
                self.skip(fault, Extent::Value)
            } else {
                Err(fault)
            };
        }
        self.window.widen_to(1);
        self.cut_text(text[0])
    }
}
