//! What has been seen at each place of the records.
//!
//! A shape comes out the same in whatever order its values are added and its parts are merged. So
//! each core, or each machine, can find the shape of its own share.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::json::{Name, Node, Type};
use crate::tables::scalars::Scalars;

/// What lies within so many objects and lists is not looked into, and stays JSON.
pub(super) const MAX_LEVELS: usize = 32;
/// With more names than this at one place, the objects there are maps, whatever they look like.
/// That bounds the memory of a shape when the names are ids.
pub(super) const MAX_NAMES: usize = 20_000;
/// The same, for names that hold objects or lists, each of which has a shape of some size.
const MAX_CONTAINER_NAMES: usize = 2000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// How many values there are here, nulls among them.
    pub(super) count: u64,
    /// How many of them are scalars other than null, and of what kinds.
    pub(super) scalar_count: u64,
    pub(super) scalars: Scalars,
    pub(super) object: Option<Box<Object>>,
    /// The shape of the elements, if there are lists here.
    pub(super) elements: Option<Box<Shape>>,
    /// Whether there are objects or lists here that are past [`MAX_LEVELS`].
    pub(super) is_too_deep: bool,
    /// Whether a schema names this place.
    pub(super) is_declared: bool,
}

/// The objects at one place.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Object {
    /// How many there are, and how many of those have a member.
    pub(super) count: u64,
    pub(super) filled: u64,
    pub(super) members: Vec<Member>,
    /// The shape of all the members together, once there have been too many names to keep.
    pub(super) pooled: Option<Shape>,
    /// What a schema says of the members that it does not name.
    pub(super) declared_entries: Option<Shape>,
    /// How many of the members hold objects or lists.
    containers: usize,
    /// Where each name is in `members`. It is filled when it is needed.
    #[serde(skip)]
    positions: HashMap<Box<str>, usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) name: Name,
    /// The columns are in the order of this.
    pub(super) rank: Rank,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Rank {
    /// The position of the member in a schema.
    Declared(usize),
    /// Where in the input it first occurs.
    Seen(u64),
}

impl Shape {
    /// Adds a record. `order` says where it is in the input, as that of an item of a pile does.
    pub(super) fn add_record(&mut self, record: Node<'_>, order: u64) {
        self.add(record, order, MAX_LEVELS);
    }

    /// Adds an `element` of the list that some member `names` lead to in a record. The record itself
    /// has to be added too, with that list empty.
    pub(super) fn add_element(&mut self, names: &[String], element: Node<'_>, order: u64) {
        let Some(levels) = MAX_LEVELS.checked_sub(names.len() + 1) else { return };
        self.add_element_within(names, element, order, levels);
    }

    fn add_element_within(
        &mut self,
        names: &[String],
        element: Node<'_>,
        order: u64,
        levels: usize,
    ) {
        let Some((name, further)) = names.split_first() else {
            return self.elements.get_or_insert_default().add(element, order, levels);
        };
        self.object.get_or_insert_default().change(name, Rank::Seen(order), |member| {
            member.add_element_within(further, element, order, levels);
        });
    }

    /// Adds a value, looking into at most so many `levels` of it.
    #[inline]
    fn add(&mut self, node: Node<'_>, order: u64, levels: usize) {
        self.count += 1;
        if node.is_container() {
            self.add_container(node, order, levels);
        } else if !node.is(Type::Null) {
            self.scalar_count += 1;
            self.scalars.add(node);
        }
    }

