//! Reading conversations from the banks into the index.
//!
//! They are read without the index's lock, a portion at a time, and the lock is taken only to write
//! that portion. So a long conversation holds nobody else up for long. Where there are many and no
//! deadline, other threads read and prepare the next portion while one is written.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rusqlite::TransactionBehavior;

use super::error::Indexed;
use super::merging::Merging;
use super::prepared::Prepared;
use super::update::Updater;
use super::{Index, Warning, Watcher};
use crate::convert::batches::available_threads;
use crate::memory::conversation::SoundParts;
use crate::memory::words::Tokenizer;
use crate::memory::{Memory, Result, Session};
use crate::threads;

/// One thread reads for this long before it writes, so that the work outlives a process that is stopped.
const PORTION_TIME: Duration = Duration::from_millis(150);
/// So many bytes of text are prepared, and then written in one transaction.
const PORTION_BYTES: usize = 6 << 20;
/// Apart from its text, a conversation costs about as much to write as so many bytes do.
const BYTES_PER_SESSION: usize = 8 << 10;
/// Fewer conversations than this are mostly ones that have grown, and of those little is new.
const LEAST_FOR_ALL_CORES: usize = 8;

/// A conversation as it was read from the banks.
struct Reading<'m> {
    session: Session<'m>,
    /// Its stamp from before it was read.
    stamp: String,
    conversation: Result<SoundParts>,
    prepared: Option<Prepared>,
}

impl<'m> Reading<'m> {
    fn of(session: Session<'m>) -> Self {
        let stamp = session.stamp();
        Self { stamp, conversation: session.read_around_damage(), session, prepared: None }
    }

    fn read_again(&mut self) {
        self.stamp = self.session.stamp();
        self.conversation = self.session.read_around_damage();
        self.prepared = None;
    }

    /// Prepares the turns, and returns how many bytes of text they have.
    fn prepare(&mut self, tokenizer: &mut Tokenizer) -> usize {
        let Ok(SoundParts { conversation, .. }) = &mut self.conversation else { return 0 };
        self.prepared = Some(Prepared::of(tokenizer, &mut conversation.turns));
        conversation.turns.iter().map(|turn| turn.text.len()).sum()
    }
}

/// The portions of `sessions`, each read on the calling thread, until the `deadline`. There is
/// always a first one.
fn read_portions<'m>(
    sessions: Vec<Session<'m>>,
    deadline: Option<Instant>,
) -> impl Iterator<Item = Vec<Reading<'m>>> {
    let mut sessions = sessions.into_iter();
    let mut is_first = true;
    std::iter::from_fn(move || {
        let now = Instant::now();
        if !std::mem::take(&mut is_first) && deadline.is_some_and(|deadline| now >= deadline) {
            return None;
        }
        let end = deadline.map_or(now + PORTION_TIME, |deadline| deadline.min(now + PORTION_TIME));
        let mut portion = vec![Reading::of(sessions.next()?)];
        while Instant::now() < end
            && let Some(session) = sessions.next()
        {
            portion.push(Reading::of(session));
        }
        Some(portion)
    })
}

/// The portions of `sessions`, each read and prepared on all cores.
fn prepare_portions(sessions: Vec<Session<'_>>) -> impl Iterator<Item = Vec<Reading<'_>>> + Send {
    let mut sessions = sessions.into_iter();
    // The thread that writes often waits for the disk, and so it has no core to itself.
    let mut tokenizers = Vec::from_iter((0..available_threads()).map(|_| Tokenizer::default()));
    std::iter::from_fn(move || {
        let bytes = AtomicUsize::new(0);
        let has_room = || bytes.load(Ordering::Relaxed) < PORTION_BYTES;
        let until_full = std::iter::from_fn(|| if has_room() { sessions.next() } else { None });
        let portion = threads::map_with(&mut tokenizers, until_full, |tokenizer, session| {
            let mut reading = Reading::of(session);
            bytes.fetch_add(reading.prepare(tokenizer) + BYTES_PER_SESSION, Ordering::Relaxed);
            reading
        });
        (!portion.is_empty()).then_some(portion)
    })
}

impl Index {
    /// Returns whether all of `stale` could be read, and in time.
    pub(super) fn index_sessions(
        &mut self,
        memory: &Memory,
        stale: Vec<Session<'_>>,
        deadline: Option<Instant>,
        merging: Merging,
        watcher: &dyn Watcher,
    ) -> Indexed<bool> {
        let total = stale.len();
        log::debug!("{total} conversations are to be indexed");
        let mut tokenizer = Tokenizer::default();
        let mut done = 0;
        let mut is_whole = true;
        let mut write = |portion: &mut Vec<Reading<'_>>| -> Indexed<()> {
            done += portion.len();
            is_whole &= self.write_portion(memory, portion, &mut tokenizer, merging, watcher)?;
            watcher.progress(done, total - done);
            Ok(())
        };
        if deadline.is_none() && total >= LEAST_FOR_ALL_CORES {
            threads::ahead(prepare_portions(stale), write)?;
        } else {
            read_portions(stale, deadline).try_for_each(|mut portion| write(&mut portion))?;
        }
        Ok(is_whole && done == total)
    }

    /// Returns whether every conversation in the portion could be read.
    fn write_portion(
        &mut self,
        memory: &Memory,
        portion: &mut Vec<Reading<'_>>,
        tokenizer: &mut Tokenizer,
        merging: Merging,
        watcher: &dyn Watcher,
    ) -> Indexed<bool> {
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut updater = Updater::new(&db, tokenizer);
        let mut is_whole = true;
        for reading in portion.iter_mut() {
            // It may have grown meanwhile, or have been forgotten, and must then not come back.
            if reading.session.stamp() != reading.stamp {
                reading.read_again();
            }
            let id = &reading.session.id;
            let Ok(SoundParts { conversation, damage, ending }) = &mut reading.conversation else {
                continue;
            };
            // Without its stamp it is read again each time, and so the warning is repeated.
            let stamp = if damage.is_some() { "" } else { &reading.stamp };
            let project = memory.project_of(id);
            let (project, ending) = (project.as_deref(), ending.as_ref());
            updater.update(id, project, stamp, conversation, reading.prepared.as_ref(), ending)?;
            if let Some(damage) = damage.take() {
                is_whole = false;
                watcher.warn(Warning::PartLeftOut(damage));
            }
        }
        for unread in portion.extract_if(.., |reading| reading.conversation.is_err()) {
            if let Err(error) = unread.conversation {
                is_whole = false;
                watcher.warn(Warning::SessionLeftOut(error));
            }
        }
        merging.during(&db, || updater.finish())?;
        db.commit()?;
        Ok(is_whole)
    }
}
