//! The part of indexing a conversation that needs no database, and so can be done on any thread.

use super::outline::Outline;
use super::sealed::Packed;
use super::tokens::PassageTokens;
use super::turns;
use crate::memory::turn::{self, Turn};
use crate::memory::words::Tokenizer;

pub(super) struct PreparedTurn {
    pub(super) body: Packed,
    pub(super) passages: Vec<PassageTokens>,
}

impl PreparedTurn {
    /// If `turn` is a call, it must know the number of its result.
    pub(super) fn of(tokenizer: &mut Tokenizer, turn: &Turn) -> Self {
        let passages = PassageTokens::of_turn(tokenizer, turn.role, &turn.text);
        Self { body: turns::body_of(turn), passages }
    }
}

/// It holds only if none of the conversation's turns is left out later.
pub(super) struct Prepared {
    pub(super) turns: Vec<PreparedTurn>,
    pub(super) outline: Outline,
}

impl Prepared {
    pub(super) fn of(tokenizer: &mut Tokenizer, turns: &mut [Turn]) -> Self {
        turn::link_results(turns);
        let prepared = Self {
            turns: turns.iter().map(|turn| PreparedTurn::of(tokenizer, turn)).collect(),
            outline: Outline::of(turns),
        };
        for call in turns.iter_mut().filter_map(|turn| turn.call.as_mut()) {
            call.result = None;
        }
        prepared
    }
}
