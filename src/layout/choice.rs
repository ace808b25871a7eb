//! Picking a branch without validating against it.
//!
//! A value is validated before it is walked, so some branch is known to hold. A [`Guard`] rules
//! branches out by type, by a constant member or by a missing one, and if that leaves one branch,
//! it is the one.

use super::SlotId;
use crate::json::{Name, Node, Type};
use crate::schema::{Schema, Sub, SubId, Types};

/// How many subschemas one guard may be drawn from.
const REACH: usize = 48;

/// One branch of an `anyOf` or `oneOf`.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) slot: SlotId,
    branch: SubId,
    guard: Guard,
}

impl Choice {
    pub(super) fn new(branch: Sub<'_>, slot: SlotId) -> Self {
        Self { slot, branch: branch.id(), guard: Guard::new(branch, &mut { REACH }) }
    }

    /// How many tests its guard holds.
    pub(super) fn size(&self) -> usize {
        self.guard.size()
    }

    /// Calls `found` with the choices that `instance` is valid against, in order, until it returns
    /// `false`. There must be at least one.
    #[inline]
    pub(crate) fn each_valid(
        choices: &[Self],
        schema: &Schema,
        instance: Node<'_>,
        mut found: impl FnMut(&Self) -> bool,
    ) {
        let mut possible = choices.iter().filter(|it| it.guard.allows(instance)).peekable();
        let mut any = false;
        while let Some(choice) = possible.next() {
            if (!any && possible.peek().is_none()) || schema.sub(choice.branch).accepts(instance) {
                any = true;
                if !found(choice) {
                    return;
                }
            }
        }
    }
}

/// Tests that everything valid against a schema passes.
#[derive(Debug)]
struct Guard {
    types: Types,
    /// Members that, if present, are one of these strings.
    constants: Vec<(Name, Vec<Box<str>>)>,
    required: Vec<Name>,
    /// If there are any, one of them must allow the instance too.
    alternatives: Vec<Guard>,
}

impl Guard {
    fn new(sub: Sub<'_>, reach: &mut usize) -> Self {
        let (constants, required, alternatives) = Default::default();
        let mut guard = Self { types: sub.types(), constants, required, alternatives };
        if sub.types().has(Type::Object) {
            guard.draw_from(sub.resolved(), reach);
        }
        guard
    }

    fn draw_from(&mut self, sub: Sub<'_>, reach: &mut usize) {
        let Some(left) = reach.checked_sub(1) else { return };
        *reach = left;
        let constants = sub.all("properties").filter_map(|property| {
            let allowed = property.resolved().node;
            let strings: Option<Vec<_>> = match allowed.get("const") {
                Some(only) => only.as_str().map(|only| vec![only.into()]),
                None => {
                    let list = allowed.get("enum").filter(|list| list.len() <= 16)?;
                    list.children().map(|each| each.as_str().map(Box::from)).collect()
                }
            };
            Some((Name::new(property.node.name().as_str()), strings?))
        });
        self.constants.extend(constants.take(4));
        self.required.extend(sub.required().take(8).map(Name::new));
        for member in sub.all("allOf") {
            self.draw_from(member.resolved(), reach);
        }
        let keyword = if sub.one("oneOf").is_some() { "oneOf" } else { "anyOf" };
        if self.alternatives.is_empty() && sub.all(keyword).nth(*reach).is_none() {
            self.alternatives = sub.all(keyword).map(|branch| Self::new(branch, reach)).collect();
        }
    }

    fn size(&self) -> usize {
        let nested: usize = self.alternatives.iter().map(Self::size).sum();
        1 + self.constants.len() + self.required.len() + nested
    }

    #[inline]
    fn allows(&self, instance: Node<'_>) -> bool {
        self.types.has(instance.of_type())
            && (!instance.is(Type::Object) || self.allows_object(instance))
    }

    fn allows_object(&self, object: Node<'_>) -> bool {
        let is_one_of = |member: Node<'_>, strings: &[Box<str>]| {
            member.as_str().is_some_and(|text| strings.iter().any(|it| **it == *text))
        };
        (self.constants.iter())
            .all(|(name, strings)| object.member(name).is_none_or(|it| is_one_of(it, strings)))
            && self.required.iter().all(|name| object.member(name).is_some())
            && (self.alternatives.is_empty()
                || self.alternatives.iter().any(|it| it.allows(object)))
    }
}
