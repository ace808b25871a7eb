//! Changing a JSON document that a person keeps, so that all else in it stays byte for byte.
//!
//! `jsonc-parser` says where each value lies, and a change is a splice at those places. The
//! crate's own editing is not used, since it spreads a container that is on one line over several,
//! and taking the addition out again would not undo that.

use std::ops::Range;
use std::sync::LazyLock;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use regex::bytes::{NoExpand, Regex};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::convert::batches::count_lines;
use crate::json::Tape;
use crate::json::write::quoted;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Why a text is not JSON.
#[derive(Clone, Debug)]
pub(super) struct SyntaxError {
    pub(super) line: usize,
    pub(super) cause: String,
}

pub(super) struct Document {
    has_byte_order_mark: bool,
    text: String,
    value: Value,
}

/// Where a value lies in the text.
struct Located {
    span: Range<usize>,
    /// Where each of its members or elements lies. A member begins with its name.
    children: Vec<Range<usize>>,
    /// Its position among the children of its parent.
    position: usize,
}

/// Parses `text`, and gives `read` the tree.
fn with_tree<T>(text: &str, read: impl FnOnce(ast::Value<'_>) -> T) -> Result<T, SyntaxError> {
    // The crate refuses half a surrogate pair, which a JavaScript program writes when it cuts a
    // text. A stand-in of the same length leaves every position as it is.
    static SURROGATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\ud[89a-f][0-9a-f]{2}").expect("the pattern is sound")
    });
    let replaced = SURROGATE.replace_all(text.as_bytes(), NoExpand(br"\ufffd"));
    let replaced = String::from_utf8_lossy(&replaced);
    let parsed =
        jsonc_parser::parse_to_ast(&replaced, &Default::default(), &Default::default()).map_err(
            |error| SyntaxError { line: error.line_display(), cause: error.kind().to_string() },
        )?;
    parsed.value.map(read).ok_or(SyntaxError { line: 1, cause: "it is empty".into() })
}

fn span_of(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, SyntaxError> {
        let without_mark = bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes());
        let text = without_mark.unwrap_or(bytes);
        // The converter's parser is the strict one, and it words faults as every other command does.
        Tape::of(text).map_err(|fault| SyntaxError {
            line: count_lines(&text[..fault.offset.min(text.len())]) as usize + 1,
            cause: fault.problem.to_string(),
        })?;
        let text = String::from_utf8_lossy(text).into_owned();
        let value = with_tree(&text, |tree| tree.into())?;
        Ok(Self { has_byte_order_mark: without_mark.is_some(), text, value })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mark = if self.has_byte_order_mark { BYTE_ORDER_MARK } else { "" };
        [mark, &self.text].concat().into_bytes()
    }

    pub(super) fn at(&self, pointer: &str) -> Option<&Value> {
        self.value.pointer(pointer)
    }

    /// Whether there is an object or an array at `pointer` that holds nothing.
    pub(super) fn is_empty_at(&self, pointer: &str) -> bool {
        match self.at(pointer) {
            Some(Value::Array(elements)) => elements.is_empty(),
            Some(Value::Object(members)) => members.is_empty(),
            _ => false,
        }
    }

    /// What is at `pointer`, as it is written.
    pub(super) fn source(&self, pointer: &str) -> Option<&str> {
        self.locate(pointer).map(|located| &self.text[located.span])
    }

    /// Adds `value` at the end of the array at `pointer`.
    pub(super) fn push(&mut self, pointer: &str, value: &Value) {
        self.append(pointer, "", value);
    }

    /// Makes `value` the member at `pointer`, whose parent must be an object.
    pub(super) fn set(&mut self, pointer: &str, value: &Value) {
        if self.at(pointer).is_some() {
            self.set_source(pointer, &value.to_string());
        } else if let Some((parent, name)) = pointer.rsplit_once('/') {
            self.append(parent, &format!("{}: ", quoted(name)), value);
        }
    }

    /// Writes the JSON text `source` in place of what is at `pointer`.
    pub(super) fn set_source(&mut self, pointer: &str, source: &str) {
        if let Some(located) = self.locate(pointer) {
            self.splice(located.span, source);
        }
    }

    /// Takes out what is at `pointer`, with the comma and the white space that adding it brought.
    pub(super) fn remove(&mut self, pointer: &str) {
        let parent = pointer.rsplit_once('/').and_then(|(parent, _)| self.locate(parent));
        let (Some(parent), Some(Located { position, .. })) = (parent, self.locate(pointer)) else {
            return;
        };
        let siblings = &parent.children;
        let span = match (position, siblings.get(1)) {
            (0, None) => parent.span.start + 1..parent.span.end - 1,
            (0, Some(next)) => siblings[0].start..next.start,
            _ => siblings[position - 1].end..siblings[position].end,
        };
        self.splice(span, "");
    }

    /// Adds `label` and `value` at the end of the container at `pointer`, laid out as its last child is.
    fn append(&mut self, pointer: &str, label: &str, value: &Value) {
        let Some(container) = self.locate(pointer) else { return };
        let step = self.indentation_step();
        if let Some(last) = container.children.last() {
            let gap = self.space_before(last.start);
            let addition = format!(",{gap}{label}{}", laid_out(value, gap, &step));
            return self.splice(last.end..last.end, &addition);
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let outer_gap = format!("{line_end}{}", step.repeat(pointer.matches('/').count()));
        let gap = format!("{outer_gap}{step}");
        let contents = format!("{gap}{label}{}{outer_gap}", laid_out(value, &gap, &step));
        self.splice(container.span.start + 1..container.span.end - 1, &contents);
    }

    fn space_before(&self, offset: usize) -> &str {
        &self.text[self.text[..offset].trim_ascii_end().len()..offset]
    }

    /// One level of the document's indentation.
    fn indentation_step(&self) -> String {
        let first = self.locate("").and_then(|root| root.children.first().cloned());
        let gap = first.map_or("", |first| self.space_before(first.start));
        gap.rsplit_once('\n').map_or("  ", |(_, indentation)| indentation).into()
    }

    fn locate(&self, pointer: &str) -> Option<Located> {
        let find = |root: ast::Value<'_>| {
            let mut node = &root;
            let mut position = 0;
            for step in pointer.split('/').skip(1) {
                if let ast::Value::Object(object) = node {
                    position =
                        object.properties.iter().position(|member| member.name.as_str() == step)?;
                    node = &object.properties[position].value;
                } else {
                    position = step.parse().ok()?;
                    node = node.as_array()?.elements.get(position)?;
                }
            }
            let children = match node {
                ast::Value::Object(object) => object.properties.iter().map(span_of).collect(),
                ast::Value::Array(array) => array.elements.iter().map(span_of).collect(),
                _ => Vec::new(),
            };
            Some(Located { span: span_of(node), children, position })
        };
        with_tree(&self.text, find).ok()?
    }

    fn splice(&mut self, span: Range<usize>, text: &str) {
        self.text.replace_range(span, text);
        self.value = with_tree(&self.text, |tree| tree.into()).expect("an edit leaves JSON");
    }
}

/// `value` as it is written after the white space `gap`: on lines of its own if that holds a line
/// end, and otherwise on one.
fn laid_out(value: &Value, gap: &str, step: &str) -> String {
    if !gap.contains('\n') {
        return value.to_string();
    }
    let mut text = Vec::new();
    let mut serializer =
        Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(step.as_bytes()));
    value.serialize(&mut serializer).expect("a value can be written to memory");
    String::from_utf8_lossy(&text).replace('\n', gap)
}
