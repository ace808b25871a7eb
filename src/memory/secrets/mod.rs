//! Masking secrets in text that is indexed or shown.
//!
//! A secret is recognised in one of two ways, and each way has a table of rules with examples:
//!
//! - `shapes` lists the secrets that their own form or their place gives away, such as a
//!   provider's token or the password in a URL.
//! - `assignments` lists the ways in which a value is given to a name, such as `NAME=value` or
//!   `<name>value</name>`. `names` says which names stand for a secret, `literal` reads the value,
//!   and `values` tells a secret from code or prose that only speaks of one.
//!
//! `kubernetes` adds the one case that needs the structure of a whole document.
//!
//! Masking runs on every turn and in the prompt hook. `keywords` therefore looks for the keywords
//! of all rules in one pass, and a rule is compiled and run only once its keyword has been seen.

mod assignments;
mod keywords;
mod kubernetes;
mod literal;
mod names;
mod pattern;
mod shapes;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

use keywords::Trigger;
use names::Name;

const MASK: &str = "[masked]";
const LINE_CONTINUATION: &str = "\\\n";

/// Finds where the secrets of `text` lie. The spans are in no order, and may overlap.
fn secret_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut has_run = vec![false; shapes::RULES.len()];
    let mut has_read_manifests = false;
    // No name is looked at twice, and none inside a secret, which keeps the work linear.
    let mut examined_to = 0;
    for keyword in keywords::find(text) {
        match keyword.trigger {
            Trigger::Shape(position) if !has_run[position] => {
                has_run[position] = true;
                shapes::RULES[position].find_secrets(text, &mut spans);
            }
            Trigger::Manifest if !has_read_manifests => {
                has_read_manifests = true;
                kubernetes::find_secrets(text, &mut spans);
            }
            Trigger::Name if keyword.span.start >= examined_to => {
                let span = names::span_around(text, keyword.span, examined_to);
                examined_to = span.end;
                let Some(name) = Name::at(text, span) else { continue };
                if let Some(secret) = assignments::secret_given_to(&name, text) {
                    examined_to = secret.end;
                    spans.push(secret);
                }
            }
            _ => {}
        }
    }
    spans
}

/// Returns `text` with each secret replaced by [`MASK`].
pub(crate) fn masked(text: String) -> String {
    let mut spans = secret_spans(&text);
    // A shell's line may go on between a name and its secret. With spaces for that, no span moves.
    if text.contains(LINE_CONTINUATION) {
        spans.extend(secret_spans(&text.replace(LINE_CONTINUATION, "  ")));
    }
    if spans.is_empty() {
        return text;
    }
    spans.sort_by_key(|span| span.start);
    let mut out = String::with_capacity(text.len());
    let mut copied_to = 0;
    for span in spans {
        if span.start >= copied_to {
            out.push_str(&text[copied_to..span.start]);
            out.push_str(MASK);
        }
        copied_to = copied_to.max(span.end);
    }
    out + &text[copied_to..]
}

/// Returns the value of a fact as it may be shown. All of it is masked if the key names a secret.
pub(crate) fn masked_value(key: &str, value: &str) -> String {
    if Name::of_key(key).is_some_and(|name| values::is_secret_fact(&name, value)) {
        return MASK.into();
    }
    masked(value.into())
}
