//! A refusal says what failed, what was expected and what was found.

use living_memory::convert;

fn refusal(keywords: &str, value: &str) -> Option<String> {
    let schema = format!(r#"{{"title": "t", {keywords}}}"#);
    convert([value], schema.as_bytes(), 0).err().map(|error| error.to_string())
}

#[test]
fn each_keyword_is_named() {
    for (keywords, value, cause) in [
        (r#""type": "string""#, "1", r#"type: expected "string", found 1"#),
        (r#""const": 1"#, "2", "const: expected 1, found 2"),
        (r#""enum": ["a"]"#, "2", r#"enum: expected one of ["a"], found 2"#),
        (
            r#""required": ["a", "b"]"#,
            r#"{"a": 1}"#,
            r#"required: expected a member "b", found none"#,
        ),
        (r#""minimum": 1"#, "5e-1", "minimum: expected at least 1, found 5e-1"),
        (r#""maximum": 1"#, "1e400", "maximum: expected at most 1, found 1e400"),
        (r#""exclusiveMinimum": 1"#, "1.0", "exclusiveMinimum: expected more than 1, found 1.0"),
        (r#""exclusiveMaximum": 1"#, "1", "exclusiveMaximum: expected less than 1, found 1"),
        (r#""multipleOf": 0.5"#, "0.75", "multipleOf: expected a multiple of 0.5, found 0.75"),
        (r#""minLength": 3"#, r#""é""#, "minLength: expected at least 3 characters, found 1"),
        (r#""maxItems": 1"#, "[1,2]", "maxItems: expected at most 1 elements, found 2"),
        (r#""pattern": "^a""#, r#""b""#, r#"pattern: expected a match of "^a", found "b""#),
        (r#""uniqueItems": true"#, "[1,1.0]", "uniqueItems: expected no two equal elements"),
        (r#""contains": {"const": 1}"#, "[]", "contains: expected an element valid against"),
        (r#""propertyNames": false"#, r#"{"a": 1}"#, "propertyNames: expected every name"),
        (r#""dependencies": {"a": ["b"]}"#, r#"{"a": 1}"#, "dependencies: expected"),
        (r#""dependentRequired": {"a": ["b"]}"#, r#"{"a": 1}"#, "dependentRequired: expected"),
        (r#""dependentSchemas": {"a": false}"#, r#"{"a": 1}"#, "dependentSchemas: expected"),
        (r#""contains": {}, "minContains": 2"#, "[1]", "contains: expected at least 2 elements"),
        (r#""contains": {}, "maxContains": 1"#, "[1,2]", "contains: expected 1 to 1 elements"),
        (
            r#""allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false"#,
            r#"{"a": 1, "b": 2}"#,
            r#"unevaluatedProperties: expected no member that the schema does not describe, found "b""#,
        ),
        (
            r#""unevaluatedItems": {"type": "null"}"#,
            "[1]",
            "unevaluatedItems: expected every other element",
        ),
        (r#""not": {}"#, "1", "not: expected anything but {}, found 1"),
        (r#""oneOf": [{}, {}]"#, "1", "oneOf: expected exactly one of 2 branches to hold, found 2"),
        (r#""if": {}, "then": {"type": "null"}"#, "1", r#"the nearest fails at "": type"#),
        (
            r#""anyOf": [{"type": "null"}, {"items": {"type": "string"}}]"#,
            "[1]",
            r#"the nearest fails at "/0": type: expected "string", found 1"#,
        ),
    ] {
        let message = refusal(keywords, value).unwrap();
        assert!(message.starts_with(r#"value 0, "": "#), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn habits_of_other_formats_are_named() {
    for (value, cause) in [
        ("[1,]", "trailing comma"),
        (r#"{"a": 1, }"#, "trailing comma"),
        ("[1 // one\n]", "comment"),
        ("[NaN]", "NaN"),
        ("-Infinity", "Infinity"),
        ("{'a': 1}", "single quotes"),
        ("007", "leading zero"),
        ("\"a\nb\"", "line break"),
        (r#""C:\Users""#, "unknown escape"),
        (r#"{"a": tr"#, "ends before"),
    ] {
        let message = refusal(r#""x": 0"#, value).unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn numbers_are_judged_as_written() {
    for (keywords, passes, fails) in [
        (r#""type": "integer""#, "1e400", "1.0000000000000000000001"),
        (r#""type": ["integer", "null"]"#, "1.20e1", "1e-400"),
        (
            r#""const": 12345678901234567890123"#,
            "1.2345678901234567890123e22",
            "12345678901234567890124",
        ),
        (r#""enum": [[0], "x"]"#, "[-0.0]", "[1e-400]"),
        (r#""minimum": 1e400"#, "10e399", "9e399"),
        (r#""minimum": 1"#, "1.0", "1e-1"),
        (r#""exclusiveMinimum": 0"#, "1e-400", "-0"),
        (r#""maximum": -1.5"#, "-1.50", "-1.49"),
        (r#""multipleOf": 0.1"#, "1e400", "0.11"),
        (r#""multipleOf": 3"#, "123456789012345678901234567890", "1e999999999999"),
        (
            r#""multipleOf": 12345678901234567890123"#,
            "24691357802469135780246",
            "24691357802469135780247",
        ),
        (
            r#""uniqueItems": true"#,
            r#"["\ud83d", "\ud83e", 1, 1.1]"#,
            r#"[{"a":1,"b":2}, {"b":2.0,"a":1}]"#,
        ),
        (r#""minItems": 1e400"#, "null", "[]"),
    ] {
        assert_eq!(refusal(keywords, passes), None, "{keywords}");
        assert!(
            refusal(keywords, fails).is_some_and(|message| message.starts_with("value 0")),
            "{keywords}"
        );
    }
}
