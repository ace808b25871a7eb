//! Which tables hold the parents of a table's records. An export makes its keys from that.

use std::collections::HashSet;

use super::{FrameId, Part, Plan, Slot, SlotId, Target};

/// How the records of one table relate to others.
#[derive(Clone, Default)]
pub(crate) struct Relations {
    /// The places of the tables that hold the parents of its records.
    pub(crate) parents: Vec<usize>,
    /// Whether it has the records of a branch, several of which may share one number.
    pub(crate) has_branches: bool,
}

/// A slot that lies directly below a table's records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Below {
    slot: SlotId,
    is_branch: bool,
}

impl Below {
    fn child(slot: SlotId) -> Self {
        Self { slot, is_branch: false }
    }

    fn branch(slot: SlotId) -> Self {
        Self { slot, is_branch: true }
    }
}

impl Plan {
    /// The relations of each table, by place.
    pub(crate) fn relations(&self) -> Vec<Relations> {
        let mut relations = vec![Relations::default(); self.tables.len()];
        for slot in &self.slots {
            match slot {
                Slot::Object { place, frame } => {
                    self.relate(*place, self.below_frame(*frame), &mut relations);
                }
                Slot::Array { place, listed, rest } => {
                    let elements = listed.iter().chain(rest).copied().map(Below::child);
                    self.relate(*place, elements.collect(), &mut relations);
                }
                _ => {}
            }
        }
        relations
    }

    /// The slots of a frame, and of the frames that it absorbs and merges.
    fn below_frame(&self, first: FrameId) -> Vec<Below> {
        let mut below = Vec::new();
        let mut frames = vec![first];
        while let Some(id) = frames.pop() {
            let frame = &self.frames[id];
            below.extend(frame.patterns.iter().map(|&(_, slot)| Below::child(slot)));
            below.push(Below::child(frame.additional));
            for target in frame.properties.values() {
                match *target {
                    Target::Absorbed(absorbed) => frames.push(absorbed),
                    Target::Slot(slot) | Target::Either(_, slot) => below.push(Below::child(slot)),
                    Target::Column(_) => {}
                }
            }
            for part in &frame.parts {
                match part {
                    Part::Merged(merged) => frames.push(*merged),
                    Part::Dependency(_, slot) => below.push(Below::branch(*slot)),
                    Part::Condition(condition) => {
                        below.extend(condition.slots().map(Below::branch))
                    }
                    Part::Branches { choices, .. } => {
                        below.extend(choices.iter().map(|choice| Below::branch(choice.slot)));
                    }
                }
            }
        }
        below
    }

    /// Notes `parent` in the relations of each table that the slots in `waiting` lead to.
    fn relate(&self, parent: usize, mut waiting: Vec<Below>, relations: &mut [Relations]) {
        let mut seen = HashSet::new();
        while let Some(below) = waiting.pop() {
            if !seen.insert(below) {
                continue;
            }
            let onwards = |slot| Below { slot, ..below };
            match &self.slots[below.slot] {
                &(Slot::Value { place }
                | Slot::Object { place, .. }
                | Slot::Array { place, .. }) => {
                    // A table that nothing reaches has no place.
                    let Some(child) = relations.get_mut(place) else { continue };
                    child.has_branches |= below.is_branch;
                    if !child.parents.contains(&parent) {
                        child.parents.push(parent);
                    }
                }
                &(Slot::Elements(slot) | Slot::AfterPrefix { slot, .. }) => {
                    waiting.push(onwards(slot))
                }
                Slot::ByType(slots) => waiting.extend(slots.map(onwards)),
                Slot::Split(choices) => {
                    waiting.extend(choices.iter().map(|choice| onwards(choice.slot)));
                }
                Slot::Loose | Slot::Nothing => {}
            }
        }
    }
}
