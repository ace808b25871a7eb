//! A subschema rewritten for `jsonschema`: only what it reaches, only the keywords that assert,
//! every `$ref` already followed, and numbers handed to `exact`.

use std::collections::HashSet;
use std::sync::Arc;

use jsonschema::{Draft, Retrieve, ValidationOptions, Validator};
use serde_json::{Map, Value, json};

use super::instance::{OnTape, to_value};
use super::sub::subschemas_in;
use super::{Sub, SubId, exact};
use crate::json::{Decimal, Node, Type};
use crate::stack;

pub(super) type Options = ValidationOptions<'static, Arc<dyn Retrieve>, OnTape>;

pub(super) fn options() -> Options {
    jsonschema::options_for::<OnTape>().with_draft(Draft::Draft7).should_validate_formats(false)
}

/// The validator of `sub`, or of `only` those of its keywords.
#[cold]
pub(super) fn validator(sub: Sub<'_>, only: Option<&[&str]>) -> Result<Validator<OnTape>, String> {
    // Always a fresh stack: a branch is compiled on first use, which may be deep in a walk.
    stack::fresh(stack::FOR_SCHEMAS, || {
        let mut lowering = Lowering::default();
        let mut document = lowering.sub(sub.resolved(), only);
        let mut definitions = Map::new();
        while let Some(id) = lowering.waiting.pop() {
            definitions.insert(id.0.to_string(), lowering.sub(sub.schema.sub(id), None));
        }
        if !definitions.is_empty() {
            document["definitions"] = definitions.into();
        }
        exact::with_keywords(options(), &sub.schema.tape)
            .with_pattern_cache(sub.schema.pattern_cache.clone())
            .build(&document)
            .map_err(|error| format!("it cannot be compiled: {}", error.masked()))
    })
}

#[derive(Default)]
struct Lowering {
    referred: HashSet<SubId>,
    waiting: Vec<SubId>,
}

impl Lowering {
    fn sub(&mut self, sub: Sub<'_>, only: Option<&[&str]>) -> Value {
        if sub.is_ref() {
            let target = sub.resolved().id();
            if self.referred.insert(target) {
                self.waiting.push(target);
            }
            return json!({"$ref": format!("#/definitions/{}", target.0)});
        }
        if let Some(boolean) = sub.node.as_bool() {
            return boolean.into();
        }
        let mut lowered = Map::new();
        for keyword in sub.node.children() {
            let name = keyword.name().as_str();
            if only.is_some_and(|only| !only.contains(&name)) {
                continue;
            }
            if let Some(ours) = exact::stand_in(keyword) {
                lowered.insert(ours.into(), keyword.index().into());
            } else if let Some(value) = self.keyword(sub, keyword) {
                lowered.insert(name.into(), value);
            }
        }
        lowered.into()
    }

    fn keyword(&mut self, sub: Sub<'_>, keyword: Node<'_>) -> Option<Value> {
        let mut below = |node: Node<'_>| match node.of_type() {
            Type::Array => to_value(node),
            _ => self.sub(sub.schema.sub(SubId(node.index())), None),
        };
        Some(match keyword.name().as_str() {
            "type" | "required" | "uniqueItems" | "pattern" | "const" | "enum" => to_value(keyword),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" => {
                // Nothing within the size limit can count as high as this bound.
                let count = Decimal::new(keyword.text().as_bytes()).to_integer();
                count.and_then(|count| u32::try_from(count).ok()).unwrap_or(u32::MAX).into()
            }
            "properties" | "patternProperties" | "dependencies" => {
                keyword.children().map(|entry| (entry.name().as_str(), below(entry))).collect()
            }
            "definitions" => return None,
            _ => {
                let first = subschemas_in(keyword).next()?;
                if keyword.is(Type::Array) {
                    keyword.children().map(below).collect()
                } else {
                    below(first)
                }
            }
        })
    }
}
