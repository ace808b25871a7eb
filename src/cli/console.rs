//! What the command says to a person, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{
    HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle,
};

use crate::convert::Losses;
use crate::failure::{Failure, Outcome};
use crate::memory::index::Watcher;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Turns off progress and remarks.
pub(super) fn be_quiet() {
    QUIET.store(true, Ordering::Relaxed);
}

pub(super) fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

fn is_watched() -> bool {
    !is_quiet() && io::stderr().is_terminal()
}

/// `text` with its control characters spelled out, so that a terminal only shows it.
pub(super) fn escape_controls(text: &str) -> String {
    crate::memory::text::spelled_out(text, &[])
}

/// Prints one line, which may quote anything.
pub(super) fn warn(message: impl Display) {
    let line = format!("living-memory: {}\n", escape_controls(&message.to_string()));
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Says what only a person who is watching wants to know.
pub(super) fn note_on_terminal(message: impl Display) {
    if is_watched() {
        warn(message);
    }
}

/// Writes an answer to standard output.
pub(super) fn write_output(answer: impl AsRef<[u8]>) -> Outcome {
    let mut out = io::stdout().lock();
    out.write_all(answer.as_ref()).and_then(|()| out.flush()).map_err(Failure::of_output)
}

/// Writes one line for a person to standard output. It may quote anything.
pub(super) fn print(line: impl Display) -> Outcome {
    write_output(escape_controls(&line.to_string()) + "\n")
}

/// One line of JSON, in which even the controls that JSON allows are escaped.
pub(super) fn json_line(value: &impl serde::Serialize) -> String {
    escape_controls(&serde_json::to_string(value).unwrap_or_default()) + "\n"
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Outcome {
    write_output(json_line(value))
}

/// Refuses to go on where nobody can be asked.
pub(super) fn need_terminal() -> Outcome {
    match io::stdin().is_terminal() {
        true => Ok(()),
        false => Err(Failure::Message(
            "there is no terminal to ask on, and nothing was changed; add --yes to go ahead".into(),
        )),
    }
}

/// Asks a question whose answer is No unless it is yes.
pub(super) fn confirm(question: &str) -> Outcome<bool> {
    let mut answer = String::new();
    let _ = write!(io::stderr(), "{} [y/N] ", escape_controls(question));
    io::stdin()
        .read_line(&mut answer)
        .map_err(|error| Failure::io("standard input", "read", &error))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Colour, where a terminal shows standard output and the user has not turned it off.
#[derive(Clone, Copy)]
pub(super) struct Paint(bool);

impl Paint {
    pub(super) fn for_output() -> Self {
        let is = |name, test: fn(&str) -> bool| std::env::var(name).is_ok_and(|it| test(&it));
        Self(
            io::stdout().is_terminal()
                && !is("NO_COLOR", |it| !it.is_empty())
                && !is("TERM", |it| it == "dumb"),
        )
    }

    fn with(self, code: &str, text: &str) -> String {
        if self.0 { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }

    pub(super) fn heading(self, text: &str) -> String {
        self.with("36", text)
    }

    pub(super) fn matched(self, text: &str) -> String {
        self.with("1;31", text)
    }
}

/// "1 value", "2 values".
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

pub(super) fn report(losses: &Losses) {
    for pointer in &losses.pointers {
        warn(format_args!("not carried: {pointer}"));
    }
    let rest = losses.count - losses.pointers.len() as u64;
    if rest > 0 {
        warn(format_args!("{rest} more strings or names were not carried"));
    }
}

pub(super) fn report_misfits(count: u64) {
    if count > 0 {
        warn(format_args!(
            "{} did not fit the schema: kept whole, and loose, in _instances",
            counted(count, "value")
        ));
    }
}

/// A line that shows how far a long job is, on a terminal only. Dropping it wipes the line.
pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn of_bytes() -> Self {
        Self::new(|state| match state.len() {
            Some(_) => {
                format!("{} read, {:.0}%", HumanBytes(state.pos()), state.fraction() * 100.0)
            }
            None => format!("{} read", HumanBytes(state.pos())),
        })
    }

    pub(super) fn of_indexing() -> Self {
        Self::new(|state| {
            format!("indexing conversation {} of {}", state.pos(), state.len().unwrap_or(0))
        })
    }

    fn new(words: fn(&ProgressState) -> String) -> Self {
        if !is_watched() {
            return Self(ProgressBar::hidden());
        }
        let began = Instant::now();
        let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            if began.elapsed() > Duration::from_millis(300) {
                let _ = write!(out, "living-memory: {}", words(state));
            }
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is well formed");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self(bar.with_style(style.with_key("line", line)))
    }
}

impl Watcher for Progress {
    fn progress(&self, done: usize, left: usize) {
        self.set_length((done + left) as u64);
        self.set_position(done as u64);
    }

    fn left_out(&self, why: Failure) {
        self.suspend(|| warn(format_args!("{why}; its conversation is left out")));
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
