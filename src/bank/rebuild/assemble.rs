//! One value's records and notes, put together. Each function gives `None` if they do not fit.

use std::borrow::Cow;
use std::str::Split;

use foldhash::HashMap;

use super::tree::{Content, Id, Token, Tree};
use crate::convert::residue::{BRANCH, EMPTY_ARRAY, LOST, NAME, TEXT};
use crate::json::{Type, tokens, write};
use crate::layout::{Holds, Plan, Table};

struct Record<'a> {
    place: usize,
    instance: u32,
    parent: Option<u32>,
    pointer: &'a str,
    /// If it has no parent, how many such records come before it in its sheet.
    earlier: u32,
    cells: Split<'a, char>,
}

struct Note<'a> {
    instance: u32,
    kind: &'a str,
    pointer: &'a str,
    detail: &'a str,
}

struct Assembly<'a> {
    plan: &'a Plan,
    tree: Tree<'a>,
    numbered: HashMap<u32, Id>,
    /// Whether the value has no residue, so that the likeliest reading must do.
    guess: bool,
    /// While guessing, each empty string column, after the number of its record.
    blanks: Vec<(u32, Id)>,
}

/// Appends the value whose records are `sheets`, each after its place.
pub(super) fn value(
    plan: &Plan,
    sheets: &[(usize, &str)],
    notes: &str,
    guess: bool,
    out: &mut String,
) -> Option<()> {
    let notes: Vec<_> = notes.split_terminator('\n').map(note).collect::<Option<_>>()?;
    let mut records = Vec::new();
    for &(place, text) in sheets.iter().filter(|(place, _)| *place != plan.runs) {
        read_records(plan.tables.get(place)?, place, text, &mut records)?;
    }
    // An instance comes after those around it, and before its branches.
    records.sort_by_key(|record| (record.instance, record.parent.is_none()));
    records.first().filter(|first| first.instance == 0)?;

    let numbered = HashMap::with_capacity_and_hasher(records.len(), Default::default());
    let tree = Tree::with_capacity(records.len() * 4);
    let mut assembly = Assembly { plan, tree, numbered, guess, blanks: Vec::new() };
    assembly.instances(&records, &notes)?;
    assembly.columns(&records, &notes)?;
    assembly.notes(&notes)?;
    if let Some((_, runs)) = sheets.iter().find(|(place, _)| *place == plan.runs) {
        assembly.runs(runs)?;
    }
    assembly.tree.write(out)
}

fn note(line: &str) -> Option<Note<'_>> {
    let mut fields = line.split('\t').skip(1);
    let instance = fields.next()?.parse().ok()?;
    Some(Note { instance, kind: fields.next()?, pointer: fields.next()?, detail: fields.next()? })
}

fn read_records<'a>(
    table: &Table,
    place: usize,
    text: &'a str,
    records: &mut Vec<Record<'a>>,
) -> Option<()> {
    let mut earlier = 0;
    for line in text.split_terminator('\n') {
        let mut cells = line.split('\t');
        cells.next();
        let (mut instance, mut parent, mut pointer) = (0, None, "");
        if table.nested {
            instance = cells.next()?.parse().ok()?;
            parent =
                Some(cells.next()?).filter(|it| !it.is_empty()).map(str::parse).transpose().ok()?;
            pointer = cells.next()?;
        }
        records.push(Record { place, instance, parent, pointer, earlier, cells });
        earlier += u32::from(parent.is_none());
    }
    Some(())
}

/// A token of a sheet's `_pointer`, as the tree keeps it.
fn escaped(token: Cow<'_, str>) -> Token<'_> {
    if token.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        return token;
    }
    let mut out = String::new();
    write::escaped(&mut out, &token);
    out.into()
}

fn steps(path: &[String]) -> impl Iterator<Item = Token<'_>> {
    path.iter().map(|name| name.as_str().into())
}

fn content(of_type: Type, field: &str) -> Content<'_> {
    match of_type {
        Type::Object => Content::Object,
        Type::Array => Content::Array,
        Type::String => Content::Text(field.into()),
        Type::Null => Content::Literal("null"),
        Type::Number | Type::Boolean => Content::Literal(field),
    }
}

