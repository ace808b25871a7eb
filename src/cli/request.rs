//! The arguments of the form without a subcommand, resolved into one typed request.

use std::path::{Path, PathBuf};

use super::args::Plain;
use super::bank_requests::BankRequest;
use super::detect::{self, is_dash};
use super::error::{Error, Result, usage};
use super::source::JsonSource;
use crate::bank::Bank;
use crate::files::Context;
use crate::integrations::anthropic::claude_code::hook::Hook;
use crate::integrations::{FolderReader, Reader};

pub(super) enum Request {
    Convert(JsonSource),
    Store { source: JsonSource, bank: PathBuf },
    AskBank { request: BankRequest, bank: PathBuf },
    ConvertFolder { reader: &'static FolderReader, folder: PathBuf },
    StoreFolder { reader: &'static FolderReader, folder: PathBuf, bank: PathBuf, keep_files: bool },
    AddContext(Hook),
    Install { reader: &'static FolderReader, keep_files: bool, yes: bool },
    Uninstall { yes: bool },
}

impl Request {
    pub(super) fn resolve(args: Plain) -> Result<Self> {
        if args.install.is_some() || args.uninstall.is_some() {
            return Self::of_install(&args);
        }
        let Some(input) = args.input.clone() else { return usage("INPUT is missing") };
        if args.output.is_some() && args.destination.is_some() {
            return usage("OUTPUT is given twice");
        }
        let output = args.output.clone().or(args.destination.clone());

        if let Some(request) = args.bank_request.resolve()? {
            let bank = match output {
                Some(output) => output,
                None if Bank::is_at(&input) => input,
                None => bank_beside(&input)?,
            };
            return Ok(Self::AskBank { request, bank });
        }

        let reader = detect::reader(&input, args.from)?;
        let output = match output {
            Some(output) => output,
            None => bank_beside(&input)?,
        };
        match reader.of_folders() {
            Some(reader) => Self::of_folder(&args, reader, input, output),
            None => Self::of_json(args, reader, input, output),
        }
    }

    fn of_install(args: &Plain) -> Result<Self> {
        if args.input.is_some() || args.output.is_some() {
            return usage("--install and --uninstall take no INPUT or OUTPUT");
        }
        let Some(reader) = args.from.unwrap_or(Reader::Recording).of_folders() else {
            return usage(
                "a host is installed with a reader of its conversations, not of JSON files",
            );
        };
        if args.uninstall.is_some() {
            return Ok(Self::Uninstall { yes: args.yes });
        }
        Ok(Self::Install { reader, keep_files: args.keep_files, yes: args.yes })
    }

    fn of_folder(
        args: &Plain,
        reader: &'static FolderReader,
        folder: PathBuf,
        output: PathBuf,
    ) -> Result<Self> {
        if folder.is_file() || is_dash(&folder) {
            return Err(Error::NeedsFolder { path: folder, reader: reader.dialect.name });
        }
        args.json.refuse_for_conversations()?;
        if is_dash(&output) {
            if args.add_context.is_some() {
                return usage("--add-context needs a bank as OUTPUT");
            }
            return Ok(Self::ConvertFolder { reader, folder });
        }
        let keep_files = args.keep_files;
        if args.add_context.is_some() {
            return Ok(Self::AddContext(Hook { reader, folder, bank: output, keep_files }));
        }
        Ok(Self::StoreFolder { reader, folder, bank: output, keep_files })
    }

    fn of_json(args: Plain, reader: Reader, input: PathBuf, output: PathBuf) -> Result<Self> {
        if args.add_context.is_some() {
            return usage("--add-context needs a folder of conversations, not a JSON file");
        }
        if is_dash(&input) && !is_dash(&output) && args.json.name.is_none() {
            return usage("standard input has no name; give it one with --as");
        }
        let source = JsonSource::new(input, reader == Reader::Jsonl, args.json)?;
        if is_dash(&output) {
            return Ok(Self::Convert(source));
        }
        Ok(Self::Store { source, bank: output })
    }
}

/// The bank of a source for which no OUTPUT is given.
fn bank_beside(input: &Path) -> Result<PathBuf> {
    if is_dash(input) {
        return usage("standard input needs OUTPUT: a bank, or - for standard output");
    }
    // A path such as `.` or `..` does not say the name that the bank is to take.
    let named = match input.file_name() {
        Some(_) => input.components().collect(),
        None => input.canonicalize().context("read", input)?,
    };
    Ok(crate::input::sibling(&named, "mtsv"))
}
