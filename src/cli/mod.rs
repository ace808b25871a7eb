//! The `living-memory` command.
//!
//! `args` says what may be typed. Each subcommand has a file, with its arguments beside its code.
//! The form without a subcommand can mean several things, and `resolve` works out which.
//!
//! All that is printed for a person goes through `console`. A failure is an [`Error`], to which
//! `advice` adds what to do.

mod advice;
mod args;
mod backup;
mod bank_requests;
mod blame;
mod choices;
mod completions;
mod console;
mod convert;
mod copies;
mod detached;
mod detect;
mod error;
mod export;
mod export_report;
mod fact;
mod fix;
mod floor;
mod folder;
mod forget;
mod format_choice;
mod handoff;
mod help;
mod hook;
mod how;
mod ignore;
mod import;
mod install;
mod logging;
mod man;
mod mcp;
mod meaning;
mod merge;
mod note;
mod paragraph;
mod project;
mod ranges;
mod rebuild;
mod repair;
mod repair_report;
mod requests;
mod resolve;
mod schema;
mod scope;
mod search;
mod sessions;
mod show;
mod source;
mod status;
mod store;
mod sweep;
mod sync;
mod table_input;
mod table_output;
mod tables;
mod tables_hint;
mod tables_input;
mod uninstall;
mod usage;
mod verify;
mod view;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use advice::Advice;
use args::{Args, Command};
use error::{Error, Result};
use hook::UnannouncedHook;
use resolve::Request;

const SUCCESS: u8 = 0;
/// The exit status for refused input, and for a failure to read or write.
const FAILURE: u8 = 1;
const USAGE_ERROR: u8 = 2;

/// Runs the command with the arguments of this process. Not part of the library's promise.
pub fn run_command() -> ExitCode {
    logging::start();
    // An agent blocks the user's prompt if a hook exits with 2, so no hook ever does.
    if hook::is_named_in_arguments() {
        let status = std::panic::catch_unwind(parse_and_run).unwrap_or(FAILURE);
        return ExitCode::from(status.min(FAILURE));
    }
    let has_arguments = std::env::args_os().len() > 1;
    if !has_arguments && let Some(hook) = UnannouncedHook::detect() {
        return ExitCode::from(exit_status(hook.run_as_installed()));
    }
    match parse_and_run() {
        USAGE_ERROR if has_arguments && UnannouncedHook::detect().is_some() => FAILURE.into(),
        SUCCESS => SUCCESS.into(),
        status => {
            tables_hint::after_failure();
            status.into()
        }
    }
}

/// Returns the exit status.
fn parse_and_run() -> u8 {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) => {
            let is_help =
                [ErrorKind::DisplayHelp, ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand]
                    .contains(&error.kind());
            let grouped = is_help.then(|| help::grouped(Args::command()).try_get_matches().err());
            let error = grouped.flatten().unwrap_or(error);
            // To clap, `--help` and `--version` are errors too, which go to standard output.
            let _ = error.print();
            return if error.use_stderr() { USAGE_ERROR } else { SUCCESS };
        }
    };
    if args.quiet {
        console::be_quiet();
    }
    exit_status(match args.command {
        Some(command) => run_subcommand(command),
        None => Request::resolve(args.plain).and_then(run_request),
    })
}

/// Reports the error, if `result` is one.
fn exit_status(result: Result) -> u8 {
    match result {
        Ok(()) => SUCCESS,
        Err(error) if error.is_closed_output() => SUCCESS,
        Err(Error::Reported) => FAILURE,
        Err(Error::ReportedUsage) => USAGE_ERROR,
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
        Request::StoreFolder { from, folder, bank, keep_files } => {
            folder::store(from, &folder, &bank, keep_files)
        }
        Request::Hook { mode, agent, line } => hook::run(mode, agent, line),
        Request::Install { from, options, yes } => install::install(from, options, yes),
        Request::Uninstall { agents, yes } => uninstall::uninstall(agents, yes),
    }
}

fn run_subcommand(command: Command) -> Result {
    match command {
        Command::View(args) => view::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Show(args) => show::run(args),
        Command::Sessions(args) => sessions::run(&args),
        Command::Handoff(args) => handoff::run(args),
        Command::Usage(args) => usage::run(&args),
        Command::Blame(args) => blame::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::How(args) => how::run(&args),
        Command::Fact(args) => fact::run(args),
        Command::Project(args) => project::run(&args),
        Command::Note(args) => note::run(args),
        Command::Forget(args) => forget::run(&args),
        Command::Ignore(args) => ignore::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Backup(args) => backup::run(&args),
        Command::Merge(args) => merge::run(&args),
        Command::Sync(args) => sync::run(&args),
        Command::CopyDue { home } => copies::run_due(&home),
        Command::Sweep(args) => sweep::run(args),
        Command::BenchmarkFloor(args) => floor::run(&args),
        Command::Meaning(args) => meaning::run(&args),
        Command::Status(args) => status::run(&args),
        Command::Requests(args) => requests::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Tables(args) => tables::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Rebuild(args) => rebuild::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Repair(args) => repair::run(&args),
        Command::Completions(args) => completions::run(args, whole_command()),
        Command::Man => man::run(whole_command()),
    }
}

/// The command line, with the subcommands that are otherwise made only when they are run.
fn whole_command() -> clap::Command {
    Args::command().mut_subcommand("note", |_| note::command())
}
