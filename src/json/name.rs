//! Member names made ready for lookup: the parser hashes each name once, and a [`Name`] or a
//! [`NameMap`] compares hashes before it compares text.

use super::Node;

fn word(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |chunk| u64::from_le_bytes(*chunk))
}

fn half_word(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |chunk| u32::from_le_bytes(*chunk).into())
}

#[inline(always)]
pub(super) fn hash(name: &[u8]) -> u16 {
    const MIX: u64 = 0x9E37_79B9_7F4A_7C15;
    let len = name.len();
    let folded = match len {
        0 => 0,
        1..4 => u64::from(name[0]) | u64::from(name[len / 2]) << 8 | u64::from(name[len - 1]) << 16,
        4..8 => half_word(name, 0) | half_word(name, len - 4) << 32,
        _ => name.as_chunks().0.iter().fold(word(name, len - 8), |folded, chunk| {
            folded.wrapping_mul(MIX).rotate_left(23) ^ u64::from_le_bytes(*chunk)
        }),
    };
    (folded.wrapping_add(len as u64).wrapping_mul(MIX) >> 48) as u16
}

/// Byte equality that spares short names a call to `memcmp`.
#[inline(always)]
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    let len = a.len();
    len == b.len()
        && match len {
            0 => true,
            1..4 => a[0] == b[0] && a[len / 2] == b[len / 2] && a[len - 1] == b[len - 1],
            4..8 => {
                half_word(a, 0) == half_word(b, 0) && half_word(a, len - 4) == half_word(b, len - 4)
            }
            8..=16 => word(a, 0) == word(b, 0) && word(a, len - 8) == word(b, len - 8),
            _ => a == b,
        }
}

/// A name that is looked for in many objects.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(super) text: Box<str>,
    pub(super) hash: u16,
}

impl Name {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.into(), hash: hash(text.as_bytes()) }
    }
}

/// A fixed table from names to `T`, asked with the members of an object.
#[derive(Debug)]
pub(crate) struct NameMap<T> {
    /// Sorted by bucket.
    entries: Vec<(Name, T)>,
    /// Where each bucket starts in `entries`, and one more for the end.
    starts: Vec<u32>,
    mask: usize,
}

impl<T> NameMap<T> {
    pub(crate) fn new(mut entries: Vec<(Name, T)>) -> Self {
        let mask = (entries.len() * 4).next_power_of_two().min(1 << 16) - 1;
        let bucket = |name: &Name| usize::from(name.hash) & mask;
        entries.sort_by_key(|(name, _)| bucket(name));
        let start = |wanted| entries.partition_point(|(name, _)| bucket(name) < wanted) as u32;
        let starts = (0..=mask + 1).map(start).collect();
        Self { entries, starts, mask }
    }

    /// What is held under the name of `member`.
    #[inline(always)]
    pub(crate) fn get(&self, member: Node<'_>) -> Option<&T> {
        let bucket = usize::from(member.name_hash()) & self.mask;
        let held = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        held.iter().find(|(name, _)| member.is_named(name)).map(|(_, value)| value)
    }
}
