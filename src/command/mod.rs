//! The `living-memory` command.
//!
//! `args` says what may be typed, `request` resolves that once into a [`Request`], and each request
//! is one function. All that is said to a person goes through `console`.

mod args;
mod bank;
mod console;
mod convert;
mod request;
mod source;
mod store;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::bank::requests;
use crate::failure::{Failure, Outcome};
use args::{Args, Command};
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
    if args.quiet {
        console::be_quiet();
    }
    let outcome = match args.command {
        Some(command) => run_subcommand(command),
        None => Request::resolve(args.plain).and_then(run),
    };
    match outcome {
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
        Request::Convert(source) => convert::json(source),
        Request::Store(source, bank) => store::json(source, &bank),
        Request::Names(bank) => requests::names(&bank, &mut io::stdout()),
        Request::Filter { bank, name, values, places } => {
            requests::filter(&bank.input(&name)?, values, places.as_deref(), &mut io::stdout())
        }
        Request::New { bank, name, places } => {
            requests::new(&bank, &name, places.as_deref(), &mut io::stdout())
        }
    }
}

fn run_subcommand(command: Command) -> Outcome {
    match command {
        Command::Rebuild { bank, name, values } => {
            bank::rebuild(&bank, &name, values.unwrap_or(0..u64::MAX))
        }
        Command::Verify { bank } => bank::verify(&bank),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "living-memory", &mut script);
            console::print(script)
        }
        Command::Man => {
            let page = clap_mangen::Man::new(Args::command());
            page.render(&mut io::stdout()).map_err(Failure::of_output)
        }
    }
}
