//! A JSON source as the arguments name it: its reader, its name and its schema.

use std::path::{Path, PathBuf};

use same_file::Handle;

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::{Error, Result, usage};
use crate::bank::{Bank, StoredSchema};
use crate::convert::{Misfits, compile, infer};
use crate::files::Context;
use crate::input::{self, Origin, Stream, Syntax};
use crate::json::{Tape, Type};
use crate::layout::{Plan, Purpose};
use crate::schema::{saved, titled};

// The options that converting and storing share.
#[derive(clap::Args)]
pub(super) struct JsonOptions {
    /// The JSON Schema of the values [default: STEM.schema.json beside INPUT, else the bank's, else inferred]
    #[arg(long, value_name = "FILE")]
    pub(super) schema: Option<PathBuf>,

    /// The input's name [default: the stem of INPUT]
    #[arg(long = "as", value_name = "NAME")]
    pub(super) name: Option<String>,

    /// Skip lines that are not JSON and keep values that fail the schema loose, then exit 1
    #[arg(long)]
    pub(super) keep_going: bool,
}

impl JsonOptions {
    /// Refuses the options that would have no effect on a folder of conversations.
    pub(super) fn refuse_for_conversations(&self) -> Result {
        if self.schema.is_some() || self.name.is_some() {
            return usage("--schema and --as go with JSON files, not with conversations");
        }
        Ok(())
    }
}

pub(super) struct JsonSource {
    pub(super) origin: Origin,
    /// The name of its input in a bank, and the title of a schema that has none.
    pub(super) name: String,
    pub(super) progress: Progress,
    /// Whether it has one value on each line.
    is_lines: bool,
    /// The file that `--schema` names.
    schema_file: Option<PathBuf>,
}

impl JsonSource {
    /// `input` is a file, or `-` for standard input.
    pub(super) fn new(input: PathBuf, is_lines: bool, options: JsonOptions) -> Result<Self> {
        let path = if input == Path::new("-") { None } else { Some(input) };
        let default_name = match &path {
            Some(path) => {
                path.metadata().context("read", path)?;
                input::stem(path)
            }
            None => "stdin".into(),
        };
        let progress = Progress::of_bytes();
        Ok(Self {
            origin: Origin::new(path, progress.clone(), options.keep_going),
            name: options.name.unwrap_or(default_name),
            progress,
            is_lines,
            schema_file: options.schema,
        })
    }

    /// The path beside the source's file that has its stem and `extension`.
    fn sibling(&self, extension: &str) -> Option<PathBuf> {
        Some(input::sibling(self.origin.path.as_ref()?, extension))
    }

    /// The file of `--schema`, or else the one beside the source.
    fn schema_path(&self) -> Option<PathBuf> {
        let beside = self.sibling("schema.json").filter(|path| path.exists() && !is_output(path));
        self.schema_file.clone().or(beside)
    }

    /// The schema in the file at `path`. `bank` is the one that the values are being stored in.
    fn given_schema(&self, path: &Path, bank: Option<&Path>) -> Result<StoredSchema> {
        let text = titled(input::read_whole(path)?, &self.name);
        if let Some(held) = self.held_as(&text, bank) {
            return Ok(held);
        }
        let plan = compile(&text).map_err(|cause| Error::of_schema(path, &text, cause))?;
        Ok(StoredSchema::new(plan, false))
    }

    /// The schema that the bank holds for this input, if that is to stand for the `given` one.
    ///
    /// An input that is given its own schema again keeps the meaning that it was stored under. And
    /// an inferred schema stays one that values may drift from when it is merely saved beside them.
    fn held_as(&self, given: &[u8], bank: Option<&Path>) -> Option<StoredSchema> {
        let given = Tape::of(given).ok()?;
        let is_merely_saved = self.schema_file.is_none() && saved::is_marked(given.root());
        if bank.is_none() && !is_merely_saved {
            return None;
        }
        // A store reports a damaged bank itself, and nothing else depends on this one.
        let mut held = self.held_schema(bank).ok()??;
        if !saved::are_the_same(given.root(), held.plan.schema.root().node) {
            return None;
        }
        held.inferred &= is_merely_saved;
        Some(held)
    }