    fn add_container(&mut self, node: Node<'_>, order: u64, levels: usize) {
        if levels == 0 {
            self.is_too_deep = true;
        } else if node.is(Type::Object) {
            self.object.get_or_insert_default().add(node, order, levels - 1);
        } else {
            let elements = self.elements.get_or_insert_default();
            for element in node.children() {
                elements.add(element, order, levels - 1);
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.scalar_count += other.scalar_count;
        self.scalars.merge(other.scalars);
        self.is_too_deep |= other.is_too_deep;
        self.is_declared |= other.is_declared;
        if let Some(object) = other.object {
            self.merge_object(object);
        }
        match (&mut self.elements, other.elements) {
            (Some(own), Some(elements)) => own.merge(*elements),
            (own @ None, elements) => *own = elements,
            (Some(_), None) => {}
        }
    }

    pub(super) fn merge_object(&mut self, object: Box<Object>) {
        match &mut self.object {
            Some(own) => own.merge(*object),
            None => self.object = Some(object),
        }
    }

    pub(super) fn has_containers(&self) -> bool {
        self.object.is_some() || self.elements.is_some()
    }
}

impl Object {
    fn add(&mut self, object: Node<'_>, order: u64, levels: usize) {
        self.count += 1;
        self.filled += u64::from(object.len() > 0);
        // Most objects have their members in the order of the one before.
        let mut position = 0;
        for node in object.children() {
            if let Some(pooled) = &mut self.pooled {
                pooled.add(node, order, levels);
                continue;
            }
            let rank = Rank::Seen(order + u64::from(node.index()));
            if !self.members.get(position).is_some_and(|member| node.is_named(&member.name)) {
                position = self.position_of(node.name().as_str(), rank);
            }
            self.change_at(position, rank, |member| member.add(node, order, levels));
            position += 1;
        }
    }

    /// Changes the shape of the member called `name`, which is added if it is new.
    pub(super) fn change(&mut self, name: &str, rank: Rank, change: impl FnOnce(&mut Shape)) {
        if let Some(pooled) = &mut self.pooled {
            return change(pooled);
        }
        let position = self.position_of(name, rank);
        self.change_at(position, rank, change);
    }

    #[inline(always)]
    fn change_at(&mut self, position: usize, rank: Rank, change: impl FnOnce(&mut Shape)) {
        let member = &mut self.members[position];
        member.rank = member.rank.min(rank);
        let had_containers = member.shape.has_containers();
        change(&mut member.shape);
        self.containers += usize::from(member.shape.has_containers() != had_containers);
        if self.members.len() > MAX_NAMES || self.containers > MAX_CONTAINER_NAMES {
            self.pool();
        }
    }

    fn position_of(&mut self, name: &str, rank: Rank) -> usize {
        for (position, member) in self.members.iter().enumerate().skip(self.positions.len()) {
            self.positions.insert(member.name.as_str().into(), position);
        }
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        self.members.push(Member { name: Name::new(name), rank, shape: Shape::default() });
        self.members.len() - 1
    }

    /// Forgets the names, and gives the shape of all the members together.
    #[cold]
    pub(super) fn pool(&mut self) -> &mut Shape {
        (self.containers, self.positions) = (0, HashMap::default());
        let pooled = self.pooled.get_or_insert_default();
        for member in std::mem::take(&mut self.members) {
            pooled.merge(member.shape);
        }
        pooled
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.filled += other.filled;
        if let Some(entries) = other.declared_entries {
            self.declared_entries.get_or_insert_default().merge(entries);
        }
        if let Some(pooled) = other.pooled {
            self.pool().merge(pooled);
        }
        for Member { name, rank, shape } in other.members {
            self.change(name.as_str(), rank, |own| own.merge(shape));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::json::Tape;

    fn shape_of<'a>(records: impl Iterator<Item = (usize, &'a String)>) -> Shape {
        let mut shape = Shape::default();
        for (position, record) in records {
            shape.add_record(Tape::of(record.as_bytes()).unwrap().root(), position as u64 * 100);
        }
        shape
    }

    /// The saved form, with the members of each object in the order of their ranks.
    fn settled(shape: &Shape) -> Value {
        fn sort(value: &mut Value) {
            match value {
                Value::Array(members) => {
                    members.sort_by_key(|member| member["rank"]["Seen"].as_u64());
                    members.iter_mut().for_each(sort);
                }
                Value::Object(fields) => fields.values_mut().for_each(sort),
                _ => {}
            }
        }
        let mut saved = serde_json::to_value(shape).unwrap();
        sort(&mut saved);
        saved
    }

    #[test]
    fn shapes_that_were_saved_merge_into_that_of_all_the_records() {
        // Neither half has enough ids to be pooled by itself.
        let records: Vec<String> = (0..MAX_CONTAINER_NAMES + 10)
            .map(|n| match n % 3 {
                0 => json!({"id": n, "tags": ["a"], "by": {format!("u{n}"): {"n": 1}}}),
                1 => json!({"id": 0.5, "tags": "b", "by": {format!("u{n}"): {"m": [[1]]}}}),
                _ => json!({"extra": null, "by": {format!("u{n}"): []}}),
            })
            .map(|record| record.to_string())
            .collect();
        let saved_half = |parity| {
            let half = records.iter().enumerate().filter(|(n, _)| n % 2 == parity);
            serde_json::to_string(&shape_of(half)).unwrap()
        };
        let mut merged: Shape = serde_json::from_str(&saved_half(1)).unwrap();
        merged.merge(serde_json::from_str(&saved_half(0)).unwrap());

        assert_eq!(settled(&merged), settled(&shape_of(records.iter().enumerate())));
        let members = &merged.object.unwrap().members;
        let by = members.iter().find(|member| member.name.as_str() == "by").unwrap();
        let pooled = by.shape.object.as_ref().unwrap().pooled.as_ref().unwrap();
        assert_eq!(pooled.count, records.len() as u64);
    }
}
