//! Banks whose files have been changed, cut or lost.

use std::fs;

use crate::scratch::Scratch;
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
        if let Some(contents) = contents {
            scratch.write(&path, contents);
        }
        let before = scratch.files("t.mtsv");
        scratch.run(&["t.jsonl"]).refused(&format!("{name}: damaged"));
        assert_eq!(scratch.files("t.mtsv"), before);
        scratch.write(path, sound);
    }
}

#[test]
fn what_lies_beyond_the_commit_and_unknown_files_are_ignored() {
    let scratch = stored();
    let answer = scratch.out(&["--filter=t", "t.mtsv"]);
    let copy = scratch.read("t.mtsv/t/0 t.mtsv");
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
    for path in unknown {
        assert_eq!(scratch.read(path), copy, "{path}");
    }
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

#[test]
fn an_older_or_missing_list_and_a_missing_lock_heal() {
    for (older_list, has_lock) in
        [(Some("t\n"), true), (None, true), (Some(""), false), (None, false)]
    {
        let scratch = stored();
        scratch.out(&["--as=u/later", "t.jsonl"]);
        let names = scratch.out(&["--names", "t.mtsv"]);
        let sound = scratch.files("t.mtsv");
        fs::remove_file(scratch.path("t.mtsv/.inputs")).unwrap();
        if let Some(list) = older_list {
            scratch.write("t.mtsv/.inputs", list);
        }
        if !has_lock {
            fs::remove_file(scratch.path("t.mtsv/.lock")).unwrap();
        }
        let restored = scratch.files("t.mtsv");

        assert_eq!(scratch.out(&["--names", "t.mtsv"]), names);
        assert_eq!(scratch.out(&["rebuild", "t.mtsv", "u/later"]), TWO);
        scratch.run(&["verify", "t.mtsv"]).refused("the next store into this bank mends it");
        scratch.run(&["export", "t.jsonl", "t.mtsv/out.db"]).refused("it is a bank");
        assert_eq!(scratch.files("t.mtsv"), restored, "a reader has written");

        scratch.out(&["t.jsonl"]);
        assert_eq!(scratch.files("t.mtsv"), sound);
    }
}

#[test]
fn an_unlisted_input_counts_only_once_all_its_files_are_there() {
    let scratch = stored();
    scratch.out(&["--as=later", "t.jsonl"]);
    scratch.write("t.mtsv/.inputs", "t\n");
    let sheet = scratch.read("t.mtsv/later/0 t.mtsv");
    scratch.write("t.mtsv/later/0 t.mtsv", &sheet[..5]).out(&["t.jsonl"]);
    assert!(!scratch.out(&["--names", "t.mtsv"]).contains("later"));
    scratch.write("t.mtsv/later/0 t.mtsv", sheet);
    assert_eq!(scratch.out(&["rebuild", "t.mtsv", "later"]), TWO);
}

#[test]
fn a_bank_of_the_python_package_opens_without_its_lock_and_its_list() {
    let scratch = Scratch::new();
    scratch.copy_bank("reference", "bank");
    let names = scratch.out(&["--names", "bank"]);
    for file in ["bank/.lock", "bank/.inputs"] {
        fs::remove_file(scratch.path(file)).unwrap();
        assert_eq!(scratch.out(&["--names", "bank"]), names, "without {file}");
    }
}

#[test]
fn a_memory_that_is_restored_without_locks_and_lists_is_whole() {
    let scratch = Scratch::new();
    let answer = |home: &str, args: &[&str]| {
        let mut command = scratch.command(args);
        let ran = crate::scratch::finish(command.env("LIVING_MEMORY_HOME", scratch.path(home)), "");
        assert_eq!(ran.status, 0, "{}", ran.said);
        ran.out
    };
    scratch.copy_bank("format-1-home", "whole");
    let sessions = answer("whole", &["sessions", "--all"]);
    assert_eq!(sessions.lines().count(), 2);

    // The index is first made while there is no memory, and must not be taken for current later.
    assert_eq!(answer("restored", &["sessions", "--all"]), "");
    scratch.copy_bank("format-1-home", "restored");
    for path in scratch.files("restored").keys() {
        if path.ends_with(".lock") || path.ends_with(".inputs") {
            fs::remove_file(scratch.path(path)).unwrap();
        }
    }
    assert_eq!(answer("restored", &["sessions", "--all"]), sessions);
}
