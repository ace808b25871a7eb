//! How a layout differs when its tables are for querying: what the schema describes is not loose
//! for being optional, nullable or of several types.

use super::build::{Builder, Built, Label, has_branches};
use super::{LOOSE, Plan, Purpose, Slot, SlotId, Target};
use crate::json::Type;
use crate::schema::{Sub, Types};

impl Builder {
    /// Whether the `type` of `sub` lists several, and no branch has a say.
    pub(super) fn is_listed(&self, sub: Sub<'_>) -> bool {
        self.purpose == Purpose::Queries
            && sub.types().count() > 1
            && !sub.is_ref()
            && sub.node.get("type").is_some()
            && !has_branches(sub)
    }

    /// The types of the column that a property gets, if the sheets would give it none.
    pub(super) fn nullable_column(&self, property: Sub<'_>, is_required: bool) -> Option<Types> {
        if self.purpose != Purpose::Queries {
            return None;
        }
        let allowed = property.resolved().node;
        let listed = allowed
            .get("const")
            .map(|it| vec![it])
            .or_else(|| Some(allowed.get("enum")?.children().collect()));
        let listed = listed.map_or(Types::ALL, |it| {
            it.iter().fold(Types::NONE, |types, it| types | Types::of(it.of_type()))
        });
        let (types, scalars) =
            (property.types() & listed, property.types() & listed & Types::SCALARS);
        let is_scalar = types == scalars
            && types != Types::NONE
            && !(is_required && property.types().count() == 1);
        let is_mixed =
            self.is_listed(property) && scalars != Types::NONE && scalars != Types::of(Type::Null);
        (is_scalar || is_mixed).then_some(scalars)
    }

    /// The slot of a place that [`Builder::is_listed`]. A property's scalars are in a column.
    pub(super) fn by_type(
        &mut self,
        sub: Sub<'_>,
        label: &Label,
        is_property: bool,
    ) -> Built<Slot> {
        let (types, mut slots) = (sub.types(), [LOOSE; 3]);
        if types.has(Type::Object) {
            let slot = self.descend(sub, label, |this| this.object(sub, label, false))?;
            slots[0] = self.add(slot);
        }
        if types.has(Type::Array) {
            let slot =
                self.descend(sub, label, |this| match is_property && !sub.has_item_list() {
                    true => this.child(sub.one("items"), label).map(Slot::Elements),
                    false => this.array(sub, label, false),
                })?;
            slots[1] = self.add(slot);
        }
        let scalars = types & Types::SCALARS;
        if is_property {
            slots[2] = self.add(Slot::Nothing);
        } else if scalars != Types::NONE && (scalars == types || scalars != Types::of(Type::Null)) {
            let slot = self.value(sub, label, scalars)?;
            slots[2] = self.add(slot);
        }
        Ok(Slot::ByType(slots))
    }
}

/// How the records of one table relate to others.
#[derive(Clone, Default)]
pub(crate) struct Kin {
    /// The places of the tables that hold the parents of its records.
    pub(crate) parents: Vec<usize>,
    /// Whether it has the records of a branch, several of which may share one number.
    pub(crate) has_branches: bool,
}

impl Plan {
    /// By place.
    pub(crate) fn kin(&self) -> Vec<Kin> {
        let mut kin = vec![Kin::default(); self.tables.len()];
        for slot in &self.slots {
            let (parent, mut frames, mut waiting): (_, Vec<_>, Vec<(SlotId, bool)>) = match slot {
                &Slot::Object { place, frame } => (place, vec![frame], Vec::new()),
                Slot::Array { place, listed, rest } => {
                    (*place, Vec::new(), listed.iter().chain(rest).map(|&it| (it, false)).collect())
                }
                _ => continue,
            };
            while let Some(frame) = frames.pop().map(|it| &self.frames[it]) {
                waiting.extend(
                    frame
                        .patterns
                        .iter()
                        .map(|it| it.1)
                        .chain([frame.additional])
                        .map(|it| (it, false)),
                );
                for target in frame.properties.values() {
                    match *target {
                        Target::Absorbed(frame) => frames.push(frame),
                        Target::Slot(slot) | Target::Either(_, slot) => waiting.push((slot, false)),
                        Target::Column(_) => {}
                    }
                }
                for part in &frame.parts {
                    match part {
                        super::Part::Merged(frame) => frames.push(*frame),
                        super::Part::Dependency(_, slot) => waiting.push((*slot, true)),
                        super::Part::Condition { passed, failed, .. } => {
                            waiting.extend(passed.iter().chain(failed).map(|&it| (it, true)))
                        }
                        super::Part::Branches { choices, .. } => {
                            waiting.extend(choices.iter().map(|it| (it.slot, true)))
                        }
                    }
                }
            }
            let mut seen = std::collections::HashSet::new();
            while let Some((id, is_branch)) = waiting.pop() {
                match &self.slots[id] {
                    _ if !seen.insert((id, is_branch)) => {}
                    &(Slot::Value { place }
                    | Slot::Object { place, .. }
                    | Slot::Array { place, .. }) => {
                        if let Some(kin) = kin.get_mut(place) {
                            kin.has_branches |= is_branch;
                            kin.parents.extend((!kin.parents.contains(&parent)).then_some(parent));
                        }
                    }
                    &Slot::Elements(slot) => waiting.push((slot, is_branch)),
                    Slot::ByType(slots) => waiting.extend(slots.map(|it| (it, is_branch))),
                    Slot::Split(choices) => {
                        waiting.extend(choices.iter().map(|it| (it.slot, is_branch)))
                    }
                    Slot::Loose | Slot::Nothing => {}
                }
            }
        }
        kin
    }
}
