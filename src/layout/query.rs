//! How a layout differs when its tables are for querying: what the schema describes is not loose
//! for being optional, nullable or of several types.

use super::builder::{Builder, Built};
use super::label::Label;
use super::{LOOSE, Purpose, Slot};
use crate::json::Type;
use crate::schema::{Sub, Types};

impl Builder {
    /// Whether the `type` of `sub` lists several, and no branch has a say.
    pub(super) fn is_listed(&self, sub: Sub<'_>) -> bool {
        self.purpose == Purpose::Queries
            && sub.types().count() > 1
            && !sub.is_ref()
            && sub.node.get("type").is_some()
            && !sub.has_branches()
    }

    /// The types of the column that a property gets, if the sheets would give it none.
    pub(super) fn nullable_column(&self, property: Sub<'_>, is_required: bool) -> Option<Types> {
        if self.purpose != Purpose::Queries {
            return None;
        }
        let types = property.types() & types_of_constants(property.resolved());
        let scalars = types & Types::SCALARS;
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
        let types = sub.types();
        let mut object = LOOSE;
        if types.has(Type::Object) {
            let slot = self.descend(sub, label, |this| this.object(sub, label, false))?;
            object = self.add(slot);
        }
        let mut array = LOOSE;
        if types.has(Type::Array) {
            let slot = self.descend(sub, label, |this| {
                if is_property && !sub.has_item_list() {
                    this.elements(sub, label).map(Slot::Elements)
                } else {
                    this.array(sub, label, false)
                }
            })?;
            array = self.add(slot);
        }
        let scalars = types & Types::SCALARS;
        let mut scalar = LOOSE;
        if is_property {
            scalar = self.add(Slot::Nothing);
        } else if scalars != Types::NONE && (scalars == types || scalars != Types::of(Type::Null)) {
            let slot = self.value(sub, label, scalars)?;
            scalar = self.add(slot);
        }
        Ok(Slot::ByType([object, array, scalar]))
    }
}

/// The types that the `const` or the `enum` of `sub` leaves.
fn types_of_constants(sub: Sub<'_>) -> Types {
    if let Some(only) = sub.keyword("const") {
        return Types::of(only.of_type());
    }
    let Some(list) = sub.keyword("enum") else { return Types::ALL };
    list.children().fold(Types::NONE, |types, allowed| types | Types::of(allowed.of_type()))
}
