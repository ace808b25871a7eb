//! Where and why a value fails its schema.
//!
//! This only ever asks whether an instance is valid. The crate's own errors hold a copy of every
//! branch's errors, which for a recursive `oneOf` grows exponentially with the depth of the value.

use std::collections::{HashMap, HashSet};

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;

use super::document::Rules;
use super::draft::Draft;
use super::instance::OnTape;
use super::keywords::is_made_exclusive;
use super::sub::{Sub, SubId};
use super::{excerpt, lower};
use crate::json::{Node, Pointer, Tape, Type, write};
use crate::{Error, ErrorKind};

/// The keywords that can fail where no child does, in the order in which they tell the most.
const KEYWORDS: [&[&str]; 26] = [
    &["type"],
    &["const"],
    &["enum"],
    &["required"],
    &["minimum"],
    &["maximum"],
    &["exclusiveMinimum"],
    &["exclusiveMaximum"],
    &["multipleOf"],
    &["minLength"],
    &["maxLength"],
    &["pattern"],
    &["minItems"],
    &["maxItems"],
    &["uniqueItems"],
    &["contains", "minContains", "maxContains"],
    &["minProperties"],
    &["maxProperties"],
    &["propertyNames"],
    &["dependencies"],
    &["dependentRequired"],
    &["dependentSchemas"],
    &["if", "then", "else"],
    &["anyOf"],
    &["oneOf"],
    &["not"],
];

/// These look at what all the other keywords have left, so they cannot be asked on their own.
const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];

/// How many times a message goes on into the branch that was probably meant.
const HINTS: usize = 3;

/// The refusal of `instance`, which fails `sub`.
#[cold]
pub(super) fn failure(sub: Sub<'_>, instance: Node<'_>) -> Error {
    let (sub, instance) = innermost(sub, instance);
    let (kind, cause) = cause(sub, instance, HINTS);
    Error::at(kind, instance, cause)
}

fn innermost<'s, 'a>(sub: Sub<'s>, instance: Node<'a>) -> (Sub<'s>, Node<'a>) {
    Search::default().failure(sub, instance).unwrap_or((sub.applied(Rules::OwnDraft), instance))
}

/// Looks for the innermost failure by asking each subschema about its own keywords alone. Whole
/// validators for every level of a deep schema would take quadratic time to build.
#[derive(Default)]
struct Search {
    passed: HashSet<(SubId, u32)>,
    own: HashMap<SubId, Option<Validator<OnTape>>>,
    /// By the text of the keywords, as wide schemas repeat the same few.
    alike: HashMap<String, Option<Validator<OnTape>>>,
    scratch: Tape,
}

impl Search {
    fn failure<'s, 'a>(
        &mut self,
        written: Sub<'s>,
        instance: Node<'a>,
    ) -> Option<(Sub<'s>, Node<'a>)> {
        let sub = written.applied(Rules::OwnDraft);
        if sub.id() != written.id() && !self.passed.insert((sub.id(), instance.index())) {
            return None;
        }
        let items = Items::of(sub);
        for child in instance.children() {
            let applied = match child.position() {
                Some(position) => items.applied_to(position as usize),
                None => applied_to_member(sub, child.name().as_str(), &mut self.scratch),
            };
            if let Some(found) = applied.into_iter().find_map(|below| self.failure(below, child)) {
                return Some(found);
            }
        }
        for target in sub.targets() {
            // A mere `$ref` is noted as passed further down.
            let is_new = target.applied(Rules::OwnDraft).id() != target.id()
                || self.passed.insert((target.id(), instance.index()));
            if is_new && let Some(found) = self.failure(target, instance) {
                return Some(found);
            }
        }
        let merged = sub.all("allOf").find_map(|member| self.failure(member, instance));
        merged.or_else(|| (!self.own_keywords_hold(sub, instance)).then_some((sub, instance)))
    }

    fn own_keywords_hold(&mut self, sub: Sub<'_>, instance: Node<'_>) -> bool {
        if UNEVALUATED.iter().any(|name| sub.keyword(name).is_some()) {
            return sub.accepts(instance);
        }
        let validator = self.own.entry(sub.id()).or_insert_with(|| {
            let names = KEYWORDS.concat();
            let own =
                names.iter().filter_map(|name| Some((name, write::to_string(sub.node.get(name)?))));
            let text =
                format!("{:?}", (sub.info().resource, sub.is_false(), own.collect::<Vec<_>>()));
            self.alike.entry(text).or_insert_with(|| validator_of(sub, &names)).clone()
        });
        validator.as_ref().is_none_or(|validator| validator.is_valid(instance))
    }
}

