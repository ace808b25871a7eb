//! `note`: each tool of the notebook as a command, and `note forget`.
//!
//! The commands are made from the tools' schemas, and only when one is run, since every hook would
//! otherwise pay for them.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value, json};

use super::console;
use super::copies;
use super::error::{Error, Result, usage};
use super::scope::open_memory;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::notebook::tools::{TOOLS, Tool};
use crate::memory::notebook::{Answer, Caller};
use crate::memory::sessions::{self, SessionId};
use crate::memory::{self, Memory};
use crate::wording::plural::counted;

const ABOUT: &str = "Keep a lab notebook: questions, attempts, and what has been ruled out";
const LOOP: &str = "The loop: trunk, hypothesis, the work, result, answer. A message that names a tool, such as \
    note_result, means the command `living-memory note result`.";

#[derive(clap::Args)]
#[command(about = ABOUT, disable_help_flag = true)]
pub(super) struct NoteArgs {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
    words: Vec<OsString>,
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// The option for one member of a tool's schema.
fn option(name: &str, property: &Value, is_required: bool) -> Arg {
    let mut help = property["description"].as_str().unwrap_or_default().to_string();
    let choices = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let choices = Vec::from_iter(choices).join(", ");
    if !choices.is_empty() {
        help = format!("One of {choices}. {help}");
    }
    let mut option =
        Arg::new(name.to_string()).long(name.replace('_', "-")).required(is_required).help(help);
    if name.contains('_') {
        option = option.alias(name.to_string());
    }
    match type_of(property) {
        "boolean" => option
            .value_name("BOOL")
            .num_args(0..=1)
            .default_missing_value("true")
            .value_parser(clap::value_parser!(bool)),
        "integer" => option.value_name("N").value_parser(clap::value_parser!(u64)),
        "object" => option.value_name("THERE=HERE").action(ArgAction::Append),
        _ => option.value_name("TEXT").allow_negative_numbers(true),
    }
}

/// An optional argument is generated as one that may also be null.
fn type_of(property: &Value) -> &str {
    property["type"].as_str().or(property["type"][0].as_str()).unwrap_or_default()
}

fn command_of(tool: &Tool) -> Command {
    let schema = tool.schema();
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let mut properties = Vec::from_iter(schema["properties"].as_object().into_iter().flatten());
    properties.sort_by_key(|(name, _)| {
        required.iter().position(|own| own == *name).unwrap_or(usize::MAX)
    });
    let options = properties
        .into_iter()
        .map(|(name, property)| option(name, property, required.contains(&name.as_str().into())));
    let command = Command::new(tool.name)
        .about(schema["description"].as_str().unwrap_or_default().to_string())
        .args(options);
    match tool.name {
        "export" => {
            command.arg(switch("force", "Write it even if a record holds what looks like a secret"))
        }
        _ => command,
    }
}

/// The whole of `note`, for parsing, and for the completions and the manual page.
pub(super) fn command() -> Command {
    let forget = Command::new("forget")
        .about("Delete a project for good, with the defects and requests that it is a side of")
        .arg(Arg::new("name").value_name("PROJECT").required_unless_present("project"))
        .arg(Arg::new("project").long("project").conflicts_with("name").hide(true))
        .arg(switch("yes", "Do not ask first").short('y'));
    Command::new("note")
        .bin_name("living-memory note")
        .about(ABOUT)
        .after_help(LOOP)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .disable_help_subcommand(true)
        .arg(switch("json", "One JSON object").global(true))
        .subcommands(TOOLS.iter().map(command_of))
        .subcommand(forget)
}

pub(super) fn run(args: NoteArgs) -> Result {
    let quiet = switch("quiet", "").short('q').global(true).hide(true);
    let matches = match command().arg(quiet).no_binary_name(true).try_get_matches_from(args.words) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { Err(Error::ReportedUsage) } else { Ok(()) };
        }
    };
    let Some((name, given)) = matches.subcommand() else { return usage("name a command") };
    let is_json = given.get_flag("json");
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
        return forget(given, is_json);
    };

    let request = tool.request(arguments_of(tool, given)?).map_err(memory::Error::from)?;
    let memory = open_memory()?;
    let answer = lock_wait(&memory.home_or_usual(), |wait| {
        let is_forced = tool.name == "export" && given.get_flag("force");
        let caller =
            Caller { conversation: conversation(&memory), folder: Path::new("."), wait, is_forced };
        memory.note(&request, &caller)
    })?;
    if request.changes_notebook() {
        copies::after_write(&memory);
    }
    match answer {
        Answer::Text(text) if is_json => console::print_json(&json!({"text": text})),
        Answer::Text(text) => console::write_output(text),
        Answer::Json(value) if is_json || tool.only_reads => console::print_json(&value),
        Answer::Json(value) => print_members(&value, ""),
    }
}

