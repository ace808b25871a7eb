//! Parts, batches and threads never show in the result.

use fastrand::Rng;
use living_memory::{Converter, ErrorKind};

use crate::random;

const SCHEMA: &[u8] = br##"{
    "title": "t", "type": "object",
    "properties": {"a": {"$ref": "#/definitions/any"}},
    "definitions": {"any": {"anyOf": [
        {"type": "string"},
        {"type": "array", "items": {"$ref": "#/definitions/any"}},
        {"type": "object", "additionalProperties": {"$ref": "#/definitions/any"}},
        true
    ]}}
}"##;

#[test]
fn parts_append_to_what_one_call_gives() {
    let converter = Converter::new(SCHEMA).unwrap();
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let values: Vec<_> = (0..rng.usize(..12)).map(|_| random::object(&mut rng, 4)).collect();
        let (start, cut) = (rng.u64(..1 << 40), rng.usize(..=values.len()));
        let mut parts = converter.convert(&values[..cut], start).unwrap();
        parts.append(converter.convert(&values[cut..], start + cut as u64).unwrap());
        assert_eq!(parts, converter.convert(&values, start).unwrap(), "seed {seed}");
        for sheet in parts.sheets() {
            assert!(
                sheet.records().all(|record| record.fields().count() == sheet.header().len()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn many_batches_give_what_small_calls_from_many_threads_give() {
    let converter = Converter::new(SCHEMA).unwrap();
    let mut rng = Rng::with_seed(1);
    let values: Vec<_> = (0..20_000).map(|_| random::object(&mut rng, 4)).collect();
    assert!(values.iter().map(String::len).sum::<usize>() > 1 << 20);
    let parts = std::thread::scope(|scope| {
        let threads: Vec<_> = (values.chunks(1000).zip((0..).step_by(1000)))
            .map(|(chunk, start)| {
                let converter = converter.clone();
                scope.spawn(move || converter.convert(chunk, start).unwrap())
            })
            .collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).reduce(|mut all, part| {
            all.append(part);
            all
        })
    });
    assert!(parts.unwrap() == converter.convert(&values, 0).unwrap());
}

#[test]
fn the_first_of_several_bad_values_is_named() {
    let filler = format!(r#"{{"b":"{}"}}"#, "x".repeat(1000));
    let values = (0..3000).map(|at| if at >= 1234 && at % 2 == 0 { "[]" } else { &filler });
    let error = Converter::new(SCHEMA).unwrap().convert(values, 0).unwrap_err();
    assert_eq!(error.position(), Some(1234));
}

#[test]
fn positions_do_not_wrap_around() {
    let converter = Converter::new(SCHEMA).unwrap();
    assert!(
        converter
            .convert(["{}"], u64::MAX)
            .unwrap()
            .to_string()
            .ends_with("\n18446744073709551615\n")
    );
    assert_eq!(converter.convert(["{}", "{}"], u64::MAX).unwrap_err().kind(), ErrorKind::Limit);
}
