//! The `living-memory` command.
//!
//! `args` says what may be typed. Each subcommand has a file, with its arguments beside its code.
//! The form without a subcommand can mean several things, and `request` works out which.
//!
//! All that is printed for a person goes through `console`. A failure is an [`Error`], to which
//! `advice` adds what to do.

mod advice;
mod args;
mod bank_requests;
mod completions;
mod console;
mod convert;
mod detect;
mod error;
mod export;
mod export_report;
mod facts;
mod folder;
mod format_choice;
mod install;
mod man;
mod plural;
mod ranges;
mod rebuild;
mod recall;
mod request;
mod schema;
mod source;
mod store;
mod table_input;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::memory::home;
use advice::Advice;
use args::{Args, Command};
use error::{Error, Result};
use request::Request;

const SUCCESS: u8 = 0;
/// The exit status for refused input, and for a failure to read or write.
const FAILURE: u8 = 1;
const USAGE_ERROR: u8 = 2;

/// Runs the command with the arguments of this process. Not part of the library's promise.
pub fn run_command() -> ExitCode {
    // A hook that exits with 2 blocks the user's prompt.
    if std::env::args_os().any(|arg| arg.as_encoded_bytes().starts_with(b"--add-context")) {
        let status = std::panic::catch_unwind(parse_and_run).unwrap_or(FAILURE);
        return ExitCode::from(status.min(FAILURE));
    }
    ExitCode::from(parse_and_run())
}

/// Returns the exit status.
fn parse_and_run() -> u8 {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) => {
            // To clap, `--help` and `--version` are errors too, which go to standard output.
            let _ = error.print();
            return if error.use_stderr() { USAGE_ERROR } else { SUCCESS };
        }
    };
    if args.quiet {
        console::be_quiet();
    }
    let result = match args.command {
        Some(command) => run_subcommand(command),
        None => Request::resolve(args.plain).and_then(run_request),
    };
    match result {
        Ok(()) => SUCCESS,
        Err(error) if error.is_closed_output() => SUCCESS,
        Err(Error::Reported) => FAILURE,
        Err(error) => {
            console::warn(error.with_advice());
            if matches!(error, Error::Usage(_)) { USAGE_ERROR } else { FAILURE }
        }
    }
}

fn run_request(request: Request) -> Result {
    match request {
        Request::Convert(source) => convert::run(source),
        Request::Store { source, bank } => store::run(source, &bank),
        Request::AskBank { request, bank } => bank_requests::run(request, &bank),
        Request::ConvertFolder { reader, folder } => folder::print(reader, &folder),
        Request::StoreFolder { reader, folder, bank, keep_files } => {
            folder::store(reader, &folder, &bank, keep_files)
        }
        Request::AddContext(hook) => {
            let print =
                |text: &str| console::write_stdout(text).map_err(crate::bank::Error::Output);
            // The client throws away the output of a hook that fails, so this one only warns.
            if let Some(error) = hook.run(print)? {
                console::warn(error.with_advice());
            }
            Ok(())
        }
        Request::Install { reader, keep_files, yes } => install::install(reader, keep_files, yes),
        Request::Uninstall { yes } => install::uninstall(yes),
    }
}

fn run_subcommand(command: Command) -> Result {
    match command {
        Command::Search(args) => recall::search(&args),
        Command::Show(args) => recall::show(&args),
        Command::Sessions { scope, json } => recall::sessions(&scope, json),
        Command::Fact(args) => facts::run(args),
        Command::Forget(args) => recall::forget(&args),
        Command::Import { dir, json } => folder::import(dir, &home::memory()?, json),
        Command::Status { json, dismiss } => install::status(json, dismiss),
        Command::Requests { session, bank } => folder::requests(&session, bank),
        Command::Mcp { scope, owner } => recall::mcp(scope, owner),
        Command::Export(args) => export::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Rebuild(args) => rebuild::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Completions(args) => completions::run(args, Args::command()),
        Command::Man => man::run(Args::command()),
    }
}
