//! Comparing a query with the passages by meaning, on a thread of its own. A search looks up the
//! words meanwhile, and a hook can go on without the result if that is late.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use super::index::{Warning, Watcher};
use super::meaning::similar::Similarities;
use super::{Memory, Result};

pub(super) struct Comparison {
    receiver: Receiver<Result<Option<Similarities>>>,
    received: OnceCell<Option<Similarities>>,
}

impl Comparison {
    pub(super) fn start(memory: &Memory, query: &str, project: Option<&str>) -> Self {
        let (sender, receiver) = mpsc::channel();
        if memory.has_meaning() {
            let memory = memory.clone();
            let query = query.to_owned();
            let project = project.map(String::from);
            // If the thread cannot start, its sender is dropped, and nothing is received.
            let _ = std::thread::Builder::new()
                .spawn(move || sender.send(memory.similarities(&query, project.as_deref())));
        }
        Self { receiver, received: OnceCell::new() }
    }

    /// Waits for the result, until `deadline` if there is one. Without it, words alone are ranked.
    pub(super) fn result(
        &self,
        deadline: Option<Instant>,
        watcher: &dyn Watcher,
    ) -> Option<&Similarities> {
        let receive = || {
            let received = match deadline {
                Some(end) => {
                    self.receiver.recv_timeout(end.saturating_duration_since(Instant::now())).ok()
                }
                None => self.receiver.recv().ok(),
            };
            received?.map_err(|error| watcher.warn(Warning::MeaningLeftOut(error))).ok()?
        };
        self.received.get_or_init(receive).as_ref()
    }
}
