//! The file that holds the vectors of one conversation.
//!
//! It has a CRC-32 of all that follows, the length of a header, the [`Header`] as JSON, and one
//! record for each passage. A record has the passage's key, the digest of its text, and its
//! [`Packed`] vector. So a record says by itself which text it belongs to, and is still right when
//! the index has been built again. All numbers are little-endian.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::memory::passage;
use crate::memory::sessions::SessionId;

/// The bytes of a record's key, its digest and its vector's scale.
const FIXED_BYTES: usize = 4 + 8 + 4;
/// Vectors are multiplied in blocks of this fixed size, for which the compiler finds code that is
/// twice as fast.
const BLOCK: usize = 32;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The id of the setting under which the vectors were made.
    pub(super) model: String,
    pub(super) agent: String,
    pub(super) key: String,
    /// The state of the conversation, if the file has all the passages of that state.
    pub(super) complete_at: Option<String>,
    pub(super) dimensions: u16,
}

impl Header {
    pub(super) fn session(&self) -> SessionId {
        SessionId { agent: self.agent.clone(), key: self.key.clone() }
    }
}

/// What stands for the text of a passage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PassageId {
    /// What a search knows the passage by. It tells apart the passages of one conversation.
    pub(super) key: u32,
    /// It tells apart those of all conversations, which a key is too short for.
    digest: [u8; 8],
}

impl PassageId {
    pub(super) fn of(text: &str) -> Self {
        let mut digest = [0; 8];
        digest.copy_from_slice(&Sha256::digest(text)[..8]);
        Self { key: passage::key(text), digest }
    }
}

/// A vector of length one, as a signed byte for each dimension and a scale for them all.
pub(super) struct Packed {
    scale: f32,
    values: Box<[u8]>,
}

impl Packed {
    pub(super) fn of(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let steps = vector.iter().map(|value| (value / largest * 127.0).round());
        let length = steps.clone().map(|step| step * step).sum::<f32>().sqrt();
        Self { scale: 1.0 / length.max(1.0), values: steps.map(|step| step as i8 as u8).collect() }
    }

    pub(super) fn dimensions(&self) -> usize {
        self.values.len()
    }
}

/// A query's vector in whole numbers, which a processor multiplies many at a time.
pub(super) struct QueryVector(Vec<i16>);

impl QueryVector {
    const SCALE: f32 = i16::MAX as f32;

    pub(super) fn of(vector: &[f32]) -> Self {
        Self(vector.iter().map(|value| (value * Self::SCALE).round() as i16).collect())
    }
}

pub(super) struct Record<'f> {
    pub(super) passage: PassageId,
    scale: f32,
    values: &'f [u8],
}

impl<'f> Record<'f> {
    fn parse(bytes: &'f [u8]) -> Option<Self> {
        let (key, rest) = bytes.split_first_chunk()?;
        let (digest, rest) = rest.split_first_chunk()?;
        let (scale, values) = rest.split_first_chunk()?;
        let passage = PassageId { key: u32::from_le_bytes(*key), digest: *digest };
        Some(Self { passage, scale: f32::from_le_bytes(*scale), values })
    }

    pub(super) fn vector(&self) -> Packed {
        Packed { scale: self.scale, values: self.values.into() }
    }

    pub(super) fn cosine(&self, QueryVector(query): &QueryVector) -> f32 {
        let (value_blocks, last_values) = self.values.as_chunks::<BLOCK>();
        let (query_blocks, last_of_query) = query.as_chunks::<BLOCK>();
        let blocks = value_blocks.iter().zip(query_blocks);
        let sum: i32 = blocks.map(|(values, query)| dot_product(values, query)).sum();
        (sum + dot_product(last_values, last_of_query)) as f32 * self.scale / QueryVector::SCALE
    }
}

/// A query has length one, which keeps the sum far from overflowing.
#[inline]
fn dot_product(values: &[u8], query: &[i16]) -> i32 {
    let pairs = values.iter().zip(query);
    pairs.map(|(&value, &weight)| i32::from(value as i8) * i32::from(weight)).sum()
}

pub(super) struct VectorFile<'f> {
    pub(super) header: Header,
    records: &'f [u8],
}

impl<'f> VectorFile<'f> {
    /// Gives `None` if the bytes are damaged, or are not of the setting with the id `model`.
    pub(super) fn parse(bytes: &'f [u8], model: &str) -> Option<Self> {
        let (checksum, rest) = bytes.split_first_chunk()?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(rest) {
            return None;
        }
        let (length, rest) = rest.split_first_chunk()?;
        let (header, records) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let header: Header = serde_json::from_slice(header).ok()?;
        (header.model == model).then_some(Self { header, records })
    }

    pub(super) fn records(&self) -> impl Iterator<Item = Record<'f>> + use<'f> {
        let record_bytes = FIXED_BYTES + usize::from(self.header.dimensions);
        self.records.chunks_exact(record_bytes).filter_map(Record::parse)
    }
}

/// Makes the bytes of a file.
pub(super) fn encode(header: &Header, records: &[(PassageId, &Packed)]) -> Vec<u8> {
    let header = serde_json::json!(header).to_string();
    let mut contents = Vec::from((header.len() as u32).to_le_bytes());
    contents.extend_from_slice(header.as_bytes());
    for (passage, vector) in records {
        contents.extend(passage.key.to_le_bytes());
        contents.extend(passage.digest);
        contents.extend(vector.scale.to_le_bytes());
        contents.extend_from_slice(&vector.values);
    }
    [&crc32fast::hash(&contents).to_le_bytes(), &contents[..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It leaves a part of a block.
    const DIMENSIONS: u16 = 312;

    fn unit_vector(random: &mut fastrand::Rng) -> Vec<f32> {
        let values: Vec<_> = (0..DIMENSIONS).map(|_| random.f32() - 0.4).collect();
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        values.iter().map(|value| value / length).collect()
    }

    fn file_of(vector: &[f32]) -> Vec<u8> {
        let header = Header {
            model: "m".into(),
            agent: "a".into(),
            key: "k".into(),
            complete_at: None,
            dimensions: DIMENSIONS,
        };
        encode(&header, &[(PassageId::of("text"), &Packed::of(vector))])
    }

    #[test]
    fn a_stored_vector_keeps_its_cosines() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..50 {
            let stored = unit_vector(&mut random);
            let bytes = file_of(&stored);
            let record = VectorFile::parse(&bytes, "m").unwrap().records().next().unwrap();
            assert_eq!(record.passage.key, passage::key("text"));
            for query in [&stored, &unit_vector(&mut random)] {
                let exact: f32 = stored.iter().zip(query).map(|(left, right)| left * right).sum();
                assert!((record.cosine(&QueryVector::of(query)) - exact).abs() < 0.002);
            }
        }
    }

    #[test]
    fn every_flipped_byte_and_every_cut_is_noticed() {
        let bytes = file_of(&unit_vector(&mut fastrand::Rng::with_seed(6)));
        assert!(VectorFile::parse(&bytes, "another model").is_none());
        for position in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[position] ^= 0x10;
            assert!(VectorFile::parse(&flipped, "m").is_none());
            assert!(VectorFile::parse(&bytes[..position], "m").is_none());
        }
    }
}
