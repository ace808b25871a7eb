//! Which branches an instance takes.
//!
//! A value is validated before it is walked, so some branch is known to hold. A [`Guard`] rules
//! branches out by type, by a constant member or by a missing one, and if that leaves one branch,
//! it is the one without any validation.
//!
//! The sheets are defined by draft-07, so under another draft an instance still takes the branches
//! that draft-07 would give it. The schema's own draft decides only where draft-07 would refuse the
//! instance. Either way, an instance only ever reaches a slot whose schema it fits by one of the two.

use super::SlotId;
use crate::json::{Name, Node, Type};
use crate::schema::{Rules, Schema, Sub, SubId, Types};

/// How many subschemas one guard may be drawn from.
const REACH: usize = 48;
/// A guard must be much quicker than validation, so it takes from each subschema only this many
/// constant members, strings of an `enum`, and required members.
const MAX_CONSTANTS: usize = 4;
const MAX_STRINGS: usize = 16;
const MAX_REQUIRED: usize = 8;

/// One branch of an `anyOf` or `oneOf`.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) slot: SlotId,
    branch: SubId,
    is_of_one_of: bool,
    guard: Guard,
}

impl Choice {
    pub(super) fn new(branch: Sub<'_>, slot: SlotId) -> Self {
        let is_of_one_of = branch.node.parent().is_some_and(|list| list.name().as_str() == "oneOf");
        Self { slot, branch: branch.id(), is_of_one_of, guard: Guard::new(branch, &mut { REACH }) }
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
        let mut possible = choices.iter().filter(|choice| choice.guard.allows(instance)).peekable();
        let Some(first) = possible.next() else { return };
        if possible.peek().is_none() {
            found(first);
            return;
        }
        let rules = if schema.rules_differ() {
            Self::rules_for(choices, schema, instance)
        } else {
            Rules::OwnDraft
        };
        let mut any = false;
        let mut next = Some(first);
        while let Some(choice) = next {
            next = possible.next();
            if (!any && next.is_none()) || schema.sub(choice.branch).accepts_by(rules, instance) {
                any = true;
                if !found(choice) {
                    return;
                }
            }
        }
    }

    /// Draft-07 if by its keywords `instance` fits some of `choices`, and at most one of a `oneOf`.
    fn rules_for(choices: &[Self], schema: &Schema, instance: Node<'_>) -> Rules {
        let mut any = false;
        let mut of_one_of = 0;
        for choice in choices {
            if choice.guard.allows(instance)
                && schema.sub(choice.branch).accepts_by(Rules::Draft7, instance)
            {
                any = true;
                of_one_of += usize::from(choice.is_of_one_of);
            }
        }
        if any && of_one_of <= 1 { Rules::Draft7 } else { Rules::OwnDraft }
    }
}

/// An `if`, with the branch sheets of it and of its `then` and `else`.
#[derive(Debug)]
pub(crate) struct Condition {
    /// The schema that has the three keywords.
    owner: SubId,
    test: SubId,
    passed: Vec<SlotId>,
    failed: Vec<SlotId>,
}

impl Condition {
    pub(super) fn new(
        owner: Sub<'_>,
        test: Sub<'_>,
        passed: Vec<SlotId>,
        failed: Vec<SlotId>,
    ) -> Self {
        Self { owner: owner.id(), test: test.id(), passed, failed }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = SlotId> {
        self.passed.iter().chain(&self.failed).copied()
    }

    /// The branches that collect `object`.
    #[inline]
    pub(crate) fn taken_by(&self, schema: &Schema, object: Node<'_>) -> &[SlotId] {
        let side = |passes| if passes { &self.passed } else { &self.failed };
        let test = schema.sub(self.test);
        if schema.rules_differ() {
            let owner = schema.sub(self.owner);
            let passes = test.accepts_by(Rules::Draft7, object);
            let consequence = owner.one(if passes { "then" } else { "else" });
            if consequence.is_none_or(|branch| branch.accepts_by(Rules::Draft7, object)) {
                return side(passes);
            }
            if owner.keyword("if").is_none() {
                return &[];
            }
        }
        side(test.accepts(object))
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
        let mut guard = Self {
            types: sub.types(),
            constants: Vec::new(),
            required: Vec::new(),
            alternatives: Vec::new(),
        };
        if sub.types().has(Type::Object) {
            guard.draw_from(sub.resolved(), reach);
        }
        guard
    }

    fn draw_from(&mut self, sub: Sub<'_>, reach: &mut usize) {
        let Some(left) = reach.checked_sub(1) else { return };
        *reach = left;
        let constants = sub.all("properties").filter_map(|property| {
            let allowed = property.resolved();
            let strings: Option<Vec<_>> = match allowed.keyword("const") {
                Some(only) => only.as_str().map(|only| vec![only.into()]),
                None => {
                    let list = allowed.keyword("enum").filter(|list| list.len() <= MAX_STRINGS)?;
                    list.children().map(|each| each.as_str().map(Box::from)).collect()
                }
            };
            Some((Name::new(property.node.name().as_str()), strings?))
        });
        self.constants.extend(constants.take(MAX_CONSTANTS));
        self.required.extend(sub.required().take(MAX_REQUIRED).map(Name::new));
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
            member.as_str().is_some_and(|text| strings.iter().any(|string| **string == *text))
        };
        (self.constants.iter()).all(|(name, strings)| {
            object.member(name).is_none_or(|member| is_one_of(member, strings))
        }) && self.required.iter().all(|name| object.member(name).is_some())
            && (self.alternatives.is_empty()
                || self.alternatives.iter().any(|guard| guard.allows(object)))
    }
}
