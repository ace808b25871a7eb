//! Search by meaning: a sentence-embedding model gives each passage and each query a vector, and
//! the cosine of two vectors says how alike their meanings are. `docs/meaning.md` is the manual.
//!
//! `switch` turns it on and off, by writing the `setting` once `hub` has fetched a `model`.
//! `survey` finds the passages that have no vector yet, and `embedder` makes theirs. The vectors of
//! one conversation are a `vector_file` in the `vector_folder`, and `similar` compares a query
//! with them. Only `hub` uses the network, and only `switch` calls it.

mod embedder;
mod error;
mod hub;
mod model;
mod setting;
pub(crate) mod similar;
pub(crate) mod state;
mod survey;
pub(crate) mod switch;
mod vector_file;
mod vector_folder;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub(crate) use error::MeaningError;
pub(crate) use survey::Reading;

/// The model that `meaning on` takes unless it is given another.
pub(crate) const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Gives each of `items` to `work`, on all cores. The results are in the order of the items.
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work_until_done = || {
        let mut results = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { return results };
            results.push((position, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let helpers: Vec<_> = (1..cores().min(items.len()))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work_until_done).ok())
            .collect();
        let mut results = work_until_done();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
