//! A schema is read by the draft that it names.

use living_memory::{Error, ErrorKind, Tables, convert, sheets};
use serde_json::{Value, json};

const DRAFT_04: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_06: &str = "http://json-schema.org/draft-06/schema#";
const DRAFT_07: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";
const NO_DRAFT: &str = "";

fn text(draft: &str, schema: &Value) -> Vec<u8> {
    let mut schema = schema.clone();
    schema["title"] = json!("t");
    if draft != NO_DRAFT {
        schema["$schema"] = json!(draft);
    }
    schema.to_string().into_bytes()
}

fn run(draft: &str, schema: &Value, value: &str) -> Result<Tables, Error> {
    convert([value], &text(draft, schema), 0)
}

#[track_caller]
fn is_valid(draft: &str, schema: &Value, value: &str) -> bool {
    let Err(error) = run(draft, schema, value) else { return true };
    assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    false
}

#[track_caller]
fn sheet_names(draft: &str, schema: &Value, value: &str) -> Vec<String> {
    let tables = run(draft, schema, value).unwrap();
    tables.sheets().iter().map(|sheet| sheet.name().to_owned()).collect()
}

#[test]
fn a_keyword_applies_from_the_draft_that_brought_it() {
    let drafts = [DRAFT_04, DRAFT_06, DRAFT_07, DRAFT_2019, DRAFT_2020];
    for (since, schema, value) in [
        (0, json!({"dependencies": {"a": ["b"]}}), r#"{"a":1}"#),
        (0, json!({"items": [{}], "additionalItems": false}), "[1,2]"),
        (1, json!({"const": 1}), "2"),
        (1, json!({"contains": {"type": "null"}}), "[1]"),
        (2, json!({"if": {}, "then": {"type": "null"}}), "1"),
        (3, json!({"dependentRequired": {"a": ["b"]}}), r#"{"a":1}"#),
        (3, json!({"unevaluatedProperties": false}), r#"{"a":1}"#),
        (3, json!({"$ref": "#/$defs/any", "maximum": 0, "$defs": {"any": {}}}), "1"),
        (4, json!({"prefixItems": [{"type": "null"}]}), "[1]"),
    ] {
        for (position, draft) in drafts.into_iter().enumerate() {
            assert_eq!(is_valid(draft, &schema, value), position < since, "{draft}: {schema}");
        }
    }
}

#[test]
fn draft_04_has_its_own_bounds_and_integers() {
    let bounds =
        json!({"minimum": 0, "exclusiveMinimum": true, "maximum": 9, "exclusiveMaximum": false});
    let message = run(DRAFT_04, &bounds, "0").unwrap_err().to_string();
    assert!(message.contains("expected more than 0"), "{message}");
    assert!(is_valid(DRAFT_04, &bounds, "1e-400"));
    assert!(is_valid(DRAFT_04, &bounds, "9"));
    assert_eq!(run(DRAFT_07, &bounds, "1").unwrap_err().kind(), ErrorKind::Schema);
    assert!(!is_valid(DRAFT_04, &json!({"type": "integer"}), "1.0"));
    assert!(is_valid(DRAFT_06, &json!({"type": "integer"}), "1.0"));
}

#[test]
fn a_draft_04_schema_that_relies_on_const_still_takes_its_values() {
    let schema = json!({"oneOf": [{"const": "wide"}, {"const": "tall"}]});
    assert!(is_valid(DRAFT_04, &schema, r#""tall""#));
    assert!(!is_valid(DRAFT_04, &schema, r#""round""#));
}

#[test]
fn without_a_draft_only_a_later_keyword_makes_it_2020() {
    // The bound beside the `$ref` applies in 2020-12 alone.
    let is_2020 = |mut schema: Value| {
        schema["$ref"] = json!("#/components/start");
        schema["components"]["any"] = json!({});
        schema["components"]["start"]["allOf"] =
            json!([{"$ref": "#/components/any", "maximum": 0}]);
        !is_valid(NO_DRAFT, &schema, "1")
    };
    assert!(!is_2020(json!({"$defs": {"a": {}}})));
    assert!(!is_2020(json!({"properties": {"prefixItems": {}}, "default": {"minContains": 1}})));
    assert!(is_2020(json!({"$defs": {"a": {"prefixItems": [{}]}}})));
    assert!(is_2020(json!({"components": {"start": {"minContains": 1}}})));
    for (keyword, value) in [
        ("dependentRequired", json!({})),
        ("dependentSchemas", json!({})),
        ("maxContains", json!(1)),
        ("unevaluatedItems", json!(true)),
        ("unevaluatedProperties", json!(true)),
    ] {
        assert!(is_2020(json!({keyword: value})), "{keyword}");
    }
}

#[test]
fn a_draft_that_is_not_known_is_refused_by_name() {
    for draft in ["http://json-schema.org/draft-03/schema#", "https://example.com/2020-12/ours"] {
        let error = run(draft, &json!({"divisibleBy": 2}), "1").unwrap_err();
        assert_eq!(error.pointer().as_str(), "/$schema");
        assert!(error.to_string().contains(draft), "{error}");
    }
    assert!(is_valid("http://json-schema.org/draft-03/schema#", &json!({"minimum": 1}), "2"));
    assert!(!is_valid("http://json-schema.org/schema#", &json!({"const": 1}), "2"));
}

#[test]
fn an_id_rebases_the_references_inside_it() {
    let inner = json!({"$id": "parts/inner.json", "items": {"$ref": "#/definitions/leaf"},
        "definitions": {"leaf": {"type": "string"}}});
    let schema = json!({"$id": "https://example.com/outer.json",
        "properties": {"a": {"$ref": "parts/inner.json"}, "b": {"$ref": "#number"}},
        "definitions": {"inner": inner, "leaf": {"$id": "#number", "type": "number"}}});
    assert!(is_valid(DRAFT_07, &schema, r#"{"a":["x"],"b":1}"#));
    assert!(!is_valid(DRAFT_07, &schema, r#"{"a":[1]}"#));
    assert!(!is_valid(DRAFT_07, &schema, r#"{"b":"x"}"#));

    let label = json!({"items": {"$id": "a label", "items": {"$ref": "#/definitions/leaf"}},
        "definitions": {"leaf": {"type": "null"}}});
    assert!(!is_valid(DRAFT_07, &label, "[[1]]"));
}

#[test]
fn a_part_with_an_id_may_name_its_own_draft() {
    let part =
        json!({"id": "old.json", "$schema": DRAFT_04, "minimum": 0, "exclusiveMinimum": true});
    let schema = json!({"prefixItems": [{"$ref": "old.json"}], "$defs": {"old": part}});
    assert!(is_valid(DRAFT_2020, &schema, "[1,0]"));
    assert!(!is_valid(DRAFT_2020, &schema, "[0]"));
}

#[test]
fn a_dynamic_reference_is_followed_unless_the_way_matters() {
    let tree =
        json!({"$dynamicAnchor": "node", "type": "array", "items": {"$dynamicRef": "#node"}});
    assert!(is_valid(DRAFT_2020, &tree, "[[]]"));
    assert!(!is_valid(DRAFT_2020, &tree, "[[1]]"));
    let part =
        |id: &str| json!({"$id": id, "$dynamicAnchor": "node", "items": {"$dynamicRef": "#node"}});
    let error = run(DRAFT_2020, &json!({"anyOf": [part("a"), part("b")]}), "1").unwrap_err();
    assert!(error.pointer().as_str().ends_with("/items/$dynamicRef"), "{error}");
}

#[test]
fn a_circle_through_a_later_keyword_is_refused() {
    for schema in [
        json!({"dependentSchemas": {"a": {"$ref": "#"}}}),
        json!({"$ref": "#/$defs/any", "allOf": [{"$ref": "#"}], "$defs": {"any": {}}}),
        json!({"$dynamicRef": "#"}),
    ] {
        let error = run(DRAFT_2020, &schema, "1").unwrap_err();
        assert!(error.to_string().contains("comes back to itself"), "{error}");
    }
}

#[test]
fn an_element_of_the_prefix_is_loose_unless_it_fits_items() {
    let schema = json!({"type": "array", "prefixItems": [{}], "items": {"type": "string"}});
    assert_eq!(sheet_names(DRAFT_2020, &schema, r#"["a","b"]"#), ["t", "t.items"]);
    assert_eq!(sheet_names(DRAFT_2020, &schema, r#"[{},"b"]"#), ["t", "t.items", "_instances"]);
    assert_eq!(run(DRAFT_2020, &schema, "[1,2]").unwrap_err().pointer().as_str(), "/1");
    // `_runs` keeps the place that it has in draft-07.
    let all = sheets(&text(DRAFT_2020, &schema)).unwrap();
    let names: Vec<_> = all.iter().map(|sheet| sheet.name()).collect();
    assert_eq!(names, ["t", "t.items", "_runs", "_instances"]);
}

#[test]
fn branches_are_those_of_draft_07_unless_it_would_refuse_the_value() {
    let closed = |title: &str| json!({"title": title, "type": "object", "properties": {title: {}}, "unevaluatedProperties": false});
    let list_of =
        |keyword: &str| json!({"type": "array", "items": {keyword: [closed("a"), closed("b")]}});
    let value = r#"[{"b":1}]"#;
    assert_eq!(
        run(DRAFT_2020, &list_of("anyOf"), value).unwrap(),
        run(DRAFT_07, &list_of("anyOf"), value).unwrap()
    );
    assert!(!is_valid(DRAFT_07, &list_of("oneOf"), value));
    assert_eq!(sheet_names(DRAFT_2020, &list_of("oneOf"), value)[1], "t.items.oneOf.b");
}

#[test]
fn a_branch_that_the_draft_ignores_collects_only_what_fits_it() {
    let then =
        json!({"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}});
    let schema = json!({"type": "object", "if": {}, "then": then});
    assert_eq!(sheet_names(DRAFT_06, &schema, r#"{"a":"x"}"#), ["t", "t.then"]);
    assert_eq!(sheet_names(DRAFT_06, &schema, r#"{"a":[1]}"#), ["t", "_instances"]);
}

#[test]
fn an_annotation_of_the_wrong_type_refuses_nothing() {
    let annotations = [
        "title",
        "description",
        "$comment",
        "examples",
        "readOnly",
        "writeOnly",
        "deprecated",
        "format",
        "contentMediaType",
        "contentEncoding",
        "$id",
        "$schema",
    ];
    for annotation in annotations {
        for wrong in [Value::Null, json!({"type": 1})] {
            let schema = json!({"type": "array", "items": {"$ref": "#/$defs/kind"}, "$defs": {"kind": {"type": "null", annotation: wrong}}});
            for draft in [DRAFT_04, DRAFT_07, DRAFT_2020] {
                assert_eq!(sheet_names(draft, &schema, "[null]"), ["t", "kind"], "{schema}");
            }
        }
    }
}

#[test]
fn a_keyword_of_the_wrong_form_is_refused() {
    for (keyword, wrong) in [
        ("type", json!(["null", "null"])),
        ("type", json!([])),
        ("required", json!(["a", 1])),
        ("allOf", json!([])),
        ("items", json!([1])),
        ("properties", json!({"a": []})),
        ("dependencies", json!({"a": "b"})),
        ("multipleOf", json!(0)),
        ("maxItems", json!(1.5)),
        ("minimum", json!("1")),
        ("uniqueItems", json!(1)),
        ("enum", json!({})),
        ("$ref", json!(1)),
        ("prefixItems", json!({})),
        ("dependentRequired", json!({"a": {}})),
        ("unevaluatedItems", json!([])),
    ] {
        let error = run(DRAFT_2020, &json!({keyword: wrong}), "1").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Schema, "{error}");
        assert!(error.pointer().as_str().starts_with(&format!("/{keyword}")), "{error}");
    }
}