impl<'a> Assembly<'a> {
    /// Adds each instance that has a record.
    fn instances(&mut self, records: &[Record<'a>], notes: &[Note<'a>]) -> Option<()> {
        let names = notes.iter().filter(|note| note.kind == NAME);
        let exact: HashMap<_, _> = names.map(|note| (note.instance, note.pointer)).collect();
        for record in records {
            let rank = u64::from(record.instance) + 1;
            let id = match record.parent {
                None if self.numbered.contains_key(&record.instance) => continue,
                None => 0,
                Some(parent) => {
                    let parent = *self.numbered.get(&parent)?;
                    match exact.get(&record.instance) {
                        Some(pointer) => self.tree.reach(parent, tokens(pointer), rank),
                        None => self.tree.reach(parent, tokens(record.pointer).map(escaped), rank),
                    }
                }
            };
            self.numbered.insert(record.instance, id);
            let (table, mut cells) = (&self.plan.tables[record.place], record.cells.clone());
            self.tree.items[id].content = match table.holds {
                Holds::Objects => Content::Object,
                Holds::Arrays => Content::Array,
                Holds::Values => content(table.columns[0].of_type(), cells.next()?),
                Holds::Instances | Holds::Runs => {
                    content(Type::named(cells.next()?)?, cells.next()?)
                }
            };
        }
        Some(())
    }

    /// Adds the columns and the absorbed objects. Those are required, so each is in the value; but
    /// a column is empty if its member was written elsewhere, so an empty one overrules nothing.
    fn columns(&mut self, records: &[Record<'a>], notes: &[Note<'a>]) -> Option<()> {
        let mut absorbed = HashMap::default();
        for note in notes.iter().filter(|note| note.kind == BRANCH) {
            let (place, earlier) = note.detail.split_once(':')?;
            absorbed
                .insert((place.parse::<usize>().ok()?, earlier.parse::<u32>().ok()?), note.pointer);
        }
        for record in records {
            let table = &self.plan.tables[record.place];
            if table.holds != Holds::Objects {
                continue;
            }
            let mut object = self.numbered[&record.instance];
            if record.parent.is_none()
                && let Some(pointer) = absorbed.get(&(record.place, record.earlier))
            {
                object = self.tree.reach(object, tokens(pointer), 0);
            }
            let mut cells = record.cells.clone();
            for column in &table.columns {
                let field = cells.next()?;
                if field.is_empty() && matches!(column.of_type(), Type::Number | Type::Boolean) {
                    continue;
                }
                let id = self.tree.reach(object, steps(&column.path), 0);
                let item = &mut self.tree.items[id];
                if !field.is_empty() || matches!(item.content, Content::Unknown) {
                    item.content = content(column.of_type(), field);
                }
                if self.guess && field.is_empty() && column.of_type() == Type::String {
                    self.blanks.push((record.instance, id));
                }
            }
            for path in &table.absorbed {
                let id = self.tree.reach(object, steps(path), 0);
                self.tree.items[id].content = Content::Object;
            }
            for path in table.lists.iter().filter(|_| self.guess) {
                self.tree.reach(object, steps(path), u64::MAX);
            }
        }
        Some(())
    }

    fn notes(&mut self, notes: &[Note<'a>]) -> Option<()> {
        for note in notes {
            let id = *self.numbered.get(&note.instance)?;
            match note.kind {
                EMPTY_ARRAY => drop(self.tree.reach(id, tokens(note.pointer), u64::MAX)),
                TEXT => {
                    let string = self.tree.reach(id, tokens(note.pointer), 0);
                    self.numbered.insert(note.detail.parse().ok()?, string);
                }
                LOST => self.tree.items[id].lost = note.detail,
                NAME | BRANCH => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn runs(&mut self, runs: &str) -> Option<()> {
        // The string that the last run belonged to: its number and its item.
        let mut last: Option<(&str, Option<Id>)> = None;
        for record in runs.split_terminator('\n') {
            let mut fields = record.splitn(6, '\t').skip(1);
            let (number, _page) = (fields.next()?, fields.next()?);
            let (line, position, run) = (fields.next()?, fields.next()?, fields.next()?);
            let (id, separator) = match (last, line, position) {
                (Some((same, id)), "0", "0") if same == number => (id, "\x0c"),
                (Some((same, id)), _, "0") if same == number => (id, "\n"),
                (Some((same, id)), ..) if same == number => (id, "\t"),
                _ => (self.string_numbered(number.parse().ok()?), ""),
            };
            last = Some((number, id));
            match id.map(|id| &mut self.tree.items[id].content) {
                Some(Content::Text(text)) => text.to_mut().extend([separator, run]),
                None if self.guess => {}
                _ => return None,
            }
        }
        Some(())
    }

    /// Without a note, a text is taken for the first empty column of the nearest record before it.
    fn string_numbered(&mut self, number: u32) -> Option<Id> {
        self.numbered.get(&number).copied().or_else(|| {
            let before = &self.blanks[..self.blanks.partition_point(|it| it.0 < number)];
            let nearest = before.last()?.0;
            Some(self.blanks.remove(before.partition_point(|it| it.0 < nearest)).1)
        })
    }
}
