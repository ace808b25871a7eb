//! Arrow tables, from texts and from files.

use std::fs;

use living_memory::arrow::arrow_array::cast::AsArray;
use living_memory::arrow::arrow_array::types::Int64Type;
use living_memory::arrow::arrow_schema::{DataType, TimeUnit};
use living_memory::arrow::{ErrorKind, Reader, Tables};

fn integers(tables: &Tables, table: &str, column: &str) -> Vec<Option<i64>> {
    let batches = tables.get(table).unwrap().batches();
    batches.iter().flat_map(|batch| batch[column].as_primitive::<Int64Type>()).collect()
}

fn ids(tables: &Tables) -> Vec<i64> {
    integers(tables, tables.tables()[0].name(), "id").into_iter().flatten().collect()
}

#[test]
fn columns_have_real_types() {
    let record = r#"{"i": 1, "f": 0.5, "b": true, "s": "x", "d": "2026-01-02", "t": "2026-01-02T03:04:05Z"}"#;
    let tables = Reader::new().read_texts([record]).unwrap();
    let fields = tables.get("records").unwrap().schema().fields();
    let types = Vec::from_iter(fields.iter().skip(1).map(|field| field.data_type().clone()));
    let time = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
    use DataType::{Boolean, Date32, Float64, Int64, Utf8};
    assert_eq!(types, [Int64, Float64, Boolean, Utf8, Date32, time]);
}

#[test]
fn keys_join_across_batches_and_files_give_the_same() {
    let mut random = fastrand::Rng::with_seed(1);
    let lengths = Vec::from_iter((0..40_000).map(|_| random.usize(..5)));
    let text = |(id, &length)| format!(r#"{{"id": {id}, "of": {:?}}}"#, vec![id; length]);
    let texts = Vec::from_iter(lengths.iter().enumerate().map(text));
    let tables = Reader::new().name("t").read_texts(&texts).unwrap();

    assert!(tables.get("t_of").unwrap().batches().len() > 1);
    let values = integers(&tables, "t_of", "value");
    assert_eq!(values.len(), lengths.iter().sum::<usize>());
    let parents = integers(&tables, "t_of", "_parent_row");
    assert!(parents.iter().zip(&values).all(|(parent, id)| parent.unwrap() == id.unwrap() + 1));

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.jsonl"), texts.join("\n")).unwrap();
    let of_file = Reader::new().read_paths([folder.path().join("t.jsonl")]).unwrap();
    assert_eq!(integers(&of_file, "t_of", "_parent_row"), parents);
    assert_eq!(of_file.get("t_of").unwrap().schema(), tables.get("t_of").unwrap().schema());
}

#[test]
fn a_text_may_be_laid_out_in_any_way() {
    let texts =
        ["\u{feff}{\"id\": 1}", " \r\n", "[{\"id\": 2},\n{\"id\": 3}]\n", "{\n\"id\": 4\n}"];
    assert_eq!(ids(&Reader::new().read_texts(texts).unwrap()), [1, 2, 3, 4]);
}

#[test]
fn a_fault_never_reaches_into_the_next_text() {
    let faults =
        [r#"{"id":"#, r#"[{"id": 9},"#, r#"{"id": 8} {"id": 9}"#, "[] []", "{\"id\": \"\n\"}", "]"];
    for fault in faults {
        let texts = ["{\n\"id\": 1}", "", fault, r#"{"id": 2}"#];
        let error = Reader::new().read_texts(texts).unwrap_err();
        assert_eq!((error.kind(), error.position()), (ErrorKind::Record, Some(2)), "{fault}");
        assert!(error.to_string().ends_with("keep_going skips what is faulty"), "{error}");

        let tables = Reader::new().keep_going(true).read_texts(texts).unwrap();
        assert_eq!(ids(&tables), [1, 2], "{fault}");
        assert!(tables.notices()[0].starts_with("value 2: "), "{:?}", tables.notices());
    }
}

#[test]
fn a_page_without_the_list_is_named_by_its_position() {
    let pages = [r#"{"data": [{"id": 1}, {"id": 2}]}"#, r#"{"rows": []}"#];
    let error = Reader::new().path("/data").read_texts(pages).unwrap_err();
    assert_eq!(error.position(), Some(1));
    assert_eq!(
        error.to_string(),
        r#"value 1: there is no list at "/data"; its lists are at /rows"#
    );
}

#[test]
fn in_files_a_position_counts_records() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), "[\n{\"id\": 1},\n\n{\"id\": 2}]").unwrap();
    fs::write(folder.path().join("b.jsonl"), "{\"id\": 3}\n{\"id\": null}\n").unwrap();
    let reader = Reader::new().schema(r#"{"properties": {"id": {"type": "integer"}}}"#);
    let error = reader.read_paths([folder.path()]).unwrap_err();
    assert_eq!((error.position(), error.pointer().as_str()), (Some(3), "/id"));
    assert!(error.to_string().contains("b.jsonl:2: "), "{error}");
}

#[test]
fn each_kind_of_refusal_is_told_apart() {
    let kind = |reader: Reader| reader.read_texts(["{}"]).unwrap_err().kind();
    assert_eq!(kind(Reader::new().map("a").no_map("a")), ErrorKind::Options);
    assert_eq!(kind(Reader::new().schema(r#"{"type": "text"}"#)), ErrorKind::Schema);
    let missing = Reader::new().read_paths(["no such file.json"]).unwrap_err();
    assert_eq!((missing.kind(), missing.position()), (ErrorKind::Input, None));
}

#[test]
fn no_texts_give_empty_tables() {
    let tables = Reader::new().read_texts([""; 0]).unwrap();
    assert!(tables.tables().iter().all(|table| table.batches().is_empty()));
    assert_eq!(tables.tables().len(), 2);
}
