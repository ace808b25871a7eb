//! The parsed form of one value: a [`Tape`] of entries in document order, read through [`Node`].

use std::borrow::Cow;

use wide::u8x16;

use super::guess::Guesses;
use super::name::{self, Name};

/// The six types of JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
}

impl Type {
    pub(crate) const ALL: [Self; 6] =
        [Self::Object, Self::Array, Self::String, Self::Number, Self::Boolean, Self::Null];

    pub(crate) fn name(self) -> &'static str {
        ["object", "array", "string", "number", "boolean", "null"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.name() == name)
    }
}

/// The string holds a tab, line feed, form feed, carriage return or lone surrogate.
pub(super) const AWKWARD_TEXT: u8 = 1;
/// The same, of the member's name.
pub(super) const AWKWARD_NAME: u8 = 2;
/// The node is an element of an array.
pub(super) const ELEMENT: u8 = 4;
/// The number has neither a fraction nor an exponent.
pub(super) const PLAIN_INTEGER: u8 = 8;
/// The number begins with a digit other than 0, and has no exponent.
pub(super) const PLAINLY_ONE_OR_MORE: u8 = 16;
/// An object with more members than this has an index in [`Tape::sorted`]. It is above the 64
/// bits of the parser's filter of names, so every such object is searched for a repeated one.
pub(super) const INDEXED: u32 = 160;
/// Spare bytes after the text, so that short pieces are copied in one move of fixed size.
pub(super) const PADDED: &str = "                                ";
const PADDING: usize = PADDED.len();
/// A `str` cannot hold a surrogate, so the private-use character this far above it stands in.
pub(super) const STAND_IN: u32 = 0x10_F800 - 0xD800;

/// The character that [`Text::as_str`] has in the place of a lone `surrogate`.
pub(crate) fn stand_in_for(surrogate: u16) -> char {
    char::from_u32(u32::from(surrogate) + STAND_IN).unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) of_type: Type,
    pub(super) flags: u8,
    pub(super) name_hash: u16,
    pub(super) index: u32,
    pub(super) parent: u32,
    /// The index after the last nested entry.
    pub(super) end: u32,
    /// For an element, its position in the array.
    pub(super) name_start: u32,
    pub(super) name_len: u32,
    /// For an indexed object, where its members start in [`Tape::sorted`].
    pub(super) start: u32,
    /// For a container, how many children it has.
    pub(super) len: u32,
}

/// One parsed value. Parsing another into it reuses its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tape {
    /// The source text, then each string that had to be unescaped.
    pub(super) text: String,
    pub(super) source_len: usize,
    pub(super) entries: Vec<Entry>,
    /// The offsets in `text` of characters that stand in for lone surrogates, ascending.
    pub(super) stand_ins: Vec<u32>,
    /// The members of each large object, sorted by hash and name.
    pub(super) sorted: Vec<u32>,
    pub(super) depth: usize,
    /// While parsing, a filter of the names of each container around the open one.
    pub(super) open: Vec<u64>,
    /// What the names of earlier values say of those to come.
    pub(super) guesses: Guesses,
    /// During a lenient parse, the offset of each `NaN` and `Infinity`. Otherwise they are refused.
    pub(super) non_finite: Option<Vec<usize>>,
}

impl Tape {
    /// The value itself. Only for a tape whose last parse succeeded.
    #[inline]
    pub(crate) fn root(&self) -> Node<'_> {
        self.node(0)
    }

    #[inline]
    pub(crate) fn node(&self, index: u32) -> Node<'_> {
        Node { tape: self, entry: &self.entries[index as usize] }
    }

    /// How many instances the value has.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// How deeply containers nest: 0 for a scalar.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// Makes the tape hold the one string `text`.
    pub(crate) fn hold_string(&mut self, text: &str) -> Node<'_> {
        self.reset(text);
        let len = text.len() as u32;
        self.entries.push(Entry { of_type: Type::String, len, end: 1, ..Entry::BLANK });
        self.root()
    }

    pub(super) fn reset(&mut self, text: &str) {
        self.text.clear();
        self.text.push_str(text);
        self.source_len = text.len();
        self.entries.clear();
        self.stand_ins.clear();
        self.sorted.clear();
        self.open.clear();
        self.depth = 0;
    }
}

impl Entry {
    pub(super) const BLANK: Self = Self {
        of_type: Type::Null,
        flags: 0,
        name_hash: 0,
        index: 0,
        parent: 0,
        end: 0,
        name_start: 0,
        name_len: 0,
        start: 0,
        len: 0,
    };
}

/// One instance.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    tape: &'a Tape,
    entry: &'a Entry,
}

