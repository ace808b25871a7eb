//! JSON without a schema, and JSON that drifts.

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
        assert!(
            !scratch.run(&["export", "v.jsonl", "v.db"]).said.contains("did not fit")
                && scratch.path("v.db").exists()
        );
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
        let listed =
            inferred["properties"][name]["properties"].as_object().map_or(0, |it| it.len());
        assert!(
            inferred["properties"][name]["additionalProperties"].is_object()
                && listed == usize::from(name == "words"),
            "{name}"
        );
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
    assert!(ran.status == 0 && ran.said.contains("2 values did not fit"), "{ran:?}");
    assert!(scratch.out(&["verify", "v.mtsv"]).contains("2 values did not fit"));
    assert_eq!(
        scratch.out(&["--filter=v", "--places=0", "v.mtsv"]),
        "\x0cv\n_input value\tid\n0\t1\n1\t2.5\n"
    );
    assert_eq!(scratch.out(&["rebuild", "v.mtsv", "v"]), [first, later].concat());
    assert_eq!(scratch.out(&["schema", "v.jsonl"]), scratch.out(&["schema", "v.mtsv"]));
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
        assert!(
            ran.status == 1
                && ["v.jsonl:2", "skipped 1 line", "1 value did not fit"]
                    .iter()
                    .all(|it| ran.said.contains(it)),
            "{ran:?}"
        );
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
    assert_eq!(
        (scratch.read("out/stdin.csv").as_str(), scratch.files("tmp").len()),
        ("_input value,id\n0,1\n1,2\n", 0)
    );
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
    assert!(ran.said.contains("d.json:3") && ran.out.ends_with("0\t1\n1\t3\n"), "{ran:?}");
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
        inferred["properties"].as_object().unwrap().values().all(|it| it["properties"].is_null()),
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
