//! Frames: how a schema for objects gives columns, absorbs objects, merges `allOf` and branches.

use std::collections::HashSet;

use super::builder::{Builder, Built};
use super::label::Label;
use super::{Column, Condition, Frame, FrameId, Holds, LOOSE, Part, Slot, SlotId, Table, Target};
use crate::json::{Name, NameMap, Type, write};
use crate::schema::{Sub, Types};

/// The sheet that a frame adds to, and how far into absorbed objects the frame lies.
struct Owner {
    table: Table,
    refers: Vec<SlotId>,
    /// The sheet's name, then the names of the absorbed properties on the way.
    label: Label,
    /// Those names alone.
    prefix: Option<Label>,
    path: Vec<String>,
}

impl Owner {
    fn new(label: &Label) -> Self {
        let table = Table::new(String::new(), Holds::Objects);
        Self { table, refers: Vec::new(), label: label.clone(), prefix: None, path: Vec::new() }
    }

    /// The names that lead to `property`.
    fn path_to(&self, property: Sub<'_>) -> Vec<String> {
        let quoted = write::quoted_units(property.node.name().units());
        self.path.iter().cloned().chain([quoted[1..quoted.len() - 1].into()]).collect()
    }

    fn refer(&mut self, slot: SlotId) -> SlotId {
        self.refers.push(slot);
        slot
    }
}

/// The names that a merged frame never sees, because another frame covers them first.
#[derive(Clone, Copy)]
struct Taken<'a, 's> {
    by_unmerged: Sub<'s>,
    by_earlier: &'a HashSet<&'s str>,
}

impl Builder {
    /// An object sheet. It is a split instead if it `may_split` and has nothing of its own.
    pub(super) fn object(&mut self, sub: Sub<'_>, label: &Label, may_split: bool) -> Built<Slot> {
        let given = self.given;
        if self.holds_itself(sub)? {
            return Ok(Slot::Loose);
        }
        let mut owner = Owner::new(label);
        let frame = self.frame(sub, &mut owner, |this| may_split && this.given == given)?;
        let Some(frame) = frame else { return self.split(sub, label) };
        owner.table.name = label.finished()?;
        Ok(Slot::Object { place: self.table(sub, owner.table, owner.refers)?, frame })
    }

    /// The frame of an unmerged schema. Just before its `anyOf` and `oneOf`, `give_up` is asked
    /// whether to drop it for a split.
    fn frame(
        &mut self,
        sub: Sub<'_>,
        owner: &mut Owner,
        give_up: impl FnOnce(&Self) -> bool,
    ) -> Built<Option<FrameId>> {
        self.unmerged.insert(sub.id());
        self.open.push(sub.id());
        let frame = self.own_keywords(sub, owner, None)?;
        let id = if give_up(self) { None } else { Some(self.add_branches(sub, owner, frame)?) };
        self.open.pop();
        self.unmerged.remove(&sub.id());
        Ok(id)
    }

