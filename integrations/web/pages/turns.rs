//! The turns of a conversation: what was said as prose, and each call folded with its results.

use std::ops::Range;

use maud::{Markup, html};

use crate::integrations::agents::replaces_all;
use crate::integrations::web::address::{Address, anchor_of_turn};
use crate::integrations::web::diff::Diff;
use crate::integrations::web::markdown;
use crate::integrations::web::parts::{badge, moment_of, number, visible};
use crate::integrations::web::visit::Visit;
use crate::memory::call::{Call, CallStatus, within_project};
use crate::memory::index::IndexedTurn;
use crate::memory::show::Shown;
use crate::memory::text::one_line;
use crate::memory::turn::Role;
use crate::wording::plural::counted;

/// A served page shows so much of one text, and links to the rest, so that it stays light.
const SAID_BYTES: usize = 24_000;
const TOOL_BYTES: usize = 4_000;
const DIFF_BYTES: usize = 12_000;
/// The line of a folded call is cut by its box, which is never wider than this.
const GIST_UNITS: usize = 200;

/// How much is shown of what tools printed.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::integrations::web) enum Output {
    Whole,
    /// Any long text is cut, and has a page of its own.
    Cut,
    LeftOut,
}

struct Turns<'t> {
    visit: &'t Visit<'t>,
    shown: &'t Shown,
    output: Output,
}

/// Renders the turns that have the `own` numbers. `shown` may have later ones, for their results.
pub(super) fn render(
    visit: &Visit<'_>,
    shown: &Shown,
    own: Range<usize>,
    output: Output,
) -> Markup {
    let turns = Turns { visit, shown, output };
    let is_with_its_call =
        |turn: &IndexedTurn| turn.answers.is_some_and(|call| own.contains(&call));
    let mut steps = Vec::from_iter(&shown.turns);
    steps.retain(|turn| own.contains(&turn.number) && !is_with_its_call(turn));
    html! {
        @for run in steps.chunk_by(|one, next| one.of_subagent == next.of_subagent) {
            @let rendered = html! { @for turn in run { (turns.step(turn)) } };
            @if run[0].of_subagent {
                details.subagent {
                    summary { span.tool { "Subagent" } span.gist { (turns.summary_of(run)) } }
                    div { (rendered) }
                }
            } @else {
                (rendered)
            }
        }
    }
}

