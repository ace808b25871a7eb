//! The rules that give each place in a schema its slot: the root, child and property rules.

use std::collections::{HashMap, HashSet};

use super::frame::Owner;
use super::{Choice, Column, Frame, Holds, LOOSE, Purpose, Slot, SlotId, Table};
use crate::json::{Node, Pointer, Text, Type};
use crate::schema::{Schema, Sub, SubId, Types, refusal};
use crate::{Error, ErrorKind};

/// The most sheets, and the most columns, of one schema.
pub(super) const MAX_SHEETS: usize = 100_000;
/// Bounds what is laid out besides: merged frames, loose places and the bytes of names.
const MAX_WORK: usize = 3_000_000;
const MAX_NESTING: usize = 1000;

/// A plan whose sheets are not numbered yet: a slot's `place` is an index into `tables`.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) root: SlotId,
    pub(super) root_is_kind: bool,
    pub(super) slots: Vec<Slot>,
    pub(super) frames: Vec<Frame>,
    pub(super) tables: Vec<Table>,
    /// For each table, the slots that it refers to, in keyword order.
    pub(super) refers: Vec<Vec<SlotId>>,
}

pub(super) enum Stop {
    Refused(Error),
    /// A frame holds itself, so the rules alone never finish.
    Endless,
}

pub(super) type Built<T> = Result<T, Stop>;

pub(super) fn draft(schema: &Schema, purpose: Purpose) -> Result<Draft, Error> {
    // A frame that merges one around it may still be finite, and must then be laid out in full.
    // So frames are cut short only in a schema that has proved endless.
    let mut cautious = false;
    loop {
        let mut builder = Builder { cautious, purpose, ..Builder::default() };
        match builder.root(schema) {
            Ok(()) => return Ok(builder.draft),
            Err(Stop::Refused(error)) => return Err(error),
            Err(Stop::Endless) => cautious = true,
        }
    }
}

/// The name that a sheet at some place would get.
#[derive(Clone, Default)]
pub(super) struct Label {
    pub(super) text: String,
    /// The node of the schema whose lone surrogate got into the text.
    flaw: Option<Pointer>,
    /// Whether it names a property, or a branch of one.
    pub(super) of_property: bool,
}

impl Label {
    /// `part` is the name or the text of `node`.
    pub(super) fn of(node: Node<'_>, part: Text<'_>) -> Self {
        let flaw = part.has_surrogate().then(|| Pointer::to(node));
        Self { text: part.as_str().into(), flaw, of_property: false }
    }

    pub(super) fn join(&self, part: &Self) -> Self {
        let flaw = self.flaw.as_ref().or(part.flaw.as_ref()).cloned();
        Self { flaw, ..self.then(&part.text) }
    }

    pub(super) fn then(&self, part: &str) -> Self {
        Self { text: format!("{}.{part}", self.text), flaw: self.flaw.clone(), of_property: false }
    }

    /// The label of `branch`, one of `count` under `keyword`.
    pub(super) fn branch(&self, keyword: &str, branch: Sub<'_>, count: usize) -> Self {
        let label = self.then(keyword);
        match (branch.title(), branch.node.position()) {
            (Some(title), _) => label.join(&Self::of(branch.node, title)),
            _ if keyword == "dependencies" => {
                label.join(&Self::of(branch.node, branch.node.name()))
            }
            (None, Some(position)) if count > 1 => label.then(&position.to_string()),
            _ => label,
        }
    }

    /// Names that start with one `_` are kept for our own sheets and columns.
    pub(super) fn finished(&self) -> Built<String> {
        if let Some(pointer) = &self.flaw {
            let cause = "a lone surrogate cannot be part of a sheet's or column's name; remove it";
            return Err(Stop::Refused(Error::new(ErrorKind::Schema, pointer.clone(), cause)));
        }
        Ok(if self.text.starts_with('_') { format!("_{}", self.text) } else { self.text.clone() })
    }
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) draft: Draft,
    pub(super) purpose: Purpose,
    cautious: bool,
    kinds: HashMap<SubId, SlotId>,
    /// Kinds that have a slot and no layout yet. A queue keeps the recursion shallow.
    waiting: Vec<SubId>,
    /// The unmerged frames being laid out, one inside the other.
    pub(super) unmerged: HashSet<SubId>,
    /// The same, with the merged ones.
    pub(super) open: Vec<SubId>,
    /// Counts the sheets, columns and references to kinds so far.
    pub(super) given: usize,
    pub(super) columns: usize,
    work: usize,
    nesting: usize,
}

pub(super) fn past_limit(sub: Sub<'_>, what: &str) -> Stop {
    let cause = format!(
        "its layout passes the limit of {what}; refer to shared parts by $ref, outside allOf"
    );
    Stop::Refused(Error::at(ErrorKind::Limit, sub.node, cause))
}

