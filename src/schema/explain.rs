//! Where and why a value fails its schema.
//!
//! This only ever asks whether an instance is valid. The crate's own errors hold a copy of every
//! branch's errors, which for a recursive `oneOf` grows exponentially with the depth of the value.

use std::collections::{HashMap, HashSet};

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;

use super::instance::OnTape;
use super::{Sub, SubId, lower};
use crate::json::{Node, Pointer, Tape, Type, write};
use crate::{Error, ErrorKind};

/// The keywords that can fail where no child does, in the order in which they tell the most.
const KEYWORDS: [&[&str]; 24] = [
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
    &["contains"],
    &["minProperties"],
    &["maxProperties"],
    &["propertyNames"],
    &["dependencies"],
    &["if", "then", "else"],
    &["anyOf"],
    &["oneOf"],
    &["not"],
];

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
    Search::default().failure(sub, instance).unwrap_or((sub.resolved(), instance))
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
        let sub = written.resolved();
        if written.is_ref() && !self.passed.insert((sub.id(), instance.index())) {
            return None;
        }
        let items: Vec<_> = sub.all("items").collect();
        for child in instance.children() {
            for applied in applied_to(sub, &items, child, &mut self.scratch) {
                if let Some(found) = self.failure(applied, child) {
                    return Some(found);
                }
            }
        }
        let merged = sub.all("allOf").find_map(|member| self.failure(member, instance));
        merged.or_else(|| (!self.own_keywords_hold(sub, instance)).then_some((sub, instance)))
    }

    fn own_keywords_hold(&mut self, sub: Sub<'_>, instance: Node<'_>) -> bool {
        let validator = self.own.entry(sub.id()).or_insert_with(|| {
            let names = KEYWORDS.concat();
            let own =
                names.iter().filter_map(|name| Some((name, write::to_string(sub.node.get(name)?))));
            let text = format!("{:?}", (sub.is_false(), own.collect::<Vec<_>>()));
            self.alike
                .entry(text)
                .or_insert_with(|| lower::validator(sub, Some(&names)).ok())
                .clone()
        });
        validator.as_ref().is_none_or(|validator| validator.is_valid(instance))
    }
}

fn applied_to<'s>(
    sub: Sub<'s>,
    items: &[Sub<'s>],
    child: Node<'_>,
    scratch: &mut Tape,
) -> Vec<Sub<'s>> {
    if let Some(position) = child.position() {
        if !sub.has_item_list() {
            return items.to_vec();
        }
        let listed = items.get(position as usize).copied();
        return listed.or_else(|| sub.one("additionalItems")).into_iter().collect();
    }
    let name = child.name().as_str();
    let mut applied: Vec<_> = sub.property(name).into_iter().collect();
    applied.extend(sub.all("patternProperties").filter(|entry| entry.matches(name, scratch)));
    if applied.is_empty() {
        applied.extend(sub.one("additionalProperties"));
    }
    applied
}

fn cause(sub: Sub<'_>, instance: Node<'_>, hints: usize) -> (ErrorKind, String) {
    if sub.is_false() {
        let cause = match sub.node.name().as_str() {
            "additionalProperties" => "additionalProperties: expected no member of this name",
            "additionalItems" => "additionalItems: expected no element at this position",
            _ => "false: expected nothing here",
        };
        return (ErrorKind::Invalid, format!("{cause}, found {}", excerpt(instance)));
    }
    for names in KEYWORDS {
        let Some(keyword) = sub.node.get(names[0]) else { continue };
        let Ok(validator) = lower::validator(sub, Some(names)) else { continue };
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
    // Every assertion that could be decided holds.
    let cause = "pattern: matching passes the limit of 1,000,000 backtracking steps; simplify it";
    (ErrorKind::Limit, cause.into())
}

fn expected_and_found(sub: Sub<'_>, keyword: Node<'_>, instance: Node<'_>) -> (String, String) {
    let (given, found) = (excerpt(keyword), excerpt(instance));
    let name = keyword.name().as_str();
    let bound = if name.starts_with("min") { "at least" } else { "at most" };
    let expected = match name {
        "enum" => format!("one of {given}"),
        "required" => {
            let missing = sub.required().find(|name| instance.get(name).is_none());
            let missing = write::quoted(missing.unwrap_or_default());
            return (format!("a member {missing}"), "none".into());
        }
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
        "contains" => format!("an element valid against {given}"),
        "propertyNames" => format!("every name to be valid against {given}"),
        "dependencies" => format!("what its members depend on, {given}"),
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
            let fixed = |it: &Sub<'_>| it.node.get("const").or(it.node.get("enum")).is_some();
            property.filter(fixed).is_none_or(|it| it.accepts(member))
        })
    };
    let meant = match keyword {
        "if" => sub.one(if sub.one("if")?.accepts(instance) { "then" } else { "else" })?,
        "anyOf" | "oneOf" => {
            let of_type = sub.all(keyword).filter(|it| it.types().has(instance.of_type()));
            let mut likely = of_type.filter(|&it| constants_fit(it));
            likely.next().filter(|it| likely.next().is_none() && !it.accepts(instance))?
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

/// The start of `node` as JSON, short enough for a message.
pub(super) fn excerpt(node: Node<'_>) -> String {
    let mut text = write::to_string(node);
    if let Some((cut, _)) = text.char_indices().nth(72) {
        text.replace_range(cut.., "…");
    }
    text
}
