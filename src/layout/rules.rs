//! The rules that give each place in a schema its slot: the root, child and property rules.

use super::builder::{Builder, Built, Draft, MAX_SHEETS, Stop, past_limit};
use super::label::Label;
use super::{Column, Holds, LOOSE, Purpose, Slot, SlotId, Table};
use crate::Error;
use crate::json::Type;
use crate::schema::{Schema, Sub, SubId, Types, refusal, title_of};

pub(super) fn draft(schema: &Schema, purpose: Purpose) -> Result<Draft, Error> {
    // A frame that merges one around it may still be finite, and must then be laid out in full.
    // So frames are cut short only in a schema that has proved endless.
    let mut cautious = false;
    loop {
        let mut builder = Builder::new(purpose, cautious);
        match builder.root(schema) {
            Ok(()) => return Ok(builder.draft),
            Err(Stop::Refused(error)) => return Err(error),
            Err(Stop::Endless) => cautious = true,
        }
    }
}

impl Builder {
    fn root(&mut self, schema: &Schema) -> Built<()> {
        self.draft.slots.push(Slot::Loose);
        let written = schema.root();
        let root = written.resolved();
        let Some(title) = title_of(written.node) else {
            return Err(Stop::Refused(refusal(written.node, "the root has no \"title\"")));
        };
        let is_container = root.is(Type::Object) || root.is(Type::Array);
        let is_typed =
            self.is_listed(root) || (self.purpose == Purpose::Queries && root.types().count() == 1);
        if !is_container && !is_typed {
            return Ok(());
        }
        let slot = self.add(Slot::Split(Vec::new()));
        self.draft.root = slot;
        self.draft.root_is_kind = schema.refers_to_root();
        self.kinds.insert(SubId::ROOT, slot);
        let label = Label::of(title, title.text());
        self.draft.slots[slot] = if is_container {
            self.container(root, &label, false)?
        } else {
            self.own_slot(root, &label)?
        };
        while let Some(id) = self.waiting.pop() {
            let kind = schema.sub(id);
            let mut label = Label::of(kind.node, kind.title().unwrap_or(kind.node.name()));
            if let (None, Some(position)) = (kind.title(), kind.node.position()) {
                label.text = position.to_string();
            }
            self.draft.slots[self.kinds[&id]] = self.own_slot(kind, &label)?;
        }
        Ok(())
    }

    /// The child rule. An absent schema allows anything.
    pub(super) fn child(&mut self, sub: Option<Sub<'_>>, label: &Label) -> Built<SlotId> {
        match sub {
            None => Ok(LOOSE),
            Some(sub) if sub.is_ref() => Ok(self.kind(sub.resolved())),
            Some(sub) => {
                let slot = self.descend(sub, label, |this| this.own_slot(sub, label))?;
                Ok(self.add(slot))
            }
        }
    }

    /// The child rule, for a schema that is no `$ref`.
    fn own_slot(&mut self, sub: Sub<'_>, label: &Label) -> Built<Slot> {
        match sub.types().only() {
            Some(Type::Object | Type::Array) => self.container(sub, label, sub.has_branches()),
            Some(of_type) => self.value(sub, label, Types::of(of_type)),
            None if self.is_listed(sub) => self.by_type(sub, label, false),
            None if sub.has_branches() => self.split(sub, label),
            None => Ok(Slot::Loose),
        }
    }

    pub(super) fn value(&mut self, sub: Sub<'_>, label: &Label, types: Types) -> Built<Slot> {
        let mut table = Table::new(label.finished()?, Holds::Values);
        table.columns.push(Column { label: "_value".into(), path: Vec::new(), types });
        Ok(Slot::Value { place: self.table(sub, table, Vec::new())? })
    }