impl Builder {
    fn root(&mut self, schema: &Schema) -> Built<()> {
        self.draft.slots.push(Slot::Loose);
        let (written, root) = (schema.root(), schema.root().resolved());
        let Some(title) = written.node.get("title") else {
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

    pub(super) fn add(&mut self, slot: Slot) -> SlotId {
        if matches!(slot, Slot::Loose) {
            return LOOSE;
        }
        self.draft.slots.push(slot);
        self.draft.slots.len() - 1
    }

    /// Lays out something inside `sub`, within the limits.
    pub(super) fn descend<T>(
        &mut self,
        sub: Sub<'_>,
        label: &Label,
        lay_out: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<T> {
        self.spend(sub, 10 + label.text.len() / 16)?;
        if self.nesting > 3 * MAX_NESTING || self.open.len() > MAX_NESTING {
            return Err(past_limit(sub, "1,000 levels of nesting"));
        }
        self.nesting += 1;
        let built = lay_out(self);
        self.nesting -= 1;
        built
    }

    pub(super) fn spend(&mut self, sub: Sub<'_>, work: usize) -> Built<()> {
        self.work += work;
        if self.work > MAX_WORK || self.columns.max(self.draft.tables.len()) > MAX_SHEETS {
            return Err(past_limit(sub, "100,000 sheets or columns"));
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

    fn kind(&mut self, kind: Sub<'_>) -> SlotId {
        self.given += 1;
        self.draft.root_is_kind |= kind.id() == SubId::ROOT;
        *self.kinds.entry(kind.id()).or_insert_with(|| {
            self.waiting.push(kind.id());
            self.draft.slots.push(Slot::Loose);
            self.draft.slots.len() - 1
        })
    }

    /// The child rule, for a schema that is no `$ref`.
    fn own_slot(&mut self, sub: Sub<'_>, label: &Label) -> Built<Slot> {
        match sub.types().only() {
            Some(Type::Object | Type::Array) => self.container(sub, label, has_branches(sub)),
            Some(of_type) => self.value(sub, label, Types::of(of_type)),
            None if self.is_listed(sub) => self.by_type(sub, label, false),
            None if has_branches(sub) => self.split(sub, label),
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
            let elements = self.child(sub.one("items"), label)?;
            return Ok(self.add(Slot::Elements(elements)));
        }
        if self.is_listed(sub) && (sub.types() & Types::SCALARS) != sub.types() {
            let slot = self.by_type(sub, label, true)?;
            return Ok(self.add(slot));
        }
        let splits = sub.types().count() > 1 && has_branches(sub);
        if sub.is_ref() || sub.is(Type::Object) || sub.is(Type::Array) || splits {
            return self.child(Some(sub), label);
        }
        Ok(LOOSE)
    }

    fn split(&mut self, sub: Sub<'_>, label: &Label) -> Built<Slot> {
        let mut choices = Vec::new();
        for keyword in ["anyOf", "oneOf"] {
            let count = sub.all(keyword).count();
            for branch in sub.all(keyword) {
                let named = label.branch(keyword, branch, count);
                let slot = match label.of_property {
                    true if !self.is_listed(branch) => self.property(branch, &named)?,
                    _ => self.child(Some(branch), &named)?,
                };
                choices.push(self.choice(branch, slot)?);
            }
        }
        Ok(Slot::Split(choices))
    }

    pub(super) fn choice(&mut self, branch: Sub<'_>, slot: SlotId) -> Built<Choice> {
        let choice = Choice::new(branch, slot);
        self.spend(branch, 1 + choice.size() / 4)?;
        Ok(choice)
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

    fn items(&mut self, sub: Sub<'_>, label: &Label) -> Built<(Vec<SlotId>, Option<SlotId>)> {
        let items = label.then("items");
        if !sub.has_item_list() {
            return Ok((Vec::new(), Some(self.child(sub.one("items"), &items)?)));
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

    fn table(&mut self, sub: Sub<'_>, table: Table, refers: Vec<SlotId>) -> Built<usize> {
        self.given += 1;
        self.draft.tables.push(table);
        self.draft.refers.push(refers);
        self.spend(sub, 0).map(|()| self.draft.tables.len() - 1)
    }

    /// Whether the frame of `sub` must not be laid out here, because it is or merges one around it.
    pub(super) fn holds_itself(&mut self, sub: Sub<'_>) -> Built<bool> {
        if !self.cautious {
            return if self.unmerged.contains(&sub.id()) { Err(Stop::Endless) } else { Ok(false) };
        }
        let (mut seen, mut waiting) = (HashSet::new(), vec![sub]);
        while let Some(merged) = waiting.pop() {
            if self.open.contains(&merged.id()) {
                return Ok(true);
            }
            self.spend(sub, 1)?;
            waiting
                .extend(merged.all("allOf").map(Sub::resolved).filter(|it| seen.insert(it.id())));
        }
        Ok(false)
    }
}

pub(super) fn has_branches(sub: Sub<'_>) -> bool {
    sub.one("anyOf").or(sub.one("oneOf")).is_some()
}
