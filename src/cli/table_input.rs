//! The INPUT of `export` and `schema`, which may be a JSON file, a folder of conversations or a bank.

use std::path::PathBuf;

use super::choices::InputKind;
use super::detect;
use super::error::{Result, usage};
use super::source::{JsonOptions, JsonSource};
use crate::bank::{Bank, Input};
use crate::memory::reader::Reader;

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
    /// Skip lines that are not JSON and keep values that fail the schema loose, then exit 1
    #[arg(long)]
    keep_going: bool,
}

/// What INPUT has turned out to be.
pub(super) enum TableInput {
    Json(JsonSource),
    Folder(&'static dyn Reader),
    /// The inputs of a bank that were asked for. Each has at least one value.
    Bank(Vec<Input>),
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

    fn inputs_of_bank(&self) -> Result<Vec<Input>> {
        if self.schema.is_some() {
            return usage("a bank holds its own schemas, so --schema does not go with one");
        }
        let bank = Bank::open(&self.input)?;
        if let Some(name) = self.only.as_ref().or(self.name.as_ref()) {
            return Ok(vec![bank.input(name)?]);
        }
        let mut inputs = Vec::new();
        for name in bank.names()? {
            let input = bank.listed(&name)?;
            if input.exists() {
                inputs.push(input);
            }
        }
        Ok(inputs)
    }
}
