use std::fs;
use std::path::Path;

use living_memory::{ErrorKind, convert};
use serde_json::{Value, json};

#[test]
fn every_case_gives_its_tables_or_its_refusal() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance");
    let mut count = 0;
    for entry in fs::read_dir(&folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".schema.json") else { continue };
        let read = |extension: &str| fs::read(folder.join(format!("{name}.{extension}"))).ok();
        let text = |extension: &str| read(extension).map(|bytes| String::from_utf8(bytes).unwrap());
        let lines = read("jsonl").unwrap();
        let values = lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        match convert(values, &read("schema.json").unwrap(), 0) {
            Ok(tables) => {
                assert_eq!(Some(tables.to_string()), text("mtsv"), "{name}");
                let lost: String =
                    tables.not_carried().iter().map(|pointer| format!("{pointer}\n")).collect();
                assert_eq!(lost, text("not-carried").unwrap_or_default(), "{name}");
            }
            Err(error) => {
                let kind = match error.kind() {
                    ErrorKind::NotJson => "not-json",
                    ErrorKind::RepeatedName => "repeated-name",
                    ErrorKind::Invalid => "invalid",
                    ErrorKind::Schema => "schema",
                    ErrorKind::Limit => "limit",
                    other => panic!("{other:?}"),
                };
                let found = json!({"kind": kind, "position": error.position(), "pointer": error.pointer().as_str()});
                let expected =
                    text("error").map(|text| serde_json::from_str::<Value>(&text).unwrap());
                assert_eq!(Some(found), expected, "{name}: {error}");
            }
        }
        count += 1;
    }
    assert!(count > 60, "only {count} cases were found");
}
