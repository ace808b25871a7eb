//! Masking secrets of well-known shapes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "[masked]";

/// Shapes that are a secret from end to end. The lines of a private key may each follow a prefix,
/// as in a diff, and its beginning or its end may be cut off. Only a token's prefix that words end
/// in asks for a boundary, since a token may follow an escape such as `\n`.
const WHOLE: &str = r"
    -----BEGIN[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
        (?: (?:[^-]|-{1,4}[^-])* -+----END[A-Z0-9\x20]*-----
          | (?: (?:\s|\\[nr])*[A-Za-z0-9+/=]{16,} | \r?\n[^\n]*[A-Za-z0-9+/=]{48} )* )
  | (?:[A-Za-z0-9+/=]{48}[^\n]*\n[^\n]*?)+ (?:\n[^\n]*?)? -----END[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
  | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
  | (?:sk-(?:ant|proj|svcacct|admin|or)-|glpat-|gl(?:rt|dt|ptt)-|github_pat_|pypi-AgE|ya29\.|GOCSPX-|dckr_pat_|hvs\.)[\w-]{16,}
  | \bsk-[A-Za-z0-9_]{20,}[\w-]*
  | (?:gh[pousr]|[sr]k_live|[sr]k_test|whsec|do[por]_v1|shp(?:at|ss|ca)|lin_api|sbp)_[A-Za-z0-9]{16,}
  | (?:npm|hf|gsk|r8)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{30,}
  | (?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}
  | (?:AKIA|ASIA)[A-Z0-9]{16,} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{50,}
  | hooks\.slack\.com/services/[\w/]{20,}";

/// Shapes in which the group is the secret. Digits before a path are a port, and no password.
const INSIDE: &str = r#"
    ://[^\s/:"'<>]*:( \d+ | \d*[^\s\d/?\#"<>@][^\s"<>@]*(?:@[^\s"<>/@]*)* )@
  | ://([\w-]{20,})@
  | (?i:authorization)["']?\s*[:=]\s*["']?(?i:basic|bearer|token)\x20+([\w.~+/=-]{8,})
  | \bBearer\x20+([\w.~+/=-]{20,})
  | --(?:password|token|api-key|secret)\x20+["']?([A-Za-z]*[0-9!@\#%^*][^\s"']*)
  | \bcurl\b[^\n]*\x20(?:-u|--user)\x20*["']?[\w.@-]+:([^\s"'$]+)"#;

/// A name, a sign and a value, which is judged by [`is_secret`].
const ASSIGNED: &str = r#"
    (?i:(pass(?:word|wd|phrase)|_pwd|_pass|;\x20?pwd) | token | secret | (?:api|access|account|secret|private|auth)[_-]?key(?:_base)?)
    (\\?["']?[\x20\t]*(?::=|=>|[=:])[\x20\t]*)
    (?: \\"([^"\n\\]+) | "((?:[^"\n\\]|\\.)+) | '([^'\n]+) | ([^\s"'`&;,=\\][^\s"'`&;,]*) )"#;

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let build = |pattern| RegexBuilder::new(pattern).unicode(false).ignore_whitespace(true).build();
    [WHOLE, INSIDE, ASSIGNED].map(|pattern| build(pattern).expect("the patterns are sound"))
});

/// Whether a value is a secret itself, and not code that handles one or prose about one.
fn is_secret(value: &str, sign: &str, is_quoted: bool, is_password: bool) -> bool {
    const WORDS: [&str; 16] = [
        "str",
        "string",
        "none",
        "null",
        "nil",
        "true",
        "false",
        "undefined",
        "bytes",
        "text",
        "password",
        "token",
        "the",
        "a",
        "required",
        "option",
    ];
    let has_digit = value.contains(|it: char| it.is_ascii_digit());
    let is_word = |byte: u8| byte.is_ascii_alphabetic() || b"_.:".contains(&byte);
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|it| it.starts_with(['{', '(']) || it.bytes().all(is_word));
    if is_variable || (value.starts_with(['{', '<']) && !has_digit) || value.starts_with(MASK) {
        return false;
    }
    if is_quoted {
        return is_password || sign.contains('=') || value.len() >= 8;
    }
    let (head, rest) = value.split_at(value.bytes().take_while(|&byte| is_word(byte)).count());
    let is_path = head.trim_end_matches(['.', ':']).contains(['_', '.', ':']);
    let is_call = rest.starts_with(['(', '[', '<']) && (is_path || !has_digit);
    let is_plain = WORDS.contains(&head.to_ascii_lowercase().as_str())
        && rest.chars().all(|it| ")]}>".contains(it));
    let is_camel = head.starts_with(char::is_lowercase) && head.contains(char::is_uppercase);
    let looks_random = (value.len() >= 8 && has_digit)
        || (head.len() >= 16 && !is_path && (!is_camel || sign.contains(':')));
    !is_call && !is_plain && (sign == "=" || looks_random || (is_password && !is_path))
}

/// How much of `rest` still belongs to the password before it, which a comma or a semicolon ends
/// only before a space or the next assignment.
fn more_of_password(rest: &str) -> usize {
    let word = rest
        .split(|it: char| it.is_whitespace() || "\"'`&".contains(it))
        .next()
        .unwrap_or_default();
    let pieces = word.split([',', ';']).skip(1);
    pieces.take_while(|it| !it.is_empty() && !it.contains('=')).map(|it| it.len() + 1).sum()
}

fn spans(text: &str) -> Vec<Range<usize>> {
    let ([whole, inside, assigned], bytes) = (&*PATTERNS, text.as_bytes());
    let mut spans: Vec<_> = whole.find_iter(bytes).map(|it| it.range()).collect();
    spans.extend(
        inside
            .captures_iter(bytes)
            .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.range())),
    );
    spans.extend(assigned.captures_iter(bytes).filter_map(|it| {
        let (sign, value) = (it.get(2)?.range(), it.iter().skip(3).flatten().next()?.range());
        let (is_quoted, is_password) = (it.get(6).is_none(), it.get(1).is_some());
        let more =
            if is_password && !is_quoted { more_of_password(text.get(value.end..)?) } else { 0 };
        let value = value.start..value.end + more;
        is_secret(text.get(value.clone())?, text.get(sign)?, is_quoted, is_password)
            .then_some(value)
    }));
    spans
}

/// `text` with each secret replaced by [`MASK`].
pub(crate) fn masked(text: String) -> String {
    let mut spans = spans(&text);
    if spans.is_empty() {
        return text;
    }
    spans.sort_by_key(|span| span.start);
    let (mut out, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            out.extend([&text[done..span.start], MASK]);
        }
        done = done.max(span.end);
    }
    out + &text[done..]
}

/// The value of a fact, which is a secret also if its key says so.
pub(crate) fn masked_value(key: &str, value: &str) -> String {
    let assignment = format!("{key}='x'");
    let named = PATTERNS[2]
        .captures_iter(assignment.as_bytes())
        .find(|it| it.get(2).is_some_and(|sign| sign.start() == key.len()));
    match named {
        Some(name) if name.get(1).is_some() || (value.len() >= 8 && !value.contains(' ')) => {
            MASK.into()
        }
        _ => masked(value.into()),
    }
}