impl<'a> Node<'a> {
    /// The instance's number.
    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.entry.index
    }

    #[inline]
    pub(crate) fn tape(self) -> &'a Tape {
        self.tape
    }

    #[inline]
    pub(crate) fn of_type(self) -> Type {
        self.entry.of_type
    }

    #[inline]
    pub(crate) fn is(self, of_type: Type) -> bool {
        self.entry.of_type == of_type
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self.entry.of_type, Type::Object | Type::Array)
    }

    #[inline]
    pub(crate) fn parent(self) -> Option<Self> {
        (self.entry.index != 0).then(|| self.tape.node(self.entry.parent))
    }

    /// About where it stands in the source text.
    pub(crate) fn offset(self) -> usize {
        let mut outwards = std::iter::successors(Some(self), |node| node.parent());
        let offset = outwards.find_map(|node| {
            let is_member = node.index() > 0 && node.position().is_none();
            let start = if is_member { node.entry.name_start } else { node.entry.start } as usize;
            let repurposed = !is_member && node.is(Type::Object) && node.entry.len > INDEXED;
            (start < self.tape.source_len && !repurposed).then_some(start)
        });
        offset.unwrap_or(0)
    }

    /// A string's characters, a number as written, `true` or `false`; otherwise nothing.
    #[inline]
    pub(crate) fn text(self) -> Text<'a> {
        let (start, len) =
            if self.is_container() { (0, 0) } else { (self.entry.start, self.entry.len) };
        Text { tape: self.tape, start, len }
    }

    #[inline]
    pub(crate) fn as_str(self) -> Option<&'a str> {
        self.is(Type::String).then(|| self.text().as_str())
    }

    #[inline]
    pub(crate) fn as_bool(self) -> Option<bool> {
        self.is(Type::Boolean).then_some(self.entry.len == 4)
    }

    /// Whether this is a number with neither a fraction nor an exponent.
    #[inline]
    pub(crate) fn is_plain_integer(self) -> bool {
        self.entry.flags & PLAIN_INTEGER != 0
    }

    /// Whether this is a number whose spelling shows, without arithmetic, that it is at least 1.
    #[inline]
    pub(crate) fn is_plainly_one_or_more(self) -> bool {
        self.entry.flags & PLAINLY_ONE_OR_MORE != 0
    }

    /// Whether this is a string with a tab, line feed, form feed, carriage return or lone surrogate.
    #[inline]
    pub(crate) fn has_awkward_text(self) -> bool {
        self.entry.flags & AWKWARD_TEXT != 0
    }

    /// The same, of the member's name.
    #[inline]
    pub(crate) fn has_awkward_name(self) -> bool {
        self.entry.flags & AWKWARD_NAME != 0
    }

    /// A member's name; empty for anything else.
    #[inline]
    pub(crate) fn name(self) -> Text<'a> {
        let start = if self.entry.flags & ELEMENT == 0 { self.entry.name_start } else { 0 };
        Text { tape: self.tape, start, len: self.entry.name_len }
    }

    /// An element's position in its array.
    #[inline]
    pub(crate) fn position(self) -> Option<u32> {
        (self.entry.flags & ELEMENT != 0).then_some(self.entry.name_start)
    }

    #[inline]
    pub(super) fn name_hash(self) -> u16 {
        self.entry.name_hash
    }

    #[inline(always)]
    pub(crate) fn is_named(self, name: &Name) -> bool {
        let Entry { name_hash, name_start, name_len, .. } = *self.entry;
        name_hash == name.hash
            && name.is(self.tape.text.as_bytes(), name_start as usize, name_len as usize)
    }

    /// How many members or elements it has.
    #[inline]
    pub(crate) fn len(self) -> usize {
        if self.is_container() { self.entry.len as usize } else { 0 }
    }

    /// Its members or elements, as written.
    #[inline]
    pub(crate) fn children(self) -> Children<'a> {
        let rest = &self.tape.entries[..self.entry.end as usize];
        Children { tape: self.tape, rest, next: self.entry.index as usize + 1 }
    }

    /// This instance and all nested in it, in document order.
    #[inline]
    pub(crate) fn with_nested(self) -> impl Iterator<Item = Self> {
        let entries = &self.tape.entries[self.entry.index as usize..self.entry.end as usize];
        entries.iter().map(move |entry| Node { tape: self.tape, entry })
    }

    /// The member called `name`, if this is an object that has one.
    pub(crate) fn get(self, name: &str) -> Option<Self> {
        let hash = name::hash(name.as_bytes(), 0, name.len());
        self.find(hash, name, |member| {
            member.name_hash() == hash && member.name().as_bytes() == name.as_bytes()
        })
    }

    /// The member called `name`, if it is a string.
    pub(crate) fn text_of(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// The same, with U+FFFD for each lone surrogate.
    #[cfg(feature = "arrow")]
    pub(crate) fn lossy_text_of(self, name: &str) -> Option<String> {
        Some(self.get(name).filter(|member| member.is(Type::String))?.text().lossy().into_owned())
    }

    /// The members in the order of their names, which is the same however they were written.
    /// Elements keep their order.
    pub(crate) fn sorted_children(self) -> Vec<Self> {
        let mut children: Vec<_> = self.children().collect();
        children.sort_by_key(|child| child.name().as_bytes());
        children
    }

    /// What `pointer` leads to from here.
    pub(crate) fn at(self, pointer: &str) -> Option<Self> {
        super::tokens(pointer).try_fold(self, |node, token| match node.of_type() {
            Type::Array => node
                .children()
                .nth(token.parse().ok().filter(|at: &usize| at.to_string() == token)?),
            _ => node.get(&token),
        })
    }

    pub(crate) fn as_u64(self) -> Option<u64> {
        self.is(Type::Number).then(|| self.text().as_str().parse().ok())?
    }

    /// [`Node::get`] for a prepared name.
    #[inline]
    pub(crate) fn member(self, name: &Name) -> Option<Self> {
        self.find(name.hash, &name.text, |member| member.is_named(name))
    }

    #[inline(always)]
    fn find(self, hash: u16, name: &str, is_it: impl Fn(&Self) -> bool) -> Option<Self> {
        match self.of_type() {
            Type::Object if self.entry.len > INDEXED => self.find_indexed(hash, name.as_bytes()),
            Type::Object => self.children().find(is_it),
            _ => None,
        }
    }

    #[cold]
    fn find_indexed(self, hash: u16, name: &[u8]) -> Option<Self> {
        let sorted = &self.tape.sorted[self.entry.start as usize..][..self.len()];
        let found = sorted.binary_search_by(|&index| {
            let member = self.tape.node(index);
            (member.name_hash(), member.name().as_bytes()).cmp(&(hash, name))
        });
        found.ok().map(|at| self.tape.node(sorted[at]))
    }
}

