use std::fs;

use crate::store::{TWO, stored};

#[test]
fn verify_names_each_file_that_is_flipped_cut_or_missing() {
    let scratch = stored();
    scratch.append("t.jsonl", "{\"n\":3}\n").out(&["t.jsonl"]);
    let mut rng = fastrand::Rng::with_seed(1);
    for (path, sound) in scratch.files("t.mtsv").iter().filter(|(path, _)| !path.ends_with(".lock"))
    {
        let name = path.file_name().unwrap().to_str().unwrap();
        let mut flipped = |at: usize| {
            let mut bytes = sound.clone();
            bytes[at] ^= 1 << rng.u8(..8);
            bytes
        };
        let mut damaged: Vec<_> =
            (0..sound.len()).step_by(sound.len() / 7 + 1).map(&mut flipped).collect();
        damaged.push(flipped(sound.len() - 1));
        damaged.extend([0, sound.len() / 2, sound.len() - 1].map(|len| sound[..len].to_vec()));
        for bytes in damaged {
            scratch.write(path, bytes).run(&["verify", "t.mtsv"]).refused(name);
        }
        fs::remove_file(scratch.path(path)).unwrap();
        scratch.run(&["verify", "t.mtsv"]).refused(name);
        scratch.write(path, sound).out(&["verify", "t.mtsv"]);
    }
}

#[test]
fn a_writer_never_cuts_a_damaged_bank() {
    let scratch = stored();
    scratch.append("t.jsonl", "{\"n\":3}\n").out(&["t.jsonl"]);
    scratch.append("t.jsonl", "{\"n\":4}\n");
    let longer = scratch.read("t.mtsv/t/0 t.mtsv").replace("1.50", "1.5000");
    let cases = [
        (".values", Some("2\n")),
        (".values", Some("7\n")),
        (".values", None),
        (".commit", None),
        (".residue", None),
        ("0 t.mtsv", Some(&*longer)),
    ];
    for (name, contents) in cases {
        let path = format!("t.mtsv/t/{name}");
        let sound = scratch.read(&path);
        fs::remove_file(scratch.path(&path)).unwrap();
        contents.map(|it| scratch.write(&path, it));
        let before = scratch.files("t.mtsv");
        scratch.run(&["t.jsonl"]).refused(&format!("{name}: damaged"));
        assert_eq!(scratch.files("t.mtsv"), before);
        scratch.write(path, sound);
    }
}

#[test]
fn what_lies_beyond_the_commit_and_unknown_files_are_ignored() {
    let scratch = stored();
    let (answer, copy) =
        (scratch.out(&["--filter=t", "t.mtsv"]), scratch.read("t.mtsv/t/0 t.mtsv"));
    scratch
        .append("t.mtsv/t/0 t.mtsv", "2\t77\n3\t")
        .write("t.mtsv/t/2 _instances.mtsv", "\x0c_inst");
    let unknown =
        ["t.mtsv/README", "t.mtsv/.DS_Store", "t.mtsv/t/0 t (copy).mtsv", "t.mtsv/t/notes.txt"];
    for path in unknown {
        scratch.write(path, &copy);
    }
    fs::rename(scratch.path("t.mtsv/t/1 t.tags.mtsv"), scratch.path("t.mtsv/t/1 tags.mtsv"))
        .unwrap();
    assert_eq!(scratch.out(&["--filter=t", "t.mtsv"]), answer);
    scratch.out(&["verify", "t.mtsv"]);
    scratch.append("t.jsonl", "{\"n\":3}\n").out(&["t.jsonl"]);
    assert_eq!(scratch.out(&["rebuild", "t.mtsv", "t"]), format!("{TWO}{{\"n\":3}}\n"));
    assert!(!scratch.path("t.mtsv/t/2 _instances.mtsv").exists());
    assert!(unknown.iter().all(|path| scratch.read(path) == copy));
}

#[test]
fn rebuild_refuses_a_changed_record() {
    let scratch = stored();
    let changed = scratch.read("t.mtsv/t/0 t.mtsv").replace("1.50", "1.51");
    scratch
        .write("t.mtsv/t/0 t.mtsv", changed)
        .run(&["rebuild", "t.mtsv", "t"])
        .refused("checksum");
}
