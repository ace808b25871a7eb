//! The hooks of an install, written as JSON and read back from it.

use std::path::{Path, PathBuf};

use crate::integrations::{FolderReader, RECORDING, TRANSCRIPTS};
use crate::json::Node;
use crate::json::write::quoted;

pub(crate) const VARIABLE: &str = "OTEL_LOG_RAW_API_BODIES";
pub(crate) const EVENTS: [&str; 4] = ["Stop", "SessionEnd", "SessionStart", "UserPromptSubmit"];

const OPTIONS: [&str; 7] =
    ["--from", "--output", "--add-context", "--keep-files", "-k", "--quiet", "-q"];

/// What the hooks run.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) program: PathBuf,
    pub(crate) reader: &'static FolderReader,
    pub(crate) folder: PathBuf,
    pub(crate) bank: PathBuf,
    pub(crate) keep_files: bool,
    /// The options that were found beside those that an install gives.
    pub(super) unknown: Vec<String>,
}

pub(super) fn quoted_path(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

impl Setup {
    /// `None` for a hook that is neither ours nor the reference's.
    pub(super) fn of(hook: Node<'_>) -> Option<Self> {
        let args: Vec<_> = hook.get("args")?.children().filter_map(Node::as_str).collect();
        let option = |name: &str| args.iter().find_map(|it| it.strip_prefix(name));
        Some(Self {
            program: hook.text_of("command")?.into(),
            reader: [&RECORDING, &TRANSCRIPTS]
                .into_iter()
                .find(|it| Some(it.dialect.name) == option("--from="))?,
            folder: args.last().filter(|it| !it.starts_with('-'))?.into(),
            bank: option("--output=")?.into(),
            keep_files: args.iter().any(|it| matches!(*it, "--keep-files" | "-k")),
            unknown: args
                .iter()
                .filter(|it| {
                    it.starts_with('-') && !OPTIONS.contains(&it.split('=').next().unwrap_or(it))
                })
                .map(|it| it.to_string())
                .collect(),
        })
    }

    /// Whether it has the client record its requests.
    pub(crate) fn records(&self) -> bool {
        std::ptr::eq(self.reader, &RECORDING)
    }

    /// What `--install` needs to give this setup again.
    pub(crate) fn options(&self) -> String {
        match (self.records(), self.keep_files) {
            (false, _) => format!(" --from={}", self.reader.dialect.name),
            (true, true) => " -k".into(),
            (true, false) => String::new(),
        }
    }

    /// The value of [`VARIABLE`].
    pub(crate) fn variable(&self) -> String {
        format!("file:{}", self.folder.display())
    }

    /// The group of hooks for one of the [`EVENTS`].
    pub(super) fn group(&self, event: &str) -> String {
        let (more, adds_context) = match event {
            "Stop" => (r#","async":true"#, false),
            // The client stops an async hook when it exits, and gives this one 1.5 s unless told.
            "SessionEnd" => (r#","timeout":60"#, false),
            _ => ("", true),
        };
        let args = [
            (self.keep_files && self.records()).then(|| "--keep-files".into()),
            Some(format!("--from={}", self.reader.dialect.name)),
            adds_context.then(|| "--add-context=claude-code".into()),
            Some(format!("--output={}", self.bank.display())),
            Some(self.folder.display().to_string()),
        ];
        let args: Vec<_> = args.iter().flatten().map(|it| quoted(it)).collect();
        format!(
            r#"{{"hooks":[{{"type":"command","command":{},"args":[{}]{more}}}]}}"#,
            quoted_path(&self.program),
            args.join(",")
        )
    }
}
