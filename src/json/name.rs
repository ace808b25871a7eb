//! Member names made ready for lookup: the parser hashes each name once, and a [`Name`] or a
//! [`NameMap`] compares hashes before it compares text.

use wide::u8x16;

use super::Node;

/// The first eight bytes of the name that is `text[start..][..len]`, padded with zeros.
#[inline(always)]
fn head(text: &[u8], start: usize, len: usize) -> u64 {
    match text.get(start..start + 8).and_then(<[u8]>::first_chunk) {
        // Masking needs no branch on the length, which would often be mispredicted.
        Some(chunk) => u64::from_le_bytes(*chunk) & MASKS[len.min(8)],
        None => text[start..][..len].iter().rfold(0, |head, &byte| head << 8 | u64::from(byte)),
    }
}

const MASKS: [u64; 9] = {
    let (mut masks, mut len) = ([u64::MAX; 9], 0);
    while len < 8 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// The hash of the name that is `text[start..][..len]`.
#[inline(always)]
pub(super) fn hash(text: &[u8], start: usize, len: usize) -> u16 {
    const MIX: u64 = 0x9E37_79B9_7F4A_7C15;
    let mut folded = head(text, start, len);
    let mut at = 8;
    while at < len {
        folded = folded.wrapping_mul(MIX).rotate_left(23) ^ head(text, start + at, len - at);
        at += 8;
    }
    (folded.wrapping_mul(MIX) >> 48) as u16
}

/// So many bytes of a name are compared at one stroke.
const START_BYTES: usize = 16;

/// A name that is looked for in many objects.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(super) text: Box<str>,
    /// Its first bytes, and then zeros.
    start: [u8; START_BYTES],
    /// One bit for each of those bytes that is a part of the name.
    start_bits: u32,
    pub(super) hash: u16,
}

impl Name {
    pub(crate) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        Self {
            text: text.into(),
            start: std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)),
            start_bits: (1 << bytes.len().min(START_BYTES)) - 1,
            hash: hash(bytes, 0, bytes.len()),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether this is `text[start..][..len]`.
    #[inline(always)]
    pub(super) fn is(&self, text: &[u8], start: usize, len: usize) -> bool {
        if len != self.text.len() {
            return false;
        }
        match text.get(start..start + START_BYTES).and_then(<[u8]>::first_chunk) {
            Some(&chunk) if len <= START_BYTES => {
                let same = u8x16::new(chunk).simd_eq(u8x16::new(self.start)).to_bitmask();
                !same & self.start_bits == 0
            }
            _ => text[start..start + len] == *self.text.as_bytes(),
        }
    }
}

#[cfg(feature = "arrow")]
impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

#[cfg(feature = "arrow")]
impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

/// A fixed table from names to `T`, asked with the members of an object.
#[derive(Debug)]
pub(crate) struct NameMap<T> {
    entries: Vec<Chained<T>>,
    /// The first entry of each bucket. Their number is a power of two.
    buckets: Vec<u32>,
}

#[derive(Debug)]
struct Chained<T> {
    name: Name,
    value: T,
    /// The next entry of the same bucket.
    next: u32,
}

/// It stands for no entry, and lies past the end of them all.
const END: u32 = u32::MAX;

impl<T> NameMap<T> {
    pub(crate) fn new(entries: Vec<(Name, T)>) -> Self {
        let mut buckets = vec![END; (entries.len() * 4).next_power_of_two().min(1 << 16)];
        let mask = buckets.len() - 1;
        let chained = entries.into_iter().map(|(name, value)| Chained { name, value, next: END });
        let mut entries = Vec::from_iter(chained);
        for (index, entry) in entries.iter_mut().enumerate().rev() {
            let first = &mut buckets[usize::from(entry.name.hash) & mask];
            entry.next = std::mem::replace(first, index as u32);
        }
        Self { entries, buckets }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.value)
    }

    /// What is held under `name`.
    pub(crate) fn get_by_text(&self, name: &str) -> Option<&T> {
        self.find(hash(name.as_bytes(), 0, name.len()), |own| own.as_str() == name)
    }

    /// What is held under the name of `member`.
    #[inline(always)]
    pub(crate) fn get(&self, member: Node<'_>) -> Option<&T> {
        self.find(member.name_hash(), |name| member.is_named(name))
    }

    #[inline(always)]
    fn find(&self, hash: u16, is_it: impl Fn(&Name) -> bool) -> Option<&T> {
        let mut index = self.buckets[usize::from(hash) & (self.buckets.len() - 1)];
        loop {
            let entry = self.entries.get(index as usize)?;
            if is_it(&entry.name) {
                return Some(&entry.value);
            }
            index = entry.next;
        }
    }
}
