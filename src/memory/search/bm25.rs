//! BM25, the usual measure of how well a text matches a term.

/// This is `k1` at its usual value. It limits what further occurrences of a term add.
const SATURATION: f32 = 1.2;

/// Returns the inverse document frequency of a term that `holding` of `all` texts hold.
pub(super) fn rarity(holding: f32, all: f32) -> f32 {
    (1.0 + ((all - holding).max(0.0) + 0.5) / (holding + 0.5)).ln()
}

/// How the length of one kind of text counts against it.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub(super) average: f32,
    /// This is `b`. At 0 length does not count, and at 1 only a term's density does.
    pub(super) penalty: f32,
}

impl Lengths {
    /// Returns the weight of `count` occurrences in a text of this `length`.
    pub(super) fn weight(self, count: f32, length: f32) -> f32 {
        let factor = 1.0 - self.penalty + self.penalty * length / self.average.max(1.0);
        saturated(count / factor)
    }
}

/// Returns the weight of `count` occurrences in a text of average length.
pub(super) fn saturated(count: f32) -> f32 {
    count * (SATURATION + 1.0) / (count + SATURATION)
}

/// Returns the highest of `scores`, but no less than a tiny number, so that it can divide them.
pub(super) fn highest(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(f32::MIN_POSITIVE, f32::max)
}
