//! Patterns mean what they mean in JavaScript.

use living_memory::{ErrorKind, convert, sheets};
use serde_json::json;

/// `text` is what stands between the quotes of a JSON string.
#[track_caller]
fn matches(pattern: &str, text: &str) -> bool {
    let schema = json!({"title": "t", "pattern": pattern}).to_string();
    let Err(error) = convert([format!("\"{text}\"")], schema.as_bytes(), 0) else { return true };
    assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    false
}

#[test]
fn the_lenient_syntax_is_read() {
    for (pattern, matching, other) in [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[a-\d]$", "-", "b"),
        (r"^[^]$", r"\n", "ab"),
        (r"^a[]|b$", "b", "a"),
        (r"^{\w+}]$", "{a}]", "a"),
        (r"^a{2}{$", "aa{", "a{"),
        (r"^\_\-\:\<\ \é$", "_-:< é", "_"),
        (r"^[[&&~~]+$", "[&~", "a"),
        (r"^[+--]$", ",", "."),
        (r"^[\b]\cJ\0\x41$", r"\b\n\u0000A", "A"),
        (r"^\ud83d\ude00$", "😀", "a"),
        (r"^[^\ud800-\udfff]$", "a", r"\ud800"),
        (r"^\p{Lu}\d$", "É1", "É١"),
        (r"\bcat\b", "a cat", "cats"),
    ] {
        assert!(matches(pattern, matching), "{pattern} on {matching}");
        assert!(!matches(pattern, other), "{pattern} on {other}");
    }
}

#[test]
fn what_is_malformed_or_of_another_dialect_is_refused() {
    for pattern in
        ["[a", "[a-", "[z-a]", "(a", "a\\", r"\p{", r"\u12", r"\Aa\Z", "(?i)a", "(?P<n>a)"]
    {
        let schema = json!({"title": "t", "pattern": pattern}).to_string();
        let error = sheets(schema.as_bytes()).expect_err(pattern);
        assert_eq!(error.pointer().as_str(), "/pattern", "{error}");
    }
}

#[test]
fn two_spellings_of_one_pattern_both_apply_to_a_name() {
    let entries = json!({r"^a\-": {"minimum": 1}, "^a-": {"maximum": 2}});
    let schema = json!({"title": "t", "patternProperties": entries}).to_string();
    let is_valid = |value| convert([value], schema.as_bytes(), 0).is_ok();
    assert!(is_valid(r#"{"a-b":1}"#));
    assert!(!is_valid(r#"{"a-b":0}"#));
    assert!(!is_valid(r#"{"a-b":3}"#));
}
