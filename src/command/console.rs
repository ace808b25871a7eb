//! What the command says to a person, on standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{
    HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle,
};

use crate::convert::Losses;
use crate::failure::{Failure, Outcome};

static QUIET: AtomicBool = AtomicBool::new(false);

/// Turns off progress and remarks.
pub(super) fn be_quiet() {
    QUIET.store(true, Ordering::Relaxed);
}

fn is_watched() -> bool {
    !QUIET.load(Ordering::Relaxed) && io::stderr().is_terminal()
}

/// `text` with its control characters spelled out, so that a terminal only shows it.
pub(super) fn harmless(text: &str) -> String {
    let mut line = String::new();
    for char in text.chars() {
        if char.is_control() {
            let _ = write!(line, "\\u{:04x}", u32::from(char));
        } else {
            line.push(char);
        }
    }
    line
}

/// Prints one line, which may quote anything.
pub(super) fn say(message: impl Display) {
    let line = format!("living-memory: {}\n", harmless(&message.to_string()));
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Says what only a person who is watching wants to know.
pub(super) fn remark(message: impl Display) {
    if is_watched() {
        say(message);
    }
}

/// Writes an answer to standard output.
pub(super) fn print(answer: impl AsRef<[u8]>) -> Outcome {
    let mut out = io::stdout().lock();
    out.write_all(answer.as_ref()).and_then(|()| out.flush()).map_err(Failure::of_output)
}

/// "1 value", "2 values".
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

pub(super) fn report(losses: &Losses) {
    for pointer in &losses.pointers {
        say(format_args!("not carried: {pointer}"));
    }
    let rest = losses.count - losses.pointers.len() as u64;
    if rest > 0 {
        say(format_args!("{rest} more strings or names were not carried"));
    }
}

/// A line that shows how far a long job is, on a terminal only. Dropping it wipes the line.
pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn of_bytes() -> Self {
        if !is_watched() {
            return Self(ProgressBar::hidden());
        }
        let began = Instant::now();
        let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            if began.elapsed() > Duration::from_millis(300) {
                let _ = write!(out, "living-memory: {} read", HumanBytes(state.pos()));
                if state.len().is_some() {
                    let _ = write!(out, ", {:.0}%", state.fraction() * 100.0);
                }
            }
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is well formed");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self(bar.with_style(style.with_key("line", line)))
    }
}

impl Deref for Progress {
    type Target = ProgressBar;

    fn deref(&self) -> &ProgressBar {
        &self.0
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
