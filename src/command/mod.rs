//! The `living-memory` command.
//!
//! `args` says what may be typed, `request` resolves that once into a [`Request`], and each request
//! is one function. All that is said to a person goes through `console`.

mod args;
mod console;
mod convert;
mod request;
mod source;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::failure::{Failure, Outcome};
use args::Args;
use request::Request;

/// Runs the command with the arguments of this process. Not part of the library's promise.
pub fn run_command() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    match Request::resolve(args).and_then(run) {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => {
            console::say(format_args!("{message}; see `living-memory --help`"));
            ExitCode::from(2)
        }
        Err(failure) => {
            console::say(failure);
            ExitCode::FAILURE
        }
    }
}

fn run(request: Request) -> Outcome {
    match request {
        Request::Convert { source, quiet } => convert::to_output(&source, quiet),
        Request::Completions(shell) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "living-memory", &mut script);
            std::io::stdout().write_all(&script).map_err(Failure::of_output)
        }
        Request::Man => {
            let page = clap_mangen::Man::new(Args::command());
            page.render(&mut std::io::stdout()).map_err(Failure::of_output)
        }
    }
}
