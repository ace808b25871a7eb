//! What a removal takes away, and that it stays away.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::faults::{DISK, Disk};
use super::{NAME, SCHEMA, VALUES, failing, store, with_power_cuts, writer};
use crate::bank::{Bank, Error, OnRefusal, Result, StoredSchema, verify};
use crate::convert::batches::listed;

fn store_as(root: &Path, name: &str) -> Result {
    let mut writer = writer(root)?;
    let mut input = writer.open_input(name)?;
    let schema = StoredSchema::built_in(SCHEMA);
    writer.store(&mut input, &schema, &mut listed(VALUES), OnRefusal::STORE_NOTHING)?;
    Ok(())
}

fn names(root: &Path) -> Vec<String> {
    Bank::open(root).unwrap().names().unwrap()
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// A bank from which `day/gone` was removed, beside a backup from before that.
struct Removed {
    _scratch: tempfile::TempDir,
    root: PathBuf,
    backup: PathBuf,
}

fn removed(tombstones: &[&str]) -> Removed {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("bank");
    let backup = scratch.path().join("backup");
    store_as(&root, "day/gone").unwrap();
    copy_folder(&root, &backup);
    store_as(&root, "day/kept").unwrap();
    let tombstones = tombstones.iter().map(|key| key.to_string()).collect();
    writer(&root).unwrap().remove(vec!["day/gone".into()], tombstones).unwrap();
    Removed { _scratch: scratch, root, backup }
}

#[test]
fn nothing_is_left_of_a_first_store_that_was_killed_at_any_step() {
    let mut unlisted = 0;
    for at in 1.. {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("bank");
        DISK.set(Some(Disk::default()));
        let outcome = failing(at, true, || store(&root, 5));
        if root.join(NAME).exists() && names(&root).is_empty() {
            unlisted += 1;
        }
        with_power_cuts(scratch.path(), 2, |root| {
            let mut writer = writer(root).unwrap();
            let folders = writer.folders_of_inputs().unwrap();
            assert!(folders.is_empty() || folders == [NAME], "step {at}: {folders:?}");
            writer.remove(folders, vec!["input".into()]).unwrap();
            assert!(!root.join(NAME).exists(), "step {at}");
        });
        if outcome.is_none() {
            break;
        }
    }
    assert!(unlisted > 10, "only {unlisted} kills left a folder that is not listed");
}

#[test]
fn removing_an_unlisted_folder_spares_the_input_inside_it() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    store_as(root, "day/kept").unwrap();
    fs::write(root.join("day/0 t.mtsv"), "\x0ct\n").unwrap();
    fs::create_dir(root.join("notes")).unwrap();
    fs::write(root.join("notes/todo.txt"), "mine").unwrap();

    let mut writer = writer(root).unwrap();
    assert_eq!(writer.folders_of_inputs().unwrap(), ["day/kept", "day"]);
    writer.remove(vec!["day".into()], Vec::new()).unwrap();
    assert_eq!(writer.folders_of_inputs().unwrap(), ["day/kept"]);
    writer.input("day/kept").unwrap().check().unwrap();
}

#[test]
fn an_older_list_does_not_bring_a_removed_input_back() {
    for tombstones in [&["gone"][..], &[]] {
        let bank = removed(tombstones);
        fs::copy(bank.backup.join(".inputs"), bank.root.join(".inputs")).unwrap();
        assert_eq!(names(&bank.root), ["day/kept"]);
        writer(&bank.root).unwrap();
        assert_eq!(fs::read_to_string(bank.root.join(".inputs")).unwrap(), "day/kept\n");
    }
}

#[test]
fn a_restored_folder_does_not_bring_a_removed_input_back() {
    for tombstones in [&["gone"][..], &[]] {
        let bank = removed(tombstones);
        copy_folder(&bank.backup.join("day"), &bank.root.join("day"));
        fs::remove_file(bank.root.join(".inputs")).unwrap();
        assert_eq!(names(&bank.root), ["day/kept"]);
        let writer = writer(&bank.root).unwrap();
        assert_eq!(writer.folders_of_inputs().unwrap(), ["day/kept", "day/gone"]);
        let damage = verify::verify(&writer, |_| ()).damage;
        assert!(matches!(damage[..], [Error::RemovedButPresent(_)]), "{damage:?}");
    }
}

#[test]
fn a_name_can_be_used_again_unless_it_has_a_tombstone() {
    let bank = removed(&[]);
    store_as(&bank.root, "day/gone").unwrap();
    fs::remove_file(bank.root.join(".inputs")).unwrap();
    assert_eq!(names(&bank.root), ["day/gone", "day/kept"]);

    let bank = removed(&["gone"]);
    assert!(matches!(store_as(&bank.root, "day/gone"), Err(Error::BadName { .. })));
}

#[test]
fn a_half_removed_input_is_never_found_again() {
    for at in 1.. {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("bank");
        DISK.set(Some(Disk::default()));
        store(&root, 5).unwrap();
        let outcome = failing(at, true, || writer(&root)?.remove(vec![NAME.into()], Vec::new()));
        let has_begun = root.join(".removing").exists() || !root.join(NAME).exists();
        fs::remove_file(root.join(".inputs")).unwrap();
        assert_eq!(names(&root).is_empty(), has_begun, "step {at}");
        if outcome.is_none() {
            break;
        }
    }
}