fn arguments_of(tool: &Tool, given: &ArgMatches) -> Result<Map<String, Value>> {
    let mut arguments = Map::new();
    for (name, property) in tool.schema()["properties"].as_object().into_iter().flatten() {
        let value = match type_of(property) {
            "boolean" => given.get_one::<bool>(name).copied().map(Value::from),
            "integer" => given.get_one::<u64>(name).copied().map(Value::from),
            "object" => {
                given.get_many::<String>(name).map(|pairs| object_of(name, pairs)).transpose()?
            }
            _ => given.get_one::<String>(name).cloned().map(Value::from),
        };
        arguments.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(arguments)
}

/// Each of `texts` is `NAME=VALUE`, or an object in JSON as the tool takes it.
fn object_of<'t>(option: &str, texts: impl Iterator<Item = &'t String>) -> Result<Value> {
    let mut object = Map::new();
    for text in texts {
        match (serde_json::from_str::<Map<String, Value>>(text), text.split_once('=')) {
            (Ok(members), _) => object.extend(members),
            (Err(_), Some((name, value))) => drop(object.insert(name.into(), value.into())),
            (Err(_), None) => {
                return usage(format!("--{option}: give THERE=HERE, or an object in JSON"));
            }
        }
    }
    Ok(object.into())
}

/// The conversation whose model runs this command, if its agent tells that and the memory is on for it.
fn conversation(memory: &Memory) -> Option<SessionId> {
    let mut told = AGENTS.iter().filter_map(|agent| {
        let id = memory.env.variable(agent.session_variable()?)?.to_str()?;
        Some(SessionId { agent: agent.id().into(), key: sessions::key(id) })
    });
    told.next().filter(|id| !memory.is_off_for(Path::new("."), Some(id)))
}

/// The answer of a write, for a person: the label, and then a line for each thing that there is to say.
fn print_members(object: &Value, indent: &str) -> Result {
    let mut members = Vec::from_iter(object.as_object().into_iter().flatten());
    members.sort_by_key(|(name, _)| (*name != "label", *name == "warnings", *name == "next"));
    for (name, value) in members {
        let name = name.replace('_', " ");
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::String(text) if name == "label" => {
                console::print(format_args!("{indent}{text}"))?
            }
            Value::String(text) => console::print(format_args!("{indent}  {name}: {text}"))?,
            Value::Array(items) => {
                for item in items {
                    match item.as_str() {
                        Some(text) => console::print(format_args!(
                            "{indent}  {}: {text}",
                            name.trim_end_matches('s')
                        ))?,
                        None => {
                            console::print(format_args!("{indent}  {name}:"))?;
                            print_members(item, &format!("{indent}    "))?;
                        }
                    }
                }
            }
            other => console::print(format_args!("{indent}  {name}: {other}"))?,
        }
    }
    Ok(())
}

fn forget(given: &ArgMatches, is_json: bool) -> Result {
    let name =
        given.get_one::<String>("name").or(given.get_one("project")).cloned().unwrap_or_default();
    let memory = open_memory()?;
    let project = memory.plan_to_forget_notes(&name)?;
    let description = format!(
        "the notebook project {}, with {}, {} and {}",
        project.name,
        counted(project.questions as u64, "question"),
        counted(project.attempts as u64, "attempt"),
        match project.shared {
            1 => "1 defect or request".to_owned(),
            shared => format!("{shared} defects and requests"),
        }
    );
    let copies = super::forget::reach_of_copies(&memory);
    if !given.get_flag("yes") {
        copies.iter().for_each(console::warn);
        if !console::ask(&format!("Delete {description} for good?"))? {
            return console::print("Nothing was changed.");
        }
    }
    lock_wait(&memory.home_or_usual(), |wait| memory.forget_notes(&project, wait))?;
    copies::after_write(&memory);
    let may_remain =
        "files that note_export wrote, the conversations that worked on it, and your other backups";
    if is_json {
        return console::print_json(&json!({
            "project": project.name,
            "questions": project.questions,
            "attempts": project.attempts,
            "defects_and_requests": project.shared,
            "may_remain": may_remain,
        }));
    }
    console::print(format_args!("Forgot {description}."))?;
    copies.iter().try_for_each(|reach| console::print(format_args!("Besides, {reach}.")))?;
    console::print(format_args!("These may still hold the text: {may_remain}."))
}
