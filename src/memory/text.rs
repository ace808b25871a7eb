//! Stored text made fit to be shown: on one line, cut short, and without control codes.

const ESCAPE: char = '\x1b';
/// A character takes at most this many bytes for each of its UTF-16 units.
const MOST_BYTES_PER_UNIT: usize = 4;

/// Tells whether a terminal, or a reader of lines, would act on `char` and not show it.
fn is_active(char: char) -> bool {
    let separates_lines = matches!(char, '\u{2028}' | '\u{2029}');
    let changes_direction = matches!(char, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    char.is_control() || separates_lines || changes_direction
}

/// Returns `text` with its control characters spelled out, except for those in `kept`.
pub(crate) fn spelled_out(text: &str, kept: &[char]) -> String {
    let mut out = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            _ if !is_active(char) || kept.contains(&char) => out.push(char),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            _ => out.push_str(&format!("\\u{:04x}", u32::from(char))),
        }
    }
    out
}

/// Measures the escape sequence with which `text` begins. Returns `None` if the escape character
/// may as well be a stray one before ordinary text.
///
/// A terminal drops all that follows an unfinished sequence, and so does `anstream`, which also
/// drops control characters. It is therefore shown only the text that may belong to the sequence.
fn sequence_length(text: &str) -> Option<usize> {
    let body = text.strip_prefix(ESCAPE)?;
    let length = match body.as_bytes() {
        // A title, a link or a picture runs up to its terminator, which must be on the same line.
        [b']' | b'P' | b'X' | b'^' | b'_', ..] => {
            let end = body.find(['\x07', '\n', ESCAPE])?;
            let terminator =
                ["\x07", "\x1b\\"].into_iter().find(|mark| body[end..].starts_with(mark))?;
            return Some(ESCAPE.len_utf8() + end + terminator.len());
        }
        // The sequence that shapes the cursor is the only common one that holds a space.
        [b'[', b'0'..=b'9', b' ', b'q', ..] => "[0 q".len(),
        // These set colours, move, save or restore the cursor, or choose a character set or keypad.
        [b'[' | b'7' | b'8' | b'=' | b'>', ..] | [b'(' | b')', b'B' | b'0', ..] => {
            body.bytes().take_while(u8::is_ascii_graphic).count()
        }
        _ => return None,
    };
    let candidate = &text[..ESCAPE.len_utf8() + length];
    let shown: usize = anstream::adapter::strip_str(candidate).map(str::len).sum();
    Some(candidate.len() - shown)
}

/// Returns `text` without a terminal's escape sequences. All else stays, control characters too.
pub(crate) fn uncoloured(text: String) -> String {
    if !text.contains(ESCAPE) {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(start) = rest.find(ESCAPE) {
        out.push_str(&rest[..start]);
        let Some(length) = sequence_length(&rest[start..]) else {
            out.push(ESCAPE);
            rest = &rest[start + ESCAPE.len_utf8()..];
            continue;
        };
        let moves_cursor = rest[..start + length].ends_with(['A', 'B', 'C', 'E', 'F', 'G', 'H'])
            && rest[start..].starts_with("\x1b[");
        rest = &rest[start + length..];
        // Some programs move the cursor between two words, and print no space.
        if moves_cursor && out.ends_with(char::is_alphanumeric) {
            out.push(' ');
        }
    }
    out + rest
}

/// Returns the length of `text` in UTF-16 units, which is how an agent's limits are counted.
pub(crate) fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Returns at most `limit` units of `text`. The last is an ellipsis if some are left out.
pub(crate) fn cut(text: &str, limit: usize) -> String {
    let mut used = 0;
    let mut end_before_ellipsis = 0;
    for (at, char) in text.char_indices() {
        if used < limit {
            end_before_ellipsis = at;
        }
        used += char.len_utf16();
        if used > limit {
            return format!("{}…", text[..end_before_ellipsis].trim_end());
        }
    }
    text.into()
}

/// Returns `text` in `limit` units, with one space for each run of white space and control codes.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    let mut is_after_gap = false;
    for char in text.chars() {
        if char.is_whitespace() || is_active(char) {
            is_after_gap = !line.is_empty();
            continue;
        }
        if is_after_gap {
            line.push(' ');
            is_after_gap = false;
        }
        line.push(char);
        if line.len() > limit.saturating_mul(MOST_BYTES_PER_UNIT) {
            break;
        }
    }
    cut(&line, limit)
}
