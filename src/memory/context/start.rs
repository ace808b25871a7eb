//! The sheets at the start of a conversation. They are read from the banks, and need no index.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Instant;

use super::occasion::Occasion;
use crate::files::canonical;
use crate::memory::agent::HookKind;
use crate::memory::brief::{self, Sheet, field};
use crate::memory::install::hook_line::shell_word;
use crate::memory::problems::{self, Problem};
use crate::memory::text::one_line;
use crate::memory::turn::{Role, Turn};
use crate::memory::{Error, PROGRAM, Result, Session, time};

// The recent conversations are a reminder, not a summary, so they take under a third of the room.
const RECENT_UNITS: usize = 2_900;
const MOST_RECENT: usize = 12;
const PROMPT_UNITS: usize = 140;
const ANSWER_UNITS: usize = 220;

/// The most for the conversation's own prompts, after a compaction.
const ASKED_UNITS: usize = 4_000;
/// Each of those prompts gets an equal share, but within these bounds.
const ASKED_PROMPT_UNITS: std::ops::RangeInclusive<usize> = 200..=800;
/// What a record of that sheet takes besides its prompt.
const ASKED_OVERHEAD_UNITS: usize = 25;

/// A path, a command or a problem is shorter than this, unless somebody has worked at it.
const LONG_FIELD_UNITS: usize = 700;

/// The sheets, which take at most `room` together.
pub(super) fn sheets(occasion: &Occasion<'_>, facts: Result<Sheet>, room: usize) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    let mut unreadable = Vec::new();
    match facts {
        Ok(facts) => sheets.push(facts),
        Err(error) => unreadable.push(error),
    }
    sheets.push(data_bank(occasion));

    let sessions = occasion.memory.sessions().unwrap_or_else(|error| {
        unreadable.push(error);
        Vec::new()
    });
    let (own, others): (Vec<_>, Vec<_>) =
        sessions.into_iter().partition(|session| Some(&session.id) == occasion.session);
    let mut recent = recent_conversations(occasion, others, &mut unreadable);

    let closing = [commands(occasion), problem_sheet(occasion, unreadable.first())];
    let room = room.saturating_sub(brief::LEFT_OUT_UNITS + brief::units_of(&closing));
    if let (HookKind::AfterCompaction, Some(own)) = (occasion.kind, own.first()) {
        let free = room.saturating_sub(brief::units_of(&sheets));
        sheets.push(asked(
            &own.read().map(|own| own.turns).unwrap_or_default(),
            ASKED_UNITS.min(free * 2 / 3),
        ));
    }
    recent.shrink_to(room.saturating_sub(brief::units_of(&sheets)));
    sheets.push(recent);
    sheets.push(brief::left_out(&sheets));
    sheets.extend(closing);
    sheets
}

/// Those of the sheets for which no conversation or fact is read.
pub(super) fn short_sheets(occasion: &Occasion<'_>) -> Vec<Sheet> {
    vec![data_bank(occasion), commands(occasion), problem_sheet(occasion, None)]
}

fn data_bank(occasion: &Occasion<'_>) -> Sheet {
    let path = |path: &Path| field(&canonical(path).to_string_lossy(), LONG_FIELD_UNITS);
    let source = occasion.source;
    let mut sheet = Sheet::new("data bank", &["source", "reader", "output"], usize::MAX);
    sheet.add(&[path(occasion.folder), source.reader.name().into(), path(&source.bank.root)]);
    sheet
}

