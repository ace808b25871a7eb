use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::random::{self, sorted};
use crate::scratch::{Scratch, finish};

pub const SCHEMA: &str = r#"{"title": "t", "type": "object", "required": ["n"], "properties": {
    "n": {"type": "number"}, "tags": {"type": "array", "items": {"type": "string"}}}}"#;
pub const TWO: &str = "{\"n\":1.50,\"tags\":[\"a\\r\\nb\"]}\n{\"n\":2,\"tags\":[]}\n";

/// `t.jsonl` with two values, stored in `t.mtsv`.
pub fn stored() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.schema.json", SCHEMA).write("t.jsonl", TWO).out(&["t.jsonl"]);
    scratch
}

fn held(scratch: &Scratch) -> String {
    scratch.out(&["rebuild", "t.mtsv", "t"])
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn only_what_is_new_is_stored_and_privately() {
    let scratch = stored();
    let before = scratch.files("t.mtsv");
    let stamp = || scratch.path("t.mtsv/t/.commit").metadata().unwrap().modified().unwrap();
    let was = stamp();
    scratch.write("t.jsonl", TWO).out(&["t.jsonl"]);
    assert_eq!(scratch.files("t.mtsv"), before);
    assert_eq!(stamp(), was);
    for path in before.keys().map(|path| path.as_path()).chain([Path::new("t.mtsv/t")]) {
        assert_eq!(
            scratch.path(path).metadata().unwrap().permissions().mode() & 0o77,
            0,
            "{path:?}"
        );
    }
    scratch.append("t.jsonl", "{\"n\":3}\n").out(&["t.jsonl"]);
    assert_eq!(scratch.read("t.mtsv/t/0 t.mtsv"), "\x0ct\n_input value\tn\n0\t1.50\n1\t2\n2\t3\n");
    assert_eq!(scratch.out(&["--filter=t", "t.jsonl"]), scratch.out(&["t.jsonl", "-"]));
    assert_eq!(
        scratch.out(&["rebuild", "t.mtsv", "t", "--values=1-7"]),
        "{\"n\":2,\"tags\":[]}\n{\"n\":3}\n"
    );
}

#[test]
fn every_conformance_case_comes_back_exactly() {
    let scratch = Scratch::new();
    let cases = scratch.files(Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance"));
    let sound =
        cases.iter().filter(|(path, text)| path.extension().unwrap() == "mtsv" && !text.is_empty());
    for (path, _) in sound {
        let source = path.with_extension("jsonl");
        let name = path.file_stem().unwrap().to_str().unwrap();
        scratch.out(&[source.to_str().unwrap(), "bank"]);
        let back = scratch.out(&["rebuild", "bank", name]);
        assert_eq!(sorted(&back), sorted(&scratch.read(source)), "{name}");
    }
    scratch.out(&["verify", "bank"]);
}

#[test]
fn what_the_sheets_cannot_tell_apart_comes_back() {
    let branches = r##"{"type": "object", "anyOf": [{"$ref": "#/definitions/k"}]}"##;
    let schema = format!(
        r##"{{"title": "t", "type": "object", "required": ["a", "b", "x", "y"], "properties": {{
        "a": {{"type": "string"}}, "b": {{"type": "string"}}, "x": {branches}, "y": {branches},
        "list": {{"type": "array"}}}},
        "definitions": {{"k": {{"type": "object", "required": ["v"], "properties": {{"v": {{"type": "string"}}}}}}}}}}"##
    );
    let values = r#"{"a":"1\n2","b":"3\n4","x":{"v":"p"},"y":{"v":"q\r"},"list":[]}
{"b":"1\n2","a":"3\n4","y":{"v":"p\f"},"x":{"v":""},"n\ta\ud800me":{"\r":"\udc00\r\n\n"}}
"#;
    let scratch = Scratch::new();
    scratch.write("t.schema.json", schema).write("t.jsonl", values).out(&["t.jsonl"]);
    assert_eq!(sorted(&held(&scratch)), sorted(values));
}

