//! Lets `jsonschema` read a tape, so that no value is copied in order to be validated.

use std::borrow::Cow;
use std::sync::Arc;

use jsonschema::json::{self as api, Json, JsonNumber, NodeIdentity};
use jsonschema::{JsonType, Retrieve, ValidationOptions};
use serde_json::Value;

use super::draft::Draft;
use crate::json::{Children, Decimal, Name, Node, Tape, Type, all_distinct};

pub(super) struct OnTape;

pub(super) type Options = ValidationOptions<'static, Arc<dyn Retrieve>, OnTape>;

/// The options for a validator of tapes. `lower` turns the earlier drafts into draft-07.
pub(super) fn options(draft: Draft) -> Options {
    let draft = match draft {
        Draft::V4 | Draft::V6 | Draft::V7 => jsonschema::Draft::Draft7,
        Draft::V2019 => jsonschema::Draft::Draft201909,
        Draft::V2020 => jsonschema::Draft::Draft202012,
    };
    jsonschema::options_for::<OnTape>().with_draft(draft).should_validate_formats(false)
}

impl Json for OnTape {
    type Node<'a> = Node<'a>;
    type PreparedKey = Name;
    type StringBuffer = Tape;

    // A lookup is itself a pass over the members, so one pass for all names is always better.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Name {
        Name::new(key)
    }

    fn with_string_node<T>(buffer: &mut Tape, string: &str, f: impl FnOnce(Node<'_>) -> T) -> T {
        f(buffer.hold_string(string))
    }
}

impl<'a> api::Node<'a, OnTape> for Node<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Spelled<'a>;

    #[inline]
    fn as_object(&self) -> Option<Self> {
        self.is(Type::Object).then_some(*self)
    }

    #[inline]
    fn as_array(&self) -> Option<Self> {
        self.is(Type::Array).then_some(*self)
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.as_str().map(Cow::Borrowed)
    }

    #[inline]
    fn as_number(&self) -> Option<Spelled<'a>> {
        self.is(Type::Number).then_some(Spelled(*self))
    }

    #[inline]
    fn as_boolean(&self) -> Option<bool> {
        self.as_bool()
    }

    #[inline]
    fn is_null(&self) -> bool {
        self.is(Type::Null)
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.of_type() {
            Type::Object => JsonType::Object,
            Type::Array => JsonType::Array,
            Type::String => JsonType::String,
            Type::Number => JsonType::Number,
            Type::Boolean => JsonType::Boolean,
            Type::Null => JsonType::Null,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        match expected {
            Value::Null => self.is(Type::Null),
            Value::Bool(expected) => self.as_bool() == Some(*expected),
            Value::String(expected) => self.as_str() == Some(expected),
            Value::Number(_) => {
                self.is(Type::Number) && api::cmp::equal(&to_value(*self), expected)
            }
            Value::Array(expected) => {
                self.is(Type::Array)
                    && self.len() == expected.len()
                    && self.children().zip(expected).all(|(node, value)| node.equals_value(value))
            }
            Value::Object(expected) => {
                let holds =
                    |(name, value)| self.get(name).is_some_and(|member| member.equals_value(value));
                self.is(Type::Object)
                    && self.len() == expected.len()
                    && expected.iter().map(|(name, value)| (name.as_str(), value)).all(holds)
            }
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(to_value(*self))
    }

    #[inline]
    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::tagged(std::ptr::from_ref(self.tape()).addr(), self.index()))
    }
}

pub(super) struct Members<'a>(Children<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|member| (member.name().as_str(), member))
    }
}

impl<'a> api::Object<'a, OnTape> for Node<'a> {
    type Node = Self;
    type MemberName = &'a str;
    type MembersIter = Members<'a>;

    #[inline]
    fn len(&self) -> usize {
        Node::len(*self)
    }

    #[inline]
    fn get(&self, key: &Name) -> Option<Self> {
        self.member(key)
    }

    #[inline]
    fn members(&self) -> Members<'a> {
        Members(self.children())
    }
}

impl<'a> api::Array<'a, OnTape> for Node<'a> {
    type Node = Self;
    type ElementsIter = Children<'a>;

    #[inline]
    fn len(&self) -> usize {
        Node::len(*self)
    }

    #[inline]
    fn elements(&self) -> Children<'a> {
        self.children()
    }

    fn is_unique(&self) -> bool {
        all_distinct(*self)
    }
}

pub(super) struct Spelled<'a>(Node<'a>);

impl Spelled<'_> {
    fn decimal(&self) -> Decimal<'_> {
        Decimal::new(self.0.text().as_bytes())
    }
}

impl JsonNumber for Spelled<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.decimal().to_integer()?.try_into().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.decimal().to_integer()?.try_into().ok()
    }

    /// The nearest finite float that is not zero unless the number is.
    fn as_f64(&self) -> Option<f64> {
        let float: f64 = self.0.text().as_str().parse().ok()?;
        let underflowed = float == 0.0 && !self.decimal().is_integer();
        Some(if underflowed {
            f64::MIN_POSITIVE.copysign(float)
        } else {
            float.clamp(f64::MIN, f64::MAX)
        })
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.text().as_str().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        let integer = self.decimal().to_integer().and_then(serde_json::Number::from_i128);
        let number = integer.or_else(|| serde_json::Number::from_f64(self.as_f64()?));
        Cow::Owned(number.unwrap_or(0.into()))
    }

    #[inline]
    fn is_integer(&self) -> bool {
        self.0.text().as_bytes().iter().all(u8::is_ascii_digit) || self.decimal().is_integer()
    }
}

/// `node` as `serde_json` holds it, numbers rounded.
pub(super) fn to_value(node: Node<'_>) -> Value {
    match node.of_type() {
        Type::Object => {
            node.children().map(|member| (member.name().as_str(), to_value(member))).collect()
        }
        Type::Array => node.children().map(to_value).collect(),
        Type::String => node.text().as_str().into(),
        Type::Number => Spelled(node).to_number().into_owned().into(),
        Type::Boolean | Type::Null => node.as_bool().into(),
    }
}

#[test]
fn a_tape_meets_the_contract_of_jsonschema() {
    let tape = Tape::of(api::conformance::document().to_string().as_bytes()).unwrap();
    api::conformance::assert_conformance::<OnTape>(&tape.root());
}
