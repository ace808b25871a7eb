//! What has been seen at one place in the values.
//!
//! Shapes are gathered on many threads and merged, and the result must not depend on the order. So
//! each rule that pools names while values stream by asks only for what more values cannot undo.

use foldhash::HashMap;

use super::names::{is_data, is_numbered};
use crate::json::{Name, Node, Type};
use crate::schema::Types;

/// Anything deeper is left open, and so is loose.
pub(super) const DEPTH: usize = 32;
/// With more names of one sort than one of these, they are pooled: names of anything, names of
/// objects or arrays, and names that are plainly data.
const NAMES: usize = 4096;
const CONTAINERS: usize = 512;
const DATA: usize = 256;

/// Which members share one shape, whatever their names.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Pooled {
    #[default]
    None,
    /// Those whose names are plainly data.
    Data,
    /// Also those with a digit in their names.
    Numbered,
    /// Also those that some object lacks.
    Optional,
    All,
}

impl Pooled {
    /// The first of these that takes a member of this name.
    fn of(name: &str) -> Self {
        if !is_numbered(name) {
            Self::Optional
        } else if is_data(name) {
            Self::Data
        } else {
            Self::Numbered
        }
    }

    /// What these names call for, each with whether it names a container. A sort of name is judged by
    /// its own count alone, which pooling the sorts before it does not change.
    fn called_for<'a>(names: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut all = [0; Self::All as usize];
        let mut containers = all;
        for (name, is_container) in names {
            let sort = Self::of(name) as usize;
            all[sort] += 1;
            containers[sort] += usize::from(is_container);
        }
        let is_over = |&sort: &Self| {
            let most = if sort == Self::Data { DATA } else { NAMES };
            all[sort as usize] > most || containers[sort as usize] > CONTAINERS
        };
        [Self::Optional, Self::Numbered, Self::Data].into_iter().find(is_over).unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Shape {
    pub(super) count: u64,
    pub(super) types: Types,
    pub(super) elements: Option<Box<Shape>>,
    pub(super) object: Option<Box<Object>>,
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) count: u64,
    /// In the order first seen.
    pub(super) members: Vec<(Name, Shape)>,
    positions: HashMap<Box<str>, usize>,
    pub(super) pooled: Pooled,
    /// Whether some of its names have been found to be data.
    pub(super) is_map: bool,
    /// The pooled members, and those whose names a schema may not list.
    pub(super) rest: Shape,
}

impl Shape {
    pub(crate) fn add(&mut self, value: Node<'_>) {
        self.add_at(value, 0);
    }

    #[inline]
    fn add_at(&mut self, node: Node<'_>, depth: usize) {
        self.count += 1;
        self.types = self.types | Types::of(node.of_type());
        match node.of_type() {
            _ if depth == DEPTH => {}
            Type::Object => self.object.get_or_insert_default().add(node, depth + 1),
            Type::Array => {
                for element in node.children() {
                    self.elements.get_or_insert_default().add_at(element, depth + 1);
                }
            }
            _ => {}
        }
    }

    /// Adds all that `later` has seen.
    pub(crate) fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.types = self.types | later.types;
        if let Some(elements) = later.elements {
            self.elements.get_or_insert_default().merge(*elements);
        }
        if let Some(object) = later.object {
            self.object.get_or_insert_default().merge(*object);
        }
    }

    pub(super) fn has_container(&self) -> bool {
        self.types.has(Type::Object) || self.types.has(Type::Array)
    }
}

impl Object {
    fn position(&mut self, name: &str) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.positions.insert(name.into(), self.members.len());
            self.members.push((Name::new(name), Shape::default()));
            self.members.len() - 1
        })
    }

    fn add(&mut self, object: Node<'_>, depth: usize) {
        if object.len() > DATA {
            // All the names of one object are present, so too many of them are all pooled.
            let pooled = Pooled::called_for(
                object
                    .children()
                    .filter(|member| !member.has_awkward_name())
                    .map(|member| (member.name().as_str(), member.is_container())),
            );
            self.pool(if pooled == Pooled::Optional { Pooled::All } else { pooled });
        }
        self.count += 1;
        // Members mostly come in the order of the last object's.
        let mut next = 0;
        let before = self.members.len();
        for member in object.children() {
            if !self.members.get(next).is_some_and(|(name, _)| member.is_named(name))
                || member.has_awkward_name()
            {
                let name = member.name().as_str();
                let is_pooled = || {
                    self.pooled != Pooled::None
                        && Pooled::of(name) <= self.pooled
                        && !self.positions.contains_key(name)
                };
                if member.has_awkward_name() || is_pooled() {
                    self.rest.add_at(member, depth);
                    continue;
                }
                next = self.position(name);
            }
            self.members[next].1.add_at(member, depth);
            next += 1;
        }
        if self.members.len() / DATA > before / DATA {
            self.tidy();
        }
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.rest.merge(later.rest);
        for (name, shape) in later.members {
            let at = self.position(name.as_str());
            self.members[at].1.merge(shape);
        }
        self.pool(later.pooled);
        self.tidy();
    }

    fn tidy(&mut self) {
        if self.members.len() > DATA {
            self.pool(Pooled::called_for(
                self.members.iter().map(|(name, shape)| (name.as_str(), shape.has_container())),
            ));
        }
    }

    /// Pools at least these members.
    pub(super) fn pool(&mut self, pooled: Pooled) {
        self.pooled = if pooled > self.pooled { pooled } else { self.pooled };
        let pooled = self.pooled;
        let count = self.count;
        if pooled != Pooled::None {
            self.pool_where(|name, shape| match Pooled::of(name) {
                Pooled::Optional => {
                    pooled == Pooled::All || (pooled == Pooled::Optional && shape.count < count)
                }
                sort => sort <= pooled,
            });
        }
    }

    pub(super) fn pool_where(&mut self, mut is_pooled: impl FnMut(&str, &Shape) -> bool) {
        let before = self.members.len();
        for (_, shape) in
            self.members.extract_if(.., |(name, shape)| is_pooled(name.as_str(), shape))
        {
            self.rest.merge(shape);
        }
        if self.members.len() < before {
            self.positions =
                self.members.iter().map(|(name, _)| name.as_str().into()).zip(0..).collect();
        }
    }
}
