//! The tables of an export: names that do not clash, and what each column may hold.

use std::collections::{HashMap, HashSet};

use super::{Group, Kind};
use crate::bank::names::folded;
use crate::json::Type;
use crate::layout::{Holds, Kin};
use crate::schema::Types;

/// Leaves room in a file's name for a suffix and the extension.
const LONGEST_FILE: usize = 240;

pub(super) struct Table {
    pub(super) name: String,
    /// Each after its name.
    pub(super) columns: Vec<(String, Types)>,
    /// How many of the first columns tell which value a row is of.
    pub(super) value_keys: usize,
    /// Whether `_instance`, `_parent` and `_pointer` follow those.
    pub(super) nested: bool,
    /// With positions among all groups' tables in place of places.
    pub(super) kin: Kin,
}

/// Gives the second of two names that clash the suffix `_2`, unless that is a name in its own right.
fn distinct(names: Vec<String>) -> Vec<String> {
    let own: HashSet<_> = names.iter().map(|it| folded(it)).collect();
    let (mut given, mut numbers) = (HashSet::new(), HashMap::new());
    let distinct = |name: String| {
        if given.insert(folded(&name)) {
            return name;
        }
        let number = numbers.entry(folded(&name)).or_insert(1);
        loop {
            *number += 1;
            let numbered = format!("{name}_{number}");
            if !own.contains(&folded(&numbered)) && given.insert(folded(&numbered)) {
                return numbered;
            }
        }
    };
    names.into_iter().map(distinct).collect()
}

fn table_name(sheet: &str, kind: Kind) -> String {
    let mut name = sheet.replace(char::is_control, "_");
    let is_reserved = match kind {
        Kind::Sqlite => name.to_ascii_lowercase().starts_with("sqlite_"),
        Kind::Csv { .. } => {
            name = name.replace(['/', '\\'], "_");
            while name.len() > LONGEST_FILE {
                name.pop();
            }
            name.starts_with('.')
        }
    };
    if is_reserved || name.is_empty() { format!("_{name}") } else { name }
}

/// The tables of each group in turn, by place.
pub(super) fn of(groups: &[Group<'_>], kind: Kind) -> Vec<Table> {
    let mut tables = Vec::new();
    for Group { plan, feeds, .. } in groups {
        let (first, has_input) = (tables.len(), feeds.iter().any(|it| it.input.is_some()));
        for (sheet, mut kin) in plan.tables.iter().zip(plan.kin()) {
            let names = has_input.then_some("_input").into_iter().chain(sheet.header());
            let names = distinct(names.map(|it| it.replace('\0', "_")).collect());
            let keys = names.len() - sheet.columns.len();
            let types = |at: usize| match names[at].as_str() {
                _ if at >= keys => sheet.columns[at - keys].types,
                "_input" | "_pointer" | "_type" => Types::of(Type::String),
                "_value" => Types::SCALARS,
                _ => Types::of(Type::Number),
            };
            let columns = (0..names.len()).map(|at| (names[at].clone(), types(at))).collect();
            kin.parents.iter_mut().for_each(|parent| *parent += first);
            let (name, nested) =
                (table_name(&sheet.name, kind), sheet.nested || sheet.holds == Holds::Instances);
            tables.push(Table {
                name,
                columns,
                value_keys: 1 + usize::from(has_input),
                nested,
                kin,
            });
        }
    }
    let names = distinct(tables.iter().map(|it| it.name.clone()).collect());
    tables.iter_mut().zip(names).for_each(|(table, name)| table.name = name);
    tables
}