    /// All of a frame but its `anyOf` and `oneOf`.
    fn own_keywords<'s>(
        &mut self,
        sub: Sub<'s>,
        owner: &mut Owner,
        taken: Option<Taken<'_, 's>>,
    ) -> Built<Frame> {
        let properties = self.properties(sub, owner, taken)?;
        let several = sub.all("patternProperties").nth(1).is_some();
        let mut patterns = Vec::new();
        for entry in sub.all("patternProperties") {
            let mut label = owner.label.then("patternProperties");
            if several {
                label = label.join(&Label::of(entry.node, entry.node.name()));
            }
            patterns.push((entry.id(), owner.refer(self.child(Some(entry), &label)?)));
        }
        let additional = match sub.one("additionalProperties") {
            Some(none) if none.is_false() => LOOSE,
            any => owner.refer(self.child(any, &owner.label.then("additionalProperties"))?),
        };

        let mut parts = Vec::new();
        for entry in sub.all("dependencies") {
            if let Some(slot) = self.branch("dependencies", entry, 1, owner)? {
                parts.push(Part::Dependency(Name::new(entry.node.name().as_str()), slot));
            }
        }
        if let Some(test) = sub.one("if") {
            let mut passed = Vec::new();
            let mut failed = Vec::new();
            for keyword in ["if", "then", "else"] {
                let Some(branch) = sub.one(keyword) else { continue };
                let side = if keyword == "else" { &mut failed } else { &mut passed };
                if let Some(slot) = self.branch(keyword, branch, 1, owner)? {
                    side.push(slot);
                }
            }
            if passed.len() + failed.len() > 0 {
                parts.push(Part::Condition(Condition::new(sub, test, passed, failed)));
            }
        }
        let by_unmerged = taken.map_or(sub, |taken| taken.by_unmerged);
        let mut earlier = HashSet::new();
        for member in sub.all("allOf").map(Sub::resolved) {
            let taken = Taken { by_unmerged, by_earlier: &earlier };
            let merged = self.descend(member, &owner.label.clone(), |this| {
                this.open.push(member.id());
                let frame = this.own_keywords(member, owner, Some(taken))?;
                let id = this.add_branches(member, owner, frame);
                this.open.pop();
                id
            })?;
            parts.push(Part::Merged(merged));
            earlier.extend(member.all("properties").map(|property| property.node.name().as_str()));
        }
        Ok(Frame { properties, patterns, additional, parts })
    }

    fn properties(
        &mut self,
        sub: Sub<'_>,
        owner: &mut Owner,
        taken: Option<Taken<'_, '_>>,
    ) -> Built<NameMap<Target>> {
        let required: HashSet<_> = sub.required().collect();
        self.spend(sub, required.len())?;
        let mut targets = Vec::new();
        for property in sub.all("properties") {
            let name = property.node.name().as_str();
            let own = Label::of(property.node, property.node.name());
            self.spend(property, 2 + owner.label.text.len() / 16 + owner.path.len())?;
            if required.contains(name) && property.types().has(Type::Array) {
                owner.table.lists.push(owner.path_to(property));
            }
            let in_place = required.contains(name) && !property.is_ref();
            let nullable = self.nullable_column(property, required.contains(name));
            if let Some(types) = nullable.filter(|_| !taken.is_some_and(|taken| taken.holds(name)))
            {
                let column = self.column(property, &own, types, owner)?;
                let has_containers = property.types() & Types::SCALARS != property.types();
                let target = if self.is_listed(property) && has_containers {
                    let slot = self.property(property, &owner.label.join(&own))?;
                    Target::Either(column, owner.refer(slot))
                } else {
                    Target::Column(column)
                };
                targets.push((Name::new(name), target));
                continue;
            }
            let target = match property.types().only().filter(|_| in_place) {
                None | Some(Type::Array) => {
                    Target::Slot(owner.refer(self.property(property, &owner.label.join(&own))?))
                }
                Some(_) if taken.is_some_and(|taken| taken.holds(name)) => continue,
                Some(Type::Object) => self.absorb(property, &own, owner)?,
                Some(of_type) => {
                    Target::Column(self.column(property, &own, Types::of(of_type), owner)?)
                }
            };
            targets.push((Name::new(name), target));
        }
        Ok(NameMap::new(targets))
    }

    fn column(
        &mut self,
        property: Sub<'_>,
        own: &Label,
        types: Types,
        owner: &mut Owner,
    ) -> Built<usize> {
        let label = owner.prefix.as_ref().map_or(own.clone(), |prefix| prefix.join(own));
        let path = owner.path_to(property);
        owner.table.columns.push(Column { label: label.finished()?, path, types });
        self.columns += 1;
        self.given += 1;
        Ok(owner.table.columns.len() - 1)
    }

    fn absorb(&mut self, property: Sub<'_>, own: &Label, owner: &mut Owner) -> Built<Target> {
        if self.holds_itself(property)? {
            return Ok(Target::Slot(owner.refer(LOOSE)));
        }
        let label = owner.label.clone();
        let prefix = owner.prefix.clone();
        owner.label = label.join(own);
        owner.prefix = Some(prefix.as_ref().map_or(own.clone(), |prefix| prefix.join(own)));
        owner.path = owner.path_to(property);
        owner.table.absorbed.push(owner.path.clone());
        let frame =
            self.descend(property, &label, |this| this.frame(property, owner, |_| false))?;
        owner.path.pop();
        owner.label = label;
        owner.prefix = prefix;
        Ok(frame.map_or(Target::Slot(LOOSE), Target::Absorbed))
    }

    /// Completes `frame` with its `anyOf` and `oneOf`, and adds it to the plan.
    fn add_branches(
        &mut self,
        sub: Sub<'_>,
        owner: &mut Owner,
        mut frame: Frame,
    ) -> Built<FrameId> {
        for keyword in ["anyOf", "oneOf"] {
            let count = sub.all(keyword).count();
            let mut choices = Vec::new();
            for branch in sub.all(keyword) {
                let slot = self.branch(keyword, branch, count, owner)?;
                choices.push(self.choice(branch, slot.unwrap_or(LOOSE))?);
            }
            if choices.iter().any(|choice| choice.slot != LOOSE) {
                frame.parts.push(Part::Branches { choices, exclusive: keyword == "oneOf" });
            }
        }
        self.draft.frames.push(frame);
        Ok(self.draft.frames.len() - 1)
    }

    /// The slot of one of `count` branches under `keyword`, if the branch is an object.
    fn branch(
        &mut self,
        keyword: &str,
        branch: Sub<'_>,
        count: usize,
        owner: &mut Owner,
    ) -> Built<Option<SlotId>> {
        if !branch.is(Type::Object) {
            return Ok(None);
        }
        let label = owner.label.branch(keyword, branch, count);
        Ok(Some(owner.refer(self.branch_sheet(branch, &label)?)))
    }
}

impl Taken<'_, '_> {
    fn holds(self, name: &str) -> bool {
        self.by_earlier.contains(name) || self.by_unmerged.property(name).is_some()
    }
}
