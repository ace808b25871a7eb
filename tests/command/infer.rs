//! JSON without a schema, and JSON that drifts.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::random;
use crate::scratch::Scratch;

fn schema(scratch: &Scratch, values: &[String]) -> Value {
    serde_json::from_str(
        &scratch.write("v.jsonl", values.join("\n") + "\n").out(&["schema", "v.jsonl"]),
    )
    .unwrap()
}

#[test]
fn random_values_fit_their_schema_in_any_order_and_come_back() {
    for seed in 0..25 {
        let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(seed));
        let make = if seed % 3 == 0 { random::value } else { random::object };
        let mut values: Vec<_> = (0..rng.usize(1..30)).map(|_| make(&mut rng, 4)).collect();
        let inferred = schema(&scratch, &values);
        rng.shuffle(&mut values);
        assert_eq!(schema(&scratch, &values), inferred, "seed {seed}");
        living_memory::convert(&values, inferred.to_string().as_bytes(), 0).unwrap();
        assert!(!scratch.run(&["v.jsonl"]).said.contains("did not fit"));
        assert_eq!(
            random::sorted(&scratch.out(&["rebuild", "v.mtsv", "v"])),
            random::sorted(&values.join("\n"))
        );
        let exported = scratch.run(&["export", "v.jsonl", "v.db"]);
        assert_eq!(exported.status, 0, "seed {seed}: {exported:?}");
        assert!(!exported.said.contains("did not fit"), "seed {seed}: {exported:?}");
    }
}

#[test]
fn names_that_are_data_make_a_map_in_any_order() {
    let scratch = Scratch::new();
    let padding = "x".repeat(100);
    let value = |n: usize| {
        let word = (0..4)
            .map(|at| char::from(b'a' + (n / 26usize.pow(at) % 26) as u8))
            .collect::<String>();
        let (ids, days, users) = (
            format!("{}", 1000 + n),
            format!("2026-01-{:02}", n % 9 + 1),
            format!("user_{}", n % 30),
        );
        json!({"ids": {ids: {"a": n}}, "days": {days: 1}, "users": {users: {"age": 3}}, "words": {word: 1, "total": 2}, "address1": padding, "address2": ""})
    };
    let mut values: Vec<_> = (0..6000).map(|n| value(n).to_string()).collect();
    let inferred = schema(&scratch, &values);
    for name in ["ids", "days", "users", "words"] {
        assert!(inferred["properties"][name]["additionalProperties"].is_object(), "{name}");
        assert_eq!(inferred["properties"][name]["properties"], Value::Null, "{name}");
    }
    assert_eq!(inferred["required"].as_array().unwrap().len(), 6);
    fastrand::Rng::with_seed(1).shuffle(&mut values);
    assert_eq!(schema(&scratch, &values), inferred);
}

