//! `status`: whether memory is being kept, and what to do if it is not.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::install::{Client, EVENTS, Setup, VARIABLE, usual_recording};
use super::problems::{self, Problem};
use super::raw_api_bodies::{Pending, Reading};
use crate::bank::{Bank, LockWait, Writer};
use crate::failure::Outcome;
use crate::integrations::{RECORDING, memory_at};
use crate::memory::{Memory, facts, forget, home};

const INSTALL: &str = "run `living-memory --install=claude-code`";

/// A line of the recording's index that is not stored.
#[derive(Serialize)]
pub(crate) struct Line {
    pub(crate) index_line: u64,
    pub(crate) why: String,
}

/// Its members are those of `--json`.
#[derive(Default, Serialize)]
pub(crate) struct Status {
    /// Whether nothing needs doing.
    pub(crate) ok: bool,
    pub(crate) installed: bool,
    pub(crate) program: Option<String>,
    pub(crate) reader: Option<&'static str>,
    pub(crate) source: Option<String>,
    pub(crate) home: String,
    pub(crate) bank: String,
    pub(crate) sessions: usize,
    /// The requests and transcript lines in those.
    pub(crate) values: u64,
    pub(crate) fact_revisions: u64,
    pub(crate) last_stored: Option<String>,
    /// How many bytes of the recording's index no run has read.
    pub(crate) unread_bytes: u64,
    pub(crate) waiting: Vec<Line>,
    pub(crate) damaged: Vec<Line>,
    pub(crate) last_failure: Option<String>,
    pub(crate) problems: Vec<Problem>,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

fn is_runnable(program: &Path) -> bool {
    let is_it = |path: &Path| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .any(|it| is_it(&it.join(program)))
    };
    if program.is_absolute() { is_it(program) } else { on_path() }
}

/// The bank of the recording: the one that the hooks name, else the memory home's.
pub(crate) fn recording_bank() -> Outcome<std::path::PathBuf> {
    let installed = Client::open()
        .ok()
        .and_then(|it| it.setup)
        .filter(|it| it.records() && home::variable(home::VARIABLE).is_none());
    installed.map_or_else(|| Ok(RECORDING.dialect.bank_in(&home::memory()?)), |it| Ok(it.bank))
}

impl Status {
    pub(crate) fn now() -> Outcome<Self> {
        let (mut status, home) = (Self::default(), home::memory()?);
        let setup = match Client::open() {
            Ok(client) => status.look_at_hooks(&client),
            Err(failure) => {
                status.problems.push(Problem::new(failure, "the client cannot read it either"));
                None
            }
        };
        let bank =
            setup.as_ref().map_or_else(|| RECORDING.dialect.bank_in(&home), |it| it.bank.clone());
        (status.home, status.bank) = (text(&home), text(&bank));
        let memory =
            setup.as_ref().map_or_else(|| memory_at(&home), |it| it.reader.memory_around(&bank));
        if let Err(failure) = memory.and_then(|memory| status.look_at_memory(&memory)) {
            status.problems.push(problems::of_unreadable(&failure));
        }
        let reading = problems::reading(&bank);
        if setup.as_ref().is_none_or(Setup::records) {
            status.unread_bytes =
                reading.unread(&setup.map_or_else(usual_recording, |it| Ok(it.folder))?);
        }
        let lines = |wanted: fn(&&Pending) -> bool| {
            reading
                .pending
                .iter()
                .filter(wanted)
                .map(|it| Line { index_line: it.index_line, why: it.why.clone() })
                .collect()
        };
        (status.waiting, status.damaged) =
            (lines(|it| !it.is_damaged()), lines(problems::is_untold_damage));
        status.last_failure = problems::last_failure(&bank);
        status.problems.extend(status.last_failure.as_deref().map(problems::of_failure));
        status.problems.extend(problems::of_damage(&reading));
        status.ok = status.problems.is_empty();
        Ok(status)
    }

    fn look_at_hooks(&mut self, client: &Client) -> Option<Setup> {
        let settings = client.settings.path.display();
        let Some(setup) = &client.setup else {
            self.problems
                .push(Problem::new(format!("the hooks are not installed in {settings}"), INSTALL));
            return None;
        };
        (self.installed, self.program) = (true, Some(text(&setup.program)));
        (self.reader, self.source) = (Some(setup.reader.dialect.name), Some(text(&setup.folder)));
        let mut complain =
            |problem: String, advice: &str| self.problems.push(Problem::new(problem, advice));
        let again = format!("run `living-memory --install=claude-code{}`", setup.options());
        for event in EVENTS.iter().filter(|event| !client.has_hook(event)) {
            complain(format!("{settings} lacks the {event} hook"), &again);
        }
        if !is_runnable(&setup.program) {
            complain(
                format!(
                    "the hooks run {}, which does not exist or cannot be run",
                    setup.program.display()
                ),
                &again,
            );
        }
        if setup.records() && client.variable() != Some(&setup.variable()) {
            complain(
                format!(
                    "{VARIABLE} in {settings} does not name the recording, so nothing is recorded"
                ),
                &again,
            );
        }
        for argument in client.unknown_arguments() {
            complain(
                format!(
                    "a hook in {settings} has the argument {argument}, which an install does not give"
                ),
                &again,
            );
        }
        match &client.state.fault {
            Some(fault) => complain(fault.to_string(), "the client cannot read it either"),
            None if !client.has_server() => complain(
                format!("the MCP server is not registered in {}", client.state.path.display()),
                &again,
            ),
            None => {}
        }
        if client.turns_hooks_off() {
            complain(format!("disableAllHooks in {settings} turns the hooks off"), "take it out");
        }
        Some(setup.clone())
    }

    fn look_at_memory(&mut self, memory: &Memory) -> Outcome {
        let mut last = None;
        let mut values = |bank: &Bank, name: &str| {
            last = last.max(bank.time_of(name));
            bank.listed(name).and_then(|input| input.check().map(|()| input.values()))
        };
        let mut damage = Vec::new();
        for session in memory.sessions()? {
            self.sessions += 1;
            for (shelf, name) in &session.parts {
                values(&shelf.bank, name)
                    .map_or_else(|it| damage.push(it), |count| self.values += count);
            }
        }
        self.problems.extend(damage.iter().take(10).map(problems::of_unreadable));
        self.last_stored =
            last.and_then(|it| Timestamp::try_from(it).ok()).map(|it| format!("{it:.0}"));
        if let Some(home) = &memory.home {
            self.home = text(home);
            let bank = facts::bank_in(home)?;
            self.fact_revisions = bank
                .names()?
                .iter()
                .map(|name| bank.listed(name).and_then(|it| it.check().map(|()| it.values())))
                .sum::<Outcome<u64>>()?;
            if !forget::unfinished(home).is_empty() {
                self.problems.push(Problem::new(
                    "a forget was stopped half way",
                    "`living-memory import`, or any store, finishes it",
                ));
            }
        }
        Ok(())
    }
}

/// Has `status` and the context stop telling of the lines that are damaged now. They are still
/// stored if their files become whole.
pub(crate) fn dismiss(lock_wait: LockWait<'_>) -> Outcome {
    let bank = recording_bank()?;
    if problems::of_damage(&problems::reading(&bank)).is_none() {
        return Ok(());
    }
    let writer = Writer::lock(&bank, lock_wait)?;
    let mut reading = writer.reading::<Reading>()?.unwrap_or_default();
    reading.pending.iter_mut().for_each(|it| it.dismissed |= it.is_damaged());
    writer.save_reading(&reading)
}
