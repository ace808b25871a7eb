//! JSON texts that a program gives one by one.
//!
//! They are kept, since a pile is read twice. The first reading may begin while they are still
//! coming, and then waits for each next chunk of them.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::convert::batches::{BATCH_BYTES, Batch};

/// The end from which the texts are read.
pub(crate) struct Texts(Arc<Shared>);

/// The end into which they are put. They end when it is dropped.
pub(crate) struct Feed {
    shared: Arc<Shared>,
    chunk: Batch,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    chunks: Vec<Arc<Batch>>,
    has_ended: bool,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Texts {
    pub(crate) fn with_feed() -> (Self, Feed) {
        let shared = Arc::<Shared>::default();
        (Self(shared.clone()), Feed { shared, chunk: Batch::default() })
    }

    pub(crate) fn of(all: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let (texts, mut feed) = Self::with_feed();
        for text in all {
            feed.push(text.as_ref());
        }
        texts
    }

    /// The chunks from the first on. Each value in them is one text.
    pub(super) fn chunks(&self) -> impl Iterator<Item = Arc<Batch>> {
        (0..).map_while(|index| {
            let is_awaited = |state: &mut State| index >= state.chunks.len() && !state.has_ended;
            let state = self.0.changed.wait_while(self.0.state(), is_awaited);
            state.unwrap_or_else(PoisonError::into_inner).chunks.get(index).cloned()
        })
    }
}

impl Feed {
    /// Adds a text, and returns whether that has completed a chunk.
    pub(crate) fn push(&mut self, text: &[u8]) -> bool {
        self.chunk.push(text);
        // Each text must count as one line. JSON allows a carriage return just where it allows a line feed.
        let start = self.chunk.text.len() - text.len();
        for offset in memchr::memchr_iter(b'\n', text) {
            self.chunk.text[start + offset] = b'\r';
        }
        let is_full = self.chunk.is_full();
        if is_full {
            self.hand_over(false);
            self.chunk.text.reserve(BATCH_BYTES + BATCH_BYTES / 8);
        }
        is_full
    }

    fn hand_over(&mut self, is_last: bool) {
        let next =
            Batch { first: self.chunk.first + self.chunk.spans.len() as u64, ..Batch::default() };
        let mut state = self.shared.state();
        state.chunks.push(Arc::new(std::mem::replace(&mut self.chunk, next)));
        state.has_ended = is_last;
        self.shared.changed.notify_all();
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.hand_over(true);
    }
}
