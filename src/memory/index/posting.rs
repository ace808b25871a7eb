//! Row ids that say all that ranking needs of a turn, so that it reads no other table.

use std::ops::RangeInclusive;

use crate::memory::turn::{self, Role};

const TURN_BITS: u32 = 21;
const SESSION_BITS: u32 = 22;
/// Below the place: the role (2 bits), whether the turn asks something (1), and its length (5).
const TRAIT_BITS: u32 = 8;
const PROJECT_SHIFT: u32 = TRAIT_BITS + TURN_BITS + SESSION_BITS;

/// Where a turn is: its session's id, then its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub(super) i64);

impl Place {
    /// How many turns of one session the index has room for.
    pub(super) const TURNS: usize = (1 << TURN_BITS) - 1;

    pub(crate) fn new(session: i64, turn: usize) -> Self {
        Self(session << TURN_BITS | turn.min(Self::TURNS) as i64)
    }

    pub(crate) fn session(self) -> i64 {
        self.0 >> TURN_BITS
    }

    pub(crate) fn turn(self) -> usize {
        self.0 as usize & Self::TURNS
    }

    /// The place so many turns later in the same session.
    pub(crate) fn moved(self, by: isize) -> Option<Self> {
        Some(Self::new(self.session(), self.turn().checked_add_signed(by)?))
    }
}

/// A hash of the project, so that one project's postings lie together; the place; the traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting(pub(super) i64);

fn project_bits(project: Option<&str>) -> i64 {
    (turn::hash(&[project.unwrap_or_default()]) >> (PROJECT_SHIFT + 1) << PROJECT_SHIFT) as i64
}

impl Posting {
    pub(super) fn new(
        project: Option<&str>,
        place: Place,
        role: Role,
        asks: bool,
        words: usize,
    ) -> Self {
        let length = (((words.max(1) as f32).log2() * 2.0).round() as i64).min(31);
        Self(
            project_bits(project)
                | place.0 << TRAIT_BITS
                | (role as i64) << 6
                | i64::from(asks) << 5
                | length,
        )
    }

    /// It holds the postings of `project`, and those of the few others with the same hash.
    pub(super) fn range_of(project: &str) -> RangeInclusive<i64> {
        project_bits(Some(project))..=project_bits(Some(project)) | ((1 << PROJECT_SHIFT) - 1)
    }

    pub(crate) fn place(self) -> Place {
        Place((self.0 & ((1 << PROJECT_SHIFT) - 1)) >> TRAIT_BITS)
    }

    pub(crate) fn role(self) -> Role {
        Role::ALL[(self.0 >> 6 & 3).min(2) as usize]
    }

    pub(crate) fn asks(self) -> bool {
        self.0 >> 5 & 1 == 1
    }

    /// About how many words the turn has.
    pub(crate) fn words(self) -> f32 {
        let length = self.0 & 31;
        (1 << (length / 2)) as f32 * if length % 2 == 1 { std::f32::consts::SQRT_2 } else { 1.0 }
    }
}
