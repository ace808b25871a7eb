//! Numbers and ranges, as they are typed in arguments.

use std::ops::Range;

/// The positions of all the values that an input can hold.
pub(super) const ALL_VALUES: Range<u64> = 0..u64::MAX;

/// Reads decimal digits. A number that is too large to hold is past the end of anything.
pub(super) fn number(digits: &str) -> Option<u64> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(digits.parse().unwrap_or(u64::MAX))
}

/// Reads `FIRST-LAST`, which includes both ends, or a single number.
pub(super) fn range(text: &str) -> Result<Range<u64>, &'static str> {
    const EXPECTED: &str = "expected a number or a range, such as 3 or 2-5";
    let (first, last) = text.split_once('-').unwrap_or((text, ""));
    let first = number(first).ok_or(EXPECTED)?;
    let last = if last.is_empty() { first } else { number(last).ok_or(EXPECTED)? };
    Ok(first..last.saturating_add(1).max(first))
}