/// The project's latest conversations. It adds to `unreadable` why any could not be read.
fn recent_conversations(
    occasion: &Occasion<'_>,
    sessions: Vec<Session<'_>>,
    unreadable: &mut Vec<Error>,
) -> Sheet {
    let mut dated = Vec::new();
    for session in sessions.into_iter().rev() {
        if occasion.memory.project_of(&session.id).as_deref() == Some(occasion.project)
            && let Some(last_time) = session.last_time()
        {
            dated.push((last_time, session));
        }
    }
    dated.sort_by_key(|(last_time, _)| Reverse(*last_time));

    let header = ["session", "date", "first prompt", "last answer"];
    let mut sheet = Sheet::new("recent conversations", &header, RECENT_UNITS);
    for (last_time, session) in dated {
        let is_full = sheet.left_out > 0 || sheet.records.len() == MOST_RECENT;
        if is_full || Instant::now() >= occasion.deadline {
            sheet.left_out += 1;
            continue;
        }
        let mut readable = |turn: Result<Option<Turn>>| {
            turn.unwrap_or_else(|error| {
                unreadable.push(error);
                None
            })
        };
        let prompt = readable(session.first_prompt());
        let answer = readable(session.last_answer());
        if prompt.is_none() && answer.is_none() {
            continue;
        }
        let last_time = answer.as_ref().map_or(last_time, |answer| answer.time.max(last_time));
        // The conversation that was left last is the likeliest to be taken up, so it gets more room.
        let scale = if sheet.records.is_empty() { 2 } else { 1 };
        let short = |turn: Option<Turn>, limit: usize| match turn {
            Some(turn) => one_line(&turn.text, limit * scale),
            None => "-".into(),
        };
        let date = time::day(time::of_millisecond(last_time));
        sheet.add(&[
            session.id.key,
            date,
            short(prompt, PROMPT_UNITS),
            short(answer, ANSWER_UNITS),
        ]);
    }
    sheet
}

/// The first prompt, which sets the task, and as many of the latest as fit, in order.
fn asked(turns: &[Turn], limit: usize) -> Sheet {
    let mut sheet = Sheet::new("asked in this conversation", &["time", "prompt"], limit);
    let prompts: Vec<_> = turns.iter().filter(|turn| turn.role == Role::User).collect();
    let Some((first, later)) = prompts.split_first() else { return sheet };
    let share = (limit / prompts.len()).saturating_sub(ASKED_OVERHEAD_UNITS);
    let longest = share.clamp(*ASKED_PROMPT_UNITS.start(), *ASKED_PROMPT_UNITS.end());
    for prompt in std::iter::once(first).chain(later.iter().rev()) {
        sheet.add(&[
            time::minute(time::of_millisecond(prompt.time)),
            one_line(&prompt.text, longest),
        ]);
    }
    if let Some(later) = sheet.records.get_mut(1..) {
        later.reverse();
    }
    sheet
}

/// How the model can read more. None of these commands prints a secret that the context masks,
/// except for a bank that stands alone, which has no other way to be read.
fn commands(occasion: &Occasion<'_>) -> Sheet {
    let program = match (occasion.memory.env.this_program_on_path(), std::env::current_exe()) {
        (None, Ok(path)) => shell_word(&path),
        _ => PROGRAM.into(),
    };
    let mut sheet = Sheet::new("commands", &["command", "gives"], usize::MAX);
    let mut add = |arguments: &str, gives: &str| {
        sheet.add(&[field(&format!("{program} {arguments}"), LONG_FIELD_UNITS), gives.into()]);
    };
    if occasion.memory.home.is_some() {
        add("search WORDS", "what was said or done in any earlier conversation");
        add("show SESSION --turns=0-20", "those turns of a conversation");
        add("sessions", "all conversations of this project");
        add("fact list", "all facts, uncut");
    } else {
        let bank = shell_word(&canonical(&occasion.source.bank.root));
        add(&format!("--names {bank}"), "the stored conversations");
        add(&format!("rebuild {bank} INPUT"), "one of them, as JSON");
    }
    sheet
}

fn problem_sheet(occasion: &Occasion<'_>, unreadable: Option<&Error>) -> Sheet {
    let Occasion { memory, source, .. } = occasion;
    let failure = match occasion.failure {
        Some(failure) => Some(format!("just now: {failure}")),
        None => problems::last_failure(memory, source.agent),
    };
    let backlog = source.reader.recording().map(|recording| recording.backlog(&source.bank));
    let found = [
        failure.map(|failure| Problem::storing_failed(&failure)),
        backlog.and_then(|backlog| Problem::damaged_lines(&backlog)),
        unreadable.map(Problem::unreadable),
    ];
    let mut sheet = Sheet::new("problems", &["problem", "what the user can do"], usize::MAX);
    for Problem { problem, advice } in found.into_iter().flatten() {
        sheet.add(&[
            field(&problem, LONG_FIELD_UNITS),
            format!("{advice}; `{PROGRAM} status` says more"),
        ]);
    }
    sheet
}
