//! Storing a folder of conversations in its bank, whatever the agent.

pub(super) mod failures;
mod history;
pub(crate) mod run;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::env::Env;
use super::ignore::IgnoredFolders;
use super::reader::{AllValues, Reader, ReaderKind, SessionRef};
use super::{Memory, SessionBank, notes, project, sessions};
use crate::bank::{self, LockWait, Writer};
use crate::files::{self, Durability, FileError};
use run::{StoreOptions, StoreReport, StoreRun};

/// All the values that `reader` finds in `folder`, for output that is not a bank. `notice` is told
/// of what is left out.
pub(crate) fn all_values<'a>(
    reader: &'a dyn Reader,
    folder: &Path,
    notice: &'a dyn Fn(String),
) -> bank::Result<AllValues<'a>> {
    match reader.kind() {
        ReaderKind::History(history) => history::values(history, folder, notice),
        ReaderKind::Recording(recording) => recording.values(folder, notice),
    }
}

impl Memory {
    /// Stores what is new in `folder` in the bank of `source`, and notes for `status` whether that
    /// failed. A bank that stays locked for longer than `wait` is no failure: nothing is stored.
    pub(crate) fn store(
        &self,
        source: &SessionBank,
        folder: &Path,
        wait: LockWait<'_>,
        options: &StoreOptions,
    ) -> StoreReport {
        let ignored = IgnoredFolders::of(&self.home_or_usual());
        let folders = WorkingFolders::new(&self.env, source);
        let is_excluded = |key: &str, known_folder: Option<&Path>| {
            if source.bank.is_forgotten(key) || notes::exclusion(&source.bank, key).is_some() {
                return true;
            }
            if ignored.folders.is_empty() {
                return false;
            }
            let noted = || self.project_of(&source.session_id(key.into())).map(PathBuf::from);
            let folder = known_folder.map(PathBuf::from).or_else(|| folders.of(key)).or_else(noted);
            folder.is_some_and(|folder| ignored.covers(&folder, &self.env))
        };
        let mut run = StoreRun {
            options,
            is_excluded: &is_excluded,
            ignore_stamp: ignored.stamp(),
            report: StoreReport::default(),
        };

        if let Err(error) = self.finish_forgetting(wait)
            && !error.is_busy()
        {
            run.report.fail(error);
        }
        match self.lock_and_store(source, &files::canonical(folder), wait, &mut run) {
            Ok(()) => run.report.is_complete = !options.is_late(),
            Err(bank::Error::Busy) => log::info!("{}: busy", source.bank.root.display()),
            Err(error) => run.report.fail(error),
        }
        let report = run.report;
        self.lend_projects(source, report.grown.iter().cloned(), &folders);

        let root = &source.bank.root;
        log::info!("{}: stored {} new values", root.display(), report.stored.values);
        match &report.failure {
            Some(failure) => failures::note(&self.env, root, failure),
            // A run that was cut short has not shown that an earlier failure is over.
            None if report.is_complete => failures::clear(&self.env, root),
            None => {}
        }
        report
    }

    fn lock_and_store(
        &self,
        source: &SessionBank,
        folder: &Path,
        wait: LockWait<'_>,
        run: &mut StoreRun<'_>,
    ) -> bank::Result {
        let mut writer = Writer::lock(&source.bank.root, wait)?;
        match source.reader.kind() {
            ReaderKind::Recording(recording) => recording.store(&mut writer, folder, run),
            ReaderKind::History(history) => {
                let note_folder =
                    |key: &str, began_in: &Path| self.note_folder(source, key, began_in);
                history::store(
                    history,
                    source.reader.schema(),
                    &mut writer,
                    folder,
                    &note_folder,
                    run,
                )
            }
        }
    }

    /// Notes the project of a conversation that began in `folder`. One that has a project keeps it.
    fn note_folder(&self, source: &SessionBank, key: &str, folder: &Path) -> Result<(), FileError> {
        let noted = notes::project(&source.bank, key);
        let is_provisional = project::provisional_test(&self.env);
        if !is_provisional(noted.as_deref()) {
            return Ok(());
        }
        let project = project::of(folder, &self.env);
        if noted.as_ref() == Some(&project) {
            return Ok(());
        }
        notes::set_project(&source.bank, key, &project, Durability::Synced)
    }

    /// Gives each stored conversation that has no project the one in its agent's history. A
    /// recording does not say where it was made, and the Python package noted no projects.
    pub(super) fn find_missing_projects(&self) {
        for source in &self.banks {
            let inputs = source.bank.names().unwrap_or_default();
            let keys = inputs.iter().map(|input| sessions::key_of_input(input));
            self.lend_projects(source, keys, &WorkingFolders::new(&self.env, source));
        }
    }

    fn lend_projects(
        &self,
        source: &SessionBank,
        keys: impl Iterator<Item = String>,
        folders: &WorkingFolders<'_>,
    ) {
        if source.reader.recording().is_none() {
            return;
        }
        for id in keys.map(|key| source.session_id(key)) {
            if self.project_of(&id).is_none()
                && let Some(folder) = folders.of(&id.key)
                && let Err(error) = self.note_folder(source, &id.key, &folder)
            {
                // Without its note the conversation is still found, among those of all projects.
                log::warn!("{error}");
            }
        }
    }
}

/// Looks up in an agent's own history where its conversations began. The history is listed only
/// once, and only if it is needed.
struct WorkingFolders<'a> {
    env: &'a Env,
    reader: &'static dyn Reader,
    by_key: OnceCell<HashMap<String, SessionRef>>,
}

impl<'a> WorkingFolders<'a> {
    fn new(env: &'a Env, source: &SessionBank) -> Self {
        Self { env, reader: source.agent.readers()[0], by_key: OnceCell::new() }
    }

    fn of(&self, key: &str) -> Option<PathBuf> {
        let history = self.reader.history()?;
        let by_key = self.by_key.get_or_init(|| {
            let found = history.discover(&self.reader.usual_folder(self.env)).unwrap_or_default();
            found.into_iter().map(|session| (sessions::key(&session.id), session)).collect()
        });
        history.opening(by_key.get(key)?)?.folder
    }
}
