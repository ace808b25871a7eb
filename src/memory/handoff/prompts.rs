//! Which of a person's prompts matter to whoever carries on.

use crate::memory::call::CallStatus;
use crate::memory::index::IndexedTurn;
use crate::memory::title::says_something;
use crate::memory::turn::Role;

/// Words with which a person turns something down, or lays down a rule.
const CORRECTING_WORDS: [&str; 19] = [
    "actually",
    "always",
    "avoid",
    "don't",
    "dont",
    "instead",
    "mustn't",
    "never",
    "no",
    "nope",
    "not",
    "prefer",
    "rather",
    "revert",
    "should",
    "shouldn't",
    "stop",
    "undo",
    "wrong",
];
/// A person corrects at the start of a prompt. Further on, these words are mostly in something pasted.
const WORDS_LOOKED_AT: usize = 40;

pub(crate) struct Prompt {
    pub(crate) text: String,
    /// Whether it has the words of a correction, or follows a refused call or a rewind.
    pub(crate) is_correction: bool,
}

/// The prompts that say something, each once, in order. If none does, the first stands for them.
pub(super) fn of(turns: &[IndexedTurn]) -> Vec<Prompt> {
    let mut prompts = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let mut has_stepped_in = false;
    for turn in turns.iter().filter(|turn| !turn.of_subagent) {
        if turn.is_abandoned {
            has_stepped_in = true;
        } else if let Some(call) = &turn.call {
            has_stepped_in = call.status == CallStatus::Stopped;
        } else if turn.role == Role::Assistant {
            has_stepped_in = false;
        } else if turn.role == Role::User && says_something(&turn.text) && seen.insert(&turn.text) {
            let is_correction = has_stepped_in || has_correcting_word(&turn.text);
            prompts.push(Prompt { text: turn.text.clone(), is_correction });
        }
    }
    if prompts.is_empty() {
        let first = turns.iter().find(|turn| turn.role == Role::User && !turn.is_abandoned);
        prompts.extend(first.map(|turn| Prompt { text: turn.text.clone(), is_correction: false }));
    }
    prompts
}

fn has_correcting_word(prompt: &str) -> bool {
    let words = prompt.split(|char: char| !char.is_alphabetic() && !"'’".contains(char));
    let mut words = words.filter(|word| !word.is_empty()).take(WORDS_LOOKED_AT);
    words.any(|word| CORRECTING_WORDS.contains(&word.to_lowercase().replace('’', "'").as_str()))
}
