//! `export` and `schema`.

use std::path::Path;

use super::args::tables::{Export, Format, Source};
use super::console::{self, Progress, counted};
use super::request::{self, usage};
use super::source::JsonSource;
use crate::bank::rebuild::Rebuilt;
use crate::bank::{Bank, Input, StoredSchema};
use crate::convert::batches::Values;
use crate::convert::{Misfits, infer, lay_out};
use crate::failure::{Failure, Outcome};
use crate::files::canonical;
use crate::integrations::{self, FolderReader, Reader};
use crate::json::write;
use crate::layout::{Plan, Purpose};
use crate::tables::{self, Destination, Exported, Feed, Group, Kind};

/// What INPUT has turned out to be.
enum Opened {
    Json(JsonSource),
    Folder(&'static FolderReader),
    Bank(Vec<Input>),
}

fn open(source: &Source) -> Outcome<Opened> {
    let Source { input: path, from, schema, name, only, keep_going } = source;
    if from.is_none() && Bank::is_at(path) {
        if schema.is_some() {
            return usage("a bank holds its own schemas, so --schema does not go with one");
        }
        let bank = Bank::open(path)?;
        let inputs = match only.as_ref().or(name.as_ref()) {
            Some(name) => vec![bank.input(name)?],
            None => bank.names()?.iter().map(|name| bank.listed(name)).collect::<Outcome<_>>()?,
        };
        return Ok(Opened::Bank(inputs.into_iter().filter(Input::exists).collect()));
    }
    if only.is_some() {
        return usage("--input goes with a bank; to name the table of a file, use --as");
    }
    let reader = request::reader(path, *from)?;
    Ok(match reader.of_folders() {
        Some(reader) => Opened::Folder(reader),
        None => Opened::Json(JsonSource::new(
            path.clone(),
            reader == Reader::Jsonl,
            schema.clone(),
            name.clone(),
            *keep_going,
        )?),
    })
}

pub(super) fn schema(source: &Source) -> Outcome {
    let layout = match open(source)? {
        Opened::Json(mut source) => source.layout()?,
        Opened::Folder(reader) => (reader.dialect.layout)().clone(),
        Opened::Bank(inputs) => {
            let mut layouts =
                inputs.iter().map(integrations::layout_of).collect::<Outcome<Vec<_>>>()?;
            layouts.dedup_by(|a, b| a.is_same(b));
            let advice = if layouts.is_empty() {
                "the bank is empty"
            } else {
                "its inputs have several schemas; name one with --input"
            };
            layouts
                .pop()
                .filter(|_| layouts.is_empty())
                .ok_or_else(|| Failure::at(source.input.display(), advice))?
        }
    };
    let mut text = String::new();
    write::indented(&mut text, layout.plan.schema.root().node, "\n", "  ");
    console::write_output(crate::memory::text::spelled_out(&text, &['\n']) + "\n")
}

fn for_queries(layout: &StoredSchema, place: &Path) -> Outcome<Plan> {
    lay_out(layout.text().as_bytes(), Purpose::Queries)
        .map_err(|error| Failure::at(place.display(), error))
}

fn of_json(
    source: &mut JsonSource,
    place: &Path,
) -> Outcome<(Plan, Misfits, crate::input::Syntax)> {
    let known = source.known(None)?.filter(|it| !it.inferred);
    let (syntax, misfits) = (source.syntax(known.as_ref()), source.misfits(known.as_ref()));
    let plan = match known {
        Some(layout) => for_queries(&layout, place)?,
        None => source.infer(Purpose::Queries, false)?,
    };
    Ok((plan, misfits, syntax))
}

fn of_bank<'a>(inputs: &'a [Input], progress: &'a Progress) -> Outcome<Vec<Group<'a>>> {
    let mut shared = Vec::<(StoredSchema, Vec<Feed<'a>>)>::new();
    for input in inputs {
        input.check()?;
        let layout = integrations::layout_of(input)?;
        let own = layout.clone();
        let feed = Feed {
            input: Some(input.name.clone()),
            open: Box::new(move || {
                Ok(Box::new(Rebuilt(input.rebuild(&own, 0..u64::MAX)?, (*progress).clone()))
                    as Box<dyn Values<Error = Failure>>)
            }),
            refusal: Box::new(|_, error| Failure::at(input.folder.display(), error)),
        };
        match shared.iter_mut().find(|it| it.0.is_same(&layout) && it.0.inferred == layout.inferred)
        {
            Some((_, feeds)) => feeds.push(feed),
            None => shared.push((layout, vec![feed])),
        }
    }
    let group = |(layout, feeds): (StoredSchema, Vec<Feed<'a>>)| {
        let name = feeds[0].input.clone().unwrap_or_default();
        let plan = if layout.inferred {
            let mut shape = crate::schema::infer::Shape::default();
            feeds.iter().try_for_each(|feed| {
                infer::shape_of(&mut *(feed.open)()?, &feed.refusal).map(|it| shape.merge(it))
            })?;
            infer::plan_of(shape, &name, Purpose::Queries)
        } else {
            for_queries(&layout, Path::new(&name))?
        };
        Ok(Group { plan, misfits: Misfits::Loose, feeds })
    };
    shared.into_iter().map(group).collect()
}

fn kind_of(args: &Export) -> Outcome<Kind> {
    let extension = args.output.extension().map(|it| it.to_string_lossy().to_lowercase());
    match (args.to, extension.as_deref()) {
        _ if request::is_dash(&args.output) => {
            usage("an export needs a file or a folder as OUTPUT")
        }
        (Some(Format::Csv), _) => Ok(Kind::Csv { raw: args.raw }),
        (Some(Format::Sqlite), _) | (None, Some("db" | "sqlite" | "sqlite3")) => Ok(Kind::Sqlite),
        _ => usage(format!(
            "{}: name a .db or .sqlite file, or a folder with --to=csv",
            args.output.display()
        )),
    }
}

pub(super) fn export(args: &Export) -> Outcome {
    let (path, destination) = (
        &args.source.input,
        Destination { path: &args.output, kind: kind_of(args)?, force: args.force },
    );
    destination.check()?;
    if canonical(path) == canonical(&args.output) {
        return Err(Failure::at(args.output.display(), "it is INPUT itself; name another"));
    }
    match open(&args.source)? {
        Opened::Json(mut source) => {
            let (plan, misfits, syntax) = of_json(&mut source, path)?;
            let origin = &source.origin;
            let open = Box::new(move || {
                Ok(Box::new(origin.open(syntax)?) as Box<dyn Values<Error = Failure>>)
            });
            let feed = Feed {
                input: None,
                open,
                refusal: Box::new(move |batch, error| origin.refusal(syntax, batch, error)),
            };
            let exported =
                tables::export(&[Group { plan, misfits, feeds: vec![feed] }], &destination)?;
            source.progress.finish_and_clear();
            list(&exported, &args.output)?;
            source.conclude(exported.misfits, false)
        }
        Opened::Folder(reader) => {
            let (plan, open) = (
                for_queries((reader.dialect.layout)(), path)?,
                Box::new(|| (reader.values)(path, &console::warn)),
            );
            let feed = Feed {
                input: None,
                open,
                refusal: Box::new(|_, error| Failure::at(path.display(), error)),
            };
            list(
                &tables::export(
                    &[Group { plan, misfits: Misfits::Loose, feeds: vec![feed] }],
                    &destination,
                )?,
                &args.output,
            )
        }
        Opened::Bank(inputs) => {
            let progress = Progress::of_bytes();
            let exported = tables::export(&of_bank(&inputs, &progress)?, &destination)?;
            drop(progress);
            console::report_misfits(exported.misfits);
            list(&exported, &args.output)
        }
    }
}

fn list(Exported { tables, losses, .. }: &Exported, output: &Path) -> Outcome {
    console::report(losses);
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