#[test]
fn random_values_stored_in_parts_come_back() {
    let schema = r##"{"title": "t", "anyOf": [{"$ref": "#/definitions/any"}], "type": "object",
        "properties": {"a": {"anyOf": [{"type": "array", "items": {"$ref": "#/definitions/any"}}, {}]}},
        "definitions": {"any": {"anyOf": [{"type": "string"}, {"type": "array", "items": {"$ref": "#/definitions/any"}},
            {"type": "object", "patternProperties": {"": {"$ref": "#/definitions/any"}}}, {}]}}}"##;
    let scratch = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(3);
    scratch.write("t.schema.json", schema);
    for _ in 0..4 {
        let part: String = (0..1500).map(|_| random::object(&mut rng, 5) + "\n").collect();
        scratch.append("t.jsonl", part).out(&["t.jsonl"]);
    }
    assert_eq!(sorted(&held(&scratch)), sorted(&scratch.read("t.jsonl")));
    assert_eq!(scratch.out(&["--filter=t", "t.mtsv"]), scratch.out(&["t.jsonl", "-"]));
}

#[test]
fn a_refused_value_stores_nothing_of_that_run() {
    let scratch = stored();
    let before = scratch.files("t.mtsv");
    scratch.append("t.jsonl", "{\"n\":3,\"more\":1}\n".repeat(60_000) + "{\"n\":\"x\"}\n");
    scratch.run(&["t.jsonl"]).refused("t.jsonl:60003: value 60002, \"/n\"");
    assert_eq!(scratch.files("t.mtsv"), before);
    scratch.run(&["t.jsonl", "new"]).refused("t.jsonl:60003");
    assert!(!scratch.path("new").exists());
}

#[test]
fn an_unfinished_last_line_waits() {
    let scratch = stored();
    let ran = scratch.append("t.jsonl", "{\"n\":3}\n{\"n\":4").run(&["t.jsonl"]);
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(ran.said.contains("t.jsonl:4: the last line"), "{ran:?}");
    scratch.append("t.jsonl", "5}").out(&["t.jsonl"]);
    scratch.append("t.jsonl", "\n{\"n\":6}").out(&["t.jsonl"]);
    assert_eq!(held(&scratch), format!("{TWO}{{\"n\":3}}\n{{\"n\":45}}\n{{\"n\":6}}\n"));

    scratch.write("n.schema.json", "{}").write("n.jsonl", "1\n2").out(&["n.jsonl"]);
    scratch.append("n.jsonl", "3\n").out(&["n.jsonl"]);
    assert_eq!(scratch.out(&["rebuild", "n.mtsv", "n"]), "1\n23\n");
}

#[test]
fn a_rewritten_source_or_another_schema_is_refused() {
    let scratch = stored();
    let before = scratch.files("t.mtsv");
    for other in
        [TWO.replace("1.50", "1.5"), TWO.replace("2", "3") + TWO, TWO[..29].into(), String::new()]
    {
        scratch.write("t.jsonl", other).run(&["t.jsonl"]).refused("--as");
    }
    scratch.write("t.jsonl", TWO).write("t.schema.json", SCHEMA.replace("number", "integer"));
    scratch.run(&["t.jsonl"]).refused("another schema");
    assert_eq!(scratch.files("t.mtsv"), before);
}

#[test]
fn a_source_that_moved_or_was_saved_again_is_continued() {
    let scratch = stored();
    let array = "[\n {\"tags\": [\"\\u0061\\r\\nb\"], \"n\": 1.50},\n {\"n\": 2, \"tags\": []},\n {\"n\": 3}\n]";
    scratch.write("away/u.json", array).out(&["--as=t", "away/u.json", "t.mtsv"]);
    scratch.write("away/u.json", array.replace("3}", "3}, {\"n\": 4}")).out(&[
        "--as=t",
        "away/u.json",
        "t.mtsv",
    ]);
    assert_eq!(held(&scratch), format!("{TWO}{{\"n\":3}}\n{{\"n\":4}}\n"));
}

