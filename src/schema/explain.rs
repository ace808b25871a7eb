//! Where and why a value fails its schema.
//!
//! This only ever asks whether an instance is valid. The crate's own errors hold a copy of every
//! branch's errors, which for a recursive `oneOf` grows exponentially with the depth of the value.

use jsonschema::error::ValidationErrorKind;

use super::{Sub, lower};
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

fn innermost<'s, 'a>(mut sub: Sub<'s>, mut instance: Node<'a>) -> (Sub<'s>, Node<'a>) {
    let mut scratch = Tape::default();
    loop {
        let here = sub.resolved();
        let items: Vec<_> = here.all("items").collect();
        let mut children = instance.children();
        let child = children.find_map(|child| {
            let mut applied = applied_to(here, &items, child, &mut scratch).into_iter();
            applied.find(|sub| !sub.accepts(child)).map(|sub| (sub, child))
        });
        let merged = || here.all("allOf").find(|it| !it.accepts(instance)).map(|it| (it, instance));
        match child.or_else(merged) {
            Some(step) => (sub, instance) = step,
            None => return (here, instance),
        }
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
