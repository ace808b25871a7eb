//! Arguments resolved into one typed request.

use std::path::Path;

use super::args::{Args, Command};
use super::source::Source;
use crate::failure::{Failure, Outcome};

pub(super) enum Request {
    Convert { source: Source, quiet: bool },
    Completions(clap_complete::Shell),
    Man,
}

fn usage<T>(message: &str) -> Outcome<T> {
    Err(Failure::Usage(message.into()))
}

impl Request {
    pub(super) fn resolve(args: Args) -> Outcome<Self> {
        match args.command {
            Some(Command::Completions { shell }) => return Ok(Self::Completions(shell)),
            Some(Command::Man) => return Ok(Self::Man),
            None => {}
        }
        let Some(input) = args.input else { return usage("INPUT is missing") };
        if args.output.is_some() && args.destination.is_some() {
            return usage("OUTPUT is given twice");
        }
        if args.output.or(args.destination).as_deref() != Some(Path::new("-")) {
            return Err(Failure::at(
                input.display(),
                "tables can only be printed; give - as OUTPUT",
            ));
        }
        let source = Source::new(input, args.from, args.schema, args.name)?;
        Ok(Self::Convert { source, quiet: args.quiet })
    }
}
