//! A value while it is being put together.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::convert::residue::CRLF;
use crate::json::{Unit, write};

/// An index into a [`Tree`]. The value itself is 0.
pub(super) type Id = usize;

/// A member's name as it is written between quotes, or an element's position.
pub(super) type Token<'a> = Cow<'a, str>;

#[derive(Default)]
pub(super) enum Content<'a> {
    /// Something on the way to a record. Unless it proves to be an object, it is an array.
    #[default]
    Unknown,
    Object,
    Array,
    /// A number, a boolean or null, as written.
    Literal(&'a str),
    Text(Cow<'a, str>),
}

#[derive(Default)]
pub(super) struct Item<'a> {
    pub(super) content: Content<'a>,
    /// The residue's note on what a text lost.
    pub(super) lost: &'a str,
    /// Members are written in this order.
    pub(super) rank: u64,
    token: Token<'a>,
    children: Vec<Id>,
}

pub(super) struct Tree<'a> {
    pub(super) items: Vec<Item<'a>>,
    by_token: HashMap<(Id, Token<'a>), Id>,
}

impl<'a> Tree<'a> {
    pub(super) fn with_capacity(items: usize) -> Self {
        let by_token = HashMap::with_capacity_and_hasher(items, Default::default());
        let mut tree = Self { items: Vec::with_capacity(items), by_token };
        tree.items.push(Item::default());
        tree
    }

    /// The item at `path` below `from`. What is missing on the way is added, with `rank`.
    pub(super) fn reach(
        &mut self,
        from: Id,
        path: impl Iterator<Item = Token<'a>>,
        rank: u64,
    ) -> Id {
        path.fold(from, |parent, token| {
            *self.by_token.entry((parent, token)).or_insert_with_key(|(_, token)| {
                let id = self.items.len();
                self.items.push(Item { token: token.clone(), rank, ..Item::default() });
                self.items[parent].children.push(id);
                id
            })
        })
    }

    /// Appends the value as JSON. `None` if an array lacks an element or a note does not fit.
    pub(super) fn write(mut self, out: &mut String) -> Option<()> {
        // Each open container's remaining children, and whether it is an object.
        let mut open: Vec<(std::vec::IntoIter<Id>, bool)> = Vec::new();
        let mut next = 0;
        loop {
            let mut children = std::mem::take(&mut self.items[next].children);
            let position = |id: &Id| self.items[*id].token.parse::<usize>().ok();
            let item = &self.items[next];
            let mut is_first = false;
            match &item.content {
                Content::Literal(text) => out.push_str(text),
                Content::Text(text) => string(out, text, item.lost)?,
                Content::Array | Content::Unknown => {
                    children.sort_unstable_by_key(position);
                    children.iter().map(position).eq((0..children.len()).map(Some)).then_some(())?;
                    out.push('[');
                    open.push((children.into_iter(), false));
                    is_first = true;
                }
                Content::Object => {
                    children.sort_by_key(|id| self.items[*id].rank);
                    out.push('{');
                    open.push((children.into_iter(), true));
                    is_first = true;
                }
            }
            next = loop {
                let Some((children, is_object)) = open.last_mut() else { return Some(()) };
                if let Some(child) = children.next() {
                    out.push_str(if is_first { "" } else { "," });
                    if *is_object {
                        out.extend(["\"", &self.items[child].token, "\":"]);
                    }
                    break child;
                }
                out.push(if *is_object { '}' } else { ']' });
                open.pop();
                is_first = false;
            };
        }
    }
}

/// Appends `text` as a JSON string, with what it `lost` put back.
fn string(out: &mut String, mut text: &str, lost: &str) -> Option<()> {
    out.push('"');
    if lost == CRLF {
        write::escaped(out, &text.replace('\n', "\r\n"));
    } else {
        for edit in lost.split_terminator(',') {
            let (gap, unit) = match edit.split_once(':') {
                Some((gap, code)) => (gap, Unit::Surrogate(u16::from_str_radix(code, 16).ok()?)),
                None => (edit, Unit::Char('\r')),
            };
            let (before, after) = text.split_at_checked(gap.parse().ok()?)?;
            write::escaped(out, before);
            write::unit(out, unit);
            text = after;
        }
        write::escaped(out, text);
    }
    out.push('"');
    Some(())
}
