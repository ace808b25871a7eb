//! The body files that no line of the index names. A request that failed leaves one. A client
//! that writes no index leaves nothing else.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::line::Line;
use super::reading::{INDEX, Reading, files_named_by, lines_from};
use crate::bank::Result;
use crate::files;
use crate::json::Tape;
use crate::memory::turn;

/// How long the file of a request that failed is kept.
const FAILED_REQUESTS_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);
/// A request that has had no response for this long will get none.
const LONGEST_RESPONSE: Duration = Duration::from_secs(10 * 60);

struct BodyFile {
    name: String,
    is_request: bool,
    written: SystemTime,
}

impl BodyFile {
    fn is_older_than(&self, age: Duration) -> bool {
        self.written.elapsed().is_ok_and(|elapsed| elapsed > age)
    }
}

/// The body files in `folder` that are not among `named`, the oldest first.
fn body_files(folder: &Path, named: &HashSet<&str>) -> Vec<BodyFile> {
    let body_file = |entry: fs::DirEntry| {
        let name =
            entry.file_name().into_string().ok().filter(|name| !named.contains(name.as_str()))?;
        let is_request = name.ends_with(".request.json");
        if !is_request && !name.ends_with(".response.json") {
            return None;
        }
        let written = entry.metadata().ok().filter(|file| file.is_file())?.modified().ok()?;
        Some(BodyFile { name, is_request, written })
    };
    let mut found: Vec<_> = files::entries(folder).filter_map(body_file).collect();
    found.sort_by_key(|file| (file.written, !file.is_request));
    found
}

/// How many files will never be stored or removed. Failed requests beside a sound index are not
/// counted, since they are normal and go by themselves.
pub(super) fn count_piling_up(folder: &Path, reading: &Reading) -> usize {
    // The files are listed first, so that a line which is written meanwhile is seen.
    let mut unindexed = body_files(folder, &HashSet::new());
    if unindexed.is_empty() {
        return 0;
    }
    let lines = reading.all_lines(folder).unwrap_or_default();
    let named = files_named_by(&lines, folder);
    unindexed.retain(|file| !named.contains(file.name.as_str()));
    let has_index = folder.join(INDEX).exists();
    let is_sign =
        |file: &BodyFile| !file.is_request || (!has_index && file.is_older_than(LONGEST_RESPONSE));
    if unindexed.iter().any(is_sign) { unindexed.len() } else { 0 }
}

/// The old requests that failed. A line of the index that is missing or damaged might have named
/// one, so there must be a sound line on each side of its time.
pub(super) fn old_failed_requests(folder: &Path, reading: &Reading) -> Result<Vec<String>> {
    let mut old = body_files(folder, &HashSet::new());
    old.retain(|file| file.is_request && file.is_older_than(FAILED_REQUESTS_KEPT));
    if old.is_empty() {
        return Ok(Vec::new());
    }
    let mut line_times = Vec::new();
    for text in lines_from(folder, 0)? {
        let sound = Line::parse(&text?).filter(|line| line.names_both_files(folder));
        line_times
            .push(sound.map(|line| turn::time_of(Some(&line.timestamp))).filter(|&time| time != 0));
    }
    let lies_between_sound_lines = |file: &BodyFile| {
        let Ok(time) = Timestamp::try_from(file.written).map(Timestamp::as_millisecond) else {
            return false;
        };
        line_times.windows(2).any(
            |pair| matches!(*pair, [Some(before), Some(after)] if (before..=after).contains(&time)),
        )
    };
    let lines = reading.all_lines(folder)?;
    let named = files_named_by(&lines, folder);
    old.retain(|file| !named.contains(file.name.as_str()) && lies_between_sound_lines(file));
    Ok(old.into_iter().map(|file| file.name).collect())
}

/// The files, apart from those `named`, of the sessions that `is_wanted` picks.
///
/// A request names its session, but a response does not. It is taken to be a picked session's if
/// all the requests that were waiting for a response at the time were.
pub(super) fn files_of_sessions(
    folder: &Path,
    named: &HashSet<&str>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<String> {
    struct Waiting {
        since: SystemTime,
        is_wanted: bool,
    }
    let mut waiting = Vec::<Waiting>::new();
    let mut found = Vec::new();
    for file in body_files(folder, named) {
        waiting.retain(|request| request.since + LONGEST_RESPONSE >= file.written);
        let is_found;
        if file.is_request {
            is_found =
                session_of_request(&folder.join(&file.name)).is_some_and(|id| is_wanted(&id));
            waiting.push(Waiting { since: file.written, is_wanted: is_found });
        } else {
            is_found = !waiting.is_empty() && waiting.iter().all(|request| request.is_wanted);
            waiting.pop();
        }
        if is_found {
            found.push(file.name);
        }
    }
    found
}

fn session_of_request(path: &Path) -> Option<String> {
    let request = Tape::of(&fs::read(path).ok()?).ok()?;
    let user = request.root().at("/metadata/user_id")?.as_str()?;
    match Tape::of(user.as_bytes()) {
        Ok(user) => user.root().text_of("session_id").map(String::from),
        // Older clients write `user_HASH_account_ID_session_ID`.
        Err(_) => user.rsplit_once("_session_").map(|(_, id)| id.into()),
    }
}
