//! Finding where a JSON text ends without parsing it, so that parsing can happen on other threads.

use super::is_space;
use super::parse::plain_end;

/// The offset after the text that starts at `start`, or `None` if it may go on past `bytes`.
/// For a text that is not JSON the answer lies at or beyond its fault.
pub(crate) fn text_end(bytes: &[u8], start: usize) -> Option<usize> {
    if !matches!(bytes[start], b'"' | b'{' | b'[') {
        let ends = |&byte: &u8| is_space(byte) || b",[]{}\"".contains(&byte);
        return Some(start + 1 + bytes[start + 1..].iter().position(ends)?);
    }
    let (mut at, mut depth) = (start, 0usize);
    loop {
        match *bytes.get(at)? {
            b'"' => loop {
                at = plain_end(bytes, at + 1);
                match *bytes.get(at)? {
                    b'"' => break,
                    b'\\' => at += 1,
                    _ => return Some(at + 1),
                }
            },
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return Some(at);
        }
    }
}
