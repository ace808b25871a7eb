//! The state of a layout that is being built, and the limits that it must keep.
//!
//! The rules call each other as deeply as a schema nests, so they are all methods of [`Builder`]:
//! `rules` has those for places, `frame` those for objects and `query` those for an export.

use std::collections::{HashMap, HashSet};

use super::label::Label;
use super::{Choice, Frame, LOOSE, Purpose, Slot, SlotId, Table};
use crate::schema::{Sub, SubId};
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
    /// Whether an element that `prefixItems` describes may have to be loose.
    pub(super) has_prefix_items: bool,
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

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) draft: Draft,
    pub(super) purpose: Purpose,
    /// Whether a frame is cut short where it would merge one around it.
    cautious: bool,
    pub(super) kinds: HashMap<SubId, SlotId>,
    /// Kinds that have a slot and no layout yet. A queue keeps the recursion shallow.
    pub(super) waiting: Vec<SubId>,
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
    pub(super) fn new(purpose: Purpose, cautious: bool) -> Self {
        Self { purpose, cautious, ..Self::default() }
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

    /// The slot that all references to `kind` share. Its layout follows later.
    pub(super) fn kind(&mut self, kind: Sub<'_>) -> SlotId {
        self.given += 1;
        self.draft.root_is_kind |= kind.id() == SubId::ROOT;
        *self.kinds.entry(kind.id()).or_insert_with(|| {
            self.waiting.push(kind.id());
            self.draft.slots.push(Slot::Loose);
            self.draft.slots.len() - 1
        })
    }

    pub(super) fn choice(&mut self, branch: Sub<'_>, slot: SlotId) -> Built<Choice> {
        let choice = Choice::new(branch, slot);
        self.spend(branch, 1 + choice.size() / 4)?;
        Ok(choice)
    }

    /// Adds a sheet, and returns its index in the draft.
    pub(super) fn table(
        &mut self,
        sub: Sub<'_>,
        table: Table,
        refers: Vec<SlotId>,
    ) -> Built<usize> {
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
        let mut seen = HashSet::new();
        let mut waiting = vec![sub];
        while let Some(merged) = waiting.pop() {
            if self.open.contains(&merged.id()) {
                return Ok(true);
            }
            self.spend(sub, 1)?;
            waiting.extend(
                merged.all("allOf").map(Sub::resolved).filter(|member| seen.insert(member.id())),
            );
        }
        Ok(false)
    }
}
