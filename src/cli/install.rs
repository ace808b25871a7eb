//! `--install`, as a person meets it.

use std::collections::HashSet;
use std::path::Path;

use super::advice::Advice;
use super::backup;
use super::choices::AgentReader;
use super::console::{self, print};
use super::error::{Error, Result};
use super::import::{Import, import};
use crate::integrations::agents::AGENTS;
use crate::memory::agent::Agent;
use crate::memory::copies::places;
use crate::memory::env::{Env, HOME_VARIABLE, SWITCH_VARIABLE};
use crate::memory::install::{InstallOptions, InstallPlan};
use crate::memory::reader::SessionRef;
use crate::memory::{Memory, status};
use crate::wording::plural::counted;

const KEEP_FILES_QUESTION: &str = "Keep the raw request files once they are stored? They take \
    about 50 kB a request, and more as a conversation grows.";

const BACKUP_QUESTION: &str =
    "The path of a folder to keep a backup in, best on another disk [none]:";

/// Without `from` it installs for every agent that is found. One that fails stops no other.
pub(super) fn install(from: Option<AgentReader>, options: InstallOptions, yes: bool) -> Result {
    let env = Env::of_this_process()?;
    let wanted = match from {
        Some(from) => vec![from],
        None => found_agents(&env)?,
    };
    let mut plans = Vec::new();
    for from in &wanted {
        match InstallPlan::new(&env, from.agent, from.reader, options) {
            Ok(plan) => plans.push(plan),
            Err(error) if wanted.len() == 1 => return Err(error.into()),
            Err(error) => warn_left_out(from.agent, error.into()),
        }
    }
    if plans.is_empty() {
        return Err(Error::Reported);
    }
    plans.iter().flat_map(description).chain(cautions()).try_for_each(print)?;
    if !yes {
        for plan in plans.iter_mut().filter(|plan| plan.line.records() && !plan.line.keep_files) {
            plan.line.keep_files = console::ask(KEEP_FILES_QUESTION)?;
        }
        if !console::ask("Proceed?")? {
            return print("Nothing was changed.");
        }
    }

    let mut done = Vec::new();
    for plan in &plans {
        match carry_out(&env, plan, yes) {
            Ok(()) => done.push(plan),
            Err(error) if wanted.len() == 1 => return Err(error),
            Err(error) => warn_left_out(plan.present.agent, error),
        }
    }
    if let Some(plan) = done.first() {
        offer_backup(&Memory::at_home(&env, AGENTS, &plan.home), yes)?;
    }
    conclusion(&env, &done).into_iter().try_for_each(print)?;
    if done.len() == wanted.len() { Ok(()) } else { Err(Error::Reported) }
}

/// An agent that is installed already keeps the reader that it has.
fn found_agents(env: &Env) -> Result<Vec<AgentReader>> {
    let with_reader = |&agent| match status::installed_line(env, agent) {
        Some(line) => AgentReader { agent, reader: line.reader },
        None => AgentReader::default_of(agent),
    };
    let found: Vec<_> =
        AGENTS.iter().filter(|agent| agent.is_found(env)).map(with_reader).collect();
    if found.is_empty() { Err(Error::NoAgentFound) } else { Ok(found) }
}

fn warn_left_out(agent: &dyn Agent, error: Error) {
    console::warn(format_args!("{} is left out: {}", agent.name(), error.with_advice()));
}

fn carry_out(env: &Env, plan: &InstallPlan, yes: bool) -> Result {
    let memory = Memory::at_home(env, AGENTS, &plan.home);
    let earlier_home = env.saved_memory_home();
    if earlier_home != plan.home {
        memory.keep_out_the_same_as(&Memory::at_home(env, AGENTS, &earlier_home))?;
        places::take_over(env, &earlier_home, &plan.home)?;
    }
    plan.carry_out()?;
    if plan.line.records() {
        let fate = if plan.line.keep_files { "kept" } else { "removed" };
        print(format_args!("Raw request files are {fate} once they are stored."))?;
    }
    // The hooks are in place, whatever becomes of the import.
    if let Err(error) = offer_import(&memory, plan.present.agent, yes) {
        console::warn(format_args!("{}; then run `living-memory import`", error.with_advice()));
    }
    Ok(())
}

