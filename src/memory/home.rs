//! The user's folders, and the memory home among them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::unistd::{Uid, User};

use super::PROGRAM;
use crate::failure::{Failure, Outcome};
use crate::files::{self, Durability};

pub(crate) const VARIABLE: &str = "LIVING_MEMORY_HOME";

/// The path in an environment variable, made absolute.
pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

fn account() -> Option<User> {
    User::from_uid(Uid::effective()).ok()?
}

/// The user's name in the password database, else their number.
pub(crate) fn user_name() -> String {
    account().map_or_else(|| Uid::effective().to_string(), |it| it.name)
}

/// The user's home folder.
pub(crate) fn user() -> Outcome<PathBuf> {
    let home = variable("HOME").or_else(|| Some(account()?.dir));
    home.ok_or_else(|| Failure::at("HOME", "it is not set; set it to your home folder"))
}

/// Our folder in one of the user's base folders.
fn own(variable: &str, on_linux: &str, on_macos: &str) -> Outcome<PathBuf> {
    let (set, usual) = match cfg!(target_os = "macos") {
        true => (None, on_macos),
        false => {
            (std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute()), on_linux)
        }
    };
    Ok(set.map_or_else(|| Ok(user()?.join(usual)), Outcome::Ok)?.join(PROGRAM))
}

pub(crate) fn data() -> Outcome<PathBuf> {
    own("XDG_DATA_HOME", ".local/share", "Library/Application Support")
}

pub(crate) fn config() -> Outcome<PathBuf> {
    own("XDG_CONFIG_HOME", ".config", "Library/Application Support")
}

pub(crate) fn cache() -> Outcome<PathBuf> {
    own("XDG_CACHE_HOME", ".cache", "Library/Caches")
}

fn documents() -> Outcome<PathBuf> {
    let user = user()?;
    let listed = fs::read_to_string(config()?.with_file_name("user-dirs.dirs")).unwrap_or_default();
    let folder = |line: &str| {
        let value = line.trim().strip_prefix("XDG_DOCUMENTS_DIR=")?.trim_matches('"');
        let mut chars = value.chars();
        let value: String = std::iter::from_fn(|| {
            chars.next().and_then(|it| if it == '\\' { chars.next() } else { Some(it) })
        })
        .collect();
        match value.strip_prefix("$HOME") {
            Some(rest) => Some(user.join(rest.trim_start_matches('/'))),
            None => Some(PathBuf::from(value)).filter(|it| it.is_absolute()),
        }
    };
    Ok(listed.lines().rev().find_map(folder).unwrap_or_else(|| user.join("Documents")))
}

/// The path that a file of one line holds.
pub(crate) fn path_in(file: &Path) -> Option<PathBuf> {
    let text = fs::read(file).ok()?;
    let line = text.strip_suffix(b"\n").unwrap_or(&text);
    (!line.is_empty()).then(|| OsStr::from_bytes(line).into())
}

/// The memory home.
pub(crate) fn memory() -> Outcome<PathBuf> {
    match variable(VARIABLE).or_else(|| path_in(&config().ok()?.join("home"))) {
        Some(home) => Ok(home),
        None => Ok(documents()?.join(PROGRAM)),
    }
}

/// Makes `home` the memory home wherever the variable is not set.
pub(crate) fn save(home: &Path) -> Outcome {
    files::replace(
        &config()?.join("home"),
        &[home.as_os_str().as_bytes(), b"\n"].concat(),
        Durability::Synced,
    )
    .map_err(Into::into)
}
