//! Files as people have them.

use std::io::Write;

use crate::scratch::Scratch;

const LINES: &str = "{\"a\":\"é🙂 ]\\\"\"}\n[1]\n\"x\"\n2\n";

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_layout_and_encoding_gives_the_same_tables() {
    let home = Scratch::new();
    home.write("a.schema.json", utf16("{}", u16::to_le_bytes)).write("a.jsonl", LINES);
    let expected = home.out(&["a.jsonl", "-"]);
    assert!(expected.ends_with("3\t0\t\t\tnumber\t2\n"));
    let array = format!("[\n{}\n]", LINES.trim().replace('\n', " ,\n  "));
    for (name, contents) in [
        ("a.NDJSON", LINES.into()),
        ("a.jsonl", LINES.trim().into()),
        ("a.jsonl", LINES.replace('\n', "\r\n \r\n").into_bytes()),
        ("a.jsonl", format!("\u{feff}{LINES}").into_bytes()),
        ("a.jsonl", utf16(LINES, u16::to_le_bytes)),
        ("a.jsonl", utf16(LINES, u16::to_be_bytes)),
        ("a.jsonl.gz", gzip(LINES.as_bytes())),
        ("a.jsonl.GZ", [gzip(&LINES.as_bytes()[..9]), gzip(&LINES.as_bytes()[9..])].concat()),
        ("a.jsonl.gz", [gzip(LINES.as_bytes()), vec![0]].concat()),
        ("a.jsonl.gz", [gzip(LINES.as_bytes()), vec![0; 100_000]].concat()),
        (
            "a.jsonl.gz",
            [gzip(&LINES.as_bytes()[..9]), vec![0; 512], gzip(&LINES.as_bytes()[9..])].concat(),
        ),
        ("a.json", LINES.replace('\n', "").into_bytes()),
        ("a.json", array.clone().into_bytes()),
        ("a.json", array.replacen(" ,", "][][", 1).into_bytes()),
        ("a.json.gz", gzip(&utf16(&array, u16::to_le_bytes))),
    ] {
        assert_eq!(
            home.write(name, &contents).out(&[name, "-"]),
            expected,
            "{}",
            contents.escape_ascii()
        );
    }
}

#[test]
fn an_array_is_one_value_if_the_schema_says_so() {
    let home = Scratch::new();
    home.write("a.schema.json", r#"{"type": "array", "items": false}"#).write("a.json", "[] []");
    assert_eq!(home.out(&["a.json", "-"]), "\x0ca\n_input value\n0\n1\n");
    assert_eq!(home.write("a.schema.json", "{}").out(&["a.json", "-"]), "");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let home = Scratch::new();
    home.write("a.schema.json", "{}");
    let zipped = gzip(LINES.as_bytes());
    let lost_quote = format!("[{{\"a\":[1}},\n{}]", "{\"b\":2},".repeat(1 << 20));
    for (name, contents, words) in [
        ("a.jsonl", &b"{\n  \"a\": 1\n}\n"[..], "pretty-printed"),
        ("a.jsonl", b"1\n\"caf\xe9\"\n", "a.jsonl:2: value 1, \"\": not UTF-8"),
        ("a.jsonl", b"1\0\n\0", "UTF-16"),
        ("a.jsonl", b"\xff\xfe\0\x001\0\0\0", "UTF-32"),
        ("a.jsonl", b"\xff\xfe\"\0\x3d\xd8\"\0", "not valid UTF-16"),
        ("a.jsonl.gz", &zipped[..zipped.len() - 3], "cut short"),
        ("a.jsonl.gz", &[&zipped[..zipped.len() - 9], &[0; 512]].concat(), "damaged"),
        ("a.jsonl.gz", &[&zipped[..], b"\0\0{\"appended\":true}\n"].concat(), "damaged"),
        ("a.json", b"[1,\n2,\n]", "a.json:3: not JSON: a trailing comma"),
        ("a.json", b"[1,,2]", "expected a value"),
        ("a.json", b"[1\n2]", "a.json:2: not JSON: expected a comma"),
        ("a.json", b"[{}, {}", "never closed"),
        ("a.json", b"[{}, {\"a\":", "ends before"),
        ("a.json", b"[1] 2", "text after the array"),
        ("a.json", b"// note\n{}", "a comment"),
        ("a.json", lost_quote.as_bytes(), "a.json:1: "),
    ] {
        home.write(name, contents).run(&[name, "-"]).refused(words);
    }
}
