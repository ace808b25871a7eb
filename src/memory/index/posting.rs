//! The row ids of the index. Each holds all that ranking needs to know of a turn, so that ranking
//! reads no other table.
//!
//! From its highest bit to its lowest, a [`Posting`] holds:
//!
//! | Bits | Meaning |
//! |--:|---|
//! | 1 | Zero, so that the id is positive |
//! | 12 | A hash of the project, so that one project's postings lie together |
//! | 22 | The session's id |
//! | 21 | The turn's number |
//! | 2 | The role |
//! | 1 | Whether the turn asks something |
//! | 5 | The turn's length, on a logarithmic scale |

use std::f32::consts::SQRT_2;
use std::ops::RangeInclusive;

use crate::memory::turn::{self, Role};

const LENGTH_BITS: u32 = 5;
const ROLE_BITS: u32 = 2;
const TURN_BITS: u32 = 21;
const SESSION_BITS: u32 = 22;

const ASKS_SHIFT: u32 = LENGTH_BITS;
const ROLE_SHIFT: u32 = ASKS_SHIFT + 1;
const PLACE_SHIFT: u32 = ROLE_SHIFT + ROLE_BITS;
const PROJECT_SHIFT: u32 = PLACE_SHIFT + TURN_BITS + SESSION_BITS;

/// Returns the number in which the lowest `count` bits are set.
const fn lowest_bits(count: u32) -> i64 {
    (1 << count) - 1
}

/// Where a turn is: its session's id, and then its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub(super) i64);

impl Place {
    /// The index has room for this many turns of one session.
    pub(super) const TURNS: usize = lowest_bits(TURN_BITS) as usize;

    pub(crate) fn new(session: i64, turn: usize) -> Self {
        Self(session << TURN_BITS | turn.min(Self::TURNS) as i64)
    }

    pub(crate) fn session(self) -> i64 {
        self.0 >> TURN_BITS
    }

    pub(crate) fn turn(self) -> usize {
        self.0 as usize & Self::TURNS
    }

    /// Returns the place `by` turns later in the same session, or `None` before its first turn.
    pub(crate) fn moved(self, by: isize) -> Option<Self> {
        Some(Self::new(self.session(), self.turn().checked_add_signed(by)?))
    }
}

/// The row id of a turn in the table of tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting(pub(super) i64);

fn project_bits(project: Option<&str>) -> i64 {
    let hash = turn::hash(&[project.unwrap_or_default()]);
    // One more bit is shifted out than in, which leaves the sign bit clear.
    (hash >> (PROJECT_SHIFT + 1) << PROJECT_SHIFT) as i64
}

impl Posting {
    pub(super) fn new(
        project: Option<&str>,
        place: Place,
        role: Role,
        asks: bool,
        words: usize,
    ) -> Self {
        // The length is counted in steps of which two double it.
        let steps = ((words.max(1) as f32).log2() * 2.0).round() as i64;
        Self(
            project_bits(project)
                | place.0 << PLACE_SHIFT
                | (role as i64) << ROLE_SHIFT
                | i64::from(asks) << ASKS_SHIFT
                | steps.min(lowest_bits(LENGTH_BITS)),
        )
    }

    /// Returns the ids of the postings of `project`, and of the few others with the same hash.
    pub(super) fn range_of(project: &str) -> RangeInclusive<i64> {
        let first = project_bits(Some(project));
        first..=first | lowest_bits(PROJECT_SHIFT)
    }

    pub(crate) fn place(self) -> Place {
        Place((self.0 & lowest_bits(PROJECT_SHIFT)) >> PLACE_SHIFT)
    }

    pub(crate) fn role(self) -> Role {
        let number = self.0 >> ROLE_SHIFT & lowest_bits(ROLE_BITS);
        Role::ALL.get(number as usize).copied().unwrap_or(Role::Tool)
    }

    pub(crate) fn asks(self) -> bool {
        self.0 >> ASKS_SHIFT & 1 == 1
    }

    /// Returns about how many words the turn has.
    pub(crate) fn words(self) -> f32 {
        let steps = self.0 & lowest_bits(LENGTH_BITS);
        let power_of_two = (1 << (steps / 2)) as f32;
        if steps % 2 == 1 { power_of_two * SQRT_2 } else { power_of_two }
    }
}
