//! Masking secrets of well-known shapes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "[masked]";

/// Shapes that are a secret from end to end. Only a prefix that words end in asks for a boundary,
/// since a token may follow an escape such as `\n`.
const WHOLE: &str = r"
    -----BEGIN[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
        (?: (?:[^-]|-[^-])* -----END[A-Z0-9\x20]*----- | (?:(?:\s|\\[nr]|\d{1,5}\s)*[A-Za-z0-9+/=]{16,})* )
  | (?:[A-Za-z0-9+/=]{16,}(?:\s|\\[nr])+)+ (?:[A-Za-z0-9+/=]+(?:\s|\\[nr])+)? -----END[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
  | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
  | (?:sk-(?:ant|proj|svcacct|admin|or)-|glpat-|gl(?:rt|dt|ptt)-|github_pat_|pypi-AgE|ya29\.|GOCSPX-|dckr_pat_|hvs\.)[\w-]{16,}
  | \bsk-[A-Za-z0-9_]{20,}[\w-]*
  | (?:gh[pousr]|[sr]k_live|[sr]k_test|whsec|do[por]_v1|shp(?:at|ss|ca)|lin_api|sbp)_[A-Za-z0-9]{16,}
  | (?:npm|hf|gsk|r8)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{30,}
  | (?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}
  | (?:AKIA|ASIA)[A-Z0-9]{16,} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{50,}
  | hooks\.slack\.com/services/[\w/]{20,}";

/// Shapes in which the group is the secret.
const INSIDE: &str = r#"
    ://[^\s/:"'<>]*:([^\s/"<>]+)@
  | (?i:authorization)["']?\s*[:=]\s*["']?(?i:basic|bearer|token)\x20+([\w.~+/=-]{8,})
  | \bBearer\x20+([\w.~+/=-]{20,})"#;

/// A name, a sign and a value, which is judged by [`is_secret`].
const ASSIGNED: &str = r#"
    (?i:(pass(?:word|wd|phrase)|_pwd|_pass) | token | secret | (?:api|access|secret|private|auth)[_-]?key)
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
        "optional",
    ];
    let is_word = |byte: u8| byte.is_ascii_alphabetic() || b"_.:".contains(&byte);
    let head = &value[..value.bytes().take_while(|&byte| is_word(byte)).count()];
    let is_variable = value.starts_with("${")
        || value.starts_with("$(")
        || value.strip_prefix('$').is_some_and(|it| it.bytes().all(is_word));
    if is_variable || value.starts_with(['{', '<']) || value.starts_with(MASK) {
        return false;
    }
    let rest = &value[head.len()..];
    let is_code = (rest.starts_with(['(', '[', '<']) && !head.is_empty())
        || (WORDS.contains(&head.to_ascii_lowercase().as_str())
            && !rest.contains(char::is_alphanumeric));
    let looks_random = value.len() >= 8 && value.contains(|it: char| it.is_ascii_digit());
    match is_quoted {
        true => is_password || sign.contains('=') || value.len() >= 8,
        false => {
            !is_code && (sign == "=" || looks_random || (is_password && !head.contains(['.', '_'])))
        }
    }
}

/// `text` with each secret replaced by [`MASK`].
pub(crate) fn masked(text: String) -> String {
    let ([whole, inside, assigned], bytes) = (&*PATTERNS, text.as_bytes());
    let mut spans: Vec<Range<usize>> = whole.find_iter(bytes).map(|it| it.range()).collect();
    spans.extend(
        inside
            .captures_iter(bytes)
            .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.range())),
    );
    spans.extend(assigned.captures_iter(bytes).filter_map(|it| {
        let (sign, value) = (it.get(2)?.range(), it.iter().skip(3).flatten().next()?.range());
        let (is_quoted, is_password) = (it.get(6).is_none(), it.get(1).is_some());
        is_secret(text.get(value.clone())?, text.get(sign)?, is_quoted, is_password)
            .then_some(value)
    }));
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
    let name = key
        .rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_')
        .next()
        .unwrap_or_default()
        .to_owned()
        + ": ";
    match masked(format!("{name}{value}")).strip_prefix(&name) {
        Some(value) if !value.contains(' ') => value.into(),
        _ => masked(value.into()),
    }
}
