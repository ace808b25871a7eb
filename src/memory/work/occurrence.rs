//! The history of an error in one conversation.

use super::explanation;
use super::remedy::{self, Remedy};
use super::run::Run;
use super::story::Story;
use crate::memory::index::{Entry, Index, Indexed, Place};
use crate::memory::shell::without_here_documents;

/// After so many turns, too much has happened for a pass to say what mended the error.
const MOST_TURNS_LATER: usize = 300;
/// Two commands that begin alike for more characters than this are shown from near their difference.
const LONGEST_SHARED_START: usize = 150;
/// So many characters are then kept at their start, and before the difference.
const KEPT_OF_SHARED_START: usize = 50;

/// An error in one conversation, from when it was first met until it was overcome.
pub(crate) struct Occurrence {
    pub(crate) session: Entry,
    /// The turn and the time of the call that failed.
    pub(crate) turn: usize,
    pub(crate) time: i64,
    pub(crate) failed: String,
    /// The line of its output that states the error.
    pub(crate) error: String,
    pub(crate) remedy: Option<Remedy>,
    /// What the model said of the error.
    pub(crate) explanation: Option<String>,
    pub(crate) story: Story,
}

impl Occurrence {
    /// The command that failed and the one that passed, or an empty text, for showing. They have no
    /// here-documents, and what differs in them comes early enough to outlast a cut.
    pub(crate) fn shown_commands(&self) -> [String; 2] {
        let passed = self.remedy.as_ref().map_or("", |remedy| &remedy.passed);
        let [failed, passed] = [self.failed.as_str(), passed].map(|command| {
            let command = without_here_documents(command).replace("\\\n", " ");
            command.split_whitespace().collect::<Vec<_>>().join(" ")
        });
        let shared =
            failed.chars().zip(passed.chars()).take_while(|(one, other)| one == other).count();
        if shared <= LONGEST_SHARED_START || failed == passed {
            return [failed, passed];
        }
        [failed, passed].map(|command| {
            let start = command.chars().take(KEPT_OF_SHARED_START);
            start
                .chain(" … ".chars())
                .chain(command.chars().skip(shared - KEPT_OF_SHARED_START))
                .collect()
        })
    }

    /// Whether something was done that overcame it.
    pub(super) fn tells_how(&self) -> bool {
        self.remedy.as_ref().is_some_and(|remedy| !remedy.is_mere_retry())
    }
}

/// A command that did not pass, as its turns have it.
pub(super) struct Failure {
    turn: usize,
    time: i64,
    is_abandoned: bool,
    command: String,
    pub(super) output: String,
    pub(super) run: Run,
}

impl Failure {
    pub(super) fn at(index: &Index, place: Place) -> Indexed<Option<Self>> {
        let Some(turn) = index.turn(place)? else { return Ok(None) };
        let Some(call) = turn.call else { return Ok(None) };
        let Some(result) = call.result else { return Ok(None) };
        let Some(result) = index.turn(Place::new(place.session(), result))? else {
            return Ok(None);
        };
        let run = Run::of(&call, &result.text).filter(|run| !run.has_passed);
        Ok(run.map(|run| Self {
            turn: turn.number,
            time: turn.time,
            is_abandoned: turn.is_abandoned,
            command: call.command.unwrap_or_default(),
            output: result.text,
            run,
        }))
    }
}

/// A failure that shows the error which is sought, in the line `error`.
pub(super) struct Sighting {
    pub(super) failure: Failure,
    pub(super) error: String,
}

/// Makes one occurrence of all the `sightings` in a conversation that one pass overcame, and one
/// of all that none did. They must be in order.
pub(super) fn occurrences(
    index: &Index,
    session: &Entry,
    sightings: Vec<Sighting>,
) -> Indexed<Vec<Occurrence>> {
    let mut found: Vec<Occurrence> = Vec::new();
    let mut overcome_at = 0;
    for Sighting { failure, error } in sightings {
        if failure.turn < overcome_at {
            continue;
        }
        // What follows an abandoned turn is no consequence of it.
        let reach = if failure.is_abandoned { 0 } else { MOST_TURNS_LATER };
        let later = index.turns(session.id, failure.turn + 1..failure.turn + 1 + reach)?;
        let remedy = remedy::find(&failure.run, &later);
        match &remedy {
            Some(remedy) => overcome_at = remedy.turn,
            None if found.iter().any(|earlier| earlier.remedy.is_none()) => continue,
            None => {}
        }
        found.push(Occurrence {
            session: session.clone(),
            turn: failure.turn,
            time: failure.time,
            failed: failure.command,
            error,
            explanation: explanation::find(&later, remedy.as_ref()),
            remedy,
            story: Story::of(index, session.id, failure.turn, failure.is_abandoned)?,
        });
    }
    Ok(found)
}
