//! The arguments of the form without a subcommand, resolved into one typed request.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::args::Plain;
use super::source::JsonSource;
use crate::bank::Bank;
use crate::failure::{Context, Failure, Outcome};
use crate::integrations::anthropic::claude_code::hook::Hook;
use crate::integrations::{FolderReader, Reader};

pub(super) enum Request {
    Convert(JsonSource),
    Store(JsonSource, PathBuf),
    ConvertFolder(&'static FolderReader, PathBuf),
    StoreFolder { reader: &'static FolderReader, folder: PathBuf, bank: PathBuf, keep_files: bool },
    AddContext(Hook),
    Install { reader: &'static FolderReader, keep_files: bool, yes: bool },
    Uninstall { yes: bool },
    Names(Bank),
    Filter { bank: Bank, name: String, values: Range<u64>, places: Option<Vec<usize>> },
    New { bank: Bank, name: String, places: Option<Vec<usize>> },
}

pub(super) fn usage<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Usage(message.into()))
}

pub(super) fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// The reader that was asked for, else the one that `input` calls for.
pub(super) fn reader(input: &Path, from: Option<Reader>) -> Outcome<Reader> {
    if let Some(reader) =
        from.or(is_dash(input).then_some(Reader::Jsonl)).or_else(|| Reader::detect(input))
    {
        return Ok(reader);
    }
    input.metadata().context("read", input)?;
    match Bank::is_at(input) {
        true => {
            usage(format!("{}: it is a bank; ask it something, such as --names", input.display()))
        }
        false => usage(format!("{}: nothing says how to read it; use --from", input.display())),
    }
}

/// The bank of a source for which no OUTPUT is given.
fn bank_beside(input: &Path) -> Outcome<PathBuf> {
    if is_dash(input) {
        return usage("standard input needs OUTPUT: a bank, or - for standard output");
    }
    let named = match input.file_name() {
        Some(_) => input.components().collect(),
        None => input.canonicalize().context("read", input)?,
    };
    Ok(crate::input::sibling(&named, "mtsv"))
}

impl Request {
    pub(super) fn resolve(args: Plain) -> Outcome<Self> {
        let Plain { keep_files, yes, .. } = args;
        if args.install.is_some() || args.uninstall.is_some() {
            let reader = args.from.unwrap_or(Reader::Recording).of_folders();
            return match reader {
                _ if args.input.is_some() || args.output.is_some() => {
                    usage("--install and --uninstall take no INPUT or OUTPUT")
                }
                None => usage(
                    "a host is installed with a reader of its conversations, not of JSON files",
                ),
                Some(reader) if args.install.is_some() => {
                    Ok(Self::Install { reader, keep_files, yes })
                }
                Some(_) => Ok(Self::Uninstall { yes }),
            };
        }
        let Some(input) = args.input else { return usage("INPUT is missing") };
        if args.output.is_some() && args.destination.is_some() {
            return usage("OUTPUT is given twice");
        }
        let output = args.output.or(args.destination);
        if args.values.is_some() && args.filter.is_none() {
            return usage("--values goes with --filter");
        }
        if args.places.is_some() && args.filter.is_none() && args.new.is_none() {
            return usage("--places goes with --filter or --new");
        }
        if args.names || args.filter.is_some() || args.new.is_some() {
            let bank = Bank::open(&match output {
                Some(output) => output,
                None if Bank::is_at(&input) => input,
                None => bank_beside(&input)?,
            })?;
            let (values, places) = (args.values.unwrap_or(0..u64::MAX), args.places.map(|it| it.0));
            return Ok(match (args.filter, args.new) {
                (Some(name), _) => Self::Filter { bank, name, values, places },
                (_, Some(name)) => Self::New { bank, name, places },
                _ => Self::Names(bank),
            });
        }
        let reader = reader(&input, args.from)?;
        let output = output.map_or_else(|| bank_beside(&input), Ok)?;
        if let Some(reader) = reader.of_folders() {
            let (folder, bank) = (input, output);
            if folder.is_file() || is_dash(&folder) {
                return Err(Failure::at(
                    folder.display(),
                    format_args!("{} reads a folder; name one", reader.dialect.name),
                ));
            }
            return match (args.add_context, is_dash(&bank)) {
                _ if args.schema.is_some() || args.name.is_some() => {
                    usage("--schema and --as go with JSON files, not with conversations")
                }
                (Some(_), true) => usage("--add-context needs a bank as OUTPUT"),
                (Some(_), false) => Ok(Self::AddContext(Hook { reader, folder, bank, keep_files })),
                (None, true) => Ok(Self::ConvertFolder(reader, folder)),
                (None, false) => Ok(Self::StoreFolder { reader, folder, bank, keep_files }),
            };
        }
        if args.add_context.is_some() {
            return usage("--add-context needs a folder of conversations, not a JSON file");
        }
        if is_dash(&input) && !is_dash(&output) && args.name.is_none() {
            return usage("standard input has no name; give it one with --as");
        }
        let source = JsonSource::new(
            input,
            reader == Reader::Jsonl,
            args.schema,
            args.name,
            args.keep_going,
        )?;
        Ok(if is_dash(&output) { Self::Convert(source) } else { Self::Store(source, output) })
    }
}
