//! Reading what an agent gives a hook on standard input.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use super::deadline::run_until;
use crate::json::Tape;
use crate::memory::{Error, Result};

/// An agent writes the input at once, so after this long none is coming.
const WAIT: Duration = Duration::from_millis(500);

/// The JSON value on standard input. The input need not be closed once the value is whole.
pub(crate) fn read_input() -> Result<Tape> {
    run_until(Instant::now() + WAIT, read_value)
        .unwrap_or_else(|| Err(not_an_event("nothing came")))
}

fn read_value() -> Result<Tape> {
    let mut text = Vec::new();
    let mut chunk = vec![0; 64 << 10];
    while let count @ 1.. = io::stdin().read(&mut chunk).map_err(not_an_event)? {
        text.extend_from_slice(&chunk[..count]);
        let may_be_whole = count < chunk.len() && text.trim_ascii_end().ends_with(b"}");
        if may_be_whole && let Ok(tape) = Tape::of(&text) {
            return Ok(tape);
        }
    }
    if text.trim_ascii().is_empty() {
        return Err(not_an_event("it is empty"));
    }
    Tape::of(&text).map_err(|fault| not_an_event(fault.problem))
}

pub(super) fn not_an_event(why: impl ToString) -> Error {
    Error::NotAHookEvent(why.to_string())
}
