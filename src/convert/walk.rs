//! One valid value, walked through the plan into a [`Sink`].
//!
//! An object's record comes before anything nested in it, and needs all its columns. So an object
//! is walked in two passes: the first fills the cells and lists the remaining [`Step`]s in order,
//! and the second takes them.

use crate::json::{Node, Tape, Type};
use crate::layout::{Choice, Frame, FrameId, LOOSE, Part, Plan, Slot, SlotId, Target};
use crate::schema::Rules;

/// The cell of a column whose member is written elsewhere.
pub(crate) const EMPTY: u32 = u32::MAX;

/// What a record stands for.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// An instance, and the number of the nearest one around it that has a record.
    Instance { node: Node<'a>, parent: Option<u32> },
    /// A branch that collects `object`, which has or is absorbed by the record numbered `owner`.
    Branch { object: Node<'a>, owner: u32 },
}

/// Takes what a walk finds, in the order of the walk.
pub(crate) trait Sink {
    /// The calls that follow belong to the value at `position`.
    fn begin(&mut self, position: u64);
    /// A record of the sheet at `place`. A cell is the number of an instance, or [`EMPTY`].
    fn record(&mut self, place: usize, subject: Subject<'_>, cells: &[u32]);
    /// A record of `_instances`.
    fn loose(&mut self, node: Node<'_>, parent: Option<u32>);
    /// A string that a field cannot hold as it is, in the record numbered `owner`.
    fn awkward_text(&mut self, string: Node<'_>, owner: u32);
    /// A member whose name a field cannot hold as it is.
    fn awkward_name(&mut self, member: Node<'_>);
    /// An empty array that gets no record, inside the record numbered `owner`.
    fn empty_array(&mut self, array: Node<'_>, owner: u32);
}

#[derive(Clone, Copy)]
enum Step {
    Place {
        slot: SlotId,
        node: u32,
    },
    Text(u32),
    Name(u32),
    /// `handed` is the range of [`Scratch::handed`] in which its members are.
    Branch {
        place: usize,
        frame: FrameId,
        object: u32,
        handed: (usize, usize),
    },
}

/// A merged frame, or a branch if it has a place.
#[derive(Clone, Copy)]
struct Collector {
    place: Option<usize>,
    frame: FrameId,
}

/// The stacks of a walk, kept from value to value so that walking allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    cells: Vec<u32>,
    steps: Vec<Step>,
    collectors: Vec<Collector>,
    /// Members being handed on: the index of the collector, the member and its target there.
    handing: Vec<(usize, u32, Target)>,
    /// The same, grouped by collector, until the record that they belong to is finished.
    handed: Vec<(usize, u32, Target)>,
    name: Tape,
}

pub(crate) struct Walk<'a, S> {
    pub(crate) plan: &'a Plan,
    pub(crate) tape: &'a Tape,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) sink: &'a mut S,
}

impl<'a, S: Sink> Walk<'a, S> {
    /// Writes `node` in full. `parent` is the nearest instance around it that has a record.
    pub(crate) fn place(&mut self, slot: SlotId, node: Node<'a>, parent: Option<u32>) {
        let subject = Subject::Instance { node, parent };
        match &self.plan.slots[self.unsplit(slot, node)] {
            Slot::Loose | Slot::Split(_) => self.loose(node, parent),
            Slot::Nothing => {}
            &Slot::ByType([object, array, scalar]) => match node.of_type() {
                Type::Object => self.place(object, node, parent),
                Type::Array => self.place(array, node, parent),
                _ => self.place(scalar, node, parent),
            },
            &Slot::AfterPrefix { len, items, slot } => {
                let items = self.plan.schema.sub(items);
                let fits = node.position().is_some_and(|position| position as usize >= len)
                    || items.accepts_by(Rules::Draft7, node)
                    || items.accepts(node);
                self.place(if fits { slot } else { LOOSE }, node, parent);
            }
            &Slot::Value { place } => {
                self.sink.record(place, subject, &[node.index()]);
                if node.has_awkward_text() {
                    self.sink.awkward_text(node, node.index());
                }
            }
            &Slot::Object { place, frame } => {
                let steps = self.open_record(place);
                self.members(&self.plan.frames[frame], node);
                self.close_record(place, subject, node.index(), steps);
            }
            Slot::Array { place, listed, rest } => {
                self.sink.record(*place, subject, &[]);
                for (position, element) in node.children().enumerate() {
                    let slot = listed.get(position).or(rest.as_ref()).unwrap_or(&LOOSE);
                    self.place(*slot, element, Some(node.index()));
                }
            }
            &Slot::Elements(slot) => {
                if node.len() == 0 {
                    self.sink.empty_array(node, parent.unwrap_or_default());
                }
                node.children().for_each(|element| self.place(slot, element, parent));
            }
        }
    }

    #[inline(always)]
    fn unsplit(&self, mut slot: SlotId, node: Node<'_>) -> SlotId {
        while let Slot::Split(choices) = &self.plan.slots[slot] {
            slot = LOOSE;
            Choice::each_valid(choices, &self.plan.schema, node, |choice| {
                slot = choice.slot;
                false
            });
        }
        slot
    }

    fn loose(&mut self, top: Node<'a>, parent: Option<u32>) {
        for node in top.with_nested() {
            if node.index() == top.index() {
                self.sink.loose(node, parent);
            } else {
                if node.has_awkward_name() {
                    self.sink.awkward_name(node);
                }
                self.sink.loose(node, node.parent().map(Node::index));
            }
            if node.has_awkward_text() {
                self.sink.awkward_text(node, node.index());
            }
        }
    }

    /// Returns how much of the stacks belongs to the records around this one.
    #[inline]
    fn open_record(&mut self, place: usize) -> (usize, usize) {
        self.scratch.cells.clear();
        self.scratch.cells.resize(self.plan.tables[place].columns.len(), EMPTY);
        (self.scratch.steps.len(), self.scratch.handed.len())
    }

    #[inline]
    fn close_record(
        &mut self,
        place: usize,
        subject: Subject<'_>,
        owner: u32,
        outer: (usize, usize),
    ) {
        self.sink.record(place, subject, &self.scratch.cells);
        for at in outer.0..self.scratch.steps.len() {
            match self.scratch.steps[at] {
                Step::Place { slot, node } => self.place(slot, self.tape.node(node), Some(owner)),
                Step::Text(string) => self.sink.awkward_text(self.tape.node(string), owner),
                Step::Name(member) => self.sink.awkward_name(self.tape.node(member)),
                Step::Branch { place, frame, object, handed } => {
                    self.branch(place, frame, self.tape.node(object), handed, owner);
                }
            }
        }
        self.scratch.steps.truncate(outer.0);
        self.scratch.handed.truncate(outer.1);
    }

    fn branch(
        &mut self,
        place: usize,
        frame: FrameId,
        object: Node<'a>,
        handed: (usize, usize),
        owner: u32,
    ) {
        let outer = self.open_record(place);
        self.handed_members(frame, object, handed);
        self.close_record(place, Subject::Branch { object, owner }, owner, outer);
    }

    /// Hands out all the members of `object`.
    fn members(&mut self, frame: &'a Frame, object: Node<'a>) {
        if frame.parts.is_empty() {
            for member in object.children() {
                let target = self.covering(frame, member);
                self.put(member, target.unwrap_or(Target::Slot(frame.additional)));
            }
        } else {
            self.share(frame, object, true);
        }
    }

    /// A merged frame or branch covers every member handed to it, so its own parts get none.
    fn handed_members(&mut self, frame: FrameId, object: Node<'a>, handed: (usize, usize)) {
        for at in handed.0..handed.1 {
            let (_, member, target) = self.scratch.handed[at];
            self.put(self.tape.node(member), target);
        }
        let frame = &self.plan.frames[frame];
        if !frame.parts.is_empty() {
            self.share(frame, object, false);
        }
    }

    /// Finds what collects `object` and gives each its turn, after the frame's own members if it
    /// is `with_members`.
    fn share(&mut self, frame: &'a Frame, object: Node<'a>, with_members: bool) {
        let first = self.scratch.collectors.len();
        self.collect(frame, object);
        let collectors = first..self.scratch.collectors.len();
        let outer = self.scratch.handing.len();
        for member in object.children().take_while(|_| with_members) {
            if let Some(target) = self.covering(frame, member) {
                self.put(member, target);
            } else if let Some(handed) = collectors.clone().find_map(|at| {
                let frame = &self.plan.frames[self.scratch.collectors[at].frame];
                Some((at, member.index(), self.covering(frame, member)?))
            }) {
                self.scratch.handing.push(handed);
            } else {
                self.put(member, Target::Slot(frame.additional));
            }
        }
        let mut next = self.scratch.handed.len();
        self.scratch.handed.extend(self.scratch.handing.drain(outer..));
        self.scratch.handed[next..]
            .sort_unstable_by_key(|&(collector, member, _)| (collector, member));
        let end = self.scratch.handed.len();
        for at in collectors {
            let count = self.scratch.handed[next..end]
                .iter()
                .take_while(|&&(collector, ..)| collector == at)
                .count();
            let handed = (next, next + count);
            next += count;
            match self.scratch.collectors[at] {
                Collector { place: None, frame } => self.handed_members(frame, object, handed),
                Collector { place: Some(place), frame } => {
                    self.scratch.steps.push(Step::Branch {
                        place,
                        frame,
                        object: object.index(),
                        handed,
                    });
                }
            }
        }
        self.scratch.collectors.truncate(first);
    }

    fn collect(&mut self, frame: &Frame, object: Node<'_>) {
        let schema = &self.plan.schema;
        for part in &frame.parts {
            match part {
                &Part::Merged(frame) => {
                    self.scratch.collectors.push(Collector { place: None, frame })
                }
                Part::Dependency(name, slot) => {
                    if object.member(name).is_some() {
                        self.collect_branch(*slot, object);
                    }
                }
                Part::Condition(condition) => {
                    for &slot in condition.taken_by(schema, object) {
                        self.collect_branch(slot, object);
                    }
                }
                Part::Branches { choices, exclusive } => {
                    Choice::each_valid(choices, schema, object, |choice| {
                        self.collect_branch(choice.slot, object);
                        !exclusive
                    });
                }
            }
        }
    }

    fn collect_branch(&mut self, slot: SlotId, object: Node<'_>) {
        if let Slot::Object { place, frame } = self.plan.slots[self.unsplit(slot, object)] {
            self.scratch.collectors.push(Collector { place: Some(place), frame });
        }
    }

    #[inline(always)]
    fn covering(&mut self, frame: &Frame, member: Node<'_>) -> Option<Target> {
        match frame.properties.get(member) {
            Some(&target) => Some(target),
            None if frame.patterns.is_empty() => None,
            None => self.matching(frame, member).map(Target::Slot),
        }
    }

    fn matching(&mut self, frame: &Frame, member: Node<'_>) -> Option<SlotId> {
        let (name, scratch) = (member.name().as_str(), &mut self.scratch.name);
        let mut patterns = frame.patterns.iter();
        patterns
            .find(|(entry, _)| self.plan.schema.sub(*entry).matches(name, scratch))
            .map(|&(_, slot)| slot)
    }

    #[inline(always)]
    fn put(&mut self, member: Node<'a>, target: Target) {
        if member.has_awkward_name() {
            self.scratch.steps.push(Step::Name(member.index()));
        }
        match target {
            Target::Either(_, slot) if member.is_container() => {
                self.scratch.steps.push(Step::Place { slot, node: member.index() })
            }
            Target::Column(column) | Target::Either(column, _) => {
                self.scratch.cells[column] = member.index();
                if member.has_awkward_text() {
                    self.scratch.steps.push(Step::Text(member.index()));
                }
            }
            Target::Absorbed(frame) => self.members(&self.plan.frames[frame], member),
            Target::Slot(slot) => {
                self.scratch.steps.push(Step::Place { slot, node: member.index() })
            }
        }
    }
}