#[test]
fn values_too_deep_or_too_wide_for_a_schema_are_still_stored() {
    fn tree(depth: usize) -> String {
        if depth == 0 { "1".into() } else { format!(r#"{{"l":{0},"r":{0}}}"#, tree(depth - 1)) }
    }
    for value in [format!("{}1{}", r#"{"a":["#.repeat(490), "]}".repeat(490)), tree(15)] {
        let scratch = Scratch::new();
        scratch.write("v.jsonl", format!("{value}\n")).out(&["v.jsonl"]);
        assert!(scratch.out(&["rebuild", "v.mtsv", "v"]).trim_end() == value);
    }
}

#[test]
fn a_value_that_drifts_is_kept_loose_and_gets_a_row_in_an_export() {
    let scratch = Scratch::new();
    let (first, later) = ("{\"id\":1}\n{\"id\":2.5}\n", "{\"id\":\"three\",\"tags\":[1]}\n[4]\n");
    scratch.write("v.jsonl", &first[..9]).out(&["v.jsonl"]);
    assert_eq!(scratch.write("v.jsonl", first).run(&["v.jsonl"]).said, "");
    let ran = scratch.append("v.jsonl", later).run(&["--quiet", "v.jsonl"]);
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(ran.said.contains("2 values did not fit"), "{ran:?}");
    assert!(scratch.out(&["verify", "v.mtsv"]).contains("2 values did not fit"));
    assert_eq!(
        scratch.out(&["--filter=v", "--places=0", "v.mtsv"]),
        "\x0cv\n_input value\tid\n0\t1\n1\t2.5\n"
    );
    assert_eq!(scratch.out(&["rebuild", "v.mtsv", "v"]), [first, later].concat());
    // The bank's schema is still that of the first value, and so is the one for the file beside it.
    for input in ["v.mtsv", "v.jsonl"] {
        let held: Value = serde_json::from_str(&scratch.out(&["schema", input])).unwrap();
        assert_eq!(held["type"], "object", "{input}");
        assert_eq!(held["properties"], json!({"id": {"type": "number"}}), "{input}");
    }
    scratch.out(&["export", "v.mtsv", "out", "--to=csv"]);
    assert_eq!(scratch.read("out/v.csv"), "_input,_input value,id\nv,0,1\nv,1,2.5\nv,2,three\n");
}

#[test]
fn keep_going_skips_and_names_what_is_not_json() {
    let scratch = Scratch::new();
    scratch.write("v.jsonl", "{\"id\":1}\n{oops\n{\"id\":\"x\"}\n");
    for args in [
        &["v.jsonl"][..],
        &["v.jsonl", "-"],
        &["export", "v.jsonl", "v.db"],
        &["schema", "v.jsonl"],
    ] {
        scratch.run(args).refused("v.jsonl:2");
        assert_eq!(scratch.files("").len(), 1);
    }
    scratch.write("v.schema.json", r#"{"properties": {"id": {"type": "integer"}}}"#);
    for args in [&["v.jsonl"][..], &["v.jsonl", "-"], &["export", "v.jsonl", "v.db"]] {
        let ran = scratch.run(&[args, &["--keep-going"]].concat());
        assert_eq!(ran.status, 1, "{ran:?}");
        for words in ["v.jsonl:2", "skipped 1 line", "1 value did not fit"] {
            assert!(ran.said.contains(words), "{words}: {ran:?}");
        }
    }
    scratch.append("v.jsonl", "{\"id\":3}\n").out(&["v.jsonl"]);
    assert_eq!(
        scratch.out(&["rebuild", "v.mtsv", "v"]),
        "{\"id\":1}\n{\"id\":\"x\"}\n{\"id\":3}\n"
    );
}

#[test]
fn standard_input_needs_no_schema_either() {
    let (scratch, values) = (Scratch::new(), "{\"id\":1}\n{\"id\":2}\n");
    assert_eq!(scratch.feed(&["-", "-"], values).out, "\x0cstdin\n_input value\tid\n0\t1\n1\t2\n");
    scratch.feed(&["--as=v", "-", "bank"], values);
    assert_eq!(scratch.feed(&["--as=v", "-", "bank"], "true\n").status, 0);
    assert_eq!(scratch.out(&["rebuild", "bank", "v"]), format!("{values}true\n"));
    assert_eq!(scratch.feed(&["export", "-", "out", "--to=csv"], values).status, 0);
    assert_eq!(scratch.read("out/stdin.csv"), "_input value,id\n0,1\n1,2\n");
    assert_eq!(scratch.files("tmp").len(), 0);
}

#[test]
fn keep_going_never_takes_a_piece_of_a_broken_text_for_a_value() {
    let scratch = Scratch::new();
    for (name, text) in [
        ("a.json", "{\"a\":0,\n{\"a\":1}\n"),
        ("b.json", "{\"a\":1}\nERROR 500 \"x\"\n"),
        ("c.jsonl", "{\n\"l\": [\n2\n]}\n"),
    ] {
        scratch.write(name, text).run(&["--keep-going", name, "bank"]).refused("--from=");
    }
    assert!(!scratch.path("bank").exists());
    let ran = scratch.write("d.json", "[\n{\"a\":1},\n{\"a\":NaN},\n{\"a\":3}\n]").run(&[
        "--keep-going",
        "d.json",
        "-",
    ]);
    assert!(ran.said.contains("d.json:3"), "{ran:?}");
    assert!(ran.out.ends_with("0\t1\n1\t3\n"), "{ran:?}");
}

#[test]
fn maps_are_found_in_one_document_and_fields_outlast_an_odd_one() {
    let scratch = Scratch::new();
    let map = |count: usize, entry: &dyn Fn(usize) -> (String, Value)| {
        (0..count).map(entry).collect::<Value>()
    };
    let name = |n: usize| {
        format!("{}{}", char::from(b'a' + n as u8 / 26), char::from(b'a' + n as u8 % 26))
    };
    let document = json!({
        "stock": map(300, &|n| (format!("SKU-{n}"), json!(1))),
        "friends": map(30, &|n| (format!("user_{n}"), if n == 7 { Value::Null } else { json!(["a"]) })),
        "people": map(20, &|n| (name(n), json!({"age": n}))),
        "packages": map(120, &|n| (name(n), json!({name(n % 40): 1}))),
    });
    let inferred = schema(&scratch, &[document.to_string()]);
    assert!(
        inferred["properties"]
            .as_object()
            .unwrap()
            .values()
            .all(|place| place["properties"].is_null()),
        "{inferred}"
    );

    let mut values = vec![json!({"id": 1, "email": "e"}).to_string(); 5];
    values.push(map(5000, &|n| (n.to_string(), json!(1))).to_string());
    assert_eq!(schema(&scratch, &values)["properties"].as_object().unwrap().len(), 2);
    crate::scratch::finish(&mut scratch.shell(r#""$0" schema v.jsonl > v.schema.json"#), "");
    assert_eq!(
        serde_json::from_str::<Value>(&scratch.read("v.schema.json")).unwrap()["title"],
        "v"
    );
}

/// A name of three letters, a different one for each `number`.
fn word(number: usize) -> String {
    [676, 26, 1].map(|unit| char::from(b'a' + (number / unit % 26) as u8)).iter().collect()
}

#[test]
fn the_commonest_keys_of_a_map_stay_in_its_table() {
    let scratch = Scratch::new();
    let values: Vec<_> = (0..300)
        .map(|number| {
            let mut tags = json!({word(number): 1, "always": 1, "source": "web"});
            let mut replies = json!({(100 + number).to_string(): 1, "total": 1});
            if number % 2 == 0 {
                tags["often"] = json!(1);
                replies["other"] = json!(1);
            }
            json!({"tags": tags, "replies": replies}).to_string()
        })
        .collect();
    scratch.write("v.jsonl", values.join("\n")).out(&["export", "v.jsonl", "out", "--to=csv"]);
    let rows = |table: &str, key: &str| {
        scratch
            .read(format!("out/v.{table}.additionalProperties.csv"))
            .matches(&format!("/{table}/{key},"))
            .count()
    };
    assert_eq!(rows("tags", "always"), 300);
    assert_eq!(rows("tags", "often"), 150);
    assert_eq!(rows("replies", "other"), 150);
    // What is of another type than the entries, or is always there beside ids, is a field.
    assert_eq!(
        scratch.read("out/v.csv").lines().next(),
        Some("_input value,replies.total,tags.source")
    );
}

#[test]
fn a_log_with_many_rare_fields_keeps_its_common_ones() {
    let values: Vec<_> = (0..300)
        .map(|number| {
            let mut line = json!({"time": number, "message": "m", word(number): "x"});
            if number % 2 == 0 {
                line["user"] = json!("u");
            }
            line.to_string()
        })
        .collect();
    let inferred = schema(&Scratch::new(), &values);
    let fields: Vec<_> = inferred["properties"].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["message", "time", "user"]);
}

/// What converting, exporting and storing `file` give, each under a name.
fn results_of(scratch: &Scratch, file: &str) -> BTreeMap<String, String> {
    let mut results = BTreeMap::new();
    for args in [
        &[file, "-"][..],
        &["schema", file],
        &["export", file, "out/file", "--to=csv"],
        &[file, "bank"],
        &["--filter=v", "bank"],
        &["rebuild", "bank", "v"],
        &["export", "bank", "out/bank", "--to=csv"],
    ] {
        std::fs::create_dir_all(scratch.path("out")).unwrap();
        let ran = scratch.run(args);
        assert_eq!(ran.status, 0, "{args:?}: {}", ran.said);
        results.insert(args.join(" "), ran.out + &ran.said);
    }
    for (path, contents) in scratch.files("out") {
        if path.extension().is_some_and(|extension| extension == "csv") {
            results.insert(path.display().to_string(), String::from_utf8(contents).unwrap());
        }
    }
    results
}

#[track_caller]
fn assert_saving_changes_nothing(file: &str, text: &str) {
    let without = Scratch::new();
    let expected = results_of(without.write(file, text), file);
    let with = Scratch::new();
    let printed = with.write(file, text).out(&["schema", file]);
    let found = results_of(with.write("v.schema.json", printed), file);
    for (name, result) in &expected {
        assert_eq!(found.get(name), Some(result), "{name} of {text}");
    }
    assert_eq!(found.len(), expected.len(), "{text}");
}

#[test]
fn saving_the_printed_schema_changes_nothing() {
    assert_saving_changes_nothing("v.json", "[[1,2],[3,4]]");
    assert_saving_changes_nothing("v.jsonl", "{\"a\":1}\n{\"a\":{\"b\":2}}\n{\"a\":[\"c\"]}\n");
    assert_saving_changes_nothing("v.jsonl", "{\"optional\":1,\"id\":1}\n{\"id\":2}\n");
    for seed in 0..30 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let values: Vec<_> = (0..rng.usize(1..12))
            .map(|_| match seed % 3 {
                0 => random::value(&mut rng, 3),
                1 => random::object(&mut rng, 3),
                _ => format!("[{}]", random::value(&mut rng, 2)),
            })
            .collect();
        if seed % 2 == 0 {
            assert_saving_changes_nothing("v.jsonl", &(values.join("\n") + "\n"));
        } else {
            assert_saving_changes_nothing("v.json", &format!("[{}]", values.join(",\n")));
        }
    }
}

#[test]
fn saving_a_banks_own_inferred_schema_still_lets_values_drift() {
    let scratch = Scratch::new();
    scratch.write("v.jsonl", "{\"id\":1}\n").out(&["v.jsonl"]);
    scratch.append("v.jsonl", "{\"id\":\"two\"}\n");
    let sheets = scratch.out(&["v.jsonl", "-"]);
    scratch.write("v.schema.json", scratch.out(&["schema", "v.jsonl"]));
    assert_eq!(scratch.out(&["v.jsonl", "-"]), sheets);
    scratch.out(&["export", "v.jsonl", "out", "--to=csv"]);
    assert_eq!(scratch.read("out/v.csv"), "_input value,id\n0,1\n1,two\n");
    // Naming it asks for it to be enforced.
    scratch.run(&["--schema=v.schema.json", "v.jsonl"]).refused(r#""/id": type"#);
    assert!(scratch.run(&["v.jsonl"]).said.contains("1 value did not fit"));
    assert_eq!(scratch.out(&["rebuild", "v.mtsv", "v"]), scratch.read("v.jsonl"));
}

#[test]
fn a_saved_schema_that_was_changed_is_obeyed() {
    let scratch = Scratch::new();
    let mut saved = schema(&scratch, &[r#"{"a":1}"#.into(), r#"{"a":[2]}"#.into()]);
    saved["properties"]["a"]["anyOf"][1]["minimum"] = json!(5);
    scratch.write("v.schema.json", saved.to_string());
    scratch.run(&["v.jsonl", "-"]).refused("minimum");
    scratch.run(&["export", "v.jsonl", "v.db"]).refused("minimum");
}
