//! Making the vectors that are missing. One process does so at a time.
//!
//! It works in rounds of a few seconds, and writes the files after each. So it may be stopped at
//! any moment, and the next embedder goes on from there.

use foldhash::HashMap;
use indicatif::ProgressBar;

use super::model::Model;
use super::setting::{Check, Setting};
use super::survey::{Outdated, Reading, Stored, Survey, Text};
use super::vector_file::{self, Header, Packed, PassageId};
use super::vector_folder::VectorFolder;
use super::{MeaningError, cores, in_parallel};
use crate::files::{self, Blocking, Durability};
use crate::memory::{Memory, Result};

/// So many passages go through the model together, which makes the reading of its weights cheap
/// beside the arithmetic.
const BATCH: usize = 12;
/// Each core does so many batches in a round. At the end of a round the cores wait for each other.
const BATCHES_IN_ROUND: usize = 16;

impl Memory {
    /// Embeds all that was said and has no vector, if search by meaning is on, and returns how many
    /// texts that was. `waiting` is called if another embedder must end first.
    pub(crate) fn embed(
        &self,
        reading: Reading,
        progress: &ProgressBar,
        waiting: impl FnOnce(),
    ) -> Result<usize> {
        if !self.has_meaning() {
            return Ok(0);
        }
        let folder = VectorFolder::in_cache(&self.cache);
        let mut lock = folder.lock_embedder(Blocking::No)?;
        if lock.is_none() {
            waiting();
            lock = folder.lock_embedder(Blocking::Yes)?;
        }
        let embedded = embed_missing(self, &folder, reading, progress);
        drop(lock);
        embedded
    }

    /// Embeds what is new, for a process that nobody waits for. If another such process is already
    /// waiting for its turn, that one will find all that is stored by now, and this does nothing.
    pub(crate) fn embed_in_turn(&self) -> Result {
        let folder = VectorFolder::in_cache(&self.cache);
        let Some(place_in_queue) = folder.join_queue()? else { return Ok(()) };
        let _lock = folder.lock_embedder(Blocking::Yes)?;
        drop(place_in_queue);
        let embedded = embed_missing(self, &folder, Reading::Changed, &ProgressBar::hidden())?;
        log::info!("{embedded} passages have been embedded");
        Ok(())
    }
}

/// The caller holds the embedder's lock.
fn embed_missing(
    memory: &Memory,
    folder: &VectorFolder,
    reading: Reading,
    progress: &ProgressBar,
) -> Result<usize> {
    let Some(setting) = Setting::current(&memory.env)? else { return Ok(0) };
    let model_id = setting.id();
    let stored = Stored::read(folder, &model_id);
    let survey = Survey::of(memory, &model_id, &stored, reading)?;
    let mut embedder = Embedder { memory, folder, setting, model_id, vectors: stored.vectors };
    let unwritten = embedder.write_finished(&survey.outdated, 0)?;
    // This takes the files of other models, and of conversations that have moved or are gone.
    folder.delete(|path| !survey.paths.contains(path))?;
    if !survey.texts.is_empty() {
        embedder.embed(&survey.texts, unwritten, progress)?;
    }
    Ok(survey.texts.len())
}

struct Embedder<'a> {
    memory: &'a Memory,
    folder: &'a VectorFolder,
    setting: Setting,
    model_id: String,
    vectors: HashMap<PassageId, Packed>,
}

impl Embedder<'_> {
    fn embed(
        &mut self,
        texts: &[Text],
        mut unwritten: &[Outdated],
        progress: &ProgressBar,
    ) -> Result {
        let model_folder = self.setting.checked_folder(&self.memory.env, Check::Whole)?;
        let model = Model::open(&self.setting.model, &model_folder)?;
        progress.set_length(texts.len() as u64);
        progress.reset_eta();
        let mut done = 0;
        for round in texts.chunks(cores() * BATCHES_IN_ROUND * BATCH) {
            let batches: Vec<_> = round.chunks(BATCH).collect();
            let results = in_parallel(&batches, |batch| {
                let passages: Vec<_> = batch.iter().map(|text| text.text.as_str()).collect();
                let vectors = model.embed_passages(&passages);
                progress.inc(batch.len() as u64);
                vectors
            });
            for (batch, vectors) in batches.iter().zip(results) {
                for (text, vector) in batch.iter().zip(vectors?) {
                    self.vectors.insert(text.passage, Packed::of(&vector));
                }
            }
            // The weights are read as they are needed, so they could have changed under this round.
            self.setting.checked_folder(&self.memory.env, Check::Quick)?;
            done += round.len();
            unwritten = self.write_finished(unwritten, done)?;
            if let Some(begun) = unwritten.first() {
                self.write(begun)?;
            }
        }
        Ok(())
    }

    /// Writes the conversations that need no more than `done` texts, and returns the others.
    fn write_finished<'o>(&self, outdated: &'o [Outdated], done: usize) -> Result<&'o [Outdated]> {
        let count = outdated.partition_point(|conversation| conversation.needs <= done);
        let (finished, unfinished) = outdated.split_at(count);
        for conversation in finished {
            self.write(conversation)?;
        }
        Ok(unfinished)
    }

    /// Writes as many of a conversation's vectors as there are.
    fn write(&self, conversation: &Outdated) -> Result {
        let Outdated { session, path, state, passages, .. } = conversation;
        let with_vector = |passage: &PassageId| Some((*passage, self.vectors.get(passage)?));
        let records: Vec<_> = passages.iter().filter_map(with_vector).collect();
        let header = Header {
            model: self.model_id.clone(),
            agent: session.agent.clone(),
            key: session.key.clone(),
            complete_at: (records.len() == passages.len()).then(|| state.clone()),
            dimensions: records.first().map_or(0, |(_, vector)| vector.dimensions() as u16),
        };
        let bytes = vector_file::encode(&header, &records);

        // `meaning off` and `forget` first leave their mark, and then delete under this lock.
        let _lock = self.folder.lock_changes()?;
        if Setting::current(&self.memory.env)?.is_none_or(|now| now.id() != self.model_id) {
            return Err(MeaningError::SwitchedMeanwhile.into());
        }
        let mut banks = self.memory.banks_of(&session.agent);
        if !banks.any(|source| source.bank.is_forgotten(&session.key)) {
            files::replace(path, &bytes, Durability::Cache)?;
        }
        Ok(())
    }
}
