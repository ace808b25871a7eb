//! What the command prints: answers on standard output, and all else on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{
    HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle,
};

use super::advice::Advice;
use super::error::{Error, Result};
use crate::convert::Losses;
use crate::files::Context;
use crate::memory::index::{Warning, Watcher};
use crate::wording::plural::counted;

/// A job that ends sooner than this shows no progress, since the line would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// A folder full of damaged lines must not flood the terminal.
const MOST_NOTICES: usize = 100;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Turns off progress and remarks.
pub(super) fn be_quiet() {
    QUIET.store(true, Ordering::Relaxed);
}

pub(super) fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

pub(super) fn is_watched() -> bool {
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
pub(super) fn write_output(answer: impl AsRef<[u8]>) -> Result {
    write_stdout(answer).map_err(Error::Output)
}

/// Does what [`write_output`] does, for a caller that has its own type of error.
pub(super) fn write_stdout(answer: impl AsRef<[u8]>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(answer.as_ref())?;
    out.flush()
}

/// Writes one line for a person to standard output. It may quote anything.
pub(super) fn print(line: impl Display) -> Result {
    write_output(escape_controls(&line.to_string()) + "\n")
}

/// One line of JSON, in which even the controls that JSON allows are escaped.
pub(super) fn json_line(value: &impl serde::Serialize) -> String {
    escape_controls(&serde_json::to_string(value).unwrap_or_default()) + "\n"
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result {
    write_output(json_line(value))
}

/// Asks a question whose answer is No unless it is yes. It fails where nobody can be asked.
pub(super) fn ask(question: &str) -> Result<bool> {
    let answer = ask_for_text(&format!("{question} [y/N]"))?;
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Asks for a line, and gives it without the spaces around it. It fails where nobody can be asked.
pub(super) fn ask_for_text(question: &str) -> Result<String> {
    if !io::stdin().is_terminal() {
        return Err(Error::NoTerminal);
    }
    let mut answer = String::new();
    let _ = write!(io::stderr(), "{} ", escape_controls(question));
    io::stdin().read_line(&mut answer).context("read", Path::new("standard input"))?;
    Ok(answer.trim().into())
}

/// Colour, where a terminal shows standard output and the user has not turned it off.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub(super) is_on: bool,
}

impl Paint {
    pub(super) fn for_output() -> Self {
        Self { is_on: AutoStream::choice(&io::stdout()) != ColorChoice::Never }
    }

    fn styled(self, style: Style, text: &str) -> String {
        if self.is_on { format!("{style}{text}{style:#}") } else { text.into() }
    }

    pub(super) fn heading(self, text: &str) -> String {
        self.styled(AnsiColor::Cyan.on_default(), text)
    }

    pub(super) fn matched(self, text: &str) -> String {
        self.styled(AnsiColor::Red.on_default().bold(), text)
    }
}

/// Names the strings and names of which the tables could not carry every character.
pub(super) fn report_losses(losses: &Losses) {
    for pointer in &losses.pointers {
        warn(format_args!("not carried: {pointer}"));
    }
    let rest = losses.count - losses.pointers.len() as u64;
    if rest > 0 {
        warn(format_args!("{rest} more strings or names were not carried"));
    }
}

/// Passes on what a store of conversations has to say of the things that it left out.
pub(super) fn report_notices(notices: &[String]) {
    for notice in notices.iter().take(MOST_NOTICES) {
        warn(notice);
    }
    if notices.len() > MOST_NOTICES {
        warn(format_args!("{} more notices are left out", notices.len() - MOST_NOTICES));
    }
}

/// Says how many values failed the schema and were kept all the same.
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

    /// For work that reads so many `bytes` twice.
    pub(super) fn of_two_readings(bytes: Option<u64>) -> Self {
        let progress = Self::new(|state| match state.len() {
            Some(_) => format!("{:.0}% done", state.fraction() * 100.0),
            None => format!("{} read", HumanBytes(state.pos())),
        });
        if let Some(bytes) = bytes {
            progress.set_length(2 * bytes);
        }
        progress
    }

    pub(super) fn of_indexing() -> Self {
        Self::new(|state| {
            format!("indexing conversation {} of {}", state.pos(), state.len().unwrap_or(0))
        })
    }

    pub(super) fn of_download() -> Self {
        Self::new(|state| match state.len() {
            Some(total) => format!("{} of {} fetched", HumanBytes(state.pos()), HumanBytes(total)),
            None => format!("{} fetched", HumanBytes(state.pos())),
        })
    }

    pub(super) fn of_embedding() -> Self {
        Self::new(|state| {
            let total = state.len().unwrap_or(0);
            let left = HumanDuration(state.eta());
            format!("{} of {total} passages embedded, about {left} to go", state.pos())
        })
    }

    fn new(words: fn(&ProgressState) -> String) -> Self {
        if !is_watched() {
            return Self(ProgressBar::hidden());
        }
        let began = Instant::now();
        let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            if began.elapsed() > PROGRESS_DELAY {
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

    fn warn(&self, warning: Warning) {
        self.suspend(|| warn(warning.with_advice()));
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
