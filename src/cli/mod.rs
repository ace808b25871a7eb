//! The `living-memory` command.
//!
//! `args` says what may be typed, `request` resolves that once into a [`Request`], and each request
//! is one function. All that is said to a person goes through `console`.

mod args;
mod bank;
mod console;
mod convert;
mod export;
mod facts;
mod folder;
mod install;
mod recall;
mod request;
mod source;
mod store;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::bank::requests;
use crate::failure::{Failure, Outcome};
use crate::memory::home;
use args::{Args, Command};
use request::Request;

/// Runs the command with the arguments of this process. Not part of the library's promise.
pub fn run_command() -> ExitCode {
    // A hook that exits with 2 blocks the user's prompt.
    if std::env::args_os().any(|it| it.as_encoded_bytes().starts_with(b"--add-context")) {
        return ExitCode::from(std::panic::catch_unwind(status).unwrap_or(1).min(1));
    }
    ExitCode::from(status())
}

fn status() -> u8 {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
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
        Ok(()) | Err(Failure::OutputClosed) => 0,
        Err(Failure::Told) => 1,
        Err(Failure::Usage(message)) => {
            console::warn(format_args!("{message}; see `living-memory --help`"));
            2
        }
        Err(failure) => {
            console::warn(failure);
            1
        }
    }
}

fn run(request: Request) -> Outcome {
    match request {
        Request::Convert(source) => convert::json(source),
        Request::Store(source, bank) => store::json(source, &bank),
        Request::ConvertFolder(reader, folder) => folder::print(reader, &folder),
        Request::StoreFolder { reader, folder, bank, keep_files } => {
            folder::store(reader, &folder, &bank, keep_files)
        }
        // The client throws away the output of a hook that fails.
        Request::AddContext(hook) => hook
            .run(|text| console::write_output(text))
            .map(|failure| failure.into_iter().for_each(console::warn)),
        Request::Install { reader, keep_files, yes } => install::install(reader, keep_files, yes),
        Request::Uninstall { yes } => install::uninstall(yes),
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
        Command::Search(args) => recall::search(&args),
        Command::Show(args) => recall::show(&args),
        Command::Sessions { scope, json } => recall::sessions(&scope, json),
        Command::Fact(args) => facts::run(args),
        Command::Forget(args) => recall::forget(&args),
        Command::Import { dir, json } => folder::import(dir, &home::memory()?, json),
        Command::Status { json, dismiss } => install::status(json, dismiss),
        Command::Requests { session, bank } => folder::requests(&session, bank),
        Command::Mcp { scope, owner } => recall::mcp(scope, owner),
        Command::Rebuild { bank, name, values } => {
            bank::rebuild(&bank, &name, values.unwrap_or(0..u64::MAX))
        }
        Command::Export(args) => export::export(&args),
        Command::Schema(source) => export::schema(&source),
        Command::Verify { bank } => bank::verify(&bank),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "living-memory", &mut script);
            console::write_output(script)
        }
        Command::Man => {
            let page = clap_mangen::Man::new(Args::command());
            page.render(&mut io::stdout()).map_err(Failure::of_output)
        }
    }
}
