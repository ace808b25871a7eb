//! The tables of an export: names that do not clash, and what each column may hold.

use std::collections::{HashMap, HashSet};

use super::group::Group;
use crate::bank::names::folded;
use crate::json::Type;
use crate::layout::{self, Holds, Relations};
use crate::schema::Types;

pub(crate) struct Table {
    /// No other table has this name, even in another letter case.
    pub(crate) name: String,
    /// The keys come first, and then the data.
    pub(crate) columns: Vec<Column>,
    /// How many of the first columns say which value a row is of. They are `_input`, if the values
    /// come from a bank, and `_input value`.
    pub(crate) value_keys: usize,
    /// Whether `_instance`, `_parent` and `_pointer` follow those.
    pub(crate) nested: bool,
    /// The indexes of the tables that hold the parents of its rows.
    pub(crate) parents: Vec<usize>,
    /// Whether it has the rows of a branch, several of which may share one `_instance`.
    pub(crate) has_branches: bool,
    /// The index of the first table of its group.
    pub(super) root: usize,
}

pub(crate) struct Column {
    /// No other column of the table has this name, even in another letter case.
    pub(crate) name: String,
    /// The types that its cells may have, besides null.
    pub(crate) types: Types,
}

impl Table {
    /// The columns that say which value a row is of.
    pub(crate) fn value_columns(&self) -> &[Column] {
        &self.columns[..self.value_keys]
    }

    /// The column `_instance`, if the table is nested.
    pub(crate) fn instance_column(&self) -> Option<&Column> {
        self.nested.then(|| &self.columns[self.value_keys])
    }

    /// The column `_parent`, if the table is nested.
    pub(crate) fn parent_column(&self) -> Option<&Column> {
        self.nested.then(|| &self.columns[self.value_keys + 1])
    }
}

/// The tables of each group in turn, in the order of their places. `name_of` gives the name that
/// the table of a sheet asks for.
pub(super) fn of_groups(groups: &[Group<'_>], name_of: impl Fn(&str) -> String) -> Vec<Table> {
    let mut tables = Vec::new();
    for Group { plan, feeds, .. } in groups {
        let root = tables.len();
        let has_input = feeds.iter().any(|feed| feed.input().is_some());
        for (sheet, Relations { parents, has_branches }) in plan.tables.iter().zip(plan.relations())
        {
            tables.push(Table {
                name: name_of(&sheet.name),
                columns: columns_of(sheet, has_input),
                value_keys: if has_input { 2 } else { 1 },
                nested: sheet.nested || sheet.holds == Holds::Instances,
                parents: parents.iter().map(|place| root + place).collect(),
                has_branches,
                root,
            });
        }
    }
    let names = distinct(tables.iter().map(|table| table.name.clone()).collect());
    for (table, name) in tables.iter_mut().zip(names) {
        table.name = name;
    }
    tables
}

fn columns_of(sheet: &layout::Table, has_input: bool) -> Vec<Column> {
    let mut names = Vec::new();
    if has_input {
        names.push("_input".to_owned());
    }
    names.extend(sheet.header().map(|name| name.replace('\0', "_")));
    let first_data_column = names.len() - sheet.columns.len();

    let mut columns = Vec::new();
    for (index, name) in distinct(names).into_iter().enumerate() {
        let types = match name.as_str() {
            _ if index >= first_data_column => sheet.columns[index - first_data_column].types,
            "_input" | "_pointer" | "_type" => Types::of(Type::String),
            "_value" => Types::SCALARS,
            _ => Types::of(Type::Number),
        };
        columns.push(Column { name, types });
    }
    columns
}

/// Gives the second of two names that clash the suffix `_2`, the third `_3`, and so on. A number is
/// passed over if it would make a name that is among the `names` in its own right.
fn distinct(names: Vec<String>) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().map(|name| folded(name)).collect();
    // For each name that has been met, the last number that it was given.
    let mut last_numbers: HashMap<String, u64> = HashMap::new();
    let mut distinct = Vec::new();
    for name in names {
        let number = last_numbers.entry(folded(&name)).or_insert(0);
        *number += 1;
        if *number == 1 {
            distinct.push(name);
            continue;
        }
        while !taken.insert(folded(&format!("{name}_{number}"))) {
            *number += 1;
        }
        distinct.push(format!("{name}_{number}"));
    }
    distinct
}
