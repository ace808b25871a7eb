//! `forget` leaves no byte, whenever it is stopped.

use serde_json::json;

use crate::claude::*;

const WORD: &str = "xylophonist";

/// The session `gone` is in both banks, in the index, and in body files that are not stored.
fn remembered() -> Claude {
    let claude = Claude::new();
    claude.transcribe("kept", "other", &[user("about wombats")]);
    claude.said("gone", WORD, "noted");
    claude.record("gone", &[user(WORD)], "noted");
    claude.out(&["-k", FROM, "-o", BANK, RECORDING]);
    claude.record("gone", &[user(WORD), assistant("noted"), user("more")], WORD);
    assert_eq!(claude.search(WORD).len(), 1);
    claude
}

#[track_caller]
fn assert_forgotten(claude: &Claude) {
    let ours =
        ["Documents", ".cache", ".local"].map(|folder| claude.holding(folder, &WORD[..8])).concat();
    assert_eq!(ours, [""; 0].map(std::path::PathBuf::from));
    assert_eq!(claude.search(WORD).len(), 0);
    assert_eq!(claude.search("wombats").len(), 1);
    [BANK, TRANSCRIPTS].iter().for_each(|bank| drop(claude.out(&["verify", bank])));
}

#[test]
fn a_forgotten_session_never_comes_back() {
    let claude = remembered();
    claude.run(&["forget", "gone"]).refused("--yes");
    claude.run(&["forget", "nothing", "--yes"]).refused("no conversation");
    assert!(claude.out(&["forget", "go", "--yes"]).contains("transcripts"));
    assert_forgotten(&claude);
    claude.record("gone", &[user(WORD)], "later");
    claude.said("gone", WORD, "later");
    claude.stored();
    assert_forgotten(&claude);
}

#[test]
fn the_next_store_finishes_a_forget_that_was_killed() {
    for bank in [TRANSCRIPTS, BANK] {
        let claude = remembered();
        let lock =
            std::fs::File::options().write(true).open(claude.path(bank).join(".lock")).unwrap();
        rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::LockExclusive).unwrap();
        let mut forget = claude.command(&["forget", "gone", "--yes"]).spawn().unwrap();
        crate::store::wait_until("it has come as far as the lock", || match bank {
            BANK => claude.path(TRANSCRIPTS).join(".forgotten/gone").exists(),
            _ => claude
                .files("Documents/living-memory/.forgetting")
                .keys()
                .any(|path| !path.to_string_lossy().contains("/.tmp")),
        });
        forget.kill().and_then(|()| forget.wait()).unwrap();
        drop(lock);
        assert!(!claude.holding("Documents", WORD).is_empty());
        claude.stored();
        assert_forgotten(&claude);
    }
}

#[test]
fn a_project_is_forgotten_with_its_facts() {
    let claude = remembered();
    let set = |place: &str, value: &str| {
        claude.json(&["fact", "set", "player", value, "--source=me", place]).remove(0)
    };
    set("--project=app", WORD);
    set("--project=other", "drummer");
    claude.start("now", "app");
    claude.out(&["forget", "--project=app", "--yes"]);
    assert_forgotten(&claude);
    assert_eq!(set("--project=app", "singer")["revision"], 1);
    assert_eq!(column(&claude.json(&["fact", "list", "--project=other"]), "value"), ["drummer"]);
}

#[test]
fn a_repository_at_the_home_folder_makes_no_project_of_the_folders_in_it() {
    let claude = Claude::new();
    claude.write(".git/HEAD", "").write("app/x", "").write("other/x", "");
    claude.transcribe("kept", "other", &[user("about wombats")]);
    claude.said("gone", WORD, "noted");
    assert_eq!(claude.json(&["forget", "--project=app", "--yes"])[0]["sessions"], json!(["gone"]));
    assert_eq!(claude.session_ids(), ["kept"]);
}

#[test]
fn a_conversation_that_was_given_the_home_folder_gets_its_own_at_the_next_import() {
    let claude = Claude::new();
    claude.said("s", "about wombats", "they dig");
    claude.write(format!("{TRANSCRIPTS}/.sessions/s"), format!("{}\n", claude.root.display()));
    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    assert_eq!(claude.search("wombats")[0]["project"], json!(claude.root));
    std::fs::remove_file(claude.path(TRANSCRIPTS).join(".reading")).unwrap();
    claude.out(&["import"]);
    assert_eq!(claude.search("wombats")[0]["project"], json!(claude.path("app")));
}

#[test]
fn forget_goes_by_the_stored_folder_of_a_conversation_that_was_given_the_home_folder() {
    let claude = Claude::new();
    for (session, folder) in [("gone", "app"), ("kept", "other")] {
        claude.transcribe(session, folder, &[user("about wombats")]);
    }
    claude.out(&["import"]);
    for session in ["gone", "kept"] {
        let note = format!("{TRANSCRIPTS}/.sessions/{session}");
        claude.write(note, format!("{}\n", claude.root.display()));
    }
    std::fs::remove_dir_all(claude.path(".claude")).unwrap();
    assert_eq!(claude.json(&["forget", "--project=.", "--yes"])[0]["sessions"], json!([]));
    assert_eq!(claude.json(&["forget", "--project=app", "--yes"])[0]["sessions"], json!(["gone"]));
    assert_eq!(claude.session_ids(), ["kept"]);
}

#[test]
fn a_project_that_has_become_a_link_does_not_take_another_with_it() {
    let claude = remembered();
    claude.write("other/x", "");
    std::os::unix::fs::symlink("other", claude.path("app")).unwrap();
    claude.out(&["forget", "--project=app/", "--yes"]);
    assert_forgotten(&claude);
    claude.run(&["forget", "--project=app", "--yes"]).refused("it is a symbolic link");
    assert_eq!(claude.session_ids(), ["kept"]);
}

#[test]
fn damaged_facts_stop_no_forget_and_go_with_their_own_project() {
    let claude = remembered();
    claude.out(&["fact", "set", "player", "drummer", "--source=me", "--project=other"]);
    let sheet = &claude.holding("Documents", "drummer")[0];
    claude.write(sheet, claude.read(sheet).replace("drummer", "drumMer"));
    claude.out(&["forget", "--project=app", "--yes"]);
    assert_forgotten(&claude);
    assert_eq!(claude.holding("Documents", "drumMer").len(), 1);
    claude.out(&["forget", "--project=other", "--yes"]);
    claude.assert_no_trace_of("drumMer");
}
