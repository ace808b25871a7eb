//! `meaning`: turns search by meaning on and off, says how it stands, and keeps its vectors current.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use indicatif::HumanCount;
use nix::sys::signal::SigSet;

use super::advice::Advice;
use super::choices::AgentReader;
use super::console::{self, Progress};
use super::error::{Error, Result, usage};
use super::scope::open_memory;
use crate::bank::Bank;
use crate::integrations::agents::AGENTS;
use crate::memory::env::Env;
use crate::memory::meaning::Reading;
use crate::memory::meaning::state::MeaningState;
use crate::memory::meaning::switch::{self, Plan};
use crate::memory::{Memory, SessionBank};
use crate::wording::plural::counted;

/// The niceness of the background embedder, which gives way to all other work.
const LOWEST_PRIORITY: i32 = 19;

#[derive(clap::Args)]
pub(super) struct MeaningArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// One JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Fetch a model, and embed what was said; run it again to go on, or to mend
    On {
        /// A model on the Hugging Face hub, or a folder with one [default: the one in use, else a
        /// small English one]
        #[arg(long, value_name = "NAME|DIR")]
        model: Option<String>,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Search by words alone, and delete the vectors
    Off,
    /// Embed what is new, as a store does in the background
    #[command(hide = true)]
    CatchUp { reader: String, bank: PathBuf },
}

pub(super) fn run(args: &MeaningArgs) -> Result {
    match &args.action {
        None => report(&open_memory()?, args.json),
        Some(Action::On { model, yes }) => turn_on(model.as_deref(), *yes, args.json),
        Some(Action::Off) => turn_off(args.json),
        Some(Action::CatchUp { reader, bank }) => catch_up(reader, Bank { root: bank.clone() }),
    }
}

fn turn_on(named: Option<&str>, yes: bool, json: bool) -> Result {
    let memory = open_memory()?;
    let plan = Plan::new(&memory.env, named)?;
    let only_goes_on = plan.fetch_from.is_none() && plan.current.as_ref() == Some(&plan.model);
    if !only_goes_on {
        if !json {
            describe(&plan).iter().try_for_each(console::print)?;
        } else if !yes {
            describe(&plan).iter().for_each(console::warn);
        }
        if !yes && !console::ask("Go ahead?")? {
            return if json {
                report(&memory, json)
            } else {
                console::print("Nothing was changed.")
            };
        }
    }
    plan.carry_out(&memory.env, &Progress::of_download())?;
    memory.prepare_to_embed(&Progress::of_indexing())?;
    embed(&memory, Reading::All)?;
    report(&memory, json)
}

fn describe(plan: &Plan) -> Vec<String> {
    let folder = plan.folder.display();
    let mut lines = match &plan.fetch_from {
        Some(address) => vec![
            format!("This fetches the model {}, and sends nothing of your memory.", plan.model),
            format!("  from {address}"),
            format!("  into {folder}"),
        ],
        None => vec![format!("This uses the model in {folder}, and fetches nothing.")],
    };
    if let Some(current) = plan.current.as_ref().filter(|current| **current != plan.model) {
        lines.push(format!("It deletes the vectors that {current} has made."));
    }
    lines.push(
        "It then embeds what was said, on this computer. You can interrupt that, and go on later."
            .into(),
    );
    lines
}

fn embed(memory: &Memory, reading: Reading) -> Result {
    let waiting = || console::note_on_terminal("waiting for another process that is embedding");
    memory.embed(reading, &Progress::of_embedding(), waiting)?;
    Ok(())
}

fn turn_off(json: bool) -> Result {
    let models = switch::turn_off(&Env::of_this_process()?)?;
    if json {
        return console::print_json(&MeaningState::default());
    }
    console::print("Search by meaning is off, and the vectors are deleted.")?;
    match models {
        Some(folder) => console::print(format_args!(
            "What was fetched stays in {}, which you may delete.",
            folder.display()
        )),
        None => Ok(()),
    }
}

/// Says how things stand, and fails if something needs doing.
fn report(memory: &Memory, json: bool) -> Result {
    let state = memory.meaning_state();
    if json {
        console::print_json(&state)?;
    } else {
        console::print(format_args!("Search by meaning is {}.", summary(&state)))?;
        for problem in &state.problems {
            console::print(format_args!("PROBLEM: {}; {}.", problem.problem, problem.advice))?;
        }
    }
    if state.problems.is_empty() { Ok(()) } else { Err(Error::Reported) }
}

/// The state in one line, for `status` too.
pub(super) fn summary(state: &MeaningState) -> String {
    let Some(model) = &state.model else {
        let summary = if state.on {
            "on, without a model"
        } else {
            "off; `living-memory meaning on` turns it on"
        };
        return summary.into();
    };
    let outlook = if state.embedded == state.passages || !state.problems.is_empty() {
        ""
    } else if state.embedding {
        ", and the rest is being embedded now"
    } else {
        "; the next store or `living-memory meaning on` embeds the rest"
    };
    let embedded = HumanCount(state.embedded as u64);
    let passages = counted(state.passages as u64, "passage");
    format!("on, with {model}: {embedded} of {passages} embedded{outlook}")
}

/// Embeds what an import has stored. A failure costs only the meaning, so it is a warning.
pub(super) fn embed_after_import(memory: &Memory) {
    if let Err(error) = embed(memory, Reading::Changed) {
        console::warn(format_args!("what is new is not embedded: {}", error.with_advice()));
    }
}

/// Starts a process that embeds what has been stored in `memory`, and ends when that is done.
/// Nobody waits for it: it holds none of this process's pipes, and is in a process group of its own.
pub(super) fn embed_in_background(memory: &Memory) {
    // Any one of its banks leads the other process to the same memory.
    let Some(source) = memory.banks.first().filter(|_| memory.has_meaning()) else { return };
    let start = || {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["meaning", "catch-up", source.reader.name()]);
        command.arg(std::path::absolute(&source.bank.root)?);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(0).spawn()
    };
    match start() {
        Ok(child) => log::info!("the process {} embeds what is new", child.id()),
        Err(error) => log::warn!("no process can be started to embed what is new: {error}"),
    }
}

fn catch_up(reader: &str, bank: Bank) -> Result {
    // The hook that stores puts off SIGTERM, and this process has inherited that.
    let _ = SigSet::empty().thread_set_mask();
    let _ = rustix::process::nice(LOWEST_PRIORITY);
    let Some(from) = AgentReader::all().find(|from| from.reader.name() == reader) else {
        return usage(format!("{reader}: there is no such reader"));
    };
    let source = SessionBank { bank, agent: from.agent, reader: from.reader };
    let memory = Memory::around(&Env::of_this_process()?, AGENTS, &source);
    Ok(memory.embed_in_turn().inspect_err(|error| log::warn!("embedding failed: {error}"))?)
}
