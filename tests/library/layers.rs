//! The source keeps to its layers, as `docs/architecture.md` draws them.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it. The converter is before them all.
const LAYERS: [&str; 8] =
    ["files", "input", "bank", "tables", "wording", "memory", "stored_records", "cli"];
const AGENTS: [&str; 7] =
    ["claude", "anthropic", "codex", "gemini", "opencode", "copilot", "openai"];

/// Each file of `src` that is no test, by its path from there, with its text.
fn sources() -> Vec<(PathBuf, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    let mut unvisited = vec![src.clone()];
    while let Some(path) = unvisited.pop() {
        if path.file_stem().unwrap() == "tests" {
            continue;
        }
        match fs::read_dir(&path) {
            Ok(entries) => unvisited.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => sources.push((
                path.strip_prefix(&src).unwrap().into(),
                fs::read_to_string(&path).unwrap(),
            )),
        }
    }
    assert!(sources.len() > 100, "the sources were not found");
    sources
}

#[test]
fn a_layer_uses_none_above_it() {
    for (path, text) in sources() {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
        if module == "cli" {
            continue;
        }
        let first_above = LAYERS.iter().position(|layer| module == *layer).map_or(0, |own| own + 1);
        for above in LAYERS[first_above..].iter().chain(&["integrations"]) {
            assert!(!text.contains(&format!("crate::{above}")), "{} uses {above}", path.display());
        }
    }
}

#[test]
fn only_the_help_names_an_agent() {
    for (path, text) in sources().into_iter().filter(|(path, _)| path != Path::new("cli/args.rs")) {
        for agent in AGENTS {
            assert!(!text.to_lowercase().contains(agent), "{} names {agent}", path.display());
        }
    }
}
