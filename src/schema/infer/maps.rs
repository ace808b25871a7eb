//! Telling a map, whose names are data, from an object whose names are fields.
//!
//! The entries of a map are pooled into one shape, and so get one table. This is decided once all
//! the values have been seen. Every threshold is set so that an ordinary wide record stays below it.

use super::names::{is_data, is_numbered};
use super::shape::{Object, Pooled, Shape};
use crate::json::Type;
use crate::schema::Types;

/// A few names such as `address2` or `2024` may be fields, but not a dozen of them.
const MANY_IDS: usize = 12;
/// Fewer numbered names suffice for containers, each of which would otherwise get a sheet.
const MANY_NUMBERED_CONTAINERS: usize = 20;
/// Numbered objects that are alike are entries from this many on, if they are often absent.
const FEW_NUMBERED_ALIKE: usize = 3;
/// From this many on they are entries even if always present, provided there is nothing else.
const SEVERAL_NUMBERED_ALIKE: usize = 5;
/// A single object cannot show that its names vary, so it takes this many numbered ones.
const NUMBERED_IN_ONE_OBJECT: usize = 50;
/// Whatever their names, this many objects that are alike are entries.
const MANY_ALIKE: usize = 16;
/// So are this many containers of any shape.
const MANY_CONTAINERS: usize = 100;
/// A numbered name in no more than this share of the objects is an id: one share for objects that
/// are alike, and a smaller one where only the type is the same.
const PRESENCE_OF_ALIKE: f64 = 0.5;
const PRESENCE_OF_IDS: f64 = 0.34;
/// Names of any kind are data if there are at least this many, in less than this share of the objects.
const SPARSE: [(usize, f64); 2] = [(200, 0.1), (100, 0.04)];
/// In such an object, a name is rare if it occurs in fewer than one of this many.
const RARE: u64 = 10;
/// An object is nearly all entries if at most one of this many names is left.
const NEARLY_ALL: usize = 5;

impl Shape {
    /// Finds the maps at this place and below it.
    pub(super) fn settle(&mut self, is_root: bool) {
        if let Some(elements) = &mut self.elements {
            elements.settle(false);
        }
        if let Some(object) = &mut self.object {
            object.settle(is_root);
            for (_, member) in &mut object.members {
                member.settle(false);
            }
            object.rest.settle(false);
        }
    }
}

/// Some of the members of the objects at one place.
struct Members<'a> {
    shapes: Vec<&'a Shape>,
    /// How many objects there are at that place.
    objects: u64,
}

impl Members<'_> {
    fn len(&self) -> usize {
        self.shapes.len()
    }

    /// In what share of the objects one of these names occurs, on average.
    fn presence(&self) -> f64 {
        let occurrences: u64 = self.shapes.iter().map(|shape| shape.count).sum();
        occurrences as f64 / (self.len() as u64 * self.objects).max(1) as f64
    }

    /// Their one type, null aside.
    fn one_type(&self) -> Option<Type> {
        let types = self.shapes.iter().fold(Types::NONE, |types, shape| types | shape.types);
        types.without(Type::Null).only()
    }

    /// Whether they are objects that mostly have the same names, as the entries of a map do.
    fn are_alike(&self) -> bool {
        let objects: Vec<_> =
            self.shapes.iter().filter_map(|shape| shape.object.as_ref()).collect();
        let names =
            objects.iter().flat_map(|object| &object.members).map(|(name, _)| name.as_str());
        let distinct = names.clone().collect::<foldhash::HashSet<_>>().len();
        self.one_type() == Some(Type::Object) && distinct * objects.len() <= 2 * names.count()
    }

    /// Whether nine in ten of them would get a sheet of their own.
    fn are_containers(&self) -> bool {
        self.shapes.iter().filter(|shape| shape.has_container()).count() * 10 >= self.len() * 9
    }
}

impl Object {
    fn members_named(&self, is_wanted: fn(&str) -> bool) -> Members<'_> {
        let wanted = self.members.iter().filter(|(name, _)| is_wanted(name.as_str()));
        Members { shapes: wanted.map(|(_, shape)| shape).collect(), objects: self.count }
    }

    /// Pools the members whose names are data.
    fn settle(&mut self, is_root: bool) {
        self.pool(Pooled::None);
        let objects = self.count;
        let all = self.members_named(|_| true);
        let names = all.len();
        let data = self.members_named(is_data).len();
        let is_sparse =
            SPARSE.iter().any(|&(least, share)| names >= least && all.presence() < share);
        let are_entries = (names >= MANY_ALIKE && all.are_alike())
            || (names >= MANY_CONTAINERS
                && all.are_containers()
                && (!is_root || all.one_type().is_some()));
        let is_entry: Option<fn(&str) -> bool> = if are_entries {
            Some(|_| true)
        } else if self.is_keyed_by_ids(is_root) {
            Some(is_numbered)
        } else if data * 2 > names || data >= MANY_IDS {
            Some(is_data)
        } else if is_sparse {
            Some(|_| false)
        } else {
            None
        };
        if let Some(is_entry) = is_entry {
            self.pool_where(|name, _| is_entry(name));
            if is_sparse {
                self.pool_where(|_, shape| shape.count * RARE < objects);
            } else if self.members.len() * NEARLY_ALL <= names {
                self.pool_where(|_, shape| shape.count * 2 < objects);
            }
        }
        self.is_map = is_entry.is_some() || self.pooled != Pooled::None;
        if self.is_map {
            self.pool_common_entries(is_root, is_sparse || self.pooled >= Pooled::Optional);
        }
    }

    /// Whether most of the names have a digit, and those look like ids rather than fields.
    fn is_keyed_by_ids(&self, is_root: bool) -> bool {
        let numbered = self.members_named(is_numbered);
        let count = numbered.len();
        if count * 2 <= self.members.len() {
            false
        } else if count >= MANY_NUMBERED_CONTAINERS && numbered.are_containers() {
            true
        } else if count >= FEW_NUMBERED_ALIKE && numbered.are_alike() {
            numbered.presence() <= PRESENCE_OF_ALIKE
                || (count >= SEVERAL_NUMBERED_ALIKE && count == self.members.len())
        } else if count >= NUMBERED_IN_ONE_OBJECT && self.count == 1 && !is_root {
            numbered.one_type().is_some()
        } else {
            count >= MANY_IDS
                && numbered.presence() <= PRESENCE_OF_IDS
                && numbered.one_type().is_some()
        }
    }

    /// Pools the members that are left in a map and hold what its entries hold. Being common does not
    /// make an entry a field, and a count over the map's table would miss just the commonest ones.
    ///
    /// `has_plain_names` says whether some entries have names that a field could have too.
    fn pool_common_entries(&mut self, is_root: bool, has_plain_names: bool) {
        let objects = self.count;
        let entries = self.rest.types.without(Type::Null);
        let is_like_entries = |shape: &Shape| {
            let types = shape.types.without(Type::Null);
            types == Types::NONE || types & entries != Types::NONE
        };
        // The values themselves are far more often records with many rare fields than they are maps.
        let is_record = is_root
            && (entries.count() > 1
                || !self.members.iter().all(|(_, shape)| is_like_entries(shape)));
        if is_record {
            return;
        }
        // What is always there is a field in a record, and also beside ids or dates, as `total` is.
        let keeps_constant = is_root || !has_plain_names;
        self.pool_where(|_, shape| {
            is_like_entries(shape) && !(keeps_constant && shape.count == objects)
        });
    }
}
