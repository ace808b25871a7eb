//! `how`: the commands that have succeeded, the most used first.

use std::cmp::Reverse;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::command_line::CommandLine;
use crate::memory::index::{CallKind, CallRow, Entry, Index, Indexed, Watcher};
use crate::memory::selection::Selection;
use crate::memory::shell::without_here_documents;
use crate::memory::{Memory, Result};

/// How many commands are given unless another number is asked for.
pub(crate) const DEFAULT_LIMIT: usize = 10;
/// The words of "how do I run the tests". They are dropped if no command has them.
const FILLERS: [&str; 16] = [
    "how", "do", "did", "does", "i", "we", "you", "to", "the", "a", "an", "is", "are", "my", "our",
    "run",
];

pub(crate) struct HowRequest {
    pub(crate) words: String,
    pub(crate) selection: Selection,
    pub(crate) limit: usize,
}

/// A command, with its latest run.
pub(crate) struct UsedCommand {
    /// Without a leading `cd`, and without a trailing `2>&1` or `| tail`.
    pub(crate) command: String,
    /// Where the latest run went first, if it began with `cd`.
    pub(crate) folder: Option<String>,
    pub(crate) count: usize,
    pub(crate) session: Entry,
    pub(crate) turn: usize,
    pub(crate) time: i64,
}

/// A word that is sought. It matches from the start of a word, so "test" does not find "latest".
struct Word {
    typed: String,
    stem: String,
}

impl Word {
    fn all_in(text: &str) -> Vec<Self> {
        let stemmer = Stemmer::create(Algorithm::English);
        let text = text.to_lowercase();
        let words = text.trim_end_matches('?').split_whitespace();
        words.map(|word| Self { typed: word.into(), stem: stemmer.stem(word).into() }).collect()
    }

    fn is_in(&self, text: &str) -> bool {
        [&self.typed, &self.stem].into_iter().any(|word| {
            let begins_word =
                |start: usize| !text[..start].ends_with(|char: char| char.is_ascii_alphanumeric());
            text.match_indices(word.as_str())
                .any(|(start, _)| begins_word(start) || !word.starts_with(char::is_alphanumeric))
        })
    }
}

/// A command as it is searched.
struct Candidate {
    used: UsedCommand,
    /// Its main programs and their arguments, in lower case.
    arguments: String,
    /// All of it but its here-documents, in lower case.
    text: String,
    only_looks: bool,
    is_probe: bool,
}

impl Memory {
    pub(crate) fn how(
        &self,
        request: &HowRequest,
        watcher: &dyn Watcher,
    ) -> Result<Vec<UsedCommand>> {
        let mut found = Index::query(self, watcher, |index| candidates(index, &request.selection))?;
        let mut words = Word::all_in(&request.words);
        let has_all = |text: &str, words: &[Word]| words.iter().all(|word| word.is_in(text));
        let is_filler = |word: &Word| FILLERS.contains(&word.typed.as_str());
        if !found.iter().any(|found| has_all(&found.arguments, &words))
            && !words.iter().all(is_filler)
        {
            words.retain(|word| !is_filler(word));
        }
        found.retain(|found| has_all(&found.text, &words));
        // `ls tests` is not how to test, but `docker logs` is how to see logs.
        let is_to_the_point = |found: &Candidate| {
            let is_sought = |argument| words.iter().any(|word| word.typed == argument);
            let naming = if found.is_probe { 1 } else { usize::MAX };
            !found.only_looks || found.arguments.split(' ').take(naming).any(is_sought)
        };
        if found.iter().any(is_to_the_point) {
            found.retain(is_to_the_point);
        }
        // Among commands that are used equally often, a commit whose message speaks of tests comes
        // after one that runs them.
        found.sort_by_cached_key(|found| {
            let is_apt = !found.only_looks && has_all(&found.arguments, &words);
            Reverse((found.used.count, is_apt, found.used.time))
        });
        Ok(found.into_iter().take(request.limit).map(|found| found.used).collect())
    }
}

/// The runs of one command.
struct Runs<'s> {
    count: usize,
    latest: CallRow,
    session: &'s Entry,
}

/// Joins the lines that a backslash continues, unless they may be in a here-document.
fn without_continuations(command: String) -> String {
    if command.contains("<<") {
        return command;
    }
    command.split(" \\\n").map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Each command that has passed, once.
fn candidates(index: &Index, selection: &Selection) -> Indexed<Vec<Candidate>> {
    let sessions = index.selected(selection)?;
    let mut by_command = HashMap::default();
    for session in &sessions {
        for row in index.calls(session.id, CallKind::Passed)? {
            let runs = by_command.entry(row.key).or_insert(Runs { count: 0, latest: row, session });
            runs.count += 1;
            if row.time >= runs.latest.time {
                runs.latest = row;
                runs.session = session;
            }
        }
    }
    let mut by_place: Vec<_> = by_command.into_values().collect();
    by_place.sort_by_key(|runs| (runs.session.id, runs.latest.place.turn()));
    let mut candidates = Vec::new();
    for Runs { count, latest, session } in by_place {
        let Some(turn) = index.turn(latest.place)? else { continue };
        let Some(command) = turn.call.and_then(|call| call.command) else { continue };
        let line = CommandLine::new(&command);
        candidates.push(Candidate {
            arguments: line.main_arguments().to_lowercase(),
            text: without_here_documents(&line.core).to_lowercase(),
            only_looks: line.only_looks(),
            is_probe: line.is_probe(),
            used: UsedCommand {
                command: without_continuations(line.core),
                folder: line.folder,
                count,
                session: session.clone(),
                turn: turn.number,
                time: turn.time,
            },
        });
    }
    Ok(candidates)
}
