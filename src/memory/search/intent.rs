//! What a person wants with a prompt, as far as its words tell.

use crate::memory::words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Intent {
    /// It asks about the past, so the memory is the place for its answer.
    Recall,
    /// It says what is to be done, or replies to what the model has just said. Its words may be the
    /// project's, and its matter new all the same.
    Order,
    /// It is another question, or tells of something that was seen.
    Other,
}

/// These words may come before the verb of an order.
const OPENERS: [&str; 16] = [
    "ok", "okay", "yes", "no", "now", "then", "and", "also", "next", "just", "thanks", "can",
    "could", "would", "you", "we",
];

/// A prompt that begins with one of these carries on with what is in the conversation already.
const REPLY_OPENERS: [&str; 14] = [
    "yes", "yeah", "yep", "no", "nope", "ok", "okay", "but", "and", "also", "only", "see",
    "thanks", "great",
];

/// `text` is in lower case.
fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|char: char| char.is_whitespace() || "'’".contains(char));
    words
        .map(|word| word.trim_matches(|char: char| !char.is_alphanumeric()))
        .filter(|word| !word.is_empty())
}

fn is_order(clause: &str) -> bool {
    words_of(clause).find(|word| !OPENERS.contains(word)).is_some_and(words::is_order_word)
}

/// A slash command is an order too.
fn is_reply_or_command(prompt: &str) -> bool {
    prompt.starts_with('/')
        || words_of(prompt).next().is_some_and(|word| REPLY_OPENERS.contains(&word))
}

fn asks_about_past(clause: &str) -> bool {
    let asks = words_of(clause).any(|word| {
        matches!(word, "why" | "what" | "how" | "when" | "where" | "which" | "who" | "whether")
    }) || words_of(clause).next().is_some_and(words::is_question_word);
    asks && words_of(clause).any(words::is_past_word)
}

impl Intent {
    pub(super) fn of(prompt: &str) -> Self {
        let prompt = prompt.to_lowercase().replace(". ", "\n");
        let clauses = || prompt.split([',', ';', '?', '!', '\n']);
        if clauses().any(asks_about_past) {
            Self::Recall
        } else if is_reply_or_command(&prompt) || clauses().any(is_order) {
            Self::Order
        } else {
            Self::Other
        }
    }
}
