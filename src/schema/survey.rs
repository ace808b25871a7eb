//! Works out the [`SubschemaInfo`] of each subschema, and refuses references that go in a circle.

use std::collections::{HashMap, HashSet};

use super::document::SubschemaInfo;
use super::draft::Draft;
use super::keywords::{Keyword, subschemas_in};
use super::resources::Resources;
use super::{Types, refusal};
use crate::json::{Node, Tape};
use crate::{Error, ErrorKind};

/// The most subschemas that may apply to one instance, one inside the other.
const MAX_CHAIN: usize = 1000;

/// The keywords that apply their subschemas to the same instance.
const IN_PLACE: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependencies", "dependentSchemas"];

pub(super) struct Survey<'a> {
    tape: &'a Tape,
    resources: &'a Resources<'a>,
    targets: &'a HashMap<u32, u32>,
    /// The subschemas that are being worked out, one inside the other.
    open: HashSet<u32>,
    info: Vec<Option<Box<SubschemaInfo>>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        tape: &'a Tape,
        resources: &'a Resources<'a>,
        targets: &'a HashMap<u32, u32>,
    ) -> Self {
        let info = (0..tape.len()).map(|_| None).collect();
        Self { tape, resources, targets, open: HashSet::new(), info }
    }

    pub(super) fn info(&mut self, subschema: Node<'a>) -> Result<&SubschemaInfo, Error> {
        self.reached(subschema, subschema)
    }

    pub(super) fn finish(self) -> Vec<Option<Box<SubschemaInfo>>> {
        self.info
    }

    /// `reference` is the latest one on the way to `subschema`, and so is to blame for a circle.
    fn reached(
        &mut self,
        subschema: Node<'a>,
        reference: Node<'a>,
    ) -> Result<&SubschemaInfo, Error> {
        let index = subschema.index();
        if let Some(known) = self.info[index as usize].take() {
            return Ok(self.info[index as usize].insert(known));
        }
        let too_deep = || {
            let cause = "through its references it nests deeper than the limit of 1,000 levels";
            Error::at(ErrorKind::Limit, subschema, cause)
        };
        if !self.open.insert(index) {
            let cause = "this $ref comes back to itself without descending into the value";
            return Err(refusal(reference, cause));
        }
        if self.open.len() > MAX_CHAIN {
            return Err(too_deep());
        }
        let info = self.work_out(subschema, reference)?;
        self.open.remove(&index);
        if info.chain >= MAX_CHAIN {
            return Err(too_deep());
        }
        Ok(self.info[index as usize].insert(Box::new(info)))
    }

    fn work_out(
        &mut self,
        subschema: Node<'a>,
        reference: Node<'a>,
    ) -> Result<SubschemaInfo, Error> {
        let draft = self.resources.draft_of(subschema);
        let unlimited = if subschema.as_bool() == Some(false) { Types::NONE } else { Types::ALL };
        let mut info = SubschemaInfo {
            draft,
            resource: self.resources.owner_of(subschema),
            resolved: subschema.index(),
            applied: subschema.index(),
            types: subschema.get("type").map_or(unlimited, Types::named),
            spread: 1,
            ..SubschemaInfo::default()
        };
        let own_ref = subschema.get("$ref");
        let is_mere_ref = own_ref.is_some() && !has_keywords_beside_ref(subschema, draft);
        if !is_mere_ref {
            for member in subschema.children() {
                if let Some(target) = self.target(member) {
                    info.chain = info.chain.max(self.reached(target, member)?.chain + 1);
                } else if IN_PLACE.contains(&member.name().as_str()) {
                    self.add_in_place(&mut info, member, reference)?;
                }
            }
        }
        // For the layout, a `$ref` stands for its target alone in every draft.
        if let Some(keyword) = own_ref
            && let Some(target) = self.target(keyword)
        {
            let of_target = self.reached(target, keyword)?;
            info.resolved = of_target.resolved;
            info.types = of_target.types;
            info.spread = of_target.spread;
            info.chain = info.chain.max(of_target.chain + 1);
            if is_mere_ref {
                info.applied = of_target.applied;
            }
        }
        Ok(info)
    }

    fn target(&self, member: Node<'_>) -> Option<Node<'a>> {
        if !member.name().as_str().starts_with('$') {
            return None;
        }
        self.targets.get(&member.index()).map(|&index| self.tape.node(index))
    }

    /// Adds to `info` what follows from `keyword`, which is one of [`IN_PLACE`].
    fn add_in_place(
        &mut self,
        info: &mut SubschemaInfo,
        keyword: Node<'a>,
        reference: Node<'a>,
    ) -> Result<(), Error> {
        let Some(known) = Keyword::of(keyword, info.draft.max(Draft::V7)) else { return Ok(()) };
        let mut types_of_all = Types::ALL;
        let mut types_of_any = Types::NONE;
        let mut total_spread = 0usize;
        let mut widest_spread = 0;
        for member in subschemas_in(keyword) {
            let of_member = self.reached(member, reference)?;
            types_of_all = types_of_all & of_member.types;
            types_of_any = types_of_any | of_member.types;
            total_spread = total_spread.saturating_add(of_member.spread);
            widest_spread = widest_spread.max(of_member.spread);
            info.chain = info.chain.max(of_member.chain + 1);
        }
        let (types, spread) = match keyword.name().as_str() {
            "allOf" => (types_of_all, total_spread),
            "anyOf" => (types_of_any, total_spread),
            "oneOf" => (types_of_any, widest_spread),
            _ if known.since > Draft::V7 => (Types::ALL, 0),
            _ => (Types::ALL, total_spread),
        };
        info.types = info.types & types;
        info.spread = info.spread.saturating_add(spread);
        Ok(())
    }
}

fn has_keywords_beside_ref(subschema: Node<'_>, draft: Draft) -> bool {
    let applies = |member: Node<'_>| {
        Keyword::of(member, draft).is_some()
            && !matches!(member.name().as_str(), "$ref" | "definitions")
    };
    draft.reads_beside_ref() && subschema.children().any(applies)
}
