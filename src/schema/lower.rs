//! A subschema rewritten for `jsonschema`: only what it reaches, only the keywords that assert,
//! every reference already followed, and numbers handed to `exact`.
//!
//! The result is in one draft, even if the parts of the document name several.

use std::collections::HashSet;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::document::{Document, Rules};
use super::draft::Draft;
use super::exact;
use super::instance::{OnTape, options, to_value};
use super::keywords::{Form, Keyword, asks_for_integer};
use crate::json::{Decimal, Node, Type};
use crate::stack;

/// The validator of `subschema`, or of `only` those of its keywords.
#[cold]
pub(super) fn validator(
    document: &Document,
    subschema: Node<'_>,
    rules: Rules,
    only: Option<&[&str]>,
) -> Result<Validator<OnTape>, String> {
    let draft = match rules {
        Rules::OwnDraft => document.summary.latest_draft,
        Rules::Draft7 => Draft::V7,
    };
    // Always a fresh stack: a branch is compiled on first use, which may be deep in a walk.
    stack::fresh(stack::FOR_SCHEMAS, || {
        let mut lowering =
            Lowering { document, rules, draft, referred: HashSet::new(), waiting: Vec::new() };
        let mut lowered = lowering.subschema(document.applied(subschema, rules), only);
        let mut definitions = Map::new();
        while let Some(index) = lowering.waiting.pop() {
            let definition = lowering.subschema(document.tape.node(index), None);
            definitions.insert(index.to_string(), definition);
        }
        if !definitions.is_empty() {
            lowered["definitions"] = definitions.into();
        }
        exact::with_keywords(options(draft), &document.tape)
            .with_pattern_cache(document.pattern_cache.clone())
            .build(&lowered)
            .map_err(|error| format!("it cannot be compiled: {}", error.masked()))
    })
}

struct Lowering<'d> {
    document: &'d Document,
    rules: Rules,
    /// The draft of the result.
    draft: Draft,
    /// The subschemas that a reference has led to so far, and those of them not yet lowered.
    referred: HashSet<u32>,
    waiting: Vec<u32>,
}

impl Lowering<'_> {
    fn subschema(&mut self, subschema: Node<'_>, only: Option<&[&str]>) -> Value {
        if self.document.applied(subschema, self.rules).index() != subschema.index() {
            return self.reference_to(subschema);
        }
        if let Some(boolean) = subschema.as_bool() {
            return boolean.into();
        }
        let draft = self.document.draft(subschema, self.rules);
        let mut lowered = Map::new();
        // What has no place of its own in the result is added to `allOf`.
        let mut besides = Vec::new();
        for member in subschema.children() {
            let name = member.name().as_str();
            let Some(keyword) = Keyword::of(member, draft) else { continue };
            if name == "definitions" || only.is_some_and(|only| !only.contains(&name)) {
                continue;
            }
            if let Some(ours) = exact::stand_in(member) {
                lowered.insert(ours.into(), member.index().into());
            } else if let Some(value) = self.value(member, keyword.form) {
                match keyword.form {
                    Form::Reference => besides.push(value),
                    _ => drop(lowered.insert(name.into(), value)),
                }
            }
            if name == "type" && draft == Draft::V4 && asks_for_integer(member) {
                lowered.insert(exact::WRITTEN_AS_INTEGER.into(), member.index().into());
            }
        }
        if self.draft == Draft::V2020 {
            besides.extend(respell_item_list(&mut lowered));
        }
        if !besides.is_empty()
            && let Value::Array(members) = lowered.entry("allOf").or_insert(json!([]))
        {
            members.append(&mut besides);
        }
        lowered.into()
    }

    fn reference_to(&mut self, subschema: Node<'_>) -> Value {
        let target = self.document.applied(subschema, self.rules).index();
        if self.referred.insert(target) {
            self.waiting.push(target);
        }
        json!({"$ref": format!("#/definitions/{target}")})
    }

    /// The lowered value of `keyword`, or `None` if it asserts nothing itself.
    fn value(&mut self, keyword: Node<'_>, form: Form) -> Option<Value> {
        Some(match form {
            Form::Schema | Form::Schemas | Form::SchemaOrSchemas if keyword.is(Type::Array) => {
                keyword.children().map(|below| self.subschema(below, None)).collect()
            }
            Form::Schema | Form::Schemas | Form::SchemaOrSchemas => self.subschema(keyword, None),
            Form::SchemaByName | Form::SchemaOrNamesByName => self.by_name(keyword).into(),
            Form::Reference => self.reference_to(self.document.target(keyword)?),
            Form::Pattern => self.document.reading.pattern(keyword.text().as_str()).into(),
            Form::Count => {
                // Nothing within the size limit can count as high as this bound.
                let count = Decimal::new(keyword.text().as_bytes()).to_integer();
                count.and_then(|count| u32::try_from(count).ok()).unwrap_or(u32::MAX).into()
            }
            // `exact` does these.
            Form::Number | Form::ExclusiveBound | Form::Divisor => return None,
            Form::NamesByName
            | Form::Names
            | Form::TypeNames
            | Form::Boolean
            | Form::List
            | Form::Anything => to_value(keyword),
        })
    }

    fn by_name(&mut self, keyword: Node<'_>) -> Map<String, Value> {
        let are_patterns = keyword.name().as_str() == "patternProperties";
        let mut entries = Map::new();
        for entry in keyword.children() {
            let mut name = entry.name().as_str().to_owned();
            if are_patterns {
                name = self.document.reading.pattern(&name).into_owned();
                // Two spellings of one pattern stay two entries.
                while entries.contains_key(&name) {
                    name.push_str("(?:)");
                }
            }
            let is_names = entry.is(Type::Array);
            let value = if is_names { to_value(entry) } else { self.subschema(entry, None) };
            entries.insert(name, value);
        }
        entries
    }
}

/// Takes a list of `items` and its `additionalItems` out of `lowered`, and gives them as a subschema
/// in the words of 2020-12.
fn respell_item_list(lowered: &mut Map<String, Value>) -> Option<Value> {
    let rest = lowered.remove("additionalItems");
    if !lowered.get("items")?.is_array() {
        return None;
    }
    let mut respelled = json!({"prefixItems": lowered.remove("items")});
    if let Some(rest) = rest {
        respelled["items"] = rest;
    }
    Some(respelled)
}
