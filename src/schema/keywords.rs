//! The keywords that validation and the layout read: which draft brought each, and what it holds.
//!
//! Annotations, such as `description` and `format`, are not listed, so nothing checks them.

use std::collections::HashSet;

use super::draft::Draft;
use crate::json::{Decimal, Node, Type};

/// The keywords that make a schema without `$schema` one of 2020-12.
pub(super) const SIGNS_OF_2020: [&str; 7] = [
    "prefixItems",
    "dependentRequired",
    "dependentSchemas",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// What the value of a keyword must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Schema,
    Schemas,
    SchemaOrSchemas,
    SchemaByName,
    SchemaOrNamesByName,
    NamesByName,
    Names,
    TypeNames,
    Number,
    /// A number, or in draft-04 a boolean that makes the bound beside it exclusive.
    ExclusiveBound,
    Divisor,
    Count,
    Boolean,
    Pattern,
    Reference,
    List,
    Anything,
}

#[derive(Clone, Copy)]
pub(super) struct Keyword {
    pub(super) form: Form,
    /// The first draft that has it.
    pub(super) since: Draft,
}

impl Keyword {
    pub(super) fn named(name: &str) -> Option<Self> {
        let (form, since) = match name {
            "additionalItems" | "additionalProperties" | "not" => (Form::Schema, Draft::V4),
            "allOf" | "anyOf" | "oneOf" => (Form::Schemas, Draft::V4),
            // 2020-12 dropped the list, but a list can mean nothing else there.
            "items" => (Form::SchemaOrSchemas, Draft::V4),
            "properties" | "patternProperties" | "definitions" => (Form::SchemaByName, Draft::V4),
            // 2019-09 split this keyword in two, and allows a validator to go on reading it.
            "dependencies" => (Form::SchemaOrNamesByName, Draft::V4),
            "required" => (Form::Names, Draft::V4),
            "type" => (Form::TypeNames, Draft::V4),
            "minimum" | "maximum" => (Form::Number, Draft::V4),
            "exclusiveMinimum" | "exclusiveMaximum" => (Form::ExclusiveBound, Draft::V4),
            "multipleOf" => (Form::Divisor, Draft::V4),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" => (Form::Count, Draft::V4),
            "uniqueItems" => (Form::Boolean, Draft::V4),
            "pattern" => (Form::Pattern, Draft::V4),
            "$ref" => (Form::Reference, Draft::V4),
            "enum" => (Form::List, Draft::V4),
            "const" => (Form::Anything, Draft::V6),
            "contains" | "propertyNames" => (Form::Schema, Draft::V6),
            "if" | "then" | "else" => (Form::Schema, Draft::V7),
            "dependentRequired" => (Form::NamesByName, Draft::V2019),
            "dependentSchemas" => (Form::SchemaByName, Draft::V2019),
            "minContains" | "maxContains" => (Form::Count, Draft::V2019),
            "unevaluatedItems" | "unevaluatedProperties" => (Form::Schema, Draft::V2019),
            "$recursiveRef" => (Form::Reference, Draft::V2019),
            "$dynamicRef" => (Form::Reference, Draft::V2020),
            "prefixItems" => (Form::Schemas, Draft::V2020),
            _ => return None,
        };
        Some(Self { form, since })
    }

    /// The keyword that `member` of a schema is, if `draft` has it.
    pub(super) fn of(member: Node<'_>, draft: Draft) -> Option<Self> {
        Self::named(member.name().as_str()).filter(|keyword| keyword.since <= draft)
    }
}

