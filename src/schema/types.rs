//! Sets of JSON types.

use std::ops::{BitAnd, BitOr};

use crate::json::{Node, Type};

/// The types that a schema allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(0b11_1111);

    pub(crate) const SCALARS: Self = Self(0b11_1100);

    pub(crate) fn of(one: Type) -> Self {
        Self(1 << one as u8)
    }

    /// What the value of a `type` keyword names.
    pub(super) fn named(keyword: Node<'_>) -> Self {
        let names = keyword.with_nested().filter_map(Node::as_str);
        let types = names.map(|name| Type::named(name).unwrap_or(Type::Number));
        types.map(Self::of).fold(Self::NONE, Self::bitor)
    }

    #[inline]
    pub(crate) fn has(self, one: Type) -> bool {
        self & Self::of(one) != Self::NONE
    }

    pub(crate) fn without(self, one: Type) -> Self {
        Self(self.0 & !Self::of(one).0)
    }

    pub(crate) fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The type, if there is exactly one.
    pub(crate) fn only(self) -> Option<Type> {
        Type::ALL.into_iter().find(|&one| self == Self::of(one))
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
