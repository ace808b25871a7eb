//! Input that takes a naive converter forever or overflows its stack.

use living_memory::{Error, ErrorKind, Tables, convert};
use serde_json::{Map, Value, json};

fn run(schema: &Value, values: &[String]) -> Result<Tables, Error> {
    convert(values, schema.to_string().as_bytes(), 0)
}

fn counts(tables: &Tables) -> Vec<(&str, usize)> {
    tables.sheets().iter().map(|sheet| (sheet.name(), sheet.records().count())).collect()
}

fn assert_limit(result: Result<Tables, Error>, name: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.to_string().contains(name), "{error}");
}

/// A schema whose root is the first of `count` definitions, each made from a `$ref` to the next.
fn chain(count: usize, link: impl Fn(Value) -> Value) -> Value {
    let to = |at: usize| json!({"$ref": format!("#/definitions/{at}")});
    let mut definitions: Map<_, _> =
        (0..count).map(|at| (at.to_string(), link(to(at + 1)))).collect();
    definitions.insert(count.to_string(), json!({"type": "object"}));
    json!({"title": "t", "$ref": "#/definitions/0", "definitions": definitions})
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn levels_that_each_refer_twice_to_the_next() {
    let empty = ["{}".to_owned()];
    assert_limit(run(&chain(30, |next| json!({"allOf": [next, next]})), &empty), "100,000");
    let with_column = |next| json!({"type": "object", "properties": {"a": {"type": "object"}}, "anyOf": [next, next]});
    assert_limit(run(&chain(30, with_column), &empty), "100,000");
    let mut of_scalars = chain(30, |next| json!({"allOf": [next, next]}));
    of_scalars["definitions"]["30"] = json!({"type": "number"});
    assert_eq!(counts(&run(&of_scalars, &["1".into()]).unwrap()), [("_instances", 1)]);
    assert_eq!(run(&of_scalars, &empty).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn many_properties_that_each_merge_the_root() {
    let properties: Map<_, _> =
        (0..40).map(|at| (format!("p{at}"), json!({"allOf": [{"$ref": "#"}]}))).collect();
    let schema = json!({"title": "t", "type": "object", "properties": properties});
    let tables = run(&schema, &[r#"{"p3": {"p4": {}}}"#.into()]).unwrap();
    assert_eq!(counts(&tables), [("t", 1), ("_instances", 2)]);
}

#[test]
fn a_long_chain_of_kinds() {
    let schema = chain(3000, |next| json!({"type": "object", "properties": {"next": next}}));
    assert_eq!(run(&schema, &[nested(r#"{"next":"#, "{}", "}", 5)]).unwrap().sheets().len(), 6);
    assert_limit(run(&chain(3000, |next| json!({"allOf": [next]})), &[]), "1,000");
}

#[test]
fn a_recursive_one_of() {
    let branch = |last| json!({"type": "object", "properties": {"a": {"$ref": "#/definitions/n"}, "z": last}});
    let node = json!({"oneOf": [branch(json!({"minimum": 1})), branch(json!({"maximum": 0})), {"type": "null"}]});
    let schema = json!({"title": "t", "type": "array", "items": {"$ref": "#/definitions/n"}, "definitions": {"n": node}});
    let value = |innermost| format!("[{}]", nested(r#"{"a":"#, innermost, r#","z":0}"#, 60));
    let tables = run(&schema, &[value("null")]).unwrap();
    assert_eq!(
        counts(&tables),
        [("t", 1), ("n.oneOf.1", 60), ("n.oneOf.2", 1), ("_instances", 60)]
    );
    assert_eq!(run(&schema, &[value("1")]).unwrap_err().pointer().as_str(), "/0");
}

#[test]
fn twenty_thousand_required_properties() {
    let names: Vec<_> = (0..20_000).map(|at| format!("property_{at}")).collect();
    let all =
        |each: Value| names.iter().map(|name| (name.clone(), each.clone())).collect::<Value>();
    let schema = json!({"title": "t", "type": "object", "required": names, "properties": all(json!({"type": "number"}))});
    let mut value = all(json!(1));
    assert_eq!(run(&schema, &[value.to_string()]).unwrap().sheets()[0].header().len(), 20_001);
    value["property_9999"] = json!("last in order");
    assert_eq!(
        run(&schema, &[value.to_string()]).unwrap_err().pointer().as_str(),
        "/property_9999"
    );
}

#[test]
fn unique_items_on_many_objects() {
    let schema = json!({"title": "t", "uniqueItems": true});
    let objects: String = (0..100_000).map(|at| format!(r#"{{"n":{at}}},"#)).collect();
    assert!(run(&schema, &[format!("[{objects}0]")]).is_ok());
    assert_eq!(
        run(&schema, &[format!(r#"[{objects}{{"n":5e4}}]"#)]).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn patterns_that_explode() {
    let value = [format!("\"{}!\"", "a".repeat(60))];
    let linear = run(&json!({"title": "t", "pattern": "^(a+)+$"}), &value);
    assert_eq!(linear.unwrap_err().kind(), ErrorKind::Invalid);
    assert_limit(run(&json!({"title": "t", "pattern": r"^(a+)+\1$"}), &value), "backtracking");
}

#[test]
fn two_million_line_feeds() {
    let tables =
        run(&json!({"title": "t"}), &[format!("\"{}\"", r"\n".repeat(2_000_000))]).unwrap();
    assert_eq!(counts(&tables), [("_instances", 1), ("_runs", 2_000_001)]);
}

#[test]
fn nesting_up_to_the_limit_converts_on_any_thread() {
    let schema = json!({"title": "t", "type": "array", "uniqueItems": true, "items": {"anyOf": [{"allOf": [{"$ref": "#"}]}, {"$ref": "#"}]}});
    let deep = nested("[", "", "]", 1000);
    let small_stack = std::thread::Builder::new().stack_size(512 << 10);
    let test = move || {
        assert_eq!(counts(&run(&schema, std::slice::from_ref(&deep)).unwrap())[0], ("t", 1));
        let recursive = json!({"title": "t", "type": "array", "items": {"$ref": "#"}});
        assert_eq!(counts(&run(&recursive, &vec![deep; 300]).unwrap()), [("t", 300_000)]);
        let error = run(&recursive, &[nested("[", "1", "]", 1000)]).unwrap_err();
        assert_eq!(error.pointer().as_str(), "/0".repeat(1000));
        assert_limit(run(&schema, &[nested("[", "", "]", 1_000_000)]), "1,000");

        let deep_schema = nested(r#"{"title":"t","type":"array","items":"#, "{}", "}", 999);
        let tables = convert([nested("[", "", "]", 999)], deep_schema.as_bytes(), 0).unwrap();
        assert_eq!(tables.sheets().len(), 999);
        let error = convert([nested("[", "1", "]", 998)], deep_schema.as_bytes(), 0).unwrap_err();
        assert_eq!(error.pointer().as_str(), "/0".repeat(998));
    };
    small_stack.spawn(test).unwrap().join().unwrap();
}