impl Form {
    /// Whether `value` has this form. The subschemas in it are not looked into.
    pub(super) fn fits(self, value: Node<'_>, draft: Draft) -> bool {
        let number = || value.is(Type::Number).then(|| Decimal::new(value.text().as_bytes()));
        let zero = Decimal::new(b"0");
        let is_filled_list = value.is(Type::Array) && value.len() > 0;
        match self {
            Self::Schema => is_schema(value),
            Self::Schemas => is_filled_list,
            Self::SchemaOrSchemas => is_schema(value) || is_filled_list,
            Self::SchemaByName => value.is(Type::Object),
            Self::SchemaOrNamesByName => {
                let fits = |entry| is_schema(entry) || is_list_of_names(entry);
                value.is(Type::Object) && value.children().all(fits)
            }
            Self::NamesByName => value.is(Type::Object) && value.children().all(is_list_of_names),
            Self::Names => is_list_of_names(value),
            Self::TypeNames if is_filled_list => {
                is_list_of_names(value) && value.children().all(is_type_name)
            }
            Self::TypeNames => is_type_name(value),
            Self::Number => value.is(Type::Number),
            Self::ExclusiveBound => {
                value.is(Type::Number) || (draft == Draft::V4 && value.is(Type::Boolean))
            }
            Self::Divisor => number().is_some_and(|number| number.compare(zero).is_gt()),
            Self::Count => {
                number().is_some_and(|number| number.is_integer() && number.compare(zero).is_ge())
            }
            Self::Boolean => value.is(Type::Boolean),
            Self::Pattern | Self::Reference => value.is(Type::String),
            Self::List => value.is(Type::Array),
            Self::Anything => true,
        }
    }

    /// The form in words, to follow "expected".
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Schema => "a schema, which is an object, true or false",
            Self::Schemas => "a list of one or more schemas",
            Self::SchemaOrSchemas => "a schema, or a list of one or more",
            Self::SchemaByName => "an object whose members are schemas",
            Self::SchemaOrNamesByName => "an object whose members are schemas or lists of names",
            Self::NamesByName => "an object whose members are lists of names",
            Self::Names => "a list of names, each of them once",
            Self::TypeNames => {
                "object, array, string, number, integer, boolean or null, or a list of those"
            }
            Self::Number => "a number",
            Self::ExclusiveBound => "a number, or a boolean if \"$schema\" names draft-04",
            Self::Divisor => "a number above 0",
            Self::Count => "a whole number, 0 or more",
            Self::Boolean => "true or false",
            Self::Pattern | Self::Reference => "a string",
            Self::List => "a list",
            Self::Anything => "anything",
        }
    }
}

pub(super) fn is_schema(node: Node<'_>) -> bool {
    node.is(Type::Object) || node.is(Type::Boolean)
}

fn is_type_name(node: Node<'_>) -> bool {
    node.as_str().is_some_and(|name| name == "integer" || Type::named(name).is_some())
}

fn is_list_of_names(node: Node<'_>) -> bool {
    let mut seen = HashSet::new();
    node.is(Type::Array)
        && node.children().all(|name| name.as_str().is_some_and(|name| seen.insert(name)))
}

/// The subschemas in the value of `keyword`. There are none if it is a keyword that holds none.
pub(super) fn subschemas_in<'a>(keyword: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let form = Keyword::named(keyword.name().as_str()).map(|known| known.form);
    let is_one = form == Some(Form::Schema)
        || (form == Some(Form::SchemaOrSchemas) && !keyword.is(Type::Array));
    let is_subschema = move |child: &Node<'_>| match form {
        Some(Form::Schemas | Form::SchemaByName) => true,
        Some(Form::SchemaOrSchemas) => !is_one,
        Some(Form::SchemaOrNamesByName) => !child.is(Type::Array),
        _ => false,
    };
    is_one.then_some(keyword).into_iter().chain(keyword.children().filter(is_subschema))
}

/// The `title` of `schema`, if it has one that can name a sheet. The Python package takes a number.
pub(crate) fn title_of(schema: Node<'_>) -> Option<Node<'_>> {
    schema.get("title").filter(|title| title.is(Type::String) || title.is(Type::Number))
}

/// Whether `type` allows integers and no other numbers.
pub(super) fn asks_for_integer(type_keyword: Node<'_>) -> bool {
    let names = |wanted| type_keyword.with_nested().any(|name| name.as_str() == Some(wanted));
    names("integer") && !names("number")
}

/// Whether `bound`, a `minimum` or `maximum`, has draft-04's boolean beside it to make it exclusive.
pub(super) fn is_made_exclusive(bound: Node<'_>) -> bool {
    let flag = match bound.name().as_str() {
        "minimum" => "exclusiveMinimum",
        "maximum" => "exclusiveMaximum",
        _ => return false,
    };
    bound.parent().and_then(|schema| schema.get(flag)?.as_bool()) == Some(true)
}
