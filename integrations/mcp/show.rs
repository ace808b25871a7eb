//! The tool `show`, which gives a conversation in parts that each fit into one answer.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use super::render::{ROOM, skipped};
use super::tools::{Tools, parsed};
use crate::json::write::quoted;
use crate::memory::brief::without_reminder_tags;
use crate::memory::index::IndexedTurn;
use crate::memory::show::{self, Item, ShowRequest, Shown};
use crate::memory::text::{spelled_out, units};
use crate::memory::time;
use crate::memory::turn::{self, Role};

/// Tool output is cut to this in a range of turns, so that what was said has room.
const TOOL_TURN_UNITS: usize = 1_500;
/// Any other turn is cut to this.
const TURN_UNITS: usize = ROOM - 1_000;
/// What the note of the turns that are left out may take.
const TURN_FRAME_UNITS: usize = 300;
/// No more turns than this fit into one answer, since each has a heading.
const MOST_TURNS: usize = ROOM / 25;
/// It begins each line of a turn's text, so that no text can pass for a heading or a note of ours.
const QUOTE: &str = "| ";

#[derive(Deserialize, JsonSchema)]
struct ShowArguments {
    /// The conversation's id, or the start of it
    session: String,
    /// A turn or a range, such as 12 or 10-20; by default from the first
    turns: Option<String>,
    /// Only so many turns at the end
    last: Option<usize>,
    /// True gives what was said, and only one line for each tool call
    brief: Option<bool>,
    /// How many characters of the first turn to skip, to go on with a long one
    offset: Option<usize>,
    /// The agent whose conversation it is; by default any
    agent: Option<String>,
}

#[tool_router(router = show_router, vis = "pub(super)")]
impl Tools {
    #[tool(
        description = "Read turns of an earlier conversation in full, such as those around a search hit. To follow a long \
            stretch, or to see how one ended, give `brief` with `turns` or `last`.",
        annotations(read_only_hint = true, destructive_hint = false, open_world_hint = false)
    )]
    fn show(&self, Parameters(arguments): Parameters<ShowArguments>) -> CallToolResult {
        self.scope.answer(|call| {
            let request = ShowRequest {
                session: arguments.session,
                selection: call.selection(arguments.agent)?,
                turns: parsed("turns", arguments.turns, turn::parse_range)?
                    .unwrap_or(0..usize::MAX),
                last: arguments.last,
                most: MOST_TURNS,
            };
            let shown = call.memory.show(&request, call)?;
            Ok(conversation(
                &shown,
                arguments.brief.unwrap_or(false),
                arguments.offset.unwrap_or(0),
            ))
        })
    }
}

/// `offset` applies to the first turn.
fn conversation(shown: &Shown, is_brief: bool, offset: usize) -> String {
    let Shown { session, wanted, turns, .. } = shown;
    let key = quoted(&session.key);
    let mut out = format!("Conversation {key} has {} turns, numbered from 0.\n", session.turns);
    let mut first_left_out = wanted.start + turns.len();
    for item in shown.items(is_brief) {
        let (number, text) = match item {
            Item::Whole(turn) => {
                let skip = if turn.number == wanted.start { offset } else { 0 };
                let is_among_others = turn.role == Role::Tool && wanted.len() > 1;
                (
                    turn.number,
                    whole(turn, skip, if is_among_others { TOOL_TURN_UNITS } else { TURN_UNITS }),
                )
            }
            Item::Folded { turn, line } => {
                (turn.number, format!("[{}] {}\n", turn.number, without_reminder_tags(&line)))
            }
            Item::Compaction(_) => {
                out += "\n(The conversation was compacted here.)\n";
                continue;
            }
        };
        if number > wanted.start && units(&out) + units(&text) + TURN_FRAME_UNITS > ROOM {
            first_left_out = number;
            break;
        }
        out += &text;
    }
    if first_left_out < wanted.end {
        let rest = format!("{first_left_out}-{}", wanted.end - 1);
        out += &format!(
            "\nTurns {rest} are left out; call `show` with session {key} and turns \"{rest}\"."
        );
    }
    out
}

/// A turn under its heading, without the first `skip` characters, and cut to `limit` units.
fn whole(turn: &IndexedTurn, skip: usize, limit: usize) -> String {
    let number = turn.number;
    let text = spelled_out(&without_reminder_tags(&turn.text), &['\n', '\t']);
    let text = skipped(&text, skip);
    // One unit is kept for the ellipsis.
    let start = start_to_quote(text, limit - 1);
    let mut out = format!(
        "\n[{number}] {}, {}{}\n{QUOTE}{}",
        turn.role.name(),
        time::minute(time::of_millisecond(turn.time)),
        show::marks(turn),
        start.replace('\n', &format!("\n{QUOTE}"))
    );
    if start.len() < text.len() {
        let next = skip + start.chars().count();
        out += &format!(
            "…\n(The rest is left out; call `show` with turns \"{number}\" and offset {next}.)"
        );
    }
    out + "\n"
}

/// The longest start of `text` that takes at most `limit` units once its lines are quoted.
fn start_to_quote(text: &str, limit: usize) -> &str {
    let mut used = 0;
    for (offset, char) in text.char_indices() {
        used += char.len_utf16() + if char == '\n' { QUOTE.len() } else { 0 };
        if used > limit {
            return &text[..offset];
        }
    }
    text
}