    /// The property rule.
    pub(super) fn property(&mut self, sub: Sub<'_>, label: &Label) -> Built<SlotId> {
        let label = &Label { of_property: true, ..label.clone() };
        if !sub.is_ref() && sub.is(Type::Array) && !sub.has_item_list() {
            let elements = self.elements(sub, label)?;
            return Ok(self.add(Slot::Elements(elements)));
        }
        if self.is_listed(sub) && (sub.types() & Types::SCALARS) != sub.types() {
            let slot = self.by_type(sub, label, true)?;
            return Ok(self.add(slot));
        }
        let splits = sub.types().count() > 1 && sub.has_branches();
        if sub.is_ref() || sub.is(Type::Object) || sub.is(Type::Array) || splits {
            return self.child(Some(sub), label);
        }
        Ok(LOOSE)
    }

    pub(super) fn split(&mut self, sub: Sub<'_>, label: &Label) -> Built<Slot> {
        let mut choices = Vec::new();
        for keyword in ["anyOf", "oneOf"] {
            let count = sub.all(keyword).count();
            for branch in sub.all(keyword) {
                let named = label.branch(keyword, branch, count);
                let slot = if label.of_property && !self.is_listed(branch) {
                    self.property(branch, &named)?
                } else {
                    self.child(Some(branch), &named)?
                };
                choices.push(self.choice(branch, slot)?);
            }
        }
        Ok(Slot::Split(choices))
    }

    /// An object sheet or an array sheet; a split if it `may_split` and has nothing of its own.
    fn container(&mut self, sub: Sub<'_>, label: &Label, may_split: bool) -> Built<Slot> {
        if sub.is(Type::Array) {
            self.array(sub, label, may_split)
        } else {
            self.object(sub, label, may_split)
        }
    }

    pub(super) fn array(&mut self, sub: Sub<'_>, label: &Label, may_split: bool) -> Built<Slot> {
        let given = self.given;
        let (listed, rest) = self.items(sub, label)?;
        if may_split && self.given == given {
            return self.split(sub, label);
        }
        let table = Table::new(label.finished()?, Holds::Arrays);
        let place = self.table(sub, table, listed.iter().copied().chain(rest).collect())?;
        Ok(Slot::Array { place, listed, rest })
    }

    /// The branch sheet of an object that `sub` is also applied to.
    pub(super) fn branch_sheet(&mut self, sub: Sub<'_>, label: &Label) -> Built<SlotId> {
        if sub.spread() > MAX_SHEETS {
            return Err(past_limit(sub, "100,000 sheets or columns for one object"));
        }
        if sub.is_ref() {
            return Ok(self.kind(sub.resolved()));
        }
        let slot = self.descend(sub, label, |this| this.container(sub, label, false))?;
        Ok(self.add(slot))
    }

    /// The slot of the elements of an array whose `items` is not a list.
    pub(super) fn elements(&mut self, array: Sub<'_>, label: &Label) -> Built<SlotId> {
        let slot = self.child(array.one("items"), label)?;
        match array.one("items") {
            Some(items) if slot != LOOSE && array.prefix_len() > 0 => {
                self.draft.has_prefix_items = true;
                Ok(self.add(Slot::AfterPrefix { len: array.prefix_len(), items: items.id(), slot }))
            }
            _ => Ok(slot),
        }
    }

    /// The slots of an array's first elements, by position, and that of the others.
    fn items(&mut self, sub: Sub<'_>, label: &Label) -> Built<(Vec<SlotId>, Option<SlotId>)> {
        let items = label.then("items");
        if !sub.has_item_list() {
            return Ok((Vec::new(), Some(self.elements(sub, &items)?)));
        }
        let several = sub.all("items").nth(1).is_some();
        let mut listed = Vec::new();
        for (position, item) in sub.all("items").enumerate() {
            let label = if several { items.then(&position.to_string()) } else { items.clone() };
            listed.push(self.child(Some(item), &label)?);
        }
        let rest = match sub.one("additionalItems") {
            Some(none) if none.is_false() => None,
            rest => Some(self.child(rest, &label.then("additionalItems"))?),
        };
        Ok((listed, rest))
    }
}
