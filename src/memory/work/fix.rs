//! `fix`: where an error was met, and how it was overcome.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::error_lines::{Errors, lines_of};
use super::neutral;
use super::occurrence::{Failure, Occurrence, Sighting, occurrences};
use super::run::as_stored;
use crate::memory::index::{CallKind, Entry, Index, Indexed, Watcher};
use crate::memory::selection::Selection;
use crate::memory::{Memory, Result};

/// How many occurrences are given unless another number is asked for.
pub(crate) const DEFAULT_LIMIT: usize = 5;
/// Of a pasted text that states no error plainly, so many lines are looked for.
const MOST_LINES_SOUGHT: usize = 8;

pub(crate) struct FixRequest {
    /// The text of the error, whole or a part.
    pub(crate) error: String,
    pub(crate) selection: Selection,
    pub(crate) limit: usize,
}

/// How surely an output shows the error that is sought. A later variant is surer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// A line that states an error has all the words, in some order.
    Words,
    /// Some other line of the output has the text.
    AnyLine,
    /// A line that states an error has the text.
    ErrorLine,
    /// The lines that state the error are the same.
    Whole,
}

/// A line to be compared, as it is and in its neutral form.
struct Comparable {
    lower_case: String,
    /// It has a space before it, so that only the start of a word matches its start.
    neutral: String,
}

impl Comparable {
    fn of(line: &str) -> Self {
        Self { lower_case: line.to_lowercase(), neutral: format!(" {}", neutral::words_of(line)) }
    }

    /// One word that is left of "port 5432" would match too much.
    fn has_several_words(&self) -> bool {
        self.neutral.trim().contains(' ')
    }

    fn has(&self, part: &Self) -> bool {
        self.lower_case.contains(&part.lower_case)
            || (part.has_several_words() && self.neutral.contains(&part.neutral))
    }

    fn has_words_of(&self, part: &Self) -> bool {
        part.lower_case.split_whitespace().all(|word| self.lower_case.contains(word))
    }
}

/// The error that a person has typed or pasted.
struct Sought {
    errors: Errors,
    lines: Vec<Comparable>,
}

impl Sought {
    fn new(pasted: &str) -> Self {
        let pasted = as_stored(pasted);
        let errors = Errors::of_failure(&pasted);
        let lines = if errors.lines.is_empty() {
            let lines = lines_of(&pasted).filter(|line| line.contains(char::is_alphanumeric));
            lines
                .filter(|line| !Errors::is_exit_code(line))
                .take(MOST_LINES_SOUGHT)
                .map(Comparable::of)
                .collect()
        } else {
            errors.lines.iter().map(|line| Comparable::of(&line.text)).collect()
        };
        Self { errors, lines }
    }

    /// The line of the failure's output that is most like the error, if any is like it. No work is
    /// spent on a likeness below `least`.
    fn best_line<'f>(&self, failure: &'f Failure, least: Likeness) -> Option<(Likeness, &'f str)> {
        let errors = &failure.run.errors;
        if errors.are_same_as(&self.errors) {
            let line = errors.lines.iter().find(|line| self.errors.has(line.signature))?;
            return Some((Likeness::Whole, &line.text));
        }
        let stated = || errors.lines.iter().map(|line| line.text.as_str());
        // A shell makes one line of a text that is pasted without quotes.
        let overlaps =
            |line: &Comparable, sought: &Comparable| line.has(sought) || sought.has(line);
        if let Some(line) = self.find(stated(), overlaps) {
            return Some((Likeness::ErrorLine, line));
        }
        if least > Likeness::AnyLine {
            return None;
        }
        // What a probe prints is the text of files, and not its own.
        if !failure.run.line.is_probe()
            && let Some(line) = self.find(lines_of(&failure.output), Comparable::has)
        {
            return Some((Likeness::AnyLine, line));
        }
        self.find(stated(), Comparable::has_words_of).map(|line| (Likeness::Words, line))
    }

    fn find<'l>(
        &self,
        mut lines: impl Iterator<Item = &'l str>,
        fits: impl Fn(&Comparable, &Comparable) -> bool,
    ) -> Option<&'l str> {
        lines.find(|line| {
            let line = Comparable::of(line);
            self.lines.iter().any(|sought| fits(&line, sought))
        })
    }
}

impl Memory {
    /// The occurrences that are most like the error. Those that were overcome come first, and
    /// among them the latest.
    pub(crate) fn fix(
        &self,
        request: &FixRequest,
        watcher: &dyn Watcher,
    ) -> Result<Vec<Occurrence>> {
        let sought = Sought::new(&request.error);
        Index::query(self, watcher, |index| {
            let sessions = index.selected(&request.selection)?;
            let mut found: Vec<Occurrence> = Vec::new();
            for (position, sightings) in best_sightings(index, &sessions, &sought)? {
                let told_how = found.iter().filter(|found| found.tells_how()).count();
                if told_how >= request.limit {
                    break;
                }
                found.extend(occurrences(index, &sessions[position], sightings)?);
            }
            found.sort_by_key(|found| {
                Reverse((found.tells_how(), found.remedy.is_some(), found.time))
            });
            found.truncate(request.limit);
            Ok(found)
        })
    }
}

/// The sightings of the surest kind that there is, by the position of their conversation.
fn best_sightings(
    index: &Index,
    sessions: &[Entry],
    sought: &Sought,
) -> Indexed<BTreeMap<usize, Vec<Sighting>>> {
    let mut best = Likeness::Words;
    let mut by_session = BTreeMap::<_, Vec<_>>::new();
    for (position, session) in sessions.iter().enumerate() {
        for row in index.calls(session.id, CallKind::Failed)? {
            let Some(failure) = Failure::at(index, row.place)? else { continue };
            let Some((likeness, error)) = sought.best_line(&failure, best) else { continue };
            if likeness > best {
                best = likeness;
                by_session.clear();
            }
            if likeness == best {
                let error = error.into();
                by_session.entry(position).or_default().push(Sighting { failure, error });
            }
        }
    }
    Ok(by_session)
}
