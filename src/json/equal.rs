//! Equality as JSON Schema means it: numbers by their value, objects in any order.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Decimal, Node, Type};

pub(crate) fn equal(a: Node<'_>, b: Node<'_>) -> bool {
    a.of_type() == b.of_type()
        && a.len() == b.len()
        && match a.of_type() {
            Type::Object => a.children().all(|member| {
                b.get(member.name().as_str()).is_some_and(|other| equal(member, other))
            }),
            Type::Array => a.children().zip(b.children()).all(|(a, b)| equal(a, b)),
            Type::Number => {
                Decimal::new(a.text().as_bytes()).compare(Decimal::new(b.text().as_bytes())).is_eq()
            }
            _ => a.text() == b.text(),
        }
}

/// A hash on which instances that are [`equal`] agree.
pub(crate) fn fingerprint(node: Node<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write_u8(node.of_type() as u8);
    match node.of_type() {
        Type::Object => {
            let members = node.children().map(|member| {
                let mut hasher = DefaultHasher::new();
                (member.name().as_bytes(), fingerprint(member)).hash(&mut hasher);
                hasher.finish()
            });
            hasher.write_u64(members.fold(0, u64::wrapping_add));
        }
        Type::Array => node.children().for_each(|element| hasher.write_u64(fingerprint(element))),
        Type::Number => Decimal::new(node.text().as_bytes()).hash(&mut hasher),
        _ => hasher.write(node.text().as_bytes()),
    }
    hasher.finish()
}

/// Whether no two elements of `array` are [`equal`].
pub(crate) fn all_distinct(array: Node<'_>) -> bool {
    fn pairwise<'a>(mut nodes: impl Iterator<Item = Node<'a>> + Clone) -> bool {
        while let Some(node) = nodes.next() {
            if nodes.clone().any(|other| equal(node, other)) {
                return false;
            }
        }
        true
    }
    if array.len() <= 12 {
        return pairwise(array.children());
    }
    let mut prints: Vec<_> = array.children().map(|node| (fingerprint(node), node)).collect();
    prints.sort_unstable_by_key(|(print, _)| *print);
    prints.chunk_by(|a, b| a.0 == b.0).all(|alike| pairwise(alike.iter().map(|(_, node)| *node)))
}
