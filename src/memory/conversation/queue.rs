//! Prompts that a person typed while the model was working.
//!
//! An agent queues such a prompt. It may later deliver it as an ordinary prompt, or slip it to the
//! model without any further record. Either way it must be one turn. A bank may hold the records
//! of the queue after all the others, so prompts are matched with deliveries by their times.

use crate::memory::turn::{Role, Turn};

/// The record of a delivery may be stamped up to so many milliseconds before that of the queue.
const CLOCK_SLACK: i64 = 500;
/// A prompt of at least so many bytes is not found inside another by chance.
const DISTINCTIVE_LENGTH: usize = 20;

struct Queued {
    prompt: Turn,
    /// How many turns had been read when it was queued.
    position: usize,
    /// When the queue was next empty. The records do not say which entry leaves, so only then is
    /// it certain that this one has.
    drained: Option<i64>,
}

#[derive(Default)]
pub(super) struct Queue {
    prompts: Vec<Queued>,
    /// How many entries wait, counting those that nobody typed.
    waiting: usize,
}

impl Queue {
    /// Notes one entry, which holds these typed prompts.
    pub(super) fn enqueue(&mut self, prompts: impl Iterator<Item = Turn>, position: usize) {
        self.waiting += 1;
        self.prompts.extend(prompts.map(|prompt| Queued { prompt, position, drained: None }));
    }

    pub(super) fn dequeue(&mut self, time: i64) {
        self.waiting = self.waiting.saturating_sub(1);
        if self.waiting == 0 {
            for queued in
                self.prompts.iter_mut().rev().take_while(|queued| queued.drained.is_none())
            {
                queued.drained = Some(time);
            }
        }
    }

    pub(super) fn withdraw(&mut self, text: &str, time: i64) {
        self.disown(text);
        self.dequeue(time);
    }

    /// Forgets the latest queued prompt that has this text, since no person sent it.
    pub(super) fn disown(&mut self, text: &str) {
        if let Some(latest) =
            self.prompts.iter().rposition(|queued| queued.prompt.text == text.trim())
        {
            self.prompts.remove(latest);
        }
    }

    /// The queued prompts that are not among `turns` already.
    pub(super) fn undelivered(self, turns: &[Turn]) -> Vec<Turn> {
        let mut is_claimed = vec![false; turns.len()];
        let mut undelivered = Vec::new();
        for queued in self.prompts {
            if !queued.find_delivery(turns, &mut is_claimed) {
                undelivered.push(queued.prompt);
            }
        }
        undelivered
    }
}

impl Queued {
    /// Whether one of `turns` delivers this prompt. A turn with just its text delivers no other.
    fn find_delivery(&self, turns: &[Turn], is_claimed: &mut [bool]) -> bool {
        let earliest = self.prompt.time - CLOCK_SLACK;
        for (position, turn) in turns.iter().enumerate() {
            if turn.of_subagent || (position < self.position && turn.time < earliest) {
                continue;
            }
            // Once the model has answered after the delivery, the same words are a new prompt.
            if turn.role == Role::Assistant
                && self.drained.is_some_and(|drained| turn.time > drained)
            {
                return false;
            }
            if turn.role != Role::User || is_claimed[position] {
                continue;
            }
            if turn.text.split_whitespace().eq(self.prompt.text.split_whitespace()) {
                is_claimed[position] = true;
                return true;
            }
            if self.is_part_of(&turn.text) {
                return true;
            }
        }
        false
    }

    /// Several queued prompts may be delivered as one, each on lines of its own.
    fn is_part_of(&self, delivered: &str) -> bool {
        let text = &self.prompt.text;
        if text.len() >= DISTINCTIVE_LENGTH {
            delivered.contains(text)
        } else {
            format!("\n{delivered}\n").contains(&format!("\n{text}\n"))
        }
    }
}