    /// The schema that `bank` holds for this input. By default that is the bank beside the file.
    fn held_schema(&self, bank: Option<&Path>) -> Result<Option<StoredSchema>> {
        let beside = self.sibling("mtsv");
        let Some(root) = bank.or(beside.as_deref()).filter(|root| Bank::is_at(root)) else {
            return Ok(None);
        };
        let bank = Bank::open(root)?;
        if !bank.has_input(&self.name)? {
            return Ok(None);
        }
        Ok(bank.listed(&self.name)?.layout()?)
    }

    /// The schema that is given, or else the one that `bank` holds.
    pub(super) fn known_schema(&self, bank: Option<&Path>) -> Result<Option<StoredSchema>> {
        match self.schema_path() {
            Some(path) => self.given_schema(&path, bank).map(Some),
            None => self.held_schema(bank),
        }
    }

    /// The schema for sheets that go elsewhere than into a bank. It is inferred if none is known.
    pub(super) fn schema(&mut self) -> Result<StoredSchema> {
        match self.known_schema(None)? {
            Some(known) => Ok(known),
            None => Ok(StoredSchema::new(self.infer(Purpose::Sheets)?, true)),
        }
    }

    /// Infers a schema from all the values, and lays it out for `purpose`.
    pub(super) fn infer(&mut self, purpose: Purpose) -> Result<Plan> {
        self.origin.hold()?;
        let stream = self.origin.open(self.syntax(None))?;
        self.infer_from(stream, purpose)
    }

    /// Infers the schema of a new input. Like the store itself, it leaves out a last line that may
    /// still be being written.
    pub(super) fn infer_for_bank(&mut self) -> Result<StoredSchema> {
        self.origin.hold()?;
        let stream = self.origin.open_growing(self.syntax(None))?;
        Ok(StoredSchema::new(self.infer_from(stream, Purpose::Sheets)?, true))
    }

    fn infer_from(&self, mut stream: Stream, purpose: Purpose) -> Result<Plan> {
        let syntax = self.syntax(None);
        let shape =
            infer::shape_of(&mut stream, |batch, error| self.origin.refusal(syntax, batch, error))?;
        Ok(infer::plan_of(shape, &self.name, purpose))
    }

    /// How the values are set apart. `schema` is `None` if it has yet to be inferred.
    pub(super) fn syntax(&self, schema: Option<&StoredSchema>) -> Syntax {
        if self.is_lines {
            return Syntax::Lines;
        }
        // An inferred schema describes the elements of an array, even if those are arrays too.
        let expects_arrays = schema.is_some_and(|schema| {
            let root = schema.plan.schema.root();
            root.is(Type::Array) && !schema.inferred && !saved::is_marked(root.node)
        });
        if expects_arrays { Syntax::Texts } else { Syntax::Unknown }
    }

    /// What becomes of a value that fails `schema`, which is `None` if it has yet to be inferred.
    pub(super) fn misfits(&self, schema: Option<&StoredSchema>) -> Misfits {
        let is_chosen = schema.is_some_and(|schema| !schema.inferred);
        if is_chosen && !self.origin.skips_lines() { Misfits::Refused } else { Misfits::Loose }
    }

    /// Says which lines were skipped and how many values were kept loose. Either fails the run,
    /// except that values may drift from a schema that was inferred, since nobody chose it.
    pub(super) fn conclude(&self, misfits: u64, schema_is_inferred: bool) -> Result {
        let skipped = self.origin.take_skipped();
        for fault in &skipped.first {
            console::warn(format_args!("{}; skipped", fault.with_advice()));
        }
        console::report_misfits(misfits);
        if skipped.count > 0 {
            return Err(Error::SkippedLines { label: self.origin.label(), lines: skipped.count });
        }
        if misfits > 0 && !schema_is_inferred {
            return Err(Error::Reported);
        }
        Ok(())
    }
}

/// Whether standard output goes to `path`, as when a schema is being saved beside its values.
fn is_output(path: &Path) -> bool {
    // Opening a named pipe to compare it would take its contents from the reader that follows.
    if !path.is_file() {
        return false;
    }
    matches!((Handle::stdout(), Handle::from_path(path)), (Ok(output), Ok(file)) if output == file)
}
