//! Removing body files. Only files in the recording's own folder go, and only for the one bank
//! that the recording belongs to.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::line::Line;
use super::reading::{READ, Reading, lines_from};
use crate::bank::Writer;
use crate::failure::{Context, Outcome};
use crate::files::entries;
use crate::files::{self, Durability, remove};
use crate::integrations::Report;
use crate::integrations::anthropic::claude_code::install::usual_recording;
use crate::json::Tape;
use crate::memory::{home, project, sessions, turn};

const OWNER: &str = ".bank";
const REQUEST: &str = ".request.json";
/// How long a request file that no line names is kept.
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// The bank that the recording in `folder` belongs to.
pub(crate) fn owner(folder: &Path) -> Option<PathBuf> {
    home::path_in(&folder.join(OWNER))
}

pub(crate) fn is_owned_by(folder: &Path, bank: &Path) -> bool {
    owner(folder).is_none_or(|owner| project::canonical(&owner) == project::canonical(bank))
}

/// Makes the recording belong to `bank`. A new bank is told how far the one before it had read, or
/// it would wait for the files which that one removed.
pub(crate) fn take_over(folder: &Path, bank: &Path) -> Outcome {
    let read = owner(folder).and_then(|earlier| fs::read(earlier.join(READ)).ok());
    if let Some(read) = read.filter(|_| !bank.join(READ).exists()) {
        files::replace(&bank.join(READ), &read, Durability::Synced)?;
    }
    claim(folder, bank, true)
}

/// Makes the recording belong to `bank`. Unless `anyway`, an earlier claim stands.
fn claim(folder: &Path, bank: &Path, anyway: bool) -> Outcome {
    let path = folder.join(OWNER);
    let claim = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&[project::canonical(bank).as_os_str().as_bytes(), b"\n"].concat())?;
        draft.as_file().sync_all()?;
        match if anyway { draft.persist(&path) } else { draft.persist_noclobber(&path) } {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    };
    claim().context("write", &path)
}

fn request_files(folder: &Path) -> impl Iterator<Item = (String, fs::DirEntry)> {
    entries(folder).filter_map(|it| {
        Some((it.file_name().into_string().ok().filter(|name| name.ends_with(REQUEST))?, it))
    })
}

pub(super) struct Sweeper<'a> {
    folder: &'a Path,
    bank: PathBuf,
    keep_files: bool,
    /// Whether the recording belongs to the bank, once that has been asked.
    is_owner: Option<bool>,
}

impl<'a> Sweeper<'a> {
    pub(super) fn new(folder: &'a Path, bank: &Path, keep_files: bool) -> Self {
        Self { folder, bank: bank.into(), keep_files, is_owner: None }
    }

    /// The file of a forgotten session goes even if files are kept.
    pub(super) fn remove(&mut self, file: &str, is_forgotten: bool, report: &mut Report) {
        if (self.keep_files && !is_forgotten) || !self.owns(report) {
            return;
        }
        if let Err(failure) = remove(&self.folder.join(file)) {
            report.failure.get_or_insert(failure.into());
        }
    }

    fn owns(&mut self, report: &mut Report) -> bool {
        *self.is_owner.get_or_insert_with(|| {
            if owner(self.folder).is_none()
                && let Err(failure) = claim(self.folder, &self.bank, false)
            {
                report.notices.push(format!("{failure}; the body files are kept"));
                return false;
            }
            let is_owner = is_owned_by(self.folder, &self.bank);
            if let Some(owner) = owner(self.folder).filter(|_| !is_owner) {
                let (folder, owner) = (self.folder.display(), owner.display());
                report.notices.push(format!("{folder}: the body files are kept, as with -k, since the recording belongs to the bank {owner}; to change that, delete its {OWNER}"));
            }
            is_owner
        })
    }

