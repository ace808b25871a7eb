//! How search by meaning stands.

use serde::Serialize;

use super::setting::{self, Check, Setting};
use super::survey::{Reading, Stored, Survey};
use super::vector_folder::VectorFolder;
use crate::memory::index::{Index, Watcher};
use crate::memory::problems::Problem;
use crate::memory::{Memory, Result};

/// Its members are those of `--json`.
#[derive(Default, Serialize)]
pub(crate) struct MeaningState {
    pub(crate) on: bool,
    /// The model's name on the hub, or the folder that the user named.
    pub(crate) model: Option<String>,
    pub(crate) model_folder: Option<String>,
    /// How many passages of what was said there are, and how many of those have a vector.
    pub(crate) passages: usize,
    pub(crate) embedded: usize,
    /// Whether a process is embedding now.
    pub(crate) embedding: bool,
    pub(crate) problems: Vec<Problem>,
}

impl Memory {
    /// Looks at every byte of the model and of the vectors, and changes neither.
    pub(crate) fn meaning_state(&self) -> MeaningState {
        let mut state = MeaningState { on: self.has_meaning(), ..MeaningState::default() };
        match Setting::current(&self.env) {
            Ok(Some(setting)) => state.look_at(self, &setting),
            Ok(None) => {}
            Err(error) => state.problems.push(Problem::unusable_model(&error)),
        }
        state
    }

    /// Brings the index up to date, so that a person sees the progress of that too.
    pub(crate) fn prepare_to_embed(&self, watcher: &dyn Watcher) -> Result {
        Index::query(self, watcher, |_| Ok(()))
    }
}

impl MeaningState {
    fn look_at(&mut self, memory: &Memory, setting: &Setting) {
        self.model = Some(setting.model.clone());
        let model_folder = setting::folder_of(&setting.model, &memory.env);
        self.model_folder = Some(model_folder.to_string_lossy().into());
        if let Err(error) = setting.checked_folder(&memory.env, Check::Whole) {
            self.problems.push(Problem::unusable_model(&error));
        }

        let folder = VectorFolder::in_cache(&memory.cache);
        self.embedding = folder.has_embedder();
        let stored = Stored::read(&folder, &setting.id());
        self.problems.extend(Problem::damaged_vectors(&stored.damaged));
        match Survey::of(memory, &setting.id(), &stored, Reading::Changed) {
            Ok(survey) => {
                self.passages = survey.passages;
                self.embedded = survey.embedded;
            }
            Err(error) => self.problems.push(Problem::unreadable(&error)),
        }
    }
}
