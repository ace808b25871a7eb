//! How an error was overcome: what was done between the command that failed and one that passed.

use super::command_line::CommandLine;
use super::error_lines::{ErrorLine, Errors, Subject};
use super::run::Run;
use crate::memory::index::IndexedTurn;

/// A command is corrected at once. Among later ones, a like command is about something else.
const MOST_COMMANDS_TO_CORRECTION: usize = 4;

pub(crate) struct Remedy {
    /// The files that were changed in between, each once, in order.
    pub(crate) files: Vec<String>,
    /// The other commands that did something in between, such as an install.
    pub(crate) commands: Vec<String>,
    /// The command that passed, and the number of its turn.
    pub(crate) passed: String,
    pub(crate) turn: usize,
    /// Whether that command differs from the one that failed.
    pub(crate) is_corrected: bool,
}

impl Remedy {
    /// Whether the same command passed with nothing done, as after a fault of the network.
    pub(crate) fn is_mere_retry(&self) -> bool {
        self.files.is_empty() && self.commands.is_empty() && !self.is_corrected
    }
}

/// Finds how `failure` was overcome in the turns `later`, which follow its call.
pub(super) fn find(failure: &Run, later: &[IndexedTurn]) -> Option<Remedy> {
    let runs = runs_in(later);
    let pass = overcoming_run(failure, &runs)?;
    let (between, after) = later.split_at(pass.position);
    let mut files = Vec::new();
    let standing = between.iter().filter(|turn| !turn.is_abandoned);
    for file in standing.filter_map(|turn| turn.call.as_ref()).flat_map(|call| &call.changed) {
        if !files.contains(file) {
            files.push(file.clone());
        }
    }
    let mut commands = Vec::new();
    for LaterRun { run, .. } in runs.iter().take_while(|run| run.position < pass.position) {
        let is_attempt = run.line.has_tasks_of(&failure.line);
        if run.has_passed && !run.line.only_looks() && !is_attempt {
            commands.push(run.line.core.clone());
        }
    }
    commands.dedup();
    let line = &pass.run.line;
    Some(Remedy {
        files,
        commands,
        passed: pass.command.into(),
        turn: after[0].number,
        is_corrected: line.core != failure.line.core || line.folder != failure.line.folder,
    })
}

/// A command that was run after the failure.
struct LaterRun<'t> {
    /// Where its call is among the later turns.
    position: usize,
    command: &'t str,
    output: &'t str,
    run: Run,
}

fn runs_in(turns: &[IndexedTurn]) -> Vec<LaterRun<'_>> {
    let run_at = |position: usize| {
        let turn = &turns[position];
        let call = turn.call.as_ref().filter(|_| !turn.is_abandoned)?;
        let command = call.command.as_deref()?;
        let output = match call.result {
            Some(result) => &turns.get(result.checked_sub(turns[0].number)?)?.text,
            None => "",
        };
        Some(LaterRun { position, command, output, run: Run::of(call, output)? })
    };
    (0..turns.len()).filter_map(run_at).collect()
}

/// The first run that shows the error to be gone.
fn overcoming_run<'r, 't>(failure: &Run, runs: &'r [LaterRun<'t>]) -> Option<&'r LaterRun<'t>> {
    let is_sound = |later: &&LaterRun<'_>| {
        let line = &later.run.line;
        let still_shows_error = || Errors::of_failure(later.output).are_same_as(&failure.errors);
        let is_blind = line.may_hide_errors && line.core != failure.line.core;
        later.run.has_passed && !is_blind && !(line.may_hide_failure && still_shows_error())
    };
    let is_rerun = |later: &&LaterRun<'_>| {
        let line = &later.run.line;
        // That another package builds says nothing of a fault in this one's code.
        let is_of_other_code =
            failure.errors.concern(Subject::Code) && line.runs_elsewhere_than(&failure.line);
        line.covers(&failure.line) && !is_of_other_code && is_sound(later)
    };
    let is_correction =
        |later: &&LaterRun<'_>| corrects(&later.run.line, failure) && is_sound(later);
    // In `npm test`, `npm install`, `npm test`, the second is the remedy and not a correction.
    let next = &runs[..runs.len().min(MOST_COMMANDS_TO_CORRECTION)];
    let at_once = next.iter().find(is_rerun).or_else(|| next.iter().find(is_correction));
    at_once.or_else(|| runs.iter().find(is_rerun))
}

/// Whether `line` is the command that `failure` should have been. That another test passes says
/// nothing of one that failed, so a fault in the code is never overcome in this way.
fn corrects(line: &CommandLine, failure: &Run) -> bool {
    // Where the program or its subcommand is at fault, the correction is of another kind.
    let blames_call = |error: &ErrorLine| error.subject == Subject::Usage && !error.is_empty_glob();
    let may_do_the_same = line.has_tasks_of(&failure.line)
        || (failure.errors.lines.iter().any(blames_call)
            && (line.shares_a_program_with(&failure.line) || line.has_operands_of(&failure.line))
            && (!line.is_probe() || failure.line.is_probe()));
    !failure.errors.concern(Subject::Code) && may_do_the_same && line.resembles(&failure.line)
}
