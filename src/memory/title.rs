//! A title for a conversation to which nobody gave one.

use super::text::one_line;
use super::turn::{Role, Turn};

/// A title is cut to this, which is about two lines of a terminal.
pub(super) const TITLE_UNITS: usize = 160;
/// A first line of at most so many bytes may only introduce a document that follows it.
const LONGEST_INTRODUCTION: usize = 60;
/// A script without spaces says as much in so many letters as two words do.
const LEAST_UNSPACED_LETTERS: usize = 4;
/// Words that greet, agree or urge on, and tell nothing of the work.
const FILLERS: [&str; 28] = [
    "again", "ahead", "and", "carry", "continue", "do", "go", "going", "good", "great", "hello",
    "hey", "hi", "it", "keep", "no", "ok", "okay", "on", "please", "proceed", "resume", "sure",
    "thank", "thanks", "there", "yes", "you",
];

/// The first prompt that says something, or else the first thing said. What stands comes before
/// what a rewind abandoned.
pub(super) fn of_turns(turns: &[Turn]) -> String {
    let prompts = || turns.iter().filter(|turn| turn.role == Role::User && !turn.is_abandoned);
    let chosen = (prompts().find(|prompt| says_something(&prompt.text)))
        .or_else(|| prompts().next())
        .or_else(|| turns.iter().find(|turn| turn.role != Role::Tool));
    chosen.map(|turn| of_prompt(&turn.text)).unwrap_or_default()
}

pub(super) fn of_prompt(prompt: &str) -> String {
    one_line(heading_of(prompt).unwrap_or(prompt), TITLE_UNITS)
}

/// The heading of the document that a prompt hands over, such as a plan that is to be carried out.
fn heading_of(prompt: &str) -> Option<&str> {
    let mut lines = prompt.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut line = lines.next()?;
    if line.ends_with(':') && line.len() <= LONGEST_INTRODUCTION {
        line = lines.next()?;
    }
    let heading = line.strip_prefix("# ")?.trim();
    Some(heading.strip_prefix("Plan: ").unwrap_or(heading))
}

/// Whether a prompt tells anything of the work. A greeting does not, nor a bare slash command, nor
/// something that the agent has wrapped in a tag.
pub(super) fn says_something(prompt: &str) -> bool {
    if prompt.starts_with('/') {
        return prompt.split_whitespace().nth(1).is_some();
    }
    if is_one_tag(prompt) {
        return false;
    }
    let words =
        || prompt.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_filler = |word: &str| FILLERS.iter().any(|filler| word.eq_ignore_ascii_case(filler));
    let is_unspaced =
        |word: &str| word.chars().filter(|char| !char.is_ascii()).count() >= LEAST_UNSPACED_LETTERS;
    words().any(is_unspaced) || (words().nth(1).is_some() && !words().all(is_filler))
}

fn is_one_tag(prompt: &str) -> bool {
    let name = prompt.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    name.is_some_and(|name| name.contains('-') && prompt.ends_with(&format!("</{name}>")))
}