impl Turns<'_> {
    fn summary_of(&self, run: &[&IndexedTurn]) -> String {
        let calls = Vec::from_iter(run.iter().filter_map(|turn| turn.call.as_ref()));
        let failed = calls.iter().filter(|call| call.status == CallStatus::Failed).count();
        match (calls.len(), failed) {
            (0, _) => one_line(&run[0].text, GIST_UNITS),
            (all, 0) => counted(all as u64, "call"),
            (all, failed) => format!("{}, of which {failed} failed", counted(all as u64, "call")),
        }
    }

    fn step(&self, turn: &IndexedTurn) -> Markup {
        let compactions = self.shown.details.compactions.iter();
        let last = self.results_of(turn).last().unwrap_or(turn).number;
        let is_next = |next: usize| next == turn.number + 1 || next == last + 1;
        html! {
            @match (&turn.call, turn.role) {
                (Some(call), _) => (self.call(turn, call)),
                (None, Role::Tool) => (self.other_output(turn)),
                (None, _) => (self.said(turn)),
            }
            @for compaction in compactions.filter(|it| is_next(it.next_turn)) {
                p.compaction { "Compacted into a summary, " (moment_of(compaction.time)) }
            }
        }
    }

    fn link_to(&self, turn: &IndexedTurn) -> String {
        self.visit.link(&Address::of_turn(&self.shown.session.session_id(), turn.number))
    }

    /// The link by which a file's search leads to `turn`.
    fn to_find(&self, turn: &IndexedTurn) -> Option<String> {
        self.visit.is_file().then(|| self.link_to(turn))
    }

    fn said(&self, turn: &IndexedTurn) -> Markup {
        let who = match (turn.role, turn.of_subagent) {
            (Role::User, false) => "You",
            (Role::User, true) => "Its task",
            (_, true) => "Subagent",
            (_, false) => self.visit.agent_name(&self.shown.session.agent),
        };
        let text = self.start_of(&turn.text, SAID_BYTES);
        html! {
            article.turn.(turn.role.name()).abandoned[turn.is_abandoned] #(anchor_of_turn(turn.number)) {
                p.meta {
                    b { (who) }
                    a href=(self.link_to(turn)) title=(format!("Turn {}", turn.number)) { (moment_of(turn.time)) }
                    @if turn.is_abandoned { (badge("plain", "rewound")) }
                }
                div.prose data-find=[self.to_find(turn)] { (markdown::render(text)) }
                // What a person pastes is often not meant as Markdown.
                @if turn.role == Role::User && markdown::may_change(text) {
                    details.history { summary { "As typed" } pre { (visible(text)) } }
                }
                (self.rest_of(turn, text.len() < turn.text.len()))
            }
        }
    }

    fn results_of<'s>(&'s self, turn: &'s IndexedTurn) -> impl Iterator<Item = &'s IndexedTurn> {
        self.shown.turns.iter().filter(|result| result.answers == Some(turn.number))
    }

    fn call(&self, turn: &IndexedTurn, call: &Call) -> Markup {
        let arguments = turn.text.strip_prefix(&call.tool).unwrap_or(&turn.text).trim_start();
        let subject = call
            .subject
            .as_deref()
            .map(|it| within_project(it, self.shown.session.project.as_deref()));
        let gist = one_line(call.command.as_deref().or(subject).unwrap_or(arguments), GIST_UNITS);
        let mut diff = Diff::of(&call.tool, &turn.text);
        let counts = diff.as_ref().filter(|diff| !diff.is_empty()).map(Diff::counts);
        let input = match (&mut diff, &call.command) {
            (Some(diff), _) if diff.is_empty() => html! {
                p.meta { "No line differs, apart from masked secrets and white space." }
                (self.text_of(turn, arguments, "arguments"))
            },
            (Some(diff), _) => {
                let is_cut = self.output == Output::Cut && diff.cut_to(DIFF_BYTES);
                html! { (diff) (self.rest_of(turn, is_cut)) }
            }
            (None, Some(command)) => self.text_of(turn, command, "shell"),
            (None, None) => self.text_of(turn, arguments, "arguments"),
        };
        let is_failed = call.status == CallStatus::Failed;
        html! {
            details.call.failed[is_failed].abandoned[turn.is_abandoned] #(anchor_of_turn(turn.number)) {
                summary {
                    span.tool { (call.tool) }
                    code.gist data-find=[counts.and_then(|_| self.to_find(turn))] { (gist) }
                    @if counts.is_some() && replaces_all(&turn.text) { (badge("plain", "every occurrence")) }
                    @if let Some([added, removed]) = counts {
                        span.counts { span.added { "+" (added) } " " span.removed { "−" (removed) } }
                    }
                    @match (call.status, call.exit) {
                        (CallStatus::Failed, Some(exit)) => (badge("bad", &format!("exit {exit}"))),
                        (CallStatus::Failed, None) => (badge("bad", "failed")),
                        (CallStatus::Stopped, _) => (badge("doubt", "stopped")),
                        (CallStatus::Succeeded | CallStatus::Unknown, _) => {},
                    }
                    @if turn.is_abandoned { (badge("plain", "rewound")) }
                }
                div data-find=[self.to_find(turn)] { (input) }
                @for result in self.results_of(turn) {
                    div #(anchor_of_turn(result.number)) { (self.output_of(result)) }
                }
                p.meta {
                    a href=(self.link_to(turn)) { "Turn " (turn.number) }
                    (moment_of(turn.time))
                    @if let Some(result) = call.result.filter(|_| self.results_of(turn).next().is_none()) {
                        a href=(self.visit.link(&Address::of_turn(&self.shown.session.session_id(), result))) {
                            "Its result is turn " (result)
                        }
                    }
                }
            }
        }
    }

    /// A result whose call is on an earlier page, or what a tool said unasked.
    fn other_output(&self, turn: &IndexedTurn) -> Markup {
        let name =
            turn.answers.map_or("Output".into(), |call| format!("Result of turn {}", number(call)));
        html! {
            details.call.abandoned[turn.is_abandoned] #(anchor_of_turn(turn.number)) {
                summary {
                    span.tool { (name) }
                    @if self.output != Output::LeftOut { code.gist { (one_line(&turn.text, GIST_UNITS)) } }
                }
                (self.output_of(turn))
            }
        }
    }

    fn output_of(&self, turn: &IndexedTurn) -> Markup {
        html! {
            @if self.output == Output::LeftOut {
                p.meta { "Its output is left out of this file." }
            } @else {
                div data-find=[self.to_find(turn)] { (self.text_of(turn, &turn.text, "output")) }
            }
        }
    }

    /// `text`, which is all or a part of a tool's `turn`, as it is.
    fn text_of(&self, turn: &IndexedTurn, text: &str, class: &str) -> Markup {
        let start = self.start_of(text, TOOL_BYTES);
        html! {
            @if !text.is_empty() { pre.(class) { (visible(start)) } }
            (self.rest_of(turn, start.len() < text.len()))
        }
    }

    fn start_of<'s>(&self, text: &'s str, bytes: usize) -> &'s str {
        if self.output != Output::Cut || text.len() <= bytes {
            return text;
        }
        let end = (0..=bytes).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        // It ends with a whole line, unless that would lose much.
        &text[..text[..end].rfind('\n').filter(|&line_end| line_end > end / 2).unwrap_or(end)]
    }

    fn rest_of(&self, turn: &IndexedTurn, is_cut: bool) -> Markup {
        let id = self.shown.session.session_id().to_string();
        html! {
            @if is_cut {
                p.rest {
                    a href=(self.visit.link(&Address::of(&["conversations", &id, &turn.number.to_string()]))) {
                        "Show all of it"
                    }
                }
            }
        }
    }
}