#[test]
fn standard_input_is_appended_and_committed_while_it_is_open() {
    let scratch = stored();
    assert_eq!(scratch.feed(&["-", "t.mtsv"], TWO).status, 2);
    let mut child = scratch.command(&["--as=t", "-", "t.mtsv"]).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(b"{\"n\":3}\n{\"n\":").unwrap();
    wait_until("a commit", || scratch.read("t.mtsv/t/.values") == "3\n");
    // It does not hold the lock meanwhile.
    scratch.out(&["--as=other", "t.jsonl"]);
    pipe.write_all(b"4}\n{\"n\":null}\n{\"n\":5}\n").unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("standard input:3: value 4"));
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(held(&scratch), format!("{TWO}{{\"n\":3}}\n{{\"n\":4}}\n"));
}

#[test]
fn bad_names_and_other_folders_are_refused() {
    let scratch = stored();
    scratch.out(&["--as=a/é", "t.jsonl"]);
    let before = scratch.files("");
    let long = "x".repeat(300);
    for name in ["", "/x", "x/", "../x", ".x", "x/.y", "x\ny", "t/x", "a", "T", "A/E\u{301}", &long]
    {
        scratch.run(&[&format!("--as={name}"), "t.jsonl"]).refused("cannot name an input");
    }
    scratch.run(&["t.jsonl", "."]).refused("not a bank");
    scratch.run(&["t.jsonl", "t.schema.json"]).refused("it is a file");
    assert_eq!(scratch.files(""), before);
    scratch.write("t.mtsv/.format", "living-memory bank 2\n");
    scratch.run(&["t.jsonl"]).refused("upgrade");
    scratch.run(&["--names", "t.jsonl"]).refused("upgrade");
}

#[test]
fn any_title_and_any_number_of_sheets_can_be_stored() {
    let names: Vec<_> = (0..300).map(|n| format!("\"../{}{n}\"", "é".repeat(n * 3))).collect();
    let members = |value: &str| {
        names.iter().map(|name| format!("{name}:{value}")).collect::<Vec<_>>().join(",")
    };
    let schema = format!(
        r#"{{"title":"../../x","type":"object","properties":{{{}}}}}"#,
        members(r#"{"type":"object"}"#)
    );
    let scratch = Scratch::new();
    scratch.write("t.schema.json", schema).write("t.jsonl", format!("{{{}}}\n", members("{}")));
    let script = r#"ulimit -n 24 && "$0" t.jsonl && "$0" verify t.mtsv >&2 && "$0" --filter=t t.mtsv >/dev/null && "$0" rebuild t.mtsv t"#;
    let ran = finish(&mut scratch.shell(script), "");
    assert_eq!(sorted(&ran.out), sorted(&scratch.read("t.jsonl")), "{}", ran.said);
    assert_eq!(scratch.files("t.mtsv/t").len(), 301 + 3);
}

#[test]
fn a_record_lock_stops_a_writer_and_no_reader() {
    let scratch = stored();
    let lock = std::fs::File::options().write(true).open(scratch.path("t.mtsv/.lock")).unwrap();
    rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::LockExclusive).unwrap();
    let mut writer =
        scratch.append("t.jsonl", "{\"n\":3}\n").command(&["t.jsonl"]).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(300));
    for request in ["--names", "--filter=t", "--new=t", "verify"] {
        scratch.out(&[request, "t.mtsv"]);
    }
    assert_eq!(writer.try_wait().unwrap(), None);
    assert_eq!(held(&scratch), TWO);
    drop(lock);
    assert!(writer.wait().unwrap().success());
    assert_eq!(held(&scratch).lines().count(), 3);
}

#[test]
fn a_bank_of_format_1_opens_and_is_continued() {
    let scratch = Scratch::new();
    scratch.copy_bank("format-1", "");
    assert!(scratch.out(&["verify", "notes.mtsv"]).contains("4 values"));
    scratch
        .append("notes.jsonl", "{\"id\":9,\"text\":\"\",\"by\":{\"name\":\"\"}}\n")
        .out(&["notes.jsonl"]);
    assert_eq!(
        sorted(&scratch.out(&["rebuild", "notes.mtsv", "notes"])),
        sorted(&scratch.read("notes.jsonl"))
    );
}
