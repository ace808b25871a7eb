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
        let mut parent = from;
        for token in path {
            parent = *self.by_token.entry((parent, token)).or_insert_with_key(|(_, token)| {
                let id = self.items.len();
                self.items.push(Item { token: token.clone(), rank, ..Item::default() });
                self.items[parent].children.push(id);
                id
            });
        }
        parent
    }

    /// Appends the value as JSON. Gives `None` if an array lacks an element or a note does not fit.
    /// It does not recurse, so a value may be deeper than the stack would allow.
    pub(super) fn write(mut self, out: &mut String) -> Option<()> {
        let mut open = Vec::new();
        self.begin_item(0, &mut open, out)?;
        while let Some(container) = open.last_mut() {
            let Some(child) = container.children.next() else {
                out.push(if container.is_object { '}' } else { ']' });
                open.pop();
                continue;
            };
            if container.needs_comma {
                out.push(',');
            }
            container.needs_comma = true;
            if container.is_object {
                out.extend(["\"", &self.items[child].token, "\":"]);
            }
            self.begin_item(child, &mut open, out)?;
        }
        Some(())
    }

    /// Appends all of a scalar. Of an object or array it appends the bracket, and adds it to `open`.
    #[inline]
    fn begin_item(&mut self, id: Id, open: &mut Vec<Container>, out: &mut String) -> Option<()> {
        let mut children = std::mem::take(&mut self.items[id].children);
        let item = &self.items[id];
        let is_object = match &item.content {
            Content::Literal(text) => {
                out.push_str(text);
                return Some(());
            }
            Content::Text(text) => return string(out, text, item.lost),
            Content::Object => true,
            Content::Array | Content::Unknown => false,
        };
        if is_object {
            children.sort_by_key(|child| self.items[*child].rank);
            out.push('{');
        } else {
            let position = |child: &Id| self.items[*child].token.parse::<usize>().ok();
            children.sort_unstable_by_key(position);
            if !children.iter().map(position).eq((0..children.len()).map(Some)) {
                return None;
            }
            out.push('[');
        }
        open.push(Container { children: children.into_iter(), is_object, needs_comma: false });
        Some(())
    }
}

/// An object or array that is being written.
struct Container {
    /// The children that are still to be written.
    children: std::vec::IntoIter<Id>,
    is_object: bool,
    needs_comma: bool,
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
