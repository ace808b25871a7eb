//! `--install`, `--uninstall` and `status`.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::claude::*;
use crate::scratch::finish;

const UNINSTALL: [&str; 2] = ["--uninstall=claude-code", "--yes"];

fn parsed(claude: &Claude, file: &str) -> Value {
    serde_json::from_str(&claude.read(file).replace('\u{feff}', "").replace("1e400", "1")).unwrap()
}

#[test]
fn a_fresh_install_has_hooks_a_server_and_private_folders() {
    let claude = Claude::new();
    assert!(claude.run(&["status"]).out.contains("--install=claude-code"));
    assert_eq!(claude.run(&INSTALL[..1]).status, 1);
    assert_eq!(claude.files("").len(), 0);
    claude.transcribe("past", "app", &[user("From before the install")]);
    assert!(claude.out(&INSTALL).contains("secrets"));
    let (settings, bank, recording) =
        (parsed(&claude, SETTINGS), claude.path(BANK), claude.path(RECORDING));
    let hook = |event: &str| &settings["hooks"][event][0]["hooks"][0];
    let program = env!("CARGO_BIN_EXE_living-memory");
    let output = format!("--output={}", bank.display());
    let command = |mode| [program, FROM, mode, &output, recording.to_str().unwrap()];
    let words = |event| shlex::split(hook(event)["command"].as_str().unwrap()).unwrap();
    assert_eq!(words("UserPromptSubmit"), command("--add-context=claude-code"));
    assert_eq!(hook("SessionStart"), hook("UserPromptSubmit"));
    assert_eq!(words("Stop"), command("--hook=claude-code"));
    assert_eq!(hook("Stop")["async"], true);
    assert_eq!(hook("SessionEnd")["timeout"], 60);
    assert_eq!(settings["env"]["OTEL_LOG_RAW_API_BODIES"], format!("file:{}", recording.display()));
    assert_eq!(
        parsed(&claude, ".claude.json")["mcpServers"]["living-memory"]["args"],
        json!(["mcp"])
    );
    assert_eq!(
        [bank, recording].map(|folder| folder.metadata().unwrap().permissions().mode() & 0o777),
        [0o700; 2]
    );
    assert_eq!(claude.search("install").len(), 1);
    assert_eq!(&claude.json(&["status"])[0]["ok"], &json!(true));
    claude.out(&UNINSTALL);
    assert!(!claude.path(SETTINGS).exists());
    assert!(!claude.path(".claude.json").exists());
    assert_eq!(claude.search("install").len(), 1);
}

