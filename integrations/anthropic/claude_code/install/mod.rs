//! `--install` and `--uninstall`.
//!
//! A [`Client`] is the client's two files, open for editing, with the [`Setup`] that they have. To
//! install is to take out whatever an earlier install put in, and then to put ours in; `record`
//! keeps what was there before, so that taking out leaves the files as they were.

mod client;
mod record;
mod setup;

use std::path::{Path, PathBuf};

use super::raw_api_bodies::{self, spent};
use super::transcripts;
use crate::bank::Bank;
use crate::failure::{Context, Failure, Outcome};
use crate::files;
use crate::integrations::{FolderReader, RECORDING};
use crate::memory::{PROGRAM, home};
pub(crate) use client::Client;
pub(crate) use setup::{EVENTS, Setup, VARIABLE};

/// This program as `PATH` has it, if that is this same file. Its links are not resolved, so the
/// path holds when a package manager upgrades it.
pub(super) fn on_path() -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    let own = identity(&std::env::current_exe().ok()?)?;
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    folders
        .iter()
        .map(|it| it.join(PROGRAM))
        .find(|it| it.is_absolute() && identity(it) == Some(own))
}

pub(crate) fn usual_recording() -> Outcome<PathBuf> {
    Ok(home::data()?.join(raw_api_bodies::NAME))
}

/// An install that has not changed anything yet.
pub(crate) struct Install {
    pub(crate) client: Client,
    pub(crate) setup: Setup,
    pub(crate) home: PathBuf,
}

impl Install {
    pub(crate) fn plan(reader: &'static FolderReader, keep_files: bool) -> Outcome<Self> {
        let client = Client::open()?;
        let earlier = client.setup.as_ref();
        // The variable moves our own install's bank, and never the reference's.
        let is_moved = client.is_ours() && home::variable(home::VARIABLE).is_some();
        let kept = earlier.filter(|_| !is_moved);
        let home = kept
            .and_then(|it| it.reader.dialect.home_of(&it.bank))
            .map_or_else(home::memory, Ok)?;
        let is_alike = |it: &&Setup| it.reader.dialect.name == reader.dialect.name;
        let usual_folder = || {
            if std::ptr::eq(reader, &RECORDING) {
                usual_recording()
            } else {
                transcripts::usual_folder()
            }
        };
        let setup = Setup {
            program: on_path()
                .map_or_else(|| std::env::current_exe().context("find", Path::new(PROGRAM)), Ok)?,
            reader,
            folder: earlier
                .filter(is_alike)
                .map_or_else(usual_folder, |it| Ok(it.folder.clone()))?,
            bank: kept
                .filter(is_alike)
                .map_or_else(|| reader.dialect.bank_in(&home), |it| it.bank.clone()),
            keep_files: keep_files || client.inherits_keep_files(),
            unknown: Vec::new(),
        };
        Bank::open(&setup.bank)?;
        if let Some(path) = [&setup.program, &setup.folder, &setup.bank, &home]
            .into_iter()
            .find(|it| it.to_str().is_none())
        {
            return Err(Failure::at(
                path.display(),
                "a hook cannot name a path that is not UTF-8; use another folder",
            ));
        }
        client.check()?;
        Ok(Self { client, setup, home })
    }

    pub(crate) fn carry_out(mut self) -> Outcome {
        files::create_folder(&self.home)?;
        files::create_folder(&self.setup.bank)?;
        if self.setup.records() {
            files::create_folder(&self.setup.folder)?;
            spent::take_over(&self.setup.folder, &self.setup.bank)?;
        }
        home::save(&self.home)?;
        self.client.install(&self.setup, &self.home)
    }
}
