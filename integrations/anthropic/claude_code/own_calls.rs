//! Telling the calls in which the model asks this program for what it remembers.

use crate::json::Node;
use crate::memory::PROGRAM;

/// The arguments with which this program prints from memory.
const RECALLS: [&str; 11] = [
    "search",
    "show",
    "sessions",
    "requests",
    "fact",
    "rebuild",
    "status",
    "--filter",
    "--new",
    "--names",
    "--add-context",
];
/// Commands that run the one after them, and those that only arrange its output.
const WRAPPERS: [&str; 9] =
    ["env", "time", "timeout", "command", "exec", "xargs", "do", "then", "if"];
const HELPERS: [&str; 12] =
    ["cd", "echo", "head", "tail", "grep", "rg", "jq", "cut", "wc", "cat", "sort", "true"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recall {
    None,
    /// It does other work too, so the call is a turn though its result is not.
    Partly,
    Wholly,
}

/// The words of each simple command in a shell's line. It need only be right for ordinary lines.
fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word, mut quote) =
        (Vec::new(), Vec::new(), String::new(), None);
    for char in line.chars().chain(['\n']) {
        match (quote, char) {
            (None, '"' | '\'') => quote = Some(char),
            (Some(open), _) if open == char => quote = None,
            (None, '&') if word.ends_with('>') => word.push(char),
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '`') | (Some('"'), '(')
                if quote.is_none() || word.ends_with('$') =>
            {
                words.extend(Some(std::mem::take(&mut word)).filter(|it| !it.is_empty()));
                commands.extend((!matches!(char, ' ' | '\t')).then(|| std::mem::take(&mut words)));
                quote = None;
            }
            _ => word.push(char),
        }
    }
    words.push(word);
    commands.push(words);
    commands
}

pub(super) fn recall(tool: &str, input: Option<Node<'_>>) -> Recall {
    if tool.strip_prefix("mcp__").is_some_and(|rest| rest.replace('_', "-").starts_with(PROGRAM)) {
        return Recall::Wholly;
    }
    let Some(line) = input.and_then(|it| it.text_of("command")).filter(|it| it.contains(PROGRAM))
    else {
        return Recall::None;
    };
    let (mut recalls, mut works) = (false, false);
    for words in commands(line) {
        let is_prefix = |word: &&String| {
            word.contains('=')
                || WRAPPERS.contains(&word.as_str())
                || !word.contains(char::is_alphabetic)
        };
        let mut words = words.iter().skip_while(is_prefix);
        let Some(program) = words.next().and_then(|it| it.rsplit('/').next()) else { continue };
        match program == PROGRAM
            && words.any(|it| RECALLS.contains(&it.split('=').next().unwrap_or_default()))
        {
            true => recalls = true,
            false => works |= !HELPERS.contains(&program),
        }
    }
    match (recalls, works) {
        (false, _) => Recall::None,
        (true, true) => Recall::Partly,
        (true, false) => Recall::Wholly,
    }
}
