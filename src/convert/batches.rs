//! A stream of values, worked on in batches on all cores and taken back in order.
//!
//! The calling thread fills each [`Batch`] from [`Values`] and takes each result, so neither end
//! has to be `Send`. A stream that fits one batch starts no thread.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, mpsc};
use std::thread;

use super::Worker;
use crate::stack;

/// About how many bytes of values a batch holds. With its records it then fits a core's cache.
pub(crate) const BATCH_BYTES: usize = 256 << 10;
/// One reader cannot feed more, and each adds to the memory in use.
const MAX_THREADS: usize = 12;
const WORKER_STACK: usize = 8 << 20;

/// Consecutive values.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) text: Vec<u8>,
    /// Where each value lies in `text`.
    pub(crate) spans: Vec<Range<usize>>,
    /// The position of the first.
    pub(crate) first: u64,
    /// How many lines of the source precede `text`.
    pub(crate) lines_before: u64,
}

impl Batch {
    pub(crate) fn push(&mut self, value: &[u8]) {
        if self.spans.is_empty() {
            self.text.clear();
        }
        self.spans.push(self.text.len()..self.text.len() + value.len());
        self.text.extend_from_slice(value);
    }

    /// Whether `push` has put enough in. Until its first call, `text` is of the batch before.
    pub(crate) fn is_full(&self) -> bool {
        !self.spans.is_empty() && self.text.len() + self.spans.len() >= BATCH_BYTES
    }

    /// The number, from 1, of the source's line at `offset` in `text`.
    pub(crate) fn line_at(&self, offset: usize) -> u64 {
        self.lines_before + count_lines(&self.text[..offset]) + 1
    }

    /// Each value, after its position.
    pub(crate) fn values(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let values = self.spans.iter().map(|span| &self.text[span.clone()]);
        values.enumerate().map(|(index, value)| (self.first.wrapping_add(index as u64), value))
    }
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// What follows a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    More,
    /// Nothing for now: the caller should finish what it has, and may ask again later.
    Pause,
    End,
}

/// Where values come from.
pub(crate) trait Values {
    type Error;

    /// Puts the next values into `batch`, whose `spans` are empty. Those that it put there count
    /// even if it then fails.
    fn fill(&mut self, batch: &mut Batch) -> Result<Flow, Self::Error>;
}

impl<V: Values + ?Sized> Values for Box<V> {
    type Error = V::Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow, V::Error> {
        (**self).fill(batch)
    }
}

/// The same values as `V` gives, with its errors converted to `E`.
pub(crate) struct ErrInto<V, E>(V, std::marker::PhantomData<E>);

pub(crate) fn err_into<V, E>(values: V) -> ErrInto<V, E> {
    ErrInto(values, std::marker::PhantomData)
}

impl<V: Values, E: From<V::Error>> Values for ErrInto<V, E> {
    type Error = E;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow, E> {
        Ok(self.0.fill(batch)?)
    }
}

/// Values that are in memory already.
pub(crate) struct Listed<I, E>(I, std::marker::PhantomData<E>);

pub(crate) fn listed<I: IntoIterator, E>(values: I) -> Listed<I::IntoIter, E> {
    Listed(values.into_iter(), std::marker::PhantomData)
}

impl<I: Iterator<Item: AsRef<[u8]>>, E> Values for Listed<I, E> {
    type Error = E;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow, E> {
        for value in &mut self.0 {
            batch.push(value.as_ref());
            if batch.is_full() {
                return Ok(Flow::More);
            }
        }
        Ok(Flow::End)
    }
}

/// Runs `work` on each batch of `values`, whose positions count from `start`, and gives the
/// results to `take` in order, until the values pause or end. A result starts as `fresh` makes it
/// and is used again after `take`. The error is the first in the order of the stream.
pub(crate) fn run<V: Values + ?Sized, R: Send>(
    values: &mut V,
    start: u64,
    fresh: impl Fn() -> R,
    work: impl Fn(&mut Worker, &Batch, &mut R) + Sync,
    mut take: impl FnMut(&V, &Batch, &mut R) -> Result<(), V::Error>,
) -> Result<Flow, V::Error> {
    let mut next = start;
    let mut fill = |values: &mut V, batch: &mut Batch| {
        batch.spans.clear();
        if batch.text.capacity() > 8 * BATCH_BYTES {
            batch.text = Vec::new();
        }
        batch.first = next;
        let flow = values.fill(batch);
        next = next.wrapping_add(batch.spans.len() as u64);
        flow
    };
    let mut job = (Batch::default(), fresh());
    let mut flow = fill(values, &mut job.0);

    type Job<R> = (Batch, R);
    let (submit, queue) = mpsc::channel::<(Job<R>, mpsc::SyncSender<Job<R>>)>();
    let queue = Mutex::new(queue);
    let serve = || {
        let mut worker = Worker::default();
        while let Some((mut job, reply)) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
            work(&mut worker, &job.0, &mut job.1);
            let _ = reply.send(job);
        }
    };
    thread::scope(|scope| {
        // Dropped on every way out, which is what ends the threads.
        let submit = submit;
        let wanted = if matches!(flow, Ok(Flow::More)) { threads() } else { 0 };
        let threads =
            (0..wanted).filter(|_| stack::spawn(scope, WORKER_STACK, serve).is_ok()).count();
        let mut own = Worker::default();
        let (mut pending, mut pending_bytes) = (VecDeque::new(), 0);
        let mut spare = Vec::new();
        loop {
            let (reply, result) = mpsc::sync_channel(1);
            pending_bytes += job.0.text.len();
            if threads == 0 {
                work(&mut own, &job.0, &mut job.1);
                let _ = reply.send(job);
            } else {
                let _ = submit.send((job, reply));
            }
            pending.push_back(result);
            let more = matches!(flow, Ok(Flow::More));
            // Large values count by their size, but each thread may have one.
            let is_full = |jobs: usize, bytes: usize| {
                jobs > 2 * threads + 1 || (jobs >= threads && bytes > 64 * BATCH_BYTES)
            };
            while (!more || is_full(pending.len(), pending_bytes))
                && let Some(result) = pending.pop_front()
            {
                let mut done: Job<R> = result.recv().expect("a worker thread panicked");
                pending_bytes -= done.0.text.len();
                take(values, &done.0, &mut done.1)?;
                spare.push(done);
            }
            if !more {
                return flow;
            }
            job = spare.pop().unwrap_or_else(|| (Batch::default(), fresh()));
            flow = fill(values, &mut job.0);
        }
    })
}

fn threads() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}
