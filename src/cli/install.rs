//! `--install` and `--uninstall`, as a person meets them.

use super::advice::Advice;
use super::choices::AgentReader;
use super::console::{self, print};
use super::error::Result;
use super::import::{Import, import};
use super::plural::counted;
use crate::integrations::agents::AGENTS;
use crate::memory::Memory;
use crate::memory::agent::Agent;
use crate::memory::env::{Env, HOME_VARIABLE, SWITCH_VARIABLE};
use crate::memory::install::{InstallPlan, Installation};

const KEEP_FILES_QUESTION: &str = "Keep the raw request files once they are stored? They take \
    about 50 kB a request, and more as a conversation grows.";

pub(super) fn install(from: AgentReader, keep_files: bool, yes: bool) -> Result {
    let env = Env::of_this_process()?;
    let mut plan = InstallPlan::new(&env, from.agent, from.reader, keep_files)?;
    description(&plan).iter().try_for_each(print)?;
    if !yes {
        if plan.line.records() && !plan.line.keep_files {
            plan.line.keep_files = console::ask(KEEP_FILES_QUESTION)?;
        }
        if !console::ask("Proceed?")? {
            return print("Nothing was changed.");
        }
    }
    let memory = Memory::at_home(&env, AGENTS, &plan.home);
    let earlier_home = env.saved_memory_home();
    if earlier_home != plan.home {
        memory.keep_out_the_same_as(&Memory::at_home(&env, AGENTS, &earlier_home))?;
    }
    plan.carry_out()?;
    if plan.line.records() {
        let fate = if plan.line.keep_files { "kept" } else { "removed" };
        print(format_args!("Raw request files are {fate} once they are stored."))?;
    }
    // The hooks are in place, whatever becomes of the import.
    if let Err(error) = offer_import(&memory, from.agent, yes) {
        console::warn(format_args!("{}; then run `living-memory import`", error.with_advice()));
    }
    print(
        "Installed. It works from the next conversation on; `living-memory status` tells how it is doing.",
    )
}

/// The lines that say what `plan` will do.
fn description(plan: &InstallPlan) -> Vec<String> {
    let InstallPlan { present, line, home } = plan;
    let mut lines =
        vec![format!("This gives {} a memory. It will:", present.agent.name()), String::new()];
    let stands_alone = line.reader.home_of(&line.bank).is_none();
    lines.push(format!(
        "- keep your conversations in {}",
        if stands_alone { &line.bank } else { home }.display()
    ));
    for edits in plan.edits().chunk_by(|a, b| a.file == b.file) {
        lines.push(format!("- in {}:", edits[0].file.display()));
        for edit in edits.iter().filter(|edit| !edit.purpose.is_empty()) {
            lines.push(format!("    {}", edit.purpose));
            if let Some(value) = present.value_replaced_by(edit) {
                lines.push(format!("    replace its present value, {value}, until you uninstall"));
            }
        }
    }
    lines.dedup();
    lines.extend(changes_from_earlier_install(plan));
    if stands_alone {
        lines.push(String::new());
        lines.push(format!(
            "That bank is kept from the earlier install. Search reads only the banks in {}.",
            home.display()
        ));
    }
    lines.extend([
        String::new(),
        "The memory holds whatever your conversations held, secrets too, as plain text.".into(),
        format!("To keep something out, use `living-memory ignore DIR`, or {SWITCH_VARIABLE}=off for one run."),
        format!(
            "Documents is often synced to a cloud. To keep the memory elsewhere, move it, set \
             {HOME_VARIABLE} to its new place and run this again."
        ),
        String::new(),
    ]);
    lines
}

fn changes_from_earlier_install(plan: &InstallPlan) -> Vec<String> {
    let Some(earlier) = &plan.present.line else { return Vec::new() };
    let mut lines = vec!["- take out the hooks of the earlier install".to_owned()];
    if earlier.records() && !plan.line.records() {
        lines.push(format!("- stop recording requests in {}", earlier.folder.display()));
    } else if earlier.keep_files && !plan.line.keep_files {
        lines.push(
            "- stop keeping the raw request files, unless you ask for that again (-k)".into(),
        );
    }
    if let Some(left) =
        earlier.reader.home_of(&earlier.bank).filter(|left| *left != plan.home && left.exists())
    {
        lines.push(String::new());
        lines.push(format!(
            "What is stored in {} stays there, out of the reach of search and forget. To take it \
             along, first move that folder to {}.",
            left.display(),
            plan.home.display()
        ));
    }
    lines
}

fn offer_import(memory: &Memory, agent: &dyn Agent, yes: bool) -> Result {
    let reader = agent.readers()[0];
    let source = memory.banks.iter().find(|source| source.reader.name() == reader.name());
    let (Some(source), Some(history)) = (source, reader.history()) else { return Ok(()) };
    let folder = reader.usual_folder(&memory.env);
    let count = history.discover(&folder)?.len() as u64;
    let question = format!(
        "Import the {} that {} has kept so far?",
        counted(count, "conversation"),
        agent.name()
    );
    if count > 0 && (yes || console::ask(&question)?) {
        import(memory, &[Import { source, folder }], false)?;
    }
    Ok(())
}

pub(super) fn uninstall(agent: &'static dyn Agent, yes: bool) -> Result {
    let env = Env::of_this_process()?;
    let installation = Installation::open(&env, agent)?;
    if !installation.is_installed() {
        return print(format_args!("Nothing is installed for {}.", agent.name()));
    }
    print("This takes the hooks, the MCP server and all else that the install added out of:")?;
    for file in installation.existing_files() {
        print(format_args!("    {}", file.display()))?;
    }
    print(format_args!("The memory in {} stays.", env.memory_home().display()))?;
    if !yes && !console::ask("Proceed?")? {
        return print("Nothing was changed.");
    }
    for error in installation.unreadable_files() {
        console::warn(format_args!("{}; what the install added stays there", error.with_advice()));
    }
    installation.uninstall()?;
    print("Uninstalled. Conversations that are open go on as before until they end.")
}