/// The members or elements of a container.
#[derive(Clone)]
pub(crate) struct Children<'a> {
    tape: &'a Tape,
    rest: &'a [Entry],
    next: usize,
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let entry = self.rest.get(self.next)?;
        self.next = entry.end as usize;
        Some(Node { tape: self.tape, entry })
    }
}

/// One character of a string, or one lone surrogate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Char(char),
    Surrogate(u16),
}

/// An unescaped string or name, or the spelling of a scalar.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    tape: &'a Tape,
    start: u32,
    len: u32,
}

impl<'a> Text<'a> {
    /// The text, with a private-use character for each lone surrogate.
    #[inline]
    pub(crate) fn as_str(self) -> &'a str {
        &self.tape.text[self.start as usize..self.start as usize + self.len as usize]
    }

    #[inline]
    pub(crate) fn as_bytes(self) -> &'a [u8] {
        &self.tape.text.as_bytes()[self.start as usize..self.start as usize + self.len as usize]
    }

    /// Appends `separator` and [`Text::as_bytes`]. Most fields are short, and one copy of fixed size,
    /// from the byte before the text, needs no call.
    #[inline(always)]
    pub(crate) fn append_after(self, separator: u8, out: &mut Vec<u8>) {
        let from_before = self.tape.text.as_bytes().get((self.start as usize).wrapping_sub(1)..);
        match from_before.and_then(<[u8]>::first_chunk::<PADDING>) {
            Some(chunk) if (self.len as usize) < PADDING => {
                let start = out.len();
                out.extend_from_slice(chunk);
                out[start] = separator;
                out.truncate(start + 1 + self.len as usize);
            }
            _ => {
                out.push(separator);
                out.extend_from_slice(self.as_bytes());
            }
        }
    }

    /// Whether it has a character that a JSON Pointer escapes.
    #[inline(always)]
    pub(crate) fn has_tilde_or_slash(self) -> bool {
        match self.tape.text.as_bytes()[self.start as usize..].first_chunk() {
            Some(&chunk) if self.len as usize <= chunk.len() => {
                let is = |byte| u8x16::new(chunk).simd_eq(u8x16::splat(byte));
                (is(b'~') | is(b'/')).to_bitmask().trailing_zeros() < self.len
            }
            _ => memchr::memchr2(b'~', b'/', self.as_bytes()).is_some(),
        }
    }

    fn stand_ins(self) -> &'a [u32] {
        let all = &self.tape.stand_ins;
        let from = all.partition_point(|&at| at < self.start);
        &all[from..all.partition_point(|&at| at < self.start + self.len)]
    }

    pub(crate) fn has_surrogate(self) -> bool {
        !self.stand_ins().is_empty()
    }

    /// The text, with U+FFFD for each lone surrogate.
    pub(crate) fn lossy(self) -> Cow<'a, str> {
        let char = |unit| match unit {
            Unit::Char(char) => char,
            Unit::Surrogate(_) => char::REPLACEMENT_CHARACTER,
        };
        if self.has_surrogate() { self.units().map(char).collect() } else { self.as_str().into() }
    }

    /// The exact contents.
    pub(crate) fn units(self) -> impl Iterator<Item = Unit> + 'a {
        let mut stand_ins = self.stand_ins().iter().peekable();
        self.as_str().char_indices().map(move |(offset, char)| {
            match stand_ins.next_if(|&&at| at == self.start + offset as u32) {
                Some(_) => Unit::Surrogate((u32::from(char) - STAND_IN) as u16),
                None => Unit::Char(char),
            }
        })
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
            && (!(self.has_surrogate() || other.has_surrogate()) || self.units().eq(other.units()))
    }
}