#[test]
fn installing_twice_and_uninstalling_leaves_every_byte() {
    let theirs = r#"{"type": "command", "command": "notify"}"#;
    for before in [
        "{}".to_owned(),
        format!("\u{feff}{{\r\n\t\"z\": 1.50,\r\n\t\"hooks\": {{\"Stop\": [{{\"hooks\": [{theirs}]}}], \"SessionEnd\": [ ]}},\r\n\t\"a\": 1e400\r\n}}\r\n"),
        r#"{"env":{"OTEL_LOG_RAW_API_BODIES":"file:/elsewhere","A":"\u00e9"},"permissions":{"allow":["mcp__living-memory__show"]}}"#.into(),
        "{\n  \"env\": {},\n  \"permissions\": {\n    \"allow\": []\n  }\n}\n".into(),
    ] {
        let claude = Claude::new();
        let state = r#"{"mcpServers": {"other": {}}, "n": 1}"#;
        claude.write("dotfiles/settings.json", &before).write(".claude.json", state).write(".claude/x", "");
        symlink("../dotfiles/settings.json", claude.path(SETTINGS)).unwrap();
        std::fs::set_permissions(claude.path(SETTINGS), PermissionsExt::from_mode(0o640)).unwrap();
        assert_eq!(claude.out(&INSTALL).contains("file:/elsewhere"), before.contains("elsewhere"));
        let once = claude.read(SETTINGS);
        claude.out(&INSTALL);
assert_eq!(claude.read(SETTINGS), once.clone());
assert_eq!(once.matches(FROM).count(), 5);
        assert_eq!(parsed(&claude, SETTINGS)["permissions"]["allow"].as_array().unwrap().len(), 9);
        claude.out(&UNINSTALL);
assert_eq!(claude.read(SETTINGS), before);
assert_eq!(claude.read(".claude.json"), state);
        assert!(claude.path(SETTINGS).is_symlink());
        assert_eq!(claude.path(SETTINGS).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn settings_that_have_no_place_for_hooks_are_refused_untouched() {
    for (settings, words) in [
        ("{\n\"a\": 1,\n}", "settings.json:3"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": {"Stop": 1}}"#, "/hooks/Stop"),
    ] {
        let claude = Claude::new();
        claude.write(SETTINGS, settings).run(&INSTALL).refused(words);
        assert_eq!(claude.files("").len(), 1);
    }
}

#[test]
fn the_references_install_keeps_its_bank_and_its_files() {
    let claude = Claude::new();
    let output = format!(
        "--output={}",
        claude.path("old/anthropic/claude_code/raw_api_bodies.mtsv").display()
    );
    let group = json!([{"hooks": [{"type": "command", "command": "living-memory", "args": ["--keep-files", FROM, output, claude.path(RECORDING)]}]}]);
    claude.write(
        SETTINGS,
        json!({"hooks": {"Stop": group, "SessionStart": group, "UserPromptSubmit": group}})
            .to_string(),
    );
    assert_eq!(claude.run(&["status"]).status, 1);
    for _ in 0..2 {
        claude.out(&INSTALL);
        let settings = claude.read(SETTINGS);
        assert_eq!(
            [FROM, &output, "--keep-files"].map(|words| settings.matches(words).count()),
            [5; 3]
        );
    }
    assert_eq!(claude.json(&["status"])[0]["home"], json!(claude.path("old")));
}

#[test]
fn the_home_and_the_path_of_the_program_are_kept() {
    let claude = Claude::new();
    claude.write("bin/x", "");
    symlink(env!("CARGO_BIN_EXE_living-memory"), claude.path("bin/living-memory")).unwrap();
    let mut install =
        claude.command(&[&INSTALL[..], &["--from=anthropic/claude_code/transcripts"]].concat());
    assert_eq!(
        finish(
            install
                .env("PATH", claude.path("bin"))
                .env("LIVING_MEMORY_HOME", claude.path("my memory")),
            ""
        )
        .status,
        0
    );
    let status = claude.json(&["status"]).remove(0);
    assert_eq!(
        [&status["home"], &status["program"]],
        [&json!(claude.path("my memory")), &json!(claude.path("bin/living-memory"))]
    );
    assert!(parsed(&claude, SETTINGS)["env"].is_null());
    std::fs::remove_file(claude.path("bin/living-memory")).unwrap();
    assert!(claude.run(&["status"]).out.contains("does not exist"));
}

#[test]
fn a_new_home_does_not_wait_for_what_the_old_one_stored() {
    let claude = Claude::new();
    claude.out(&INSTALL);
    claude.record("s", &[user("one")], "1");
    claude.stored();
    assert!(
        finish(claude.command(&INSTALL).env("LIVING_MEMORY_HOME", claude.path("new")), "")
            .out
            .contains("stays there")
    );
    claude.record("s", &[user("two")], "2");
    assert_eq!(claude.run(&[RECORDING, "new/anthropic/claude_code/raw_api_bodies.mtsv"]).said, "");
    assert_eq!(claude.turns("s"), ["two", "2"]);
}

#[test]
fn status_names_a_changed_hook_and_a_broken_state_file() {
    let claude = Claude::new();
    claude.out(&INSTALL);
    claude
        .write(SETTINGS, claude.read(SETTINGS).replace("--add-context", "--add-contex"))
        .write(".claude.json", "{");
    let status = claude.run(&["status"]).out;
    assert!(status.contains("--add-contex="), "{status}");
    assert!(status.contains(".claude.json:1"), "{status}");
    assert!(!status.contains("not installed"), "{status}");
    claude.out(&UNINSTALL);
    assert!(!claude.path(SETTINGS).exists());
    assert_eq!(claude.read(".claude.json").as_str(), "{");
}
