//! The tools `blame`, `fix` and `how`, and the sheets in which they answer.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use super::render::ROOM;
use super::scope::CallError;
use super::tools::Tools;
use crate::memory::brief::{self, Sheet};
use crate::memory::index::Entry;
use crate::memory::text::cut;
use crate::memory::time;
use crate::memory::work::blame::{self, Blame, BlameRequest};
use crate::memory::work::fix::{self, FixRequest};
use crate::memory::work::how::{self, HowRequest, UsedCommand};
use crate::memory::work::occurrence::Occurrence;
use crate::memory::work::paths;

/// Each field is cut to this, so that one long script does not crowd out the other records.
const FIELD_UNITS: usize = 600;
const MOST_FILES: usize = 10;
const READ_MORE: &str = "To read more, call `show` with a session and a range of turns.";

#[derive(Deserialize, JsonSchema)]
struct BlameArguments {
    /// A file or a folder: absolute, relative to the project, or the end of a path
    path: String,
    /// Also give the conversations that only read it
    reads: Option<bool>,
    /// How many conversations; 20 by default
    limit: Option<usize>,
    /// Only the conversations of the agent with this id
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct FixArguments {
    /// The text of the error as it was printed, whole or a part
    error: String,
    /// How many occurrences; 5 by default
    limit: Option<usize>,
    /// Only the conversations of the agent with this id
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct HowArguments {
    /// Words that the command itself has, such as "test e2e" or "migrate"
    words: String,
    /// How many commands; 10 by default
    limit: Option<usize>,
    /// Only the conversations of the agent with this id
    agent: Option<String>,
}

#[tool_router(router = work_router, vis = "pub(super)")]
impl Tools {
    #[tool(
        description = "List the earlier conversations that changed a file, the latest first, each with what the user asked and \
            how it ended. Use it before you change or undo code whose reason is not plain, and when asked why or when a file changed.",
        annotations(read_only_hint = true, destructive_hint = false, open_world_hint = false)
    )]
    fn blame(&self, Parameters(arguments): Parameters<BlameArguments>) -> CallToolResult {
        self.scope.answer(|call| {
            let request = BlameRequest {
                path: not_blank("path", arguments.path)?.into(),
                folder: call.scope.folder.clone(),
                with_reads: arguments.reads.unwrap_or(false),
                selection: call.selection(arguments.agent)?,
                limit: arguments.limit.unwrap_or(blame::DEFAULT_LIMIT),
            };
            Ok(touches(&call.memory.blame(&request, call)?, call.scope.crosses_projects))
        })
    }

    #[tool(
        description = "Find where an error was met before, which files were then changed, and which command then passed. Use it \
            when a build, test or command fails, or the user pastes an error, before you investigate from the start.",
        annotations(read_only_hint = true, destructive_hint = false, open_world_hint = false)
    )]
    fn fix(&self, Parameters(arguments): Parameters<FixArguments>) -> CallToolResult {
        self.scope.answer(|call| {
            let request = FixRequest {
                error: not_blank("error", arguments.error)?,
                selection: call.selection(arguments.agent)?,
                limit: arguments.limit.unwrap_or(fix::DEFAULT_LIMIT),
            };
            Ok(occurrences(&call.memory.fix(&request, call)?, call.scope.crosses_projects))
        })
    }

    #[tool(
        description = "List the shell commands with some words that have succeeded in this project, the most used first. Use it \
            before you guess how to build, test, lint, migrate or deploy here.",
        annotations(read_only_hint = true, destructive_hint = false, open_world_hint = false)
    )]
    fn how(&self, Parameters(arguments): Parameters<HowArguments>) -> CallToolResult {
        self.scope.answer(|call| {
            let request = HowRequest {
                words: not_blank("words", arguments.words)?,
                selection: call.selection(arguments.agent)?,
                limit: arguments.limit.unwrap_or(how::DEFAULT_LIMIT),
            };
            Ok(commands(&call.memory.how(&request, call)?, call.scope.crosses_projects))
        })
    }
}

