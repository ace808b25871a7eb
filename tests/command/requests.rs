//! `--names`, `--filter` and `--new`.

use crate::scratch::Scratch;
use crate::store::{SCHEMA, stored};

#[test]
fn names_lists_inputs_sheets_and_fields() {
    let scratch = stored();
    std::fs::remove_file(scratch.path("t.jsonl")).unwrap();
    let names = scratch.out(&["--names", "t.jsonl"]);
    let start = "\x0c_inputs\n_input\t_values\nt\t2\n\x0c_sheets\n_input\t_place\t_sheet name\nt\t0\tt\nt\t1\tt.tags\nt\t3\t_runs\n\
        \x0c_fields\n_input\t_place\t_position\t_field name\nt\t0\t0\t_input value\nt\t0\t1\tn\nt\t1\t0\t";
    assert!(names.starts_with(start), "{names}");
    assert_eq!(scratch.out(&["--names", "none.jsonl"]).lines().count(), 6);
    assert!(!scratch.path("none.mtsv").exists());
}

#[test]
fn filter_gives_any_range_of_values() {
    let scratch = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let value = |n| {
        format!(
            r#"{{"n":{n},"tags":{:?}}}"#,
            vec!["x".repeat(rng.usize(..9000)); rng.usize(..9) / 5 * 3]
        )
    };
    let values: Vec<_> = (0..120).map(value).collect();
    scratch.write("t.schema.json", SCHEMA).write("t.jsonl", values.join("\n")).out(&["t.jsonl"]);
    for _ in 0..40 {
        let first = rng.usize(..125);
        let count = rng.usize(..12);
        let expected = living_memory::convert(
            values.iter().skip(first).take(count + 1),
            SCHEMA.as_bytes(),
            first as u64,
        );
        let range = format!("--values={first}-{}", first + count);
        assert_eq!(scratch.out(&["--filter=t", &range, "t.mtsv"]), expected.unwrap().to_string());
    }
    let one = scratch.out(&["--filter=t", "--values=7", "--places=9;0", "t.jsonl"]);
    assert_eq!(one, "\x0ct\n_input value\tn\n7\t7\n");
    scratch.run(&["--filter=other", "t.jsonl"]).refused("no input \"other\"");
}

#[test]
fn new_gives_each_value_once_unless_nobody_read_it() {
    let scratch = stored();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(scratch.command(&["--new=t", "t.jsonl"]).stdout(writer).status().unwrap().success());
    assert_eq!(
        scratch.out(&["--new=t", "--places=0", "t.jsonl"]),
        "\x0ct\n_input value\tn\n0\t1.50\n1\t2\n"
    );
    assert_eq!(scratch.out(&["--new=t", "t.jsonl"]), "");
    scratch.append("t.jsonl", "{\"n\":3}\n").out(&["t.jsonl"]);
    assert_eq!(scratch.out(&["--new=t", "t.jsonl"]), "\x0ct\n_input value\tn\n2\t3\n");
}

/// On a network share the folder itself cannot be locked, so this file alone keeps readers apart.
#[test]
fn new_waits_for_the_lock_on_a_file_and_then_reads_the_mark_again() {
    let scratch = stored();
    let lock = std::fs::File::create(scratch.path("t.mtsv/t/.communicating")).unwrap();
    lock.lock().unwrap();
    let mut reader = scratch.command(&["--new=t", "--places=0", "t.mtsv"]).spawn().unwrap();
    let folder = std::fs::File::open(scratch.path("t.mtsv/t")).unwrap();
    crate::store::wait_until("the reader has come as far as the lock", || {
        assert_eq!(reader.try_wait().unwrap(), None, "it did not wait");
        folder.try_lock().map(|()| folder.unlock()).is_err()
    });
    scratch.write("t.mtsv/t/.communicated", "1\n");
    lock.unlock().unwrap();
    assert_eq!(reader.wait_with_output().unwrap().stdout, b"\x0ct\n_input value\tn\n1\t2\n");
}

#[test]
fn requests_that_make_no_sense_are_usage_errors() {
    let scratch = stored();
    let wrong = [
        "--names --new=t",
        "--values=1",
        "--new=t --values=1",
        "--names --places=0",
        "--filter=t --values=x",
        "--filter=t --places=0;",
        "--filt=t",
    ];
    for line in wrong {
        let args: Vec<_> = line.split(' ').chain(["t.jsonl"]).collect();
        assert_eq!(scratch.run(&args).status, 2, "{line}");
    }
}
