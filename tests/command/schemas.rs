//! Given schemas: their drafts, and the meaning that an input was stored under.

use serde_json::json;

use crate::random::sorted;
use crate::scratch::Scratch;

/// A value that `trips.schema.json` takes as draft-07, and refuses as the 2020-12 that it names.
const TOO_MANY_SEATS: &str = "{\"id\":3,\"seats\":7}\n";

/// The bank `bank`, which release 0.2.0 made from the files beside it. Its input `trips` has a value
/// that fails the draft that its schema names. The schema of `parts` is now refused, and its `$ref`
/// would lead elsewhere.
fn stored_by_0_2_0() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_bank("format-1-drafts", "");
    scratch
}

#[test]
fn what_0_2_0_stored_keeps_its_meaning() {
    let scratch = stored_by_0_2_0();
    scratch.run(&["trips.jsonl", "-"]).refused(r#""/from/0": type"#);
    scratch.run(&["parts.jsonl", "-"]).refused(r#""/0/0": type"#);

    scratch.append("trips.jsonl", TOO_MANY_SEATS).out(&["trips.jsonl", "bank"]);
    scratch.append("parts.jsonl", "[[3]]\n");
    scratch.out(&["--schema=parts.schema.json", "parts.jsonl", "bank"]);
    std::fs::remove_file(scratch.path("trips.schema.json")).unwrap();
    scratch.append("trips.jsonl", TOO_MANY_SEATS).out(&["trips.jsonl", "bank"]);
    scratch.feed(&["--as=trips", "-", "bank"], "{\"id\":\"x\"}\n").refused(r#""/id": type"#);

    assert!(scratch.out(&["verify", "bank"]).contains("6 values"));
    for name in ["trips", "parts"] {
        let values = scratch.read(format!("{name}.jsonl"));
        assert_eq!(sorted(&scratch.out(&["rebuild", "bank", name])), sorted(&values), "{name}");
    }
    assert_eq!(scratch.run(&["export", "bank", "out", "--to=csv"]).said, "");
    assert_eq!(
        scratch.read("out/trips.csv"),
        "_input,_input value,id,seats\ntrips,0,1,2\ntrips,1,2,9\ntrips,2,3,7\ntrips,3,3,7\n"
    );
    assert_eq!(scratch.read("out/outer.csv").lines().count(), 4);
}

#[test]
fn a_new_input_is_held_to_its_draft_beside_an_old_one() {
    let scratch = stored_by_0_2_0();
    scratch.write("new.jsonl", "{\"id\":5,\"seats\":1}\n");
    scratch.out(&["--schema=trips.schema.json", "new.jsonl", "bank"]);
    scratch.append("new.jsonl", TOO_MANY_SEATS);
    scratch.run(&["new.jsonl", "bank"]).refused("maximum");
    scratch.run(&["--schema=trips.schema.json", "new.jsonl", "bank"]).refused("maximum");
    assert_eq!(scratch.read("bank/.format"), "living-memory bank 1\n");
    let printed = |input: &str| scratch.out(&["schema", "bank", "--input", input]);
    assert_eq!(printed("new"), printed("trips"));

    // The two still share their tables, and each is read in its own way.
    assert_eq!(scratch.run(&["export", "bank", "out", "--to=csv"]).said, "");
    assert_eq!(
        scratch.read("out/trips.csv"),
        "_input,_input value,id,seats\ntrips,0,1,2\ntrips,1,2,9\nnew,0,5,1\n"
    );
}

#[test]
fn tuples_of_2020_12_are_stored_and_come_back() {
    let scratch = Scratch::new();
    let pair = json!({"type": "array", "prefixItems": [{"type": "number"}, {"type": "number"}], "items": false});
    let row =
        json!({"type": "array", "prefixItems": [{"type": "object"}], "items": {"type": "number"}});
    let schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": {"pair": pair, "row": row}, "additionalProperties": false});
    let value = "{\"pair\":[1,2],\"row\":[{\"note\":\"a\\nb\"},3]}\n";
    scratch.write("v.schema.json", schema.to_string()).write("v.jsonl", value).out(&["v.jsonl"]);
    assert_eq!(scratch.out(&["rebuild", "v.mtsv", "v"]), value);
    scratch.out(&["export", "v.mtsv", "out", "--to=csv"]);
    assert!(scratch.read("out/v.row.csv").ends_with("_value\nv,0,7,0,/row/1,3\n"));
    scratch
        .append("v.jsonl", "{\"pair\":[1,2,3]}\n")
        .run(&["v.jsonl"])
        .refused(r#""/pair/2": items"#);
}

#[test]
fn a_title_of_null_counts_as_none() {
    let scratch = Scratch::new();
    scratch.write("v.schema.json", r#"{"description": null, "title": null, "type": "object"}"#);
    assert_eq!(scratch.write("v.jsonl", "{}\n").out(&["v.jsonl", "-"]), "\x0cv\n_input value\n0\n");
}

#[test]
fn an_export_tells_apart_the_rows_of_two_members_of_one_union() {
    let scratch = Scratch::new();
    let kind = |name: &str| json!({"type": "object", "required": [name], "properties": {name: {"type": "string"}}});
    let either = json!({"oneOf": [{"$ref": "#/$defs/Person"}, {"$ref": "#/$defs/Firm"}]});
    let schema = json!({"type": "object", "required": ["buyer", "seller"], "properties": {"buyer": either, "seller": either}, "$defs": {"Person": kind("name"), "Firm": kind("number")}});
    scratch.write("v.schema.json", schema.to_string());
    scratch.write("v.jsonl", "{\"buyer\":{\"name\":\"Ada\"},\"seller\":{\"name\":\"Bo\"}}\n");
    scratch.out(&["export", "v.jsonl", "out", "--to=csv"]);
    assert_eq!(
        scratch.read("out/Person.csv"),
        "_input value,_instance,_parent,_pointer,name\n0,0,,/buyer,Ada\n0,0,,/seller,Bo\n"
    );
}
