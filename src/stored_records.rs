//! What a bank or a memory home holds, as the records of an analyst's tables.

use std::io;
use std::path::Path;

use crate::bank::rebuild::JsonList;
use crate::bank::{self, Bank, StoredSchema};
use crate::input::pile::{Pile, Rules, Source};
use crate::memory::agent::Agents;
use crate::memory::env::Env;
use crate::memory::index::Watcher;
use crate::memory::{self, analysis};
use crate::schema::outline::RecordSchema;
use crate::schema::titled;
use crate::tables::analyst::Input;

/// Every input of the bank at `root` that has values. With `keep_going`, a damaged one is left out,
/// and `skip` is told its name.
pub(crate) fn inputs_of(
    root: &Path,
    keep_going: bool,
    mut skip: impl FnMut(&str, bank::Error),
) -> bank::Result<Vec<bank::Input>> {
    let bank = Bank::open(root)?;
    let mut inputs = Vec::new();
    for name in bank.names()? {
        match if keep_going { sound_input(&bank, &name) } else { bank.listed(&name) } {
            Ok(input) => inputs.extend(Some(input).filter(bank::Input::exists)),
            Err(error @ bank::Error::Damaged { .. }) if keep_going => skip(&name, error),
            Err(error) => return Err(error),
        }
    }
    Ok(inputs)
}

/// Refuses now the damage that would otherwise be met in the middle of the work.
fn sound_input(bank: &Bank, name: &str) -> bank::Result<bank::Input> {
    let input = bank.listed(name)?;
    input.check()?;
    input.layout()?;
    bank::verify::check_form(&input)?;
    Ok(input)
}

/// The values of one `input` of the bank at `root`. They were stored under `schema`.
pub(crate) fn of_bank(root: &Path, input: bank::Input, schema: StoredSchema) -> Source {
    Source::made(root.join(&input.name).display().to_string(), move |progress| {
        let rebuilder = input.rebuild(&schema, 0..input.values()).map_err(io::Error::other)?;
        Ok(Box::new(progress.wrap_read(JsonList::new(rebuilder))))
    })
}

/// One input for each table of `home`, and how many damaged things `keep_going` has named to the
/// `watcher` and left out.
pub(crate) fn of_home(
    home: &Path,
    keep_going: bool,
    agents: Agents,
    watcher: &dyn Watcher,
) -> memory::Result<(Vec<Input>, u64)> {
    let read = analysis::tables_of(home, keep_going, &Env::of_this_process()?, agents, watcher)?;
    let mut inputs = Vec::new();
    for table in read.tables {
        let schema = RecordSchema::new(&titled(table.schema.into(), table.name));
        let schema = Some(schema.expect("the schemas of a home's tables are sound"));
        let sources = vec![Source::unnamed(table.name.into(), table.rows)];
        let pile = Pile { sources, rules: Rules { schema, ..Rules::default() } };
        inputs.push(Input { name: table.name.into(), pile });
    }
    Ok((inputs, read.skipped))
}
