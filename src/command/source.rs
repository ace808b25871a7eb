//! A JSON source as the arguments name it: its reader, its name and its schema.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use crate::convert::compile;
use crate::failure::{Doing, Failure, Outcome};
use crate::integrations::Reader;
use crate::integrations::json::{self, Stream, Syntax};
use crate::json::{Tape, Type, write};
use crate::layout::Plan;

pub(super) struct Source {
    /// `None` for standard input.
    path: Option<PathBuf>,
    reader: Reader,
    schema: Option<PathBuf>,
    name: String,
}

impl Source {
    pub(super) fn new(
        input: PathBuf,
        from: Option<Reader>,
        schema: Option<PathBuf>,
        name: Option<String>,
    ) -> Outcome<Self> {
        let path = (input != Path::new("-")).then_some(input);
        let reader = match (&path, from) {
            (_, Some(reader)) => reader,
            (None, None) => Reader::Jsonl,
            (Some(path), None) => Reader::detect(path).ok_or_else(|| {
                let path = path.display();
                Failure::Usage(format!("{path}: its name does not say how to read it; use --from"))
            })?,
        };
        let name = name.unwrap_or_else(|| path.as_deref().map_or("stdin".into(), json::stem));
        Ok(Self { path, reader, schema, name })
    }

    fn label(&self) -> String {
        self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    pub(super) fn plan(&self) -> Outcome<Plan> {
        let beside = self.path.as_ref().map(|path| json::sibling(path, "schema.json"));
        let Some(path) = self.schema.clone().or(beside.filter(|path| path.exists())) else {
            if let Some(path) = &self.path {
                path.metadata().doing("read", path)?;
            }
            let advice = "no schema; use --schema=FILE, or put STEM.schema.json beside the file";
            return Err(Failure::at(self.label(), advice));
        };
        let text = titled(json::read_whole(&path)?, &self.name);
        compile(&text).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &text[..error.offset()]).count() + 1;
            Failure::at(format_args!("{}:{line}", path.display()), error)
        })
    }

    /// Opens it. `progress` follows the bytes as they are read.
    pub(super) fn open(&self, plan: &Plan, progress: &ProgressBar) -> Outcome<Stream> {
        let raw: Box<dyn Read + Send> = match &self.path {
            None => Box::new(io::stdin()),
            Some(path) => {
                let file = File::open(path).doing("read", path)?;
                if let Some(size) =
                    file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
                {
                    progress.set_length(size);
                }
                Box::new(file)
            }
        };
        let input = json::decoded(progress.wrap_read(raw));
        let input = input.map_err(|error| Failure::io(self.label(), "read", &error))?;
        let syntax = match self.reader {
            Reader::Jsonl => Syntax::Lines,
            Reader::Json if plan.schema.root().is(Type::Array) => Syntax::Texts,
            Reader::Json => Syntax::Unknown,
        };
        Ok(Stream::new(input, self.label(), syntax))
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
