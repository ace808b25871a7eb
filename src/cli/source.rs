//! A JSON source as the arguments name it: its reader, its name and its schema.

use std::path::{Path, PathBuf};

use super::console::{self, Progress};
use crate::bank::{Bank, StoredSchema};
use crate::convert::batches::count_lines;
use crate::convert::{Misfits, compile, infer};
use crate::failure::{Context, Failure, Outcome};
use crate::input::{self, Origin, Syntax};
use crate::json::{Tape, Type, write};
use crate::layout::{Plan, Purpose};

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
        keep_going: bool,
    ) -> Outcome<Self> {
        let path = (input != Path::new("-")).then_some(input);
        if let Some(path) = &path {
            path.metadata().context("read", path)?;
        }
        let name = name.unwrap_or_else(|| path.as_deref().map_or("stdin".into(), input::stem));
        let progress = Progress::of_bytes();
        let origin = Origin::new(path, progress.clone(), keep_going);
        Ok(Self { origin, name, progress, is_lines, schema })
    }

    /// The schema of `--schema`, else the one beside the file.
    fn given(&self) -> Outcome<Option<StoredSchema>> {
        let beside = self.origin.path.as_ref().map(|path| input::sibling(path, "schema.json"));
        let Some(path) =
            self.schema.clone().or(beside.filter(|path| path.exists() && !is_output(path)))
        else {
            return Ok(None);
        };
        let text = titled(input::read_whole(&path)?, &self.name);
        let plan = compile(&text).map_err(|error| {
            let line = count_lines(&text[..error.offset()]) + 1;
            Failure::at(format_args!("{}:{line}", path.display()), error)
        })?;
        Ok(Some(StoredSchema::new(plan, false)))
    }

    /// The schema that `bank` holds for this input, by default the bank beside the file.
    fn held(&self, bank: Option<&Path>) -> Outcome<Option<StoredSchema>> {
        let beside = self.origin.path.as_ref().map(|path| input::sibling(path, "mtsv"));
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

    /// The schema that is given, else the one that is held.
    pub(super) fn known(&self, bank: Option<&Path>) -> Outcome<Option<StoredSchema>> {
        self.given()?.map_or_else(|| self.held(bank), |given| Ok(Some(given)))
    }

    /// Reads all the values, but for a last line that may yet grow if there is a next time.
    pub(super) fn infer(&mut self, purpose: Purpose, has_next_time: bool) -> Outcome<Plan> {
        self.origin.hold()?;
        let syntax = self.syntax(None);
        let mut stream = self.origin.open(syntax)?;
        stream.has_next_time = has_next_time;
        let shape =
            infer::shape_of(&mut stream, |batch, error| self.origin.refusal(syntax, batch, error))?;
        Ok(infer::plan_of(shape, &self.name, purpose))
    }

    /// The schema for output that is not a bank.
    pub(super) fn layout(&mut self) -> Outcome<StoredSchema> {
        self.known(None)?
            .map_or_else(|| Ok(StoredSchema::new(self.infer(Purpose::Sheets, false)?, true)), Ok)
    }

    /// `layout` is `None` for one that is yet to be inferred.
    pub(super) fn misfits(&self, layout: Option<&StoredSchema>) -> Misfits {
        let is_strict = layout.is_some_and(|it| !it.inferred) && self.origin.skipped.is_none();
        if is_strict { Misfits::Refused } else { Misfits::Loose }
    }

    /// Says what was skipped and what was kept loose. Both fail the run, unless the values only
    /// `drifted` from a schema that nobody chose.
    pub(super) fn conclude(&self, misfits: u64, drifted: bool) -> Outcome {
        let skipped = self.origin.skipped.as_ref().map(|it| it.take()).unwrap_or_default();
        skipped.first.iter().for_each(|it| console::warn(format_args!("{it}; skipped")));
        console::report_misfits(misfits);
        if skipped.count > 0 {
            let count = console::counted(skipped.count, "line");
            return Err(Failure::at(
                self.origin.label(),
                format_args!("skipped {count} for not being JSON; all else was taken"),
            ));
        }
        if misfits > 0 && !drifted { Err(Failure::Told) } else { Ok(()) }
    }

    pub(super) fn syntax(&self, layout: Option<&StoredSchema>) -> Syntax {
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

/// Whether standard output goes to `path`, as when a schema is being saved beside its values.
fn is_output(path: &Path) -> bool {
    let (out, file) = (rustix::fs::fstat(std::io::stdout()), rustix::fs::stat(path));
    out.ok()
        .zip(file.ok())
        .is_some_and(|(out, file)| (out.st_dev, out.st_ino) == (file.st_dev, file.st_ino))
}
