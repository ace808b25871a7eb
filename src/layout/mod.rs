//! A schema compiled to sheets, columns and a placement plan.
//!
//! A [`Plan`] lists the sheets as [`Table`]s and holds a graph of [`Slot`]s: one for each place in
//! a value, saying what becomes of the instance there. An object's slot has a [`Frame`], which
//! hands out its members. `rules` makes the graph and `order` numbers the sheets.

mod builder;
mod choice;
mod frame;
mod label;
mod order;
mod query;
mod relations;
mod rules;

use crate::json::{Name, NameMap, Type};
use crate::schema::{Schema, SubId, Types};
use crate::{Error, mtsv};
pub(crate) use choice::{Choice, Condition};
pub(crate) use relations::Relations;

/// An index into [`Plan::slots`].
pub(crate) type SlotId = usize;
/// An index into [`Plan::frames`].
pub(crate) type FrameId = usize;

/// The slot of every loose place.
pub(crate) const LOOSE: SlotId = 0;

/// What a layout is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Sheets,
    /// The tables of an export; `query` has what differs.
    Queries,
}

/// What becomes of the instance at one place in a value.
#[derive(Debug)]
pub(crate) enum Slot {
    Loose,
    /// A scalar with a record of its own.
    Value {
        place: usize,
    },
    Object {
        place: usize,
        frame: FrameId,
    },
    /// `listed` takes the first elements by position, and `rest` the others.
    Array {
        place: usize,
        listed: Vec<SlotId>,
        rest: Option<SlotId>,
    },
    /// An array without a record, whose elements all go to one slot.
    Elements(SlotId),
    /// An element of an array with both `prefixItems` and `items`. It goes to `slot`, the one of
    /// `items`, unless it is among the first `len` and fails `items`. It is then loose.
    AfterPrefix {
        len: usize,
        items: SubId,
        slot: SlotId,
    },
    /// The instance goes to the first branch that it is valid against.
    Split(Vec<Choice>),
    /// The slots of an object, of an array and of a scalar. Only for queries.
    ByType([SlotId; 3]),
    /// A null that gets no record. Only for queries.
    Nothing,
}

/// Where a frame puts a member.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Column(usize),
    Absorbed(FrameId),
    Slot(SlotId),
    /// The column for a scalar, and the slot for anything else. Only for queries.
    Either(usize, SlotId),
}

/// How one schema for objects hands out members.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) properties: NameMap<Target>,
    pub(crate) patterns: Vec<(SubId, SlotId)>,
    pub(crate) additional: SlotId,
    /// What may collect the object, in keyword order.
    pub(crate) parts: Vec<Part>,
}

#[derive(Debug)]
pub(crate) enum Part {
    Merged(FrameId),
    Dependency(Name, SlotId),
    Condition(Condition),
    /// The branches of `anyOf`, or of `oneOf` if `exclusive`. Those without a sheet are loose.
    Branches {
        choices: Vec<Choice>,
        exclusive: bool,
    },
}

/// What the records of a sheet stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    Objects,
    Arrays,
    Values,
    Instances,
    Runs,
}

/// A column that holds data.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub(crate) label: String,
    /// The names that lead from the record's instance to the member, as between a string's quotes.
    pub(crate) path: Vec<String>,
    /// Only for queries may there be several.
    pub(crate) types: Types,
}

impl Column {
    /// The one type that the column of a sheet has.
    pub(crate) fn of_type(&self) -> Type {
        self.types.only().unwrap_or(Type::String)
    }
}

/// The layout of one sheet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) holds: Holds,
    /// Whether records have `_instance`, `_parent` and `_pointer`. The root's may lack them.
    pub(crate) nested: bool,
    pub(crate) columns: Vec<Column>,
    /// The names that lead to each absorbed object.
    pub(crate) absorbed: Vec<Vec<String>>,
    /// The same, for each required property that may be an array.
    pub(crate) lists: Vec<Vec<String>>,
}

impl Table {
    fn new(name: String, holds: Holds) -> Self {
        Self {
            name,
            holds,
            nested: true,
            columns: Vec::new(),
            absorbed: Vec::new(),
            lists: Vec::new(),
        }
    }

    pub(crate) fn header(&self) -> impl Iterator<Item = &str> {
        let fixed: &[&str] = match self.holds {
            Holds::Runs => &["_instance", "_page", "_line", "_position", "_value"],
            Holds::Instances => &["_instance", "_parent", "_pointer", "_type", "_value"],
            _ if self.nested => &["_instance", "_parent", "_pointer"],
            _ => &[],
        };
        let labels = self.columns.iter().map(|column| column.label.as_str());
        ["_input value"].into_iter().chain(fixed.iter().copied()).chain(labels)
    }

    /// The sheet's first two lines.
    pub(crate) fn heading(&self) -> Vec<u8> {
        mtsv::heading(&self.name, self.header())
    }
}

/// A compiled schema.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) schema: Schema,
    pub(crate) root: SlotId,
    pub(crate) slots: Vec<Slot>,
    pub(crate) frames: Vec<Frame>,
    /// By place. After the schema's own come `_instances` and `_runs`, if it gives none.
    pub(crate) tables: Vec<Table>,
    /// How many of the tables the schema gives.
    pub(crate) given: usize,
    pub(crate) instances: usize,
    pub(crate) runs: usize,
}

impl Plan {
    /// Needs [`crate::stack::FOR_SCHEMAS`].
    pub(crate) fn new(schema: Schema, purpose: Purpose) -> Result<Self, Error> {
        let draft = rules::draft(&schema, purpose)?;
        Ok(order::finish(schema, draft))
    }
}
