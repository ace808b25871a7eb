//! Counts in words.

use indicatif::HumanCount;

/// A count with its noun, such as "1 value" or "2,000 values".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", HumanCount(count))
}
