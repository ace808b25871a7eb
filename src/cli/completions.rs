//! `completions`: the script with which a shell completes the command's arguments.

use super::console;
use super::error::Result;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    shell: clap_complete::Shell,
}

/// `command` describes the whole command line.
pub(super) fn run(args: CompletionsArgs, mut command: clap::Command) -> Result {
    // The generator panics if a write fails, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "living-memory", &mut script);
    console::write_output(script)
}
