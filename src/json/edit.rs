//! Changing a JSON document that a person keeps, so that all else in it stays byte for byte.

use std::ops::Range;

use super::{Fault, Node, Tape, Type, is_space, text_end, write};

/// A member or an element, by its offsets in the text.
struct Child {
    /// Where the white space before it begins, and where that ends.
    gap: Range<usize>,
    value: Range<usize>,
}

pub(crate) struct Document {
    has_mark: bool,
    text: String,
    tape: Tape,
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

impl Document {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Box<Fault>> {
        let bare = bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes());
        let text = bare.unwrap_or(bytes);
        Ok(Self {
            has_mark: bare.is_some(),
            tape: Tape::of(text)?,
            text: String::from_utf8_lossy(text).into(),
        })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [if self.has_mark { BYTE_ORDER_MARK } else { "" }, &self.text].concat().into_bytes()
    }

    pub(crate) fn at(&self, pointer: &str) -> Option<Node<'_>> {
        self.tape.root().at(pointer)
    }

    fn after_space(&self, at: usize) -> usize {
        at + self.text.bytes().skip(at).take_while(|&byte| is_space(byte)).count()
    }

    fn text_from(&self, at: usize) -> Range<usize> {
        let start = self.after_space(at);
        start..text_end(self.text.as_bytes(), start).unwrap_or(self.text.len())
    }

    fn children(&self, container: Node<'_>) -> Vec<Child> {
        let mut at = self.span(container).start + 1;
        let child = |_| {
            let (gap, mut value) = (at..self.after_space(at), self.text_from(at));
            if container.is(Type::Object) {
                value = self.text_from(self.after_space(value.end) + 1);
            }
            at = self.after_space(value.end) + 1;
            Child { gap, value }
        };
        container.children().map(child).collect()
    }

    /// The position of `node` among its siblings, and they.
    fn siblings(&self, node: Node<'_>) -> Option<(usize, Vec<Child>)> {
        let parent = node.parent()?;
        Some((parent.children().position(|it| it.index() == node.index())?, self.children(parent)))
    }

    fn span(&self, node: Node<'_>) -> Range<usize> {
        self.siblings(node).map_or_else(|| self.text_from(0), |(at, all)| all[at].value.clone())
    }

    fn splice(&mut self, span: Range<usize>, text: &str) {
        self.text.replace_range(span, text);
        self.tape.parse(self.text.as_bytes()).expect("an edit leaves JSON");
    }

    /// One level of the document's indentation.
    fn step(&self) -> &str {
        let gap =
            self.children(self.tape.root()).first().map_or("", |it| &self.text[it.gap.clone()]);
        gap.rsplit_once('\n').map_or("  ", |(_, indent)| indent)
    }

    /// Adds the JSON `value` at the end of the container at `pointer`, under `name` in an object.
    pub(crate) fn add(&mut self, pointer: &str, name: Option<&str>, value: &str) {
        let Some(container) = self.at(pointer) else { return };
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let outer = line_end.to_owned() + &self.step().repeat(pointer.matches('/').count());
        let (inside, last) = (self.span(container).start + 1, self.children(container).pop());
        let gap = last
            .as_ref()
            .map_or_else(|| outer.clone() + self.step(), |it| self.text[it.gap.clone()].into());
        let mut text =
            gap.clone() + &name.map(|name| write::quoted(name) + ": ").unwrap_or_default();
        write::indented(
            &mut text,
            Tape::of(value.as_bytes()).expect("the value is JSON").root(),
            &gap,
            self.step(),
        );
        match last {
            Some(last) => self.splice(last.value.end..last.value.end, &format!(",{text}")),
            None => self.splice(inside..self.after_space(inside), &(text + &outer)),
        }
    }

    /// Makes the JSON `value` the member at `pointer`, whose parent must be an object.
    pub(crate) fn set(&mut self, pointer: &str, value: &str) {
        match (self.at(pointer), pointer.rsplit_once('/')) {
            (Some(held), _) => self.splice(self.span(held), value),
            (None, Some((parent, name))) => self.add(parent, Some(name), value),
            (None, None) => {}
        }
    }

    /// What is at `pointer`, as it is written.
    pub(crate) fn source(&self, pointer: &str) -> Option<&str> {
        self.at(pointer).map(|node| &self.text[self.span(node)])
    }

    /// Undoes [`Document::add`].
    pub(crate) fn remove(&mut self, pointer: &str) {
        let Some((at, all)) = self.at(pointer).and_then(|node| self.siblings(node)) else { return };
        let span = match (at, all.get(1)) {
            (0, None) => all[0].gap.start..self.after_space(all[0].value.end),
            (0, Some(next)) => all[0].gap.end..next.gap.end,
            _ => all[at - 1].value.end..all[at].value.end,
        };
        self.splice(span, "");
    }
}
