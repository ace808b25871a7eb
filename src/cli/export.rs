//! `export`: writes INPUT as tables for other tools.

use std::path::{Path, PathBuf};

use super::console::{self, Progress};
use super::detect;
use super::error::{Error, Result, usage};
use super::plural::counted;
use super::source::JsonSource;
use super::table_input::{TableInput, TableInputArgs};
use crate::bank::rebuild::Rebuilt;
use crate::bank::{self, Input, StoredSchema};
use crate::convert::{Misfits, batches, infer, lay_out};
use crate::files::canonical;
use crate::integrations::{self, FolderReader};
use crate::layout::{Plan, Purpose};
use crate::schema::infer::Shape;
use crate::tables::{self, Destination, Exported, Feed, Group, Kind};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Sqlite,
    Csv,
}

#[derive(clap::Args)]
pub(super) struct ExportArgs {
    #[command(flatten)]
    source: TableInputArgs,
    /// A .db or .sqlite file, or with --to=csv a folder
    output: PathBuf,
    /// What to write [default: by the extension of OUTPUT]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// Replace OUTPUT; in a folder, only the tables of an earlier export
    #[arg(long)]
    force: bool,
    /// In CSV, put no ' before a string that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
}

pub(super) fn run(args: &ExportArgs) -> Result {
    let destination = Destination { path: &args.output, kind: kind_of(args)?, force: args.force };
    destination.check()?;
    let input = &args.source.input;
    if canonical(input) == canonical(&args.output) {
        return Err(Error::OutputIsInput(args.output.clone()));
    }
    match args.source.open()? {
        TableInput::Json(source) => export_json(source, input, &destination),
        TableInput::Folder(reader) => export_folder(reader, input, &destination),
        TableInput::Bank(inputs) => export_bank(&inputs, &destination),
    }
}

fn kind_of(args: &ExportArgs) -> Result<Kind> {
    let extension = args.output.extension().map(|it| it.to_string_lossy().to_lowercase());
    match (args.to, extension.as_deref()) {
        _ if detect::is_dash(&args.output) => usage("an export needs a file or a folder as OUTPUT"),
        (Some(Format::Csv), _) => Ok(Kind::Csv { raw: args.raw }),
        (Some(Format::Sqlite), _) | (None, Some("db" | "sqlite" | "sqlite3")) => Ok(Kind::Sqlite),
        _ => usage(format!(
            "{}: name a .db or .sqlite file, or a folder with --to=csv",
            args.output.display()
        )),
    }
}

fn export_json(mut source: JsonSource, path: &Path, destination: &Destination<'_>) -> Result {
    // A schema that was inferred for sheets is inferred afresh, so that every value fits it.
    let chosen = source.known_schema(None)?.filter(|schema| !schema.inferred);
    let syntax = source.syntax(chosen.as_ref());
    let misfits = source.misfits(chosen.as_ref());
    let plan = match chosen {
        Some(schema) => plan_for_queries(&schema, path)?,
        None => source.infer(Purpose::Queries)?,
    };
    let origin = &source.origin;
    let feed = Feed {
        input: None,
        open: Box::new(move || Ok(Box::new(batches::err_into(origin.open(syntax)?)))),
        refusal: Box::new(move |batch, error| origin.refusal(syntax, batch, error).into()),
    };
    let exported = tables::export(&[Group { plan, misfits, feeds: vec![feed] }], destination)?;
    source.progress.finish_and_clear();
    list(&exported, destination.path)?;
    source.conclude(exported.misfits, false)
}

fn export_folder(reader: &FolderReader, folder: &Path, destination: &Destination<'_>) -> Result {
    let plan = plan_for_queries((reader.dialect.layout)(), folder)?;
    let feed = Feed {
        input: None,
        open: Box::new(|| (reader.values)(folder, &console::warn)),
        refusal: Box::new(|_, error| refused_in(folder, error)),
    };
    let group = Group { plan, misfits: Misfits::Loose, feeds: vec![feed] };
    list(&tables::export(&[group], destination)?, destination.path)
}

fn export_bank(inputs: &[Input], destination: &Destination<'_>) -> Result {
    let progress = Progress::of_bytes();
    let exported = tables::export(&groups_of(inputs, &progress)?, destination)?;
    drop(progress);
    console::report_misfits(exported.misfits);
    list(&exported, destination.path)
}

/// The inputs of a bank that have one schema, and so share their tables.
struct SameSchema<'a> {
    schema: StoredSchema,
    /// The name of the first input, which an inferred schema takes as its title.
    name: &'a str,
    feeds: Vec<Feed<'a>>,
}

fn groups_of<'a>(inputs: &'a [Input], progress: &'a Progress) -> Result<Vec<Group<'a>>> {
    let mut sets: Vec<SameSchema<'a>> = Vec::new();
    for input in inputs {
        input.check()?;
        let schema = integrations::layout_of(input)?;
        let feed = feed_of(input, schema.clone(), progress);
        let known = sets
            .iter_mut()
            .find(|set| set.schema.is_same(&schema) && set.schema.inferred == schema.inferred);
        match known {
            Some(set) => set.feeds.push(feed),
            None => sets.push(SameSchema { schema, name: &input.name, feeds: vec![feed] }),
        }
    }

    let mut groups = Vec::new();
    for SameSchema { schema, name, feeds } in sets {
        let plan = if schema.inferred {
            infer_afresh(&feeds, name)?
        } else {
            plan_for_queries(&schema, Path::new(name))?
        };
        groups.push(Group { plan, misfits: Misfits::Loose, feeds });
    }
    Ok(groups)
}

fn feed_of<'a>(input: &'a Input, schema: StoredSchema, progress: &'a Progress) -> Feed<'a> {
    Feed {
        input: Some(input.name.clone()),
        open: Box::new(move || {
            let rebuilder = input.rebuild(&schema, 0..input.values())?;
            Ok(Box::new(Rebuilt { rebuilder, progress: (*progress).clone() }))
        }),
        refusal: Box::new(|_, error| refused_in(&input.folder, error)),
    }
}

/// Later values may have drifted from the schema that the bank inferred from the first ones.
fn infer_afresh(feeds: &[Feed<'_>], title: &str) -> Result<Plan> {
    let mut shape = Shape::default();
    for feed in feeds {
        shape.merge(infer::shape_of(&mut (feed.open)()?, &feed.refusal)?);
    }
    Ok(infer::plan_of(shape, title, Purpose::Queries))
}

/// Lays `schema` out as tables for queries. A refusal names `path`.
fn plan_for_queries(schema: &StoredSchema, path: &Path) -> bank::Result<Plan> {
    lay_out(schema.text().as_bytes(), Purpose::Queries).map_err(|error| refused_in(path, &error))
}

fn refused_in(path: &Path, error: &crate::Error) -> bank::Error {
    bank::Error::RefusedIn { path: path.into(), cause: error.clone() }
}

fn list(Exported { tables, losses, .. }: &Exported, output: &Path) -> Result {
    console::report_losses(losses);
    if console::is_quiet() {
        return Ok(());
    }
    let width = tables.iter().map(|it| it.1.to_string().len()).max().unwrap_or(0);
    let lines = tables
        .iter()
        .map(|(name, rows)| console::escape_controls(&format!("{rows:>width$}  {name}")) + "\n");
    let head =
        format!("{}: {}, with these rows", output.display(), counted(tables.len() as u64, "table"));
    console::write_output(console::escape_controls(&head) + "\n" + &lines.collect::<String>())
}