/// The validator of those keywords of `sub` that are among `names`.
fn validator_of(sub: Sub<'_>, names: &[&str]) -> Option<Validator<OnTape>> {
    lower::validator(sub.document, sub.node, Rules::OwnDraft, Some(names)).ok()
}

/// The subschemas that one schema applies to the elements of an array.
struct Items<'s> {
    /// Those of `prefixItems`.
    prefix: Vec<Sub<'s>>,
    /// Those of a list of `items`.
    listed: Vec<Sub<'s>>,
    rest: Option<Sub<'s>>,
    rest_begins: usize,
}

impl<'s> Items<'s> {
    fn of(sub: Sub<'s>) -> Self {
        let prefix: Vec<_> = sub.all("prefixItems").take(sub.prefix_len()).collect();
        if sub.has_item_list() {
            let listed: Vec<_> = sub.all("items").collect();
            Self { rest: sub.one("additionalItems"), rest_begins: listed.len(), prefix, listed }
        } else {
            Self { rest: sub.one("items"), rest_begins: prefix.len(), prefix, listed: Vec::new() }
        }
    }

    fn applied_to(&self, position: usize) -> Vec<Sub<'s>> {
        let rest = self.rest.as_ref().filter(|_| position >= self.rest_begins);
        let applied = [self.prefix.get(position), self.listed.get(position), rest];
        applied.into_iter().flatten().copied().collect()
    }
}

fn applied_to_member<'s>(sub: Sub<'s>, name: &str, scratch: &mut Tape) -> Vec<Sub<'s>> {
    let mut applied: Vec<_> = sub.property(name).into_iter().collect();
    applied.extend(sub.all("patternProperties").filter(|entry| entry.matches(name, scratch)));
    if applied.is_empty() {
        return sub.one("additionalProperties").into_iter().collect();
    }
    applied
}

fn cause(sub: Sub<'_>, instance: Node<'_>, hints: usize) -> (ErrorKind, String) {
    if sub.is_false() {
        let cause = match sub.node.name().as_str() {
            "additionalProperties" => "additionalProperties: expected no member of this name",
            "additionalItems" => "additionalItems: expected no element at this position",
            "items" => "items: expected no element at this position",
            _ => "false: expected nothing here",
        };
        return (ErrorKind::Invalid, format!("{cause}, found {}", excerpt(instance)));
    }
    for names in KEYWORDS {
        let Some(keyword) = sub.keyword(names[0]) else { continue };
        let Some(validator) = validator_of(sub, names) else { continue };
        if validator.is_valid(instance) {
            continue;
        }
        let gave_up = names[0] == "pattern"
            && validator.validate(instance).is_err_and(|error| {
                matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. })
            });
        if !gave_up {
            let (expected, found) = expected_and_found(sub, keyword, instance);
            let hint = hint(sub, names[0], instance, hints).unwrap_or_default();
            return (
                ErrorKind::Invalid,
                format!("{}: expected {expected}, found {found}{hint}", names[0]),
            );
        }
    }
    if let Some(cause) = unevaluated(sub, instance) {
        return (ErrorKind::Invalid, cause);
    }
    // Every assertion that could be decided holds.
    let cause = "pattern: matching passes the limit of 1,000,000 backtracking steps; simplify it";
    (ErrorKind::Limit, cause.into())
}

/// The cause, if `instance` fails one of [`UNEVALUATED`]. All the other keywords of `sub` hold.
fn unevaluated(sub: Sub<'_>, instance: Node<'_>) -> Option<String> {
    UNEVALUATED.iter().find_map(|name| sub.keyword(name))?;
    let error = sub.validator(Rules::OwnDraft)?.validate(instance).err()?;
    let (name, part, found) = match error.kind() {
        ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            ("unevaluatedProperties", "member", write::quoted(unexpected.first()?))
        }
        ValidationErrorKind::UnevaluatedItems { .. } => {
            ("unevaluatedItems", "element", excerpt(instance))
        }
        _ => return None,
    };
    let others = sub.keyword(name)?;
    let expected = match others.as_bool() {
        Some(_) => format!("no {part} that the schema does not describe"),
        None => format!("every other {part} to be valid against {}", excerpt(others)),
    };
    Some(format!("{name}: expected {expected}, found {found}"))
}

