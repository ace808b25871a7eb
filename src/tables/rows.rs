//! The sink of an export. Unlike a sheet's field, a cell holds any text whole.

use std::fmt::Write;

use crate::convert::{EMPTY, Losses, REPORTS, Sink, Subject};
use crate::json::{Node, Type};
use crate::layout::Plan;

/// The rows of one table, as one format wants them.
pub(super) trait Cells {
    fn null(&mut self);
    fn integer(&mut self, number: u64);
    fn text(&mut self, text: &str);
    /// A JSON number, as it is written.
    fn number(&mut self, spelling: &str);
    fn boolean(&mut self, value: bool);
    fn end_row(&mut self);
}

pub(super) struct Rows<'a, C> {
    plan: &'a Plan,
    input: Option<&'a str>,
    /// By place: how many rows there are, and their cells.
    tables: Vec<(u64, C)>,
    pub(super) losses: Losses,
    position: u64,
    pointer: String,
}

/// Appends the pointer from the instance numbered `from` down to `node`.
fn pointer(out: &mut String, node: Node<'_>, from: u32) {
    node.parent()
        .filter(|it| it.index() > from)
        .into_iter()
        .for_each(|parent| pointer(out, parent, from));
    out.push('/');
    match (node.position(), node.name().lossy()) {
        (Some(position @ 0..10), _) => out.push(char::from(b'0' + position as u8)),
        (Some(position), _) => drop(write!(out, "{position}")),
        (None, name) if name.bytes().any(|it| it == b'~' || it == b'/') => {
            out.push_str(&name.replace('~', "~0").replace('/', "~1"))
        }
        (None, name) => out.push_str(&name),
    }
}

#[inline(always)]
fn scalar(cells: &mut impl Cells, node: Node<'_>) {
    match node.of_type() {
        Type::String if node.has_awkward_text() => cells.text(&node.text().lossy()),
        Type::String => cells.text(node.text().as_str()),
        Type::Number => cells.number(node.text().as_str()),
        Type::Boolean => cells.boolean(node.as_bool() == Some(true)),
        _ => cells.null(),
    }
}

impl<'a, C: Cells> Rows<'a, C> {
    pub(super) fn new(plan: &'a Plan, input: Option<&'a str>, cells: impl Fn() -> C) -> Self {
        let tables = plan.tables.iter().map(|_| (0, cells())).collect();
        Self {
            plan,
            input,
            tables,
            losses: Losses::keeping(REPORTS),
            position: 0,
            pointer: String::new(),
        }
    }

    /// Each place that has rows, with their count and their cells, which the caller empties.
    pub(super) fn filled(&mut self) -> impl Iterator<Item = (usize, u64, &mut C)> {
        let filled = self.tables.iter_mut().enumerate().filter(|(_, table)| table.0 > 0);
        filled.map(|(place, (count, cells))| (place, std::mem::take(count), cells))
    }

    /// Begins a row with its keys.
    #[inline]
    fn open(&mut self, place: usize, subject: Subject<'_>) -> &mut C {
        let (count, cells) = &mut self.tables[place];
        *count += 1;
        self.input.into_iter().for_each(|input| cells.text(input));
        cells.integer(self.position);
        match subject {
            _ if !self.plan.tables[place].nested && place != self.plan.instances => {}
            Subject::Instance { node, parent: Some(parent) } => {
                self.pointer.clear();
                pointer(&mut self.pointer, node, parent);
                cells.integer(node.index().into());
                cells.integer(parent.into());
                cells.text(&self.pointer);
            }
            Subject::Instance { parent: None, .. } | Subject::Branch { .. } => {
                cells.integer(if let Subject::Branch { owner, .. } = subject {
                    owner.into()
                } else {
                    0
                });
                cells.null();
                cells.null();
            }
        }
        cells
    }
}

impl<C: Cells> Sink for Rows<'_, C> {
    fn begin(&mut self, position: u64) {
        self.position = position;
    }

    #[inline]
    fn record(&mut self, place: usize, subject: Subject<'_>, columns: &[u32]) {
        let (Subject::Instance { node, .. } | Subject::Branch { object: node, .. }) = subject;
        let cells = self.open(place, subject);
        for &column in columns {
            if column == EMPTY { cells.null() } else { scalar(cells, node.tape().node(column)) }
        }
        cells.end_row();
    }

    fn loose(&mut self, node: Node<'_>, parent: Option<u32>) {
        let cells = self.open(self.plan.instances, Subject::Instance { node, parent });
        cells.text(node.of_type().name());
        scalar(cells, node);
        cells.end_row();
    }

    // Only a lone surrogate is lost, which UTF-8 cannot hold.
    fn awkward_text(&mut self, string: Node<'_>, _: u32) {
        if string.text().has_surrogate() {
            self.losses.report(self.position, string);
        }
    }

    fn awkward_name(&mut self, member: Node<'_>) {
        if member.name().has_surrogate() {
            self.losses.report(self.position, member);
        }
    }

    fn empty_array(&mut self, _: Node<'_>, _: u32) {}
}
