//! The statements that make and fill a table.

use crate::tables::{Column, Table};

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The list of the columns that say which value a row is of, and then `last`.
fn key(table: &Table, last: Option<&Column>) -> String {
    let columns = table.value_columns().iter().chain(last);
    columns.map(|column| quoted(&column.name)).collect::<Vec<_>>().join(", ")
}

fn primary_key(table: &Table) -> String {
    key(table, table.instance_column())
}

/// The definition of `table`. `type_of` gives the declared type of the column at an index, and
/// `parent` is the table that a foreign key is to refer to.
pub(super) fn create_table(
    table: &Table,
    type_of: impl Fn(usize) -> Option<&'static str>,
    parent: Option<&Table>,
) -> String {
    let mut parts = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        // As the only primary key, an INTEGER is the row id. That decides how the rows are stored,
        // so `_input value` must have the same type in every definition of its table.
        let is_position = index + 1 == table.value_keys;
        let declared = if is_position { Some("INTEGER") } else { type_of(index) };
        parts.push(match declared {
            Some(declared) => format!("{} {declared}", quoted(&column.name)),
            None => quoted(&column.name),
        });
    }
    if !table.has_branches {
        parts.push(format!("PRIMARY KEY ({})", primary_key(table)));
    }
    if let Some(parent) = parent {
        let own = key(table, if parent.nested { table.parent_column() } else { None });
        let theirs = primary_key(parent);
        parts.push(format!("FOREIGN KEY ({own}) REFERENCES {} ({theirs})", quoted(&parent.name)));
    }
    format!("CREATE TABLE {} (\n  {}\n)", quoted(&table.name), parts.join(",\n  "))
}

/// The indexes that joins need beside the primary key. `number` tells them from other tables'.
pub(super) fn create_indexes(table: &Table, number: usize) -> Vec<String> {
    let index = |by: &str, column| {
        let columns = key(table, column);
        format!("CREATE INDEX \"_index {number} by {by}\" ON {} ({columns})", quoted(&table.name))
    };
    let mut statements = Vec::new();
    if table.nested {
        statements.push(index("parent", table.parent_column()));
        if table.has_branches {
            statements.push(index("instance", table.instance_column()));
        }
    }
    statements
}

/// Inserts so many `rows` at once. With `OR FAIL`, SQLite keeps no journal to undo part of them.
pub(super) fn insert(table: &Table, rows: usize) -> String {
    let row = format!("({})", vec!["?"; table.columns.len()].join(","));
    format!("INSERT OR FAIL INTO {} VALUES {}", quoted(&table.name), vec![row; rows].join(","))
}
