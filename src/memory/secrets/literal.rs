//! Finding where a value begins and ends, whatever language it is written in.
//!
//! Each function is given the text from the value on, and answers with positions in that text.

use std::ops::Range;

/// The quotation marks that are not the same at both ends, or are longer than one character.
const QUOTE_PAIRS: [(&str, &str); 5] =
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("&quot;", "&quot;"), ("“", "”"), ("‘", "’")];

/// A value between such marks is looked for no further, because the closing mark may never come.
const LONGEST_ENCLOSED: usize = 512;

/// Returns at most the first `limit` bytes of `text`.
pub(super) fn head(text: &str, limit: usize) -> &str {
    let end = (0..=limit.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// Finds the contents of the string with which `text` begins.
pub(super) fn quoted(text: &str) -> Option<Range<usize>> {
    for (opening, closing) in QUOTE_PAIRS {
        if let Some(inside) = text.strip_prefix(opening) {
            let length = head(inside, LONGEST_ENCLOSED).find(closing)?;
            return Some(opening.len()..opening.len() + length);
        }
    }
    let bytes = text.as_bytes();
    // Languages mark kinds of string with a prefix, as in `b"…"`, `r#"…"#` and `@"…"`.
    let prefix = bytes.iter().take(2).take_while(|byte| b"bfruLN@#$".contains(byte)).count();
    // Inside a JSON string the quotation marks are escaped, once for each level of nesting.
    let escapes = bytes[prefix..].iter().take(7).take_while(|&&byte| byte == b'\\').count();
    let quote = *bytes.get(prefix + escapes).filter(|byte| b"\"'`".contains(byte))?;
    let start = prefix + escapes + 1;
    let mut backslashes = 0;
    for (at, &byte) in bytes.iter().enumerate().skip(start) {
        if byte == quote && backslashes % (2 * escapes + 2) <= escapes {
            return Some(start..at - backslashes.min(escapes));
        }
        if byte == b'\n' {
            break;
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    // The closing mark was cut off, or is on a later line.
    Some(start..start + bare_length(head(&text[start..], LONGEST_ENCLOSED)))
}

/// Tells whether the text after `&`, `,` or `;` is something new, and not more of a password.
fn begins_next_item(rest: &[u8]) -> bool {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let name = rest.iter().take_while(is_in_name).count();
    match rest.get(name) {
        Some(b'=' | b':') => true,
        // A connection string has names of two words, such as `User Id`.
        Some(b' ') if name > 0 => {
            rest[name + 1..].iter().find(|byte| !is_in_name(byte)) == Some(&b'=')
                && rest[0].is_ascii_uppercase()
        }
        Some(byte) => name == 0 && (byte.is_ascii_whitespace() || b"\"'`\\&;)}".contains(byte)),
        None => name == 0,
    }
}

/// Measures the value without quotes with which `text` begins.
pub(super) fn bare_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut open_brackets = 0_usize;
    for (at, byte) in bytes.iter().enumerate() {
        let rest = &bytes[at + 1..];
        let is_end = match byte {
            b'"' | b'\'' | b'`' => true,
            b'&' | b',' | b';' => begins_next_item(rest),
            b'\\' => rest.first().is_none_or(|next| b"nrt\"'\\ \n".contains(next)),
            b'<' => rest.starts_with(b"/"),
            b'(' | b'[' | b'{' => {
                open_brackets += 1;
                false
            }
            b')' | b']' | b'}' if open_brackets > 0 => {
                open_brackets -= 1;
                false
            }
            b')' | b']' | b'}' => !rest.first().is_some_and(u8::is_ascii_alphanumeric),
            _ => byte.is_ascii_whitespace(),
        };
        if is_end {
            return at;
        }
    }
    bytes.len()
}

/// Measures the text of an XML element, if its closing tag follows.
pub(super) fn element_length(text: &str) -> Option<usize> {
    let length = text.find('<')?;
    if !text[length..].starts_with("</") {
        return None;
    }
    let contents = text[..length].trim_end();
    Some(contents.strip_suffix("]]>").unwrap_or(contents).len())
}

/// Measures a block of YAML, which goes on while lines have the indentation of its first.
pub(super) fn block_length(text: &str, indentation: &str) -> usize {
    let mut lines = text.split('\n');
    let mut length = lines.next().map_or(0, str::len);
    for line in lines.take_while(|line| !indentation.is_empty() && line.starts_with(indentation)) {
        length += 1 + line.len();
    }
    length
}

/// Measures the further strings of a list, given the text from the closing quote of its first.
pub(super) fn rest_of_list_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        let after_quote = text[length..].trim_start_matches(['\\', '"', '\'']);
        let Some(item) = after_quote.strip_prefix(',').map(str::trim_start) else { return length };
        let Some(contents) = quoted(item) else { return length };
        length = text.len() - item.len() + contents.end;
    }
}