    /// Removes the old requests that failed, and so have no line. A line of the index that is
    /// missing or damaged might have named one, so there must be a sound line on each side of it.
    pub(super) fn remove_strays(&mut self, reading: &Reading, report: &mut Report) -> Outcome {
        if self.keep_files || !is_owned_by(self.folder, &self.bank) {
            return Ok(());
        }
        let old = request_files(self.folder).filter_map(|(name, entry)| {
            let time = entry
                .metadata()
                .ok()?
                .modified()
                .ok()
                .filter(|it| it.elapsed().is_ok_and(|age| age > KEPT))?;
            Some((name, time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_millis() as i64))
        });
        let old: Vec<_> = old.collect();
        if old.is_empty() {
            return Ok(());
        }
        let pending = reading.pending.iter().filter_map(|it| Line::parse(it.text.as_bytes()));
        let mut named: HashSet<String> = HashSet::new();
        pending.for_each(|line| named.extend(line.files(self.folder).map(String::from)));
        let mut times = Vec::new();
        for text in lines_from(self.folder, 0)? {
            let line = Line::parse(&text?);
            named.extend(line.iter().flat_map(|line| line.files(self.folder)).map(String::from));
            let sound = line.filter(|line| line.files(self.folder).count() == 2);
            times.push(
                sound.map(|line| turn::time_of(Some(&line.timestamp))).filter(|&time| time != 0),
            );
        }
        for (name, time) in old.iter().filter(|(name, _)| !named.contains(name)) {
            let lies_between = |pair: &[Option<i64>]| matches!(*pair, [Some(a), Some(b)] if a <= *time && *time <= b);
            if times.windows(2).any(lies_between) {
                self.remove(name, false, report);
            }
        }
        Ok(())
    }
}

/// Removes the body files of the sessions with these `keys`, from the recording of the bank.
pub(crate) fn forget(writer: &Writer, keys: &[String]) -> Outcome {
    let saved = writer.reading::<Reading>()?;
    let mut reading = saved.clone().unwrap_or_default();
    let folder = saved.as_ref().map_or_else(usual_recording, |it| Ok(it.folder.clone().into()))?;
    if is_owned_by(&folder, &writer.root) {
        forget_in(&folder, keys, &mut reading)?;
    }
    if saved.is_some_and(|it| it != reading) { writer.save_reading(&reading) } else { Ok(()) }
}

/// It also takes their lines out of `reading`.
fn forget_in(folder: &Path, keys: &[String], reading: &mut Reading) -> Outcome {
    let is_forgotten = |session: &str| keys.contains(&sessions::key(session));
    let mut lines = Vec::new();
    reading.pending.retain(|pending| {
        let line = Line::parse(pending.text.as_bytes()).filter(|line| is_forgotten(&line.session));
        line.map(|line| lines.push(line)).is_none()
    });
    let mut others = HashSet::new();
    for text in lines_from(folder, 0)? {
        match Line::parse(&text?) {
            Some(line) if is_forgotten(&line.session) => lines.push(line),
            line => {
                others.extend(line.iter().flat_map(|line| line.files(folder)).map(String::from))
            }
        }
    }
    let files =
        lines.iter().flat_map(|line| line.files(folder)).filter(|file| !others.contains(*file));
    files.into_iter().try_for_each(|file| remove(&folder.join(file)))?;

    // A request that failed has no line, and names its session itself.
    let session_of = |path: &Path| {
        let request = Tape::of(&fs::read(path).ok()?).ok()?;
        let user = Tape::of(request.root().at("/metadata/user_id")?.as_str()?.as_bytes()).ok()?;
        user.root().text_of("session_id").map(String::from)
    };
    let strays = request_files(folder)
        .filter(|(name, it)| !others.contains(name) && it.file_type().is_ok_and(|it| it.is_file()));
    let strays = strays.map(|(_, entry)| entry.path());
    strays
        .filter(|path| session_of(path).is_some_and(|it| is_forgotten(&it)))
        .try_for_each(|path| remove(&path))
        .map_err(Into::into)
}
