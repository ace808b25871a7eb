//! One subschema: its keywords, its types and its validator.

use jsonschema::Validator;
use jsonschema::json::Json;

use super::instance::OnTape;
use super::{Facts, Schema, Types, lower, refusal};
use crate::Error;
use crate::json::{Node, Tape, Text, Type};

/// Names a [`Sub`] without borrowing its schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SubId(pub(super) u32);

impl SubId {
    pub(crate) const ROOT: Self = Self(0);
}

/// A subschema of a checked [`Schema`].
#[derive(Clone, Copy)]
pub(crate) struct Sub<'s> {
    pub(super) schema: &'s Schema,
    pub(crate) node: Node<'s>,
}

impl Schema {
    #[inline]
    pub(crate) fn sub(&self, id: SubId) -> Sub<'_> {
        Sub { schema: self, node: self.tape.node(id.0) }
    }
}

/// The subschemas in the value of `keyword`; none if the keyword holds no subschemas.
pub(super) fn subschemas_in<'a>(keyword: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let (itself, children) = match keyword.name().as_str() {
        "items" => (!keyword.is(Type::Array), keyword.is(Type::Array)),
        "additionalItems"
        | "additionalProperties"
        | "contains"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else" => (true, false),
        "properties" | "patternProperties" | "dependencies" | "definitions" | "allOf" | "anyOf"
        | "oneOf" => (false, true),
        _ => (false, false),
    };
    // A dependency may be a list of names instead.
    let children = keyword.children().filter(move |child| children && !child.is(Type::Array));
    itself.then_some(keyword).into_iter().chain(children)
}

impl<'s> Sub<'s> {
    #[inline]
    fn facts(self) -> &'s Facts {
        let facts = self.schema.facts[self.node.index() as usize].as_deref();
        facts.expect("checking a schema visits every subschema")
    }

    pub(crate) fn id(self) -> SubId {
        SubId(self.node.index())
    }

    pub(crate) fn is_ref(self) -> bool {
        self.facts().resolved != self.node.index()
    }

    /// The end of its chain of `$ref`s.
    pub(crate) fn resolved(self) -> Self {
        self.schema.sub(SubId(self.facts().resolved))
    }

    pub(crate) fn types(self) -> Types {
        self.facts().types
    }

    /// Whether its types are exactly `one`.
    pub(crate) fn is(self, one: Type) -> bool {
        self.types() == Types::of(one)
    }

    /// At most how many subschemas apply through it to one instance that is valid.
    pub(crate) fn spread(self) -> usize {
        self.facts().spread
    }

    pub(crate) fn is_false(self) -> bool {
        self.node.as_bool() == Some(false)
    }

    pub(crate) fn title(self) -> Option<Text<'s>> {
        self.node.get("title").map(Node::text)
    }

    /// The subschemas under `keyword`, as written.
    pub(crate) fn all(self, keyword: &str) -> impl Iterator<Item = Self> + use<'s> {
        let nodes = self.node.get(keyword).into_iter().flat_map(subschemas_in);
        nodes.map(move |node| Self { node, ..self })
    }

    /// The subschema under a keyword that holds one.
    pub(crate) fn one(self, keyword: &str) -> Option<Self> {
        self.all(keyword).next()
    }

    pub(crate) fn property(self, name: &str) -> Option<Self> {
        Some(Self { node: self.node.get("properties")?.get(name)?, ..self })
    }

    pub(crate) fn has_item_list(self) -> bool {
        self.node.get("items").is_some_and(|items| items.is(Type::Array))
    }

    pub(crate) fn required(self) -> impl Iterator<Item = &'s str> {
        self.node.get("required").into_iter().flat_map(Node::children).filter_map(Node::as_str)
    }

    /// For an entry of `patternProperties`: whether its pattern matches `name`.
    pub(crate) fn matches(self, name: &str, scratch: &mut Tape) -> bool {
        let pattern = self.schema.patterns.get(&self.node.index());
        OnTape::with_string_node(scratch, name, |name| pattern.is_some_and(|it| it.is_valid(name)))
    }

    /// Builds the validator now, to learn whether that fails.
    pub(super) fn compile(self) -> Result<(), Error> {
        let validator = lower::validator(self, None).map_err(|why| refusal(self.node, why))?;
        let _ = self.facts().validator.set(Some(validator));
        Ok(())
    }

    #[inline]
    fn validator(self) -> Option<&'s Validator<OnTape>> {
        self.facts().validator.get_or_init(|| lower::validator(self, None).ok()).as_ref()
    }

    /// Whether `instance` is valid against this subschema.
    #[inline]
    pub(crate) fn accepts(self, instance: Node<'_>) -> bool {
        self.resolved().validator().is_some_and(|validator| validator.is_valid(instance))
    }
}
