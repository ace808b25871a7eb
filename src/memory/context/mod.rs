//! The context: what the model is told at the start of a conversation, and at a prompt.
//!
//! All lengths here are in UTF-16 units, which is how most agents count.

mod failure;
mod late_start;
pub(super) mod occasion;
pub(crate) mod preview;
mod prompt;
pub(super) mod sent;
mod start;

use super::agent::{ContextLimit, HookKind};
use super::brief::{self, Sheet};
use super::facts::news::Mark;
use super::own_calls::CONTEXT_OPENING;
use super::project::Project;
use super::text::units;
use super::{Memory, Result, env, time};
use occasion::Occasion;
use sent::SentContext;

/// A fact's value is cut to this, so that one long fact does not crowd out the others.
const FACT_VALUE_UNITS: usize = 400;
/// No UTF-16 unit takes more bytes of UTF-8.
const MOST_BYTES_OF_UNIT: usize = 3;

#[derive(Default)]
pub(super) struct Context {
    pub(super) text: String,
    /// What the conversation will have been told, if that is more than before.
    sent: Option<SentContext>,
}

impl Context {
    /// Call this once the text is out, so that the same is not told again.
    pub(super) fn note_as_sent(self) {
        if let Some(sent) = self.sent {
            sent.save();
        }
    }
}

pub(super) fn full(occasion: &Occasion<'_>) -> Context {
    within_limit(occasion, |room| {
        let mut sent = SentContext::load(occasion.memory, occasion.session);
        let sent_before = sent.clone();
        let text = text_of(&sheets(occasion, &mut sent, room), room);
        Context { text, sent: (sent != sent_before).then_some(sent) }
    })
}

/// The context for a hook that has run out of time. It only says where the memory is, how to ask
/// it, and what has failed.
pub(super) fn without_reading(occasion: &Occasion<'_>) -> Context {
    if !occasion.kind.is_start() {
        return Context::default();
    }
    within_limit(occasion, |room| Context {
        text: text_of(&start::short_sheets(occasion), room),
        sent: None,
    })
}

/// Gives `make` the room that the sheets may take together. For an agent that counts bytes, a
/// context that turns out too long is made again in less room.
fn within_limit(occasion: &Occasion<'_>, make: impl Fn(usize) -> Context) -> Context {
    let within = |limit: usize| make(limit.saturating_sub(units(CONTEXT_OPENING)));
    let limit = occasion.source.agent.context_limit();
    let mut context = within(limit.most_units());
    if let ContextLimit::Bytes(most) = limit
        && context.text.len() > most
    {
        // A tenth is taken off, since what stays may have more bytes to a unit than the whole had.
        context = within(units(&context.text) * most / context.text.len() * 9 / 10);
        if context.text.len() > most {
            context = within(most / MOST_BYTES_OF_UNIT);
        }
    }
    context
}

fn sheets(occasion: &Occasion<'_>, sent: &mut SentContext, room: usize) -> Vec<Sheet> {
    match occasion.kind {
        HookKind::Start | HookKind::AfterCompaction => {
            sent.begin_anew(occasion.kind);
            start::sheets(occasion, &mut sent.facts, room)
        }
        HookKind::Prompt(prompt) => match late_start::due(occasion, sent) {
            Some(kind) => {
                sent.begin_anew(&kind);
                let related = Vec::from_iter(prompt::related(occasion, prompt, sent, room / 3));
                let free = room - brief::units_of(&related);
                let start = Occasion { kind: &kind, ..*occasion };
                start::sheets(&start, &mut sent.facts, free).into_iter().chain(related).collect()
            }
            None => prompt_sheets(occasion, prompt, sent, room),
        },
        HookKind::Failure(Some(failed)) => {
            Vec::from_iter(failure::overcome_before(occasion, failed, sent))
        }
        HookKind::End | HookKind::Other | HookKind::Failure(None) => Vec::new(),
    }
}

fn prompt_sheets(
    occasion: &Occasion<'_>,
    prompt: &str,
    sent: &mut SentContext,
    room: usize,
) -> Vec<Sheet> {
    let facts = unsent_facts(occasion.memory, occasion.project, &mut sent.facts, room);
    let mut sheets = Vec::from_iter(facts.inspect_err(|error| log::warn!("{error}")));
    let free = room.saturating_sub(brief::units_of(&sheets) + brief::LEFT_OUT_UNITS);
    sheets.extend(prompt::related(occasion, prompt, sent, free));
    sheets.push(brief::left_out(&sheets));
    sheets
}

/// The opening line and the sheets. An agent may trim the text, so it cannot open with a sheet's
/// form feed. Only paths or failures of a freak length make the sheets too long, and the first
/// ones then go.
fn text_of(mut sheets: &[Sheet], room: usize) -> String {
    while brief::units_of(sheets) > room {
        sheets = &sheets[1..];
    }
    let text: String = sheets.iter().map(Sheet::text).collect();
    if text.is_empty() { text } else { format!("{CONTEXT_OPENING}{text}") }
}

/// The facts that the conversation has not been told. They take at most half of `room`.
fn unsent_facts(
    memory: &Memory,
    project: &Project,
    told: &mut Option<Mark>,
    room: usize,
) -> Result<Sheet> {
    let now = time::now();
    let mut facts = Vec::new();
    if memory.home.is_some() {
        let ledger = memory.facts(&env::user_name(), Some(project))?;
        facts = ledger.news(told, now)?;
    }
    Ok(brief::facts(&facts, now, FACT_VALUE_UNITS, room / 2))
}
