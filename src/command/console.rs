//! What the command says to a person, on standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::ops::Deref;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use crate::convert::Losses;

/// How many reports of one kind are printed before the rest are only counted.
pub(super) const REPORTS: usize = 100;

/// Prints one line. It may quote anything, so control characters are spelled out.
pub(super) fn say(message: impl Display) {
    let mut line = String::from("living-memory: ");
    for char in message.to_string().chars() {
        if char.is_control() {
            let _ = write!(line, "\\u{:04x}", u32::from(char));
        } else {
            line.push(char);
        }
    }
    line.push('\n');
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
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
    pub(super) fn of_bytes(quiet: bool) -> Self {
        if quiet || !io::stderr().is_terminal() {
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
