//! The INPUT of `export` and `schema`, which may be a JSON file, a folder of conversations or a bank.

use std::path::{Path, PathBuf};

use super::advice::Advice;
use super::choices::InputKind;
use super::error::{Error, Result, usage};
use super::source::{JsonOptions, JsonSource};
use super::{console, detect};
use crate::bank::{Bank, Input};
use crate::json::write::quoted;
use crate::memory::reader::Reader;
use crate::stored_records;

#[derive(clap::Args)]
pub(super) struct TableInputArgs {
    /// A JSON file, - for standard input, a folder of conversations, or a bank
    pub(super) input: PathBuf,
    /// How to read INPUT [default: by its extension]
    #[arg(short, long, value_name = "READER")]
    from: Option<InputKind>,
    /// The JSON Schema of the values [default: STEM.schema.json beside INPUT, else inferred]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The input's name, which the first table gets [default: the stem of INPUT]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Only this input of a bank
    #[arg(long = "input", value_name = "NAME")]
    only: Option<String>,
    /// Skip damaged inputs and lines that are not JSON, keep values that fail the schema loose, then exit 1
    #[arg(long)]
    keep_going: bool,
}

/// What INPUT has turned out to be.
pub(super) enum TableInput {
    Json(JsonSource),
    Folder(&'static dyn Reader),
    Bank(BankInputs),
}

/// The inputs of a bank that were asked for.
pub(super) struct BankInputs {
    root: PathBuf,
    /// Each has at least one value.
    pub(super) inputs: Vec<Input>,
    /// How many damaged ones `--keep-going` has named and left out.
    pub(super) skipped: u64,
}

impl BankInputs {
    /// Every input of the bank at `root`. With `keep_going`, a damaged one is named and left out.
    pub(super) fn all(root: &Path, keep_going: bool) -> Result<Self> {
        let mut skipped = 0;
        let inputs = stored_records::inputs_of(root, keep_going, |name, error| {
            console::warn(format_args!(
                "skipped the input {}: {}",
                quoted(name),
                error.with_advice()
            ));
            skipped += 1;
        })?;
        Ok(Self { root: root.into(), inputs, skipped })
    }

    /// Fails the run, whose work is done, if any input was skipped.
    pub(super) fn conclude(self) -> Result {
        match self.skipped {
            0 => Ok(()),
            inputs => Err(Error::SkippedInputs { root: self.root, inputs }),
        }
    }
}

impl TableInputArgs {
    pub(super) fn open(&self) -> Result<TableInput> {
        if self.from.is_none() && Bank::is_at(&self.input) {
            return self.inputs_of_bank().map(TableInput::Bank);
        }
        if self.only.is_some() {
            return usage("--input goes with a bank; to name the table of a file, use --as");
        }
        let kind = detect::input_kind(&self.input, self.from)?;
        let options = JsonOptions {
            schema: self.schema.clone(),
            name: self.name.clone(),
            keep_going: self.keep_going,
        };
        if let InputKind::Conversations(from) = kind {
            options.refuse_for_conversations()?;
            return Ok(TableInput::Folder(from.reader));
        }
        let is_lines = matches!(kind, InputKind::JsonLines);
        JsonSource::new(self.input.clone(), is_lines, options).map(TableInput::Json)
    }

    fn inputs_of_bank(&self) -> Result<BankInputs> {
        if self.schema.is_some() {
            return usage("a bank holds its own schemas, so --schema does not go with one");
        }
        let Some(name) = self.only.as_ref().or(self.name.as_ref()) else {
            return BankInputs::all(&self.input, self.keep_going);
        };
        let inputs = vec![Bank::open(&self.input)?.input(name)?];
        Ok(BankInputs { root: self.input.clone(), inputs, skipped: 0 })
    }
}
