//! Which format an export is written in, going by the list under `integrations/formats`.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::integrations::formats;
use crate::tables::{Format, Output};

/// Reads the value of `--to`.
pub(super) fn parser() -> impl TypedValueParser<Value = &'static dyn Format> {
    PossibleValuesParser::new(formats::ALL.iter().map(|format| format.name())).map(|name| {
        let named = formats::ALL.iter().find(|format| format.name() == name);
        *named.expect("only the names in the list are accepted")
    })
}

/// The format that the extension of `output` stands for.
pub(super) fn by_extension(output: &Path) -> Option<&'static dyn Format> {
    let extension = output.extension()?.to_str()?.to_lowercase();
    formats::ALL.iter().copied().find(|format| match format.output() {
        Output::File { extensions } => extensions.contains(&extension.as_str()),
        Output::Folder { .. } => false,
    })
}

/// Advice that lists the kinds of OUTPUT, of those formats that are `suitable`.
pub(super) fn choices(suitable: impl Fn(&dyn Format) -> bool) -> String {
    let mut choices = Vec::new();
    for format in formats::ALL.iter().filter(|format| suitable(**format)) {
        choices.push(match format.output() {
            Output::File { extensions } => format!("a .{} file", extensions[0]),
            Output::Folder { .. } => format!("a folder with --to={}", format.name()),
        });
    }
    choices.join(", or ")
}
