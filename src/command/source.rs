//! A JSON source as the arguments name it: its reader, its name and its schema.

use std::path::{Path, PathBuf};

use super::console::Progress;
use crate::bank::{Bank, Layout};
use crate::convert::compile;
use crate::failure::{Doing, Failure, Outcome};
use crate::integrations::json::{self, Origin, Syntax};
use crate::json::{Tape, Type, write};

pub(super) struct JsonSource {
    pub(super) origin: Origin,
    pub(super) name: String,
    pub(super) progress: Progress,
    is_lines: bool,
    schema: Option<PathBuf>,
}

impl JsonSource {
    pub(super) fn new(
        input: PathBuf,
        is_lines: bool,
        schema: Option<PathBuf>,
        name: Option<String>,
    ) -> Outcome<Self> {
        let path = (input != Path::new("-")).then_some(input);
        if let Some(path) = &path {
            path.metadata().doing("read", path)?;
        }
        let name = name.unwrap_or_else(|| path.as_deref().map_or("stdin".into(), json::stem));
        let progress = Progress::of_bytes();
        let origin = Origin { path, progress: progress.clone() };
        Ok(Self { origin, name, progress, is_lines, schema })
    }

    /// The schema of `--schema`, else the one beside the file.
    pub(super) fn given(&self) -> Outcome<Option<Layout>> {
        let beside = self.origin.path.as_ref().map(|path| json::sibling(path, "schema.json"));
        let Some(path) = self.schema.clone().or(beside.filter(|path| path.exists())) else {
            return Ok(None);
        };
        let text = titled(json::read_whole(&path)?, &self.name);
        let plan = compile(&text).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &text[..error.offset()]).count() + 1;
            Failure::at(format_args!("{}:{line}", path.display()), error)
        })?;
        Ok(Some(Layout::new(plan, false)))
    }

    /// The schema that `bank` holds for this input, by default the bank beside the file.
    pub(super) fn held(&self, bank: Option<&Path>) -> Outcome<Option<Layout>> {
        let beside = self.origin.path.as_ref().map(|path| json::sibling(path, "mtsv"));
        let Some(root) = bank.or(beside.as_deref()).filter(|root| Bank::is_at(root)) else {
            return Ok(None);
        };
        let bank = Bank::open(root)?;
        if bank.names()?.contains(&self.name) {
            bank.listed(&self.name)?.layout()
        } else {
            Ok(None)
        }
    }

    pub(super) fn layout(&mut self, bank: Option<&Path>) -> Outcome<Layout> {
        if let Some(layout) = self.given()? {
            return Ok(layout);
        }
        let advice = "no schema; use --schema=FILE, or put STEM.schema.json beside the file";
        self.held(bank)?.ok_or_else(|| Failure::at(self.origin.label(), advice))
    }

    pub(super) fn syntax(&self, layout: Option<&Layout>) -> Syntax {
        match layout {
            _ if self.is_lines => Syntax::Lines,
            Some(it) if !it.inferred && it.plan.schema.root().is(Type::Array) => Syntax::Texts,
            _ => Syntax::Unknown,
        }
    }
}

/// `schema` with `name` as its title, if it has none. Its lines stay where they are.
fn titled(mut schema: Vec<u8>, name: &str) -> Vec<u8> {
    let Ok(tape) = Tape::of(&schema) else { return schema };
    let root = tape.root();
    let title = format!("\"title\":{}", write::quoted(&name.replace(char::is_control, " ")));
    match root.as_bool() {
        Some(true) => return format!("{{{title}}}").into_bytes(),
        Some(false) => return format!("{{{title},\"not\":{{}}}}").into_bytes(),
        None if root.is(Type::Object) && root.get("title").is_none() => {
            let at = schema.len() - schema.trim_ascii_start().len() + 1;
            schema.splice(at..at, title.bytes().chain((root.len() > 0).then_some(b',')));
        }
        None => {}
    }
    schema
}
