//! Work on a thread of its own, so that its being slow costs nothing else.

use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use super::{Memory, STACK_BYTES};

/// A thread that hands over its findings one by one. One that is late goes on until the process
/// ends, which a bank and the index both survive.
pub(super) struct Part<T> {
    findings: Receiver<T>,
}

impl<T: Send + 'static> Part<T> {
    /// Starts `work`, which is given a function to call with each finding.
    pub(super) fn start(
        memory: &Memory,
        work: impl FnOnce(&Memory, &dyn Fn(T)) + Send + 'static,
    ) -> Self {
        let (sender, findings) = mpsc::channel();
        let memory = memory.clone();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            // Nobody listens any more if the finding is late.
            work(&memory, &|finding| drop(sender.send(finding)));
        });
        if let Err(error) = thread {
            log::warn!("a part of the answer is left out: {error}");
        }
        Self { findings }
    }

    /// Waits for its next finding, until it is done or until `deadline` if there is one.
    pub(super) fn next(&self, deadline: Option<Instant>) -> Option<T> {
        match deadline {
            Some(end) => {
                self.findings.recv_timeout(end.saturating_duration_since(Instant::now())).ok()
            }
            None => self.findings.recv().ok(),
        }
    }

    /// What it finds until it is done, or until `deadline`.
    pub(super) fn until(self, deadline: Instant) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || self.next(Some(deadline)))
    }
}
