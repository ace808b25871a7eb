//! The values in a Kubernetes manifest of the kind `Secret`, which are secrets under any name.

use std::ops::Range;

use super::values;

/// A text without this holds no such manifest.
pub(super) const KEYWORD: &str = "kind: Secret";

/// Returns `line` without the line number or the sign of a diff that a tool put before it.
fn without_prefix(line: &str) -> &str {
    let after_number = line.trim_start().trim_start_matches(|char: char| char.is_ascii_digit());
    after_number.strip_prefix(['→', '\t']).or_else(|| line.strip_prefix('+')).unwrap_or(line)
}

/// Adds the span of each value under `data` or `stringData` of a `Secret` to `spans`.
pub(super) fn find_secrets(text: &str, spans: &mut Vec<Range<usize>>) {
    // The kind may come after the data, so values are held back until it is known.
    let mut held = Vec::new();
    let mut is_secret = false;
    let mut data_indentation = None;
    let mut line_start = 0;
    for whole_line in text.split_inclusive('\n') {
        let line_end = line_start + whole_line.trim_end().len();
        line_start += whole_line.len();
        let line = without_prefix(whole_line.trim_end());
        let entry = line.trim_start();
        let indentation = line.len() - entry.len();
        if data_indentation.is_some_and(|outer| indentation > outer) {
            let value = entry.split_once(": ").map_or(entry, |(_, value)| value.trim_start());
            if !entry.starts_with('#') && !values::is_placeholder(value.trim_matches(['"', '\''])) {
                held.push(line_end - value.len()..line_end);
            }
            continue;
        }
        data_indentation = matches!(entry, "data:" | "stringData:").then_some(indentation);
        if is_secret {
            spans.append(&mut held);
        }
        let begins_document = entry == "---" || entry.starts_with("- apiVersion:");
        if begins_document || entry.starts_with("kind: ") {
            is_secret = entry == KEYWORD;
            if !is_secret {
                held.clear();
            }
        }
    }
    if is_secret {
        spans.append(&mut held);
    }
}
