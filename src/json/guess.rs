//! Guessing each member's name from the name before it.
//!
//! Records mostly have their names in the same order. A name that is guessed right need not be
//! scanned or hashed, and the processor knows where its value begins before it has been compared.

use wide::u8x32;

/// The most bytes of a name that is guessed, with its quotes and its colon.
const GUESSED_BYTES: usize = 32;
/// How many guesses are kept. They take 40 KiB, of which one kind of record uses a small part.
const SLOTS: usize = 1024;
/// A tape that parses fewer names than this is not worth the memory of guesses.
const NAMES_BEFORE_GUESSING: u32 = 500;

#[derive(Clone, Debug, Default)]
pub(super) struct Guesses {
    slots: Option<Box<[Guess; SLOTS]>>,
    names_seen: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Guess {
    /// The name as it is written, from its opening quote to its colon, and then whatever followed.
    written: [u8; GUESSED_BYTES],
    /// One bit for each byte from the quote to the colon.
    bits: u32,
    /// How many bytes those are.
    pub(super) len: u8,
    pub(super) hash: u16,
}

/// The bytes from `at` on, if the text goes on for long enough to load them.
#[inline(always)]
fn bytes_at(bytes: &[u8], at: usize) -> Option<[u8; GUESSED_BYTES]> {
    bytes.get(at..)?.first_chunk().copied()
}

impl Guesses {
    /// The guess for what follows `context`, if the name at `at` is just that.
    #[inline(always)]
    pub(super) fn find(&self, context: u16, bytes: &[u8], at: usize) -> Option<&Guess> {
        let guess = &self.slots.as_ref()?[usize::from(context) % SLOTS];
        let same = u8x32::new(bytes_at(bytes, at)?).simd_eq(u8x32::new(guess.written));
        (!same.to_bitmask() & guess.bits == 0).then_some(guess)
    }

    /// Notes that `context` was followed by a name with no escapes, which is written at `span` with
    /// its quotes and its colon.
    #[inline]
    pub(super) fn learn(
        &mut self,
        context: u16,
        bytes: &[u8],
        span: std::ops::Range<usize>,
        hash: u16,
    ) {
        let Some(slots) = &mut self.slots else { return self.count_name() };
        if let Some(written) = bytes_at(bytes, span.start)
            && let Some(spare_bytes) = GUESSED_BYTES.checked_sub(span.len())
        {
            let (bits, len) = (u32::MAX >> spare_bytes, span.len() as u8);
            slots[usize::from(context) % SLOTS] = Guess { written, bits, len, hash };
        }
    }

    #[cold]
    fn count_name(&mut self) {
        self.names_seen += 1;
        if self.names_seen == NAMES_BEFORE_GUESSING {
            // No text is like this, since UTF-8 never has the byte 0xff.
            let nothing = Guess { written: [0xff; GUESSED_BYTES], bits: 1, len: 0, hash: 0 };
            self.slots = Some(Box::new([nothing; SLOTS]));
        }
    }
}