/// The lines that say what `plan` will do.
fn description(plan: &InstallPlan) -> Vec<String> {
    let InstallPlan { present, line, home } = plan;
    let mut lines =
        vec![format!("This gives {} a memory. It will:", present.agent.name()), String::new()];
    let stands_alone = line.reader.home_of(&line.bank).is_none();
    let kept_in: &Path = if stands_alone { &line.bank } else { home };
    lines.push(format!("- keep your conversations in {}", kept_in.display()));
    // An edit without a purpose changes nothing, and may be the only one in its file.
    let mut changes = plan.edits();
    changes.retain(|edit| !edit.purpose.is_empty());
    for edits in changes.chunk_by(|a, b| a.file == b.file) {
        lines.push(format!("- in {}:", edits[0].file.display()));
        for edit in edits {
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
    lines.push(String::new());
    lines
}

/// What everybody should know before they install.
fn cautions() -> [String; 4] {
    [
        "The memory holds whatever your conversations held, secrets too, as plain text.".into(),
        format!(
            "To keep something out, use `living-memory ignore DIR`, or {SWITCH_VARIABLE}=off for \
             one run."
        ),
        format!(
            "Documents is often synced to a cloud. To keep the memory elsewhere, move it, set \
             {HOME_VARIABLE} to its new place and run this again. Two machines must not write one \
             memory through a cloud: use `living-memory sync` for that."
        ),
        String::new(),
    ]
}

/// The last lines, with whatever is left for the person to do.
fn conclusion(env: &Env, done: &[&InstallPlan]) -> Vec<String> {
    let mut to_do = Vec::new();
    let mut notes = Vec::new();
    for InstallPlan { present, line, .. } in done {
        for step in present.agent.steps(env, line).iter().filter(|step| !step.is_taken) {
            let lines = if step.is_essential { &mut to_do } else { &mut notes };
            lines.push(format!("- {}: {}; {}.", present.agent.name(), step.state, step.advice));
        }
    }
    let outlook =
        "works from the next conversation on; `living-memory status` tells how it is doing.";
    let mut lines = Vec::new();
    if !to_do.is_empty() {
        lines.push("Installed, but this is left for you to do:".into());
        lines.append(&mut to_do);
        lines.push(format!("Then it {outlook}"));
    } else if !done.is_empty() {
        lines.push(format!("Installed. It {outlook}"));
    }
    lines.append(&mut notes);
    lines
}

fn changes_from_earlier_install(plan: &InstallPlan) -> Vec<String> {
    let Some(earlier) = &plan.present.line else { return Vec::new() };
    let mut lines = vec!["- replace the hooks of the earlier install".to_owned()];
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

/// The hooks are in place, whatever becomes of the backup.
fn offer_backup(memory: &Memory, yes: bool) -> Result {
    if !places::known(&memory.env, &memory.home_or_usual()).is_empty() {
        return Ok(());
    }
    print("Clients delete old conversations, so the memory becomes their only copy.")?;
    let answer = if yes { String::new() } else { console::ask_for_text(BACKUP_QUESTION)? };
    let folder = match answer.strip_prefix("~/") {
        Some(inside) => memory.env.user_home.join(inside),
        None => answer.as_str().into(),
    };
    // The earlier questions took a yes or a no, and neither is meant as a folder's name.
    let is_folder = answer.contains('/');
    match is_folder.then(|| backup::back_up(memory, &folder, true, false)) {
        Some(Ok(()) | Err(Error::Reported)) => return Ok(()),
        Some(Err(error)) => console::warn(error.with_advice()),
        None => {}
    }
    print("To keep a backup, run `living-memory backup --auto DIR`.")
}

fn offer_import(memory: &Memory, agent: &dyn Agent, yes: bool) -> Result {
    let reader = agent.readers()[0];
    let source = memory.banks.iter().find(|source| source.reader.name() == reader.name());
    let (Some(source), Some(history)) = (source, reader.history()) else { return Ok(()) };
    let folder = reader.usual_folder(&memory.env);
    let sessions = history.discover(&folder)?;
    if sessions.is_empty() {
        return Ok(());
    }
    let wants_import = || {
        let id_of = |session: &SessionRef| {
            Some(history.opening(session)?.conversation.unwrap_or_else(|| session.id.clone()))
        };
        let ids: HashSet<_> = sessions.iter().filter_map(id_of).collect();
        let count = counted(ids.len() as u64, "conversation");
        console::ask(&format!("Import the {count} that {} has kept so far?", agent.name()))
    };
    if yes || wants_import()? {
        import(memory, &[Import { source, folder }], false)
    } else {
        Ok(memory.decline_import(agent.id())?)
    }
}
