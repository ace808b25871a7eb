//! What was asked, and how it ended, for any turn of a conversation.

use crate::memory::index::{Index, Indexed};
use crate::memory::text::one_line;
use crate::memory::title;
use crate::memory::turn::Role;

/// Enough for a request or for the opening of a report, in about three lines of a terminal.
const UNITS: usize = 300;
/// A shorter prompt, such as "yes, go ahead", does not say what was wanted.
const SHORTEST_REQUEST: usize = 25;
/// So many prompts are gone back through to find one that does.
const MOST_PROMPTS: usize = 4;

/// Each part is on one line, and cut short.
pub(crate) struct Story {
    /// The prompt that led to the turn. One that only agrees has the request before it in front.
    pub(crate) asked: Option<String>,
    /// The last thing that the model said after the turn and before the next prompt.
    pub(crate) ended: Option<String>,
}

impl Story {
    /// A turn that a rewind abandoned has the story that was abandoned with it.
    pub(crate) fn of(
        index: &Index,
        session: i64,
        turn: usize,
        is_abandoned: bool,
    ) -> Indexed<Self> {
        let prompts =
            index.last_said(session, Role::User, 0..turn + 1, is_abandoned, MOST_PROMPTS)?;
        let request = prompts.iter().find(|prompt| {
            prompt.text.len() >= SHORTEST_REQUEST && title::says_something(&prompt.text)
        });
        let asked = prompts.first().map(|latest| match request {
            Some(request) if request.number != latest.number => {
                let latest = one_line(&latest.text, SHORTEST_REQUEST);
                format!("{} / {latest}", one_line(&request.text, UNITS - SHORTEST_REQUEST))
            }
            _ => one_line(&latest.text, UNITS),
        });
        let end = index.next_prompt(session, turn + 1)?.unwrap_or(usize::MAX);
        let answer = index.last_said(session, Role::Assistant, turn..end, is_abandoned, 1)?.pop();
        Ok(Self { asked, ended: answer.map(|answer| one_line(&answer.text, UNITS)) })
    }

    /// Both parts as one text.
    pub(crate) fn text(&self) -> String {
        let parts: Vec<_> = self.asked.iter().chain(&self.ended).map(String::as_str).collect();
        parts.join("\n")
    }
}
