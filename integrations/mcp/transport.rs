//! Standard input as the SDK can read it.

use std::io::BufRead;

use regex::bytes::{Captures, Regex};
use tokio::io::{AsyncRead, AsyncWriteExt};

use crate::json::{Tape, write};

/// Standard input, a mended line at a time. It must be called inside the runtime.
pub(super) fn input() -> impl AsyncRead {
    let (reader, mut writer) = tokio::io::duplex(64 << 10);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let mut line = without_lone_surrogates(line);
            line.push(b'\n');
            if runtime.block_on(writer.write_all(&line)).is_err() {
                break;
            }
        }
    });
    reader
}

/// `line` with U+FFFD for each half of a surrogate pair that lacks its other half. The SDK would
/// pass over such a message without an answer.
fn without_lone_surrogates(line: Vec<u8>) -> Vec<u8> {
    if serde_json::from_slice::<serde_json::Value>(&line).is_ok() {
        return line;
    }
    let Ok(tape) = Tape::of(&line) else { return line };
    // Written again, the message escapes no surrogate but the lone ones. An escaped backslash is
    // matched too, so that a `u` after it is not taken for the start of an escape.
    let escape = Regex::new(r"\\\\|(\\ud[89a-f][0-9a-f]{2})").expect("the pattern is sound");
    let replacement = |found: &Captures<'_>| if found.get(1).is_some() { r"\ufffd" } else { r"\\" };
    escape.replace_all(write::to_string(tape.root()).as_bytes(), replacement).into_owned()
}
