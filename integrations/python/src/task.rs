//! Work on a thread of its own.
//!
//! The caller waits without the interpreter's lock, and can answer Ctrl-C whatever the work is
//! blocked on. A panic stays on that thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors;

/// Python runs its signal handlers this often while it waits.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// The command does the same work on a main thread, which has as much.
const STACK_BYTES: usize = 8 << 20;

/// Dropping it asks the work to stop, and does not wait for that.
pub struct Task<T> {
    thread: JoinHandle<()>,
    result: Receiver<T>,
    is_cancelled: Arc<AtomicBool>,
}

impl<T: Send + 'static> Task<T> {
    /// `work` is given a flag, which is set once nobody waits for it.
    pub fn start(work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static) -> PyResult<Self> {
        let is_cancelled = Arc::<AtomicBool>::default();
        let flag = is_cancelled.clone();
        let (sender, result) = mpsc::channel();
        let run = move || drop(sender.send(work(flag)));
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(run)?;
        Ok(Self { thread, result, is_cancelled })
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Fails if a signal's handler raises an exception, or the work panics.
    pub fn wait(mut self, py: Python<'_>) -> PyResult<T> {
        receive(py, &mut self.result)?.ok_or_else(errors::of_panic)
    }
}

/// The next message, or `None` if no more can come. Fails if a signal's handler raises an exception.
pub fn receive<T: Send>(py: Python<'_>, messages: &mut Receiver<T>) -> PyResult<Option<T>> {
    loop {
        let messages = &mut *messages;
        match py.detach(move || messages.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
