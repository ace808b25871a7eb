//! Stored text made fit to be shown: on one line, cut short, and without control codes.

use std::fmt::Write;

/// Whether a terminal, or a reader of lines, would act on `char` and not show it.
fn is_active(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its control characters spelled out, but for those `kept`.
pub(crate) fn spelled_out(text: &str, kept: &[char]) -> String {
    let mut out = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            _ if !is_active(char) || kept.contains(&char) => out.push(char),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            _ => drop(write!(out, "\\u{:04x}", u32::from(char))),
        }
    }
    out
}

/// `text` without the escape sequences that colour a terminal.
pub(crate) fn uncoloured(text: String) -> String {
    if !text.contains("\x1b[") {
        return text;
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |out, piece| {
        let rest =
            piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';' || it == '?');
        out + rest.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(rest)
    })
}

/// The length of `text` in UTF-16 units, which is how a host counts.
pub(crate) fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// At most `limit` units of `text`, the last being an ellipsis if some are left out.
pub(crate) fn cut(text: &str, limit: usize) -> String {
    let (mut used, mut fits) = (0, 0);
    for (at, char) in text.char_indices() {
        fits = if used < limit { at } else { fits };
        used += char.len_utf16();
        if used > limit {
            return format!("{}…", text[..fits].trim_end());
        }
    }
    text.into()
}

/// `text` with one space for each run of white space and control characters, in `limit` units.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for word in
        text.split(|it: char| it.is_whitespace() || is_active(it)).filter(|it| !it.is_empty())
    {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
        if line.len() > limit.saturating_mul(4) {
            break;
        }
    }
    cut(&line, limit)
}
