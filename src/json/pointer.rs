//! JSON Pointers (RFC 6901).

use std::borrow::Cow;
use std::fmt;

use super::{Node, Unit, write};

/// A JSON Pointer to a place in a value or a schema.
///
/// It is displayed as a JSON string, which is exact and safe to print whatever the names hold.
///
/// ```
/// let tables = living_memory::convert([r#"{"a\tb": 1}"#], br#"{"title": "t"}"#, 0)?;
/// let pointer: &living_memory::Pointer = &tables.not_carried()[0];
/// assert_eq!(pointer.to_string(), r#""/0/a\tb""#);
/// # Ok::<(), living_memory::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointer {
    text: String,
    /// As written between the quotes of a JSON string.
    escaped: String,
}

impl Pointer {
    /// The pointer as text, with U+FFFD for a lone surrogate in a name.
    ///
    /// ```
    /// let schema = br#"{"title": "t", "items": {"type": "string"}}"#;
    /// let error = living_memory::convert([r#"["a", 7]"#], schema, 0).unwrap_err();
    /// assert_eq!(error.pointer().as_str(), "/1");
    /// ```
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// From the value to `node`.
    pub(crate) fn to(node: Node<'_>) -> Self {
        Self::default().extended(0, node)
    }

    /// From the list of all values to `node`, which is in the one at `position`.
    pub(crate) fn in_value(position: u64, node: Node<'_>) -> Self {
        let text = format!("/{position}");
        Self { escaped: text.clone(), text }.extended(0, node)
    }

    /// Appends the pointer from the instance numbered `from` to `node`, as between a string's quotes.
    pub(crate) fn write_escaped(out: &mut String, from: u32, node: Node<'_>) {
        let name = node.name();
        let is_plain =
            name.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        if is_plain
            && node.position().is_none()
            && node.parent().is_some_and(|parent| parent.index() == from)
        {
            out.extend(["/", name.as_str()]);
        } else {
            out.push_str(&Self::default().extended(from, node).escaped);
        }
    }

    /// With the steps from the instance numbered `from` down to `node` added.
    fn extended(mut self, from: u32, node: Node<'_>) -> Self {
        let upwards = std::iter::successors(Some(node), |node| node.parent());
        let steps: Vec<_> = upwards.take_while(|step| step.index() > from).collect();
        for step in steps.into_iter().rev() {
            self.push_str("/");
            if let Some(position) = step.position() {
                self.push_str(&position.to_string());
            }
            for unit in step.name().units() {
                match unit {
                    Unit::Char('~') => self.push_str("~0"),
                    Unit::Char('/') => self.push_str("~1"),
                    Unit::Char(char) => self.push_str(char.encode_utf8(&mut [0; 4])),
                    Unit::Surrogate(_) => {
                        self.text.push(char::REPLACEMENT_CHARACTER);
                        write::unit(&mut self.escaped, unit);
                    }
                }
            }
        }
        self
    }

    fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
        write::escaped(&mut self.escaped, text);
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escaped)
    }
}

/// Appends `name` as a token of a pointer.
#[inline]
pub(crate) fn push_token(out: &mut Vec<u8>, name: &[u8]) {
    for &byte in name {
        match byte {
            b'~' => out.extend_from_slice(b"~0"),
            b'/' => out.extend_from_slice(b"~1"),
            _ => out.push(byte),
        }
    }
}

/// The unescaped tokens of `pointer`, which is empty or starts with `/`.
pub(crate) fn tokens(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|token| {
        if token.contains('~') {
            token.replace("~1", "/").replace("~0", "~").into()
        } else {
            token.into()
        }
    })
}
