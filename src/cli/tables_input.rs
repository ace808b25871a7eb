//! The INPUTs of `tables`: files, folders, standard input and banks, or else one memory home.

use std::io;
use std::path::{Path, PathBuf};

use super::console::{self, Progress};
use super::detect::is_dash;
use super::error::{Error, Result, usage};
use super::table_input::BankInputs;
use crate::bank::Bank;
use crate::input::pile::{Pile, Rules, Source, tokens_of};
use crate::integrations::agents::{AGENTS, schema_of};
use crate::memory::analysis::is_home;
use crate::schema::outline::RecordSchema;
use crate::schema::titled;
use crate::tables::analyst::{Input, files_in, name_of};
use crate::wording::{Caller, notices};
use crate::{input, stored_records};

#[derive(clap::Args)]
pub(super) struct ReadingArgs {
    /// The records are the elements of this list in each text, such as /data
    #[arg(long, value_name = "POINTER")]
    path: Option<String>,
    /// Validate the records against this JSON Schema, and make every table and column that it names
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The name of the first table [default: the stem of the first INPUT]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Refuse NaN, Infinity and repeated names
    #[arg(long)]
    strict: bool,
    /// Name and skip what is faulty or fails the schema, write the rest, then exit 1
    #[arg(long)]
    keep_going: bool,
}

/// What the INPUTs have turned out to be.
pub(super) struct Found {
    pub(super) inputs: Vec<Input>,
    /// How many damaged things `--keep-going` has named and left out so far.
    pub(super) skipped: u64,
}

impl Found {
    /// How many bytes one reading takes, if that is known.
    pub(super) fn bytes(&self) -> Option<u64> {
        self.inputs.iter().flat_map(|input| &input.pile.sources).map(Source::bytes).sum()
    }
}

impl ReadingArgs {
    pub(super) fn open(&self, paths: &[PathBuf]) -> Result<Found> {
        if let Some(home) = paths.iter().find(|path| path.is_dir() && is_home(path, AGENTS)) {
            return self.open_home(home, paths.len());
        }
        if paths.iter().filter(|path| is_dash(path)).count() > 1 {
            return usage("standard input can be read only once");
        }
        let usual_name = || if is_dash(&paths[0]) { "stdin".into() } else { name_of(&paths[0]) };
        let name = self.name.clone().unwrap_or_else(usual_name);
        let rules = Rules {
            pointer: self.path.as_deref().map(tokens_of),
            schema: self.schema.as_deref().map(|path| read_schema(path, &name)).transpose()?,
            is_strict: self.strict,
            skips_faults: self.keep_going,
            ..Rules::default()
        };
        if let Some(doubt) = notices::of_rules(&rules, Caller::Command) {
            console::warn(doubt);
        }
        let mut sources = Vec::new();
        let mut skipped = 0;
        for path in paths {
            if is_dash(path) {
                sources.push(Source::pipe("standard input".into(), io::stdin().lock())?);
            } else if !path.is_dir() {
                sources.push(Source::file(path)?);
            } else if Bank::was_stored_at(path) {
                let bank = BankInputs::all(path, self.keep_going)?;
                skipped += bank.skipped;
                for input in bank.inputs {
                    input.check()?;
                    let schema = schema_of(&input)?;
                    sources.push(stored_records::of_bank(path, input, schema));
                }
            } else {
                let listing = files_in(path, self.schema.as_deref())?;
                if let Some(passed_over) = notices::of_listing(path, &listing) {
                    console::warn(passed_over);
                }
                for file in listing.json_files {
                    sources.push(Source::file(&file)?);
                }
            }
        }
        Ok(Found { inputs: vec![Input { name, pile: Pile { sources, rules } }], skipped })
    }

    fn open_home(&self, home: &Path, inputs: usize) -> Result<Found> {
        if inputs > 1 || self.path.is_some() || self.schema.is_some() || self.name.is_some() {
            return usage(format!(
                "{}: a memory home has tables of its own, so it goes with no other INPUT, \
                 and not with --path, --schema or --as",
                home.display()
            ));
        }
        let (inputs, skipped) =
            stored_records::of_home(home, self.keep_going, AGENTS, &Progress::of_indexing())?;
        Ok(Found { inputs, skipped })
    }
}

fn read_schema(path: &Path, title: &str) -> Result<RecordSchema> {
    let text = titled(input::read_whole(path)?, title);
    RecordSchema::new(&text).map_err(|cause| Error::of_schema(path, &text, cause))
}