fn expected_and_found(sub: Sub<'_>, keyword: Node<'_>, instance: Node<'_>) -> (String, String) {
    let given = excerpt(keyword);
    let found = excerpt(instance);
    let name = keyword.name().as_str();
    let bound = if name.starts_with("min") { "at least" } else { "at most" };
    let expected = match name {
        "enum" => format!("one of {given}"),
        "required" => {
            let missing = sub.required().find(|name| instance.get(name).is_none());
            let missing = write::quoted(missing.unwrap_or_default());
            return (format!("a member {missing}"), "none".into());
        }
        "type" if sub.info().draft == Draft::V4 && sub.types().has(instance.of_type()) => {
            format!("{given}, which in draft-04 has no fraction and no exponent")
        }
        "minimum" if is_made_exclusive(keyword) => format!("more than {given}"),
        "maximum" if is_made_exclusive(keyword) => format!("less than {given}"),
        "minimum" | "maximum" => format!("{bound} {given}"),
        "exclusiveMinimum" => format!("more than {given}"),
        "exclusiveMaximum" => format!("less than {given}"),
        "multipleOf" => format!("a multiple of {given}"),
        "minLength" | "maxLength" => {
            let length = instance.text().as_str().chars().count();
            return (format!("{bound} {given} characters"), length.to_string());
        }
        "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            let what = if instance.is(Type::Array) { "elements" } else { "members" };
            return (format!("{bound} {given} {what}"), instance.len().to_string());
        }
        "pattern" => format!("a match of {given}"),
        "uniqueItems" => "no two equal elements".into(),
        "contains" => {
            let least = sub.keyword("minContains").map(excerpt);
            match (least, sub.keyword("maxContains").map(excerpt)) {
                (None, None) => format!("an element valid against {given}"),
                (Some(least), None) => format!("at least {least} elements valid against {given}"),
                (least, Some(most)) => {
                    let least = least.as_deref().unwrap_or("1");
                    format!("{least} to {most} elements valid against {given}")
                }
            }
        }
        "propertyNames" => format!("every name to be valid against {given}"),
        "dependencies" | "dependentRequired" | "dependentSchemas" => {
            format!("what its members depend on, {given}")
        }
        "if" => "what `then` or `else` asks".into(),
        "not" => format!("anything but {given}"),
        "anyOf" | "oneOf" => {
            let valid = sub.all(name).filter(|branch| branch.accepts(instance)).count();
            let wanted = if name == "anyOf" { "at least" } else { "exactly" };
            let expected = format!("{wanted} one of {} branches to hold", keyword.len());
            return (expected, format!("{valid} that do for {found}"));
        }
        _ => given,
    };
    (expected, found)
}

/// Says why the branch that was probably meant fails, where only one is likely.
fn hint(sub: Sub<'_>, keyword: &str, instance: Node<'_>, hints: usize) -> Option<String> {
    let hints = hints.checked_sub(1)?;
    let constants_fit = |branch: Sub<'_>| {
        instance.children().all(|member| {
            let property = branch.resolved().property(member.name().as_str()).map(Sub::resolved);
            let fixed = |property: &Sub<'_>| {
                property.keyword("const").or(property.keyword("enum")).is_some()
            };
            property.filter(fixed).is_none_or(|property| property.accepts(member))
        })
    };
    let meant = match keyword {
        "if" => sub.one(if sub.one("if")?.accepts(instance) { "then" } else { "else" })?,
        "anyOf" | "oneOf" => {
            let of_type = sub.all(keyword).filter(|branch| branch.types().has(instance.of_type()));
            let mut likely = of_type.filter(|&branch| constants_fit(branch));
            likely.next().filter(|branch| likely.next().is_none() && !branch.accepts(instance))?
        }
        _ => return None,
    };
    let (sub, instance) = innermost(meant, instance);
    Some(format!(
        "; the nearest fails at {}: {}",
        Pointer::to(instance),
        cause(sub, instance, hints).1
    ))
}
