//! One run of a command, and whether it really passed. Its exit code alone does not tell, since
//! `make 2>&1 | tail` exits with 0 whatever `make` does.

use super::command_line::CommandLine;
use super::error_lines::{Errors, Subject};
use crate::memory::call::{Call, CallStatus};
use crate::memory::{secrets, text};

/// The exit codes after SIGINT, SIGKILL and SIGTERM.
const KILLED: [i32; 3] = [130, 137, 143];

pub(in crate::memory) struct Run {
    pub(in crate::memory) line: CommandLine,
    pub(in crate::memory) has_passed: bool,
    /// It is empty if it passed, and may be if it did not.
    pub(in crate::memory) errors: Errors,
}

impl Run {
    /// `None` is for a call that is no command, or that did not run to its end.
    pub(in crate::memory) fn of(call: &Call, output: &str) -> Option<Self> {
        let command = call.command.as_deref()?;
        match call.status {
            CallStatus::Succeeded => Some(Self::succeeded(command, output)),
            CallStatus::Failed => Some(Self::failed(command, output, call.exit)),
            CallStatus::Unknown | CallStatus::Stopped => None,
        }
    }

    /// A command that the agent took for a success.
    fn succeeded(command: &str, output: &str) -> Self {
        let line = CommandLine::new(command);
        let may_have_failed = line.may_hide_failure && !line.only_looks();
        let errors = if may_have_failed { Errors::stated_in(output) } else { Errors::default() };
        Self { has_passed: errors.lines.is_empty() && !errors.has_summary, line, errors }
    }

    pub(in crate::memory) fn failed(command: &str, output: &str, exit: Option<i32>) -> Self {
        let line = CommandLine::new(command);
        // Without an exit code the text may be the agent's own, and after a signal it is only
        // what the command had printed so far.
        let is_own_failure = exit.is_some_and(|code| !KILLED.contains(&code));
        let mut errors =
            if is_own_failure { Errors::of_failure(output) } else { Errors::stated_in(output) };
        if line.is_probe() {
            errors.lines.retain(|error| error.subject == Subject::Usage && !error.is_empty_glob());
        }
        Self { line, has_passed: false, errors }
    }
}

/// `output` as a turn would have it.
pub(in crate::memory) fn as_stored(output: &str) -> String {
    secrets::masked(text::uncoloured(output.into()))
}