fn not_blank(name: &'static str, text: String) -> Result<String, CallError> {
    if text.trim().is_empty() {
        return Err(CallError::Argument { name, why: "it is empty; give what to look for".into() });
    }
    Ok(text)
}

/// A sheet whose records each begin with where and when they happened.
struct Happenings {
    sheet: Sheet,
    with_project: bool,
}

impl Happenings {
    fn new(name: &'static str, columns: &[&str], with_project: bool) -> Self {
        let mut header = [&["session", "turn", "time"], columns].concat();
        header.extend(with_project.then_some("project"));
        Self { sheet: Sheet::new(name, &header, ROOM), with_project }
    }

    fn add(&mut self, session: &Entry, turn: usize, time: i64, fields: &[&str]) {
        let time = time::minute(time::of_millisecond(time));
        let mut record = vec![session.key.clone(), turn.to_string(), time];
        record.extend(fields.iter().map(|field| cut(field, FIELD_UNITS)));
        if self.with_project {
            record.push(session.project.clone().unwrap_or("unknown".into()));
        }
        self.sheet.add(&record);
    }

    /// `nothing` is the whole answer if there is no record.
    fn text(&self, nothing: &str) -> String {
        match self.sheet.left_out {
            _ if self.sheet.records.is_empty() => nothing.into(),
            0 => format!("{}\n{READ_MORE}", self.sheet.text()),
            count => format!("{}\n{count} more are left out. {READ_MORE}", self.sheet.text()),
        }
    }
}

fn touches(blame: &Blame, with_project: bool) -> String {
    let columns = ["action", "files", "title", "asked", "ended"];
    let mut sheet = Happenings::new("conversations", &columns, with_project);
    for touch in &blame.touches {
        let action = [touch.action(), if touch.is_abandoned { ", abandoned" } else { "" }].concat();
        let files = paths::listed(&touch.files, touch.session.project.as_deref(), MOST_FILES);
        let asked = touch.story.asked.as_deref().unwrap_or_default();
        let ended = touch.story.ended.as_deref().unwrap_or_default();
        let fields = [&action, &files, &touch.session.title, asked, ended];
        sheet.add(&touch.session, touch.turn, touch.time, &fields);
    }
    sheet.sheet.left_out += blame.left_out;
    let mut nothing = "No conversation changed that path.".to_owned();
    if blame.readers > 0 {
        nothing += " Some read it; call `blame` with `reads` to list them.";
    } else if !blame.similar.is_empty() {
        nothing +=
            &format!(" Similar are: {}", brief::field(&blame.similar.join(", "), FIELD_UNITS));
    }
    sheet.text(&nothing)
}

fn occurrences(found: &[Occurrence], with_project: bool) -> String {
    let columns = ["failed", "error", "then changed", "then ran", "then passed", "the model said"];
    let mut sheet = Happenings::new("occurrences", &columns, with_project);
    for occurrence in found {
        let Occurrence { session, turn, time, error, .. } = occurrence;
        let [failed, passed] = occurrence.shown_commands();
        let said = occurrence.explanation.as_deref().unwrap_or_default();
        let Some(remedy) = &occurrence.remedy else {
            sheet.add(session, *turn, *time, &[&failed, error, "", "", "(not seen to pass)", said]);
            continue;
        };
        let files = paths::listed(&remedy.files, session.project.as_deref(), MOST_FILES);
        let ran = remedy.commands.join(" ; ");
        sheet.add(session, *turn, *time, &[&failed, error, &files, &ran, &passed, said]);
    }
    sheet.text("No command failed with that error. Try a shorter part of it, or call `search`.")
}

fn commands(found: &[UsedCommand], with_project: bool) -> String {
    let mut sheet = Happenings::new("commands", &["count", "command", "folder"], with_project);
    for UsedCommand { command, folder, count, session, turn, time } in found {
        let folder = folder.as_deref().unwrap_or_default();
        sheet.add(session, *turn, *time, &[&count.to_string(), command, folder]);
    }
    sheet.text("No command with all those words has succeeded. Try fewer, or others.")
}
