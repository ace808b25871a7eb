//! Which lines of a transcript are stored.

use std::path::Path;

use crate::json::{Node, Tape};
use crate::memory::follow::{LineFormat, records_of_file};

/// The kinds of line that only note the client's own state.
const BOOKKEEPING: [&str; 7] = [
    "last-prompt",
    "cost-state",
    "tools-used",
    "call-started",
    "mode",
    "permission-mode",
    "atis-latch",
];

pub(super) struct TranscriptLines;

impl LineFormat for TranscriptLines {
    /// Revision 0 kept only the lines for which [`is_in_conversation`] holds.
    fn revision(&self) -> u32 {
        1
    }

    fn keeps(&self, line: Node<'_>) -> bool {
        let kind = line.text_of("type").unwrap_or_default();
        // These repeat the messages and the tools, and would be most of the bytes.
        if kind.starts_with("api-request") {
            return false;
        }
        let is_bookkeeping = BOOKKEEPING.contains(&kind) || kind.starts_with("file-history-");
        !is_bookkeeping || is_in_conversation(line)
    }

    fn is_record(&self, object: Node<'_>) -> bool {
        let has_id =
            ["uuid", "sessionId", "leafUuid"].iter().any(|name| object.get(name).is_some());
        has_id && object.text_of("type").is_some()
    }

    fn id<'a>(&self, line: Node<'a>) -> Option<&'a str> {
        line.text_of("uuid")
    }

    fn timestamp<'a>(&self, line: Node<'a>) -> Option<&'a str> {
        line.text_of("timestamp")
    }
}

/// Whether a line has a place in the conversation's chain of messages.
pub(super) fn is_in_conversation(line: Node<'_>) -> bool {
    ["uuid", "type", "timestamp"].iter().all(|name| line.text_of(name).is_some())
}

/// The lines of a file that would be stored.
pub(super) fn of_file(path: &Path) -> impl Iterator<Item = Tape> + use<> {
    records_of_file(path, &TranscriptLines)
}
