//! The one place where requests are answered. The command and the MCP server only parse a request
//! and render its answer, so that roles, limits and damage mean the same in both.
//!
//! Damage never fails a request that other conversations can answer. The [`Watcher`] is told what
//! had to be left out, and the caller passes that on.

use std::path::Path;
use std::time::{Duration, Instant};

use super::agent::Agents;
use super::comparison::Comparison;
use super::env::Env;
use super::facts::{Fact, FactHistory, Ledger};
use super::index::{Index, Warning, Watcher};
use super::notebook::FoundNote;
use super::project::Project;
use super::search::{self, Correction, Filter, Found, Hit, NoteHit, Query};
use super::selection::Selection;
use super::sessions::SessionId;
use super::store::run::{StoreOptions, StoreReport};
use super::time::{self, When};
use super::turn::Role;
use super::{Error, Memory, Result, SessionBank, home};
use crate::bank::{Bank, LockWait};
use crate::files::{self, Durability};

/// How many hits a search gives unless it is told otherwise.
pub(crate) const DEFAULT_LIMIT: usize = 10;
/// After a store, the index gets at least this long to catch up.
const LEAST_INDEXING: Duration = Duration::from_millis(500);

pub(crate) struct SearchRequest {
    pub(crate) query: String,
    pub(crate) selection: Selection,
    /// The conversation that asks. Its latest prompt is the question, and so is left out.
    pub(crate) asker: Option<SessionId>,
    /// Whose facts are searched.
    pub(crate) owner: String,
    pub(crate) since: Option<When>,
    pub(crate) until: Option<When>,
    /// `None` gives turns of every role, facts and notes.
    pub(crate) only: Option<Only>,
    /// The most hits, counting all kinds together.
    pub(crate) limit: usize,
}

/// What a search may be narrowed to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Only {
    Turns(Role),
    Facts,
    /// The records of the notebook.
    Notes,
}

impl Only {
    pub(crate) const NAMES: [&str; 5] = ["user", "assistant", "tool", "fact", "note"];

    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        match Role::ALL.into_iter().find(|role| role.name() == name) {
            Some(role) => Ok(Self::Turns(role)),
            None if name == "fact" => Ok(Self::Facts),
            None if name == "note" => Ok(Self::Notes),
            None => Err("it must be user, assistant, tool, fact or note".into()),
        }
    }
}

pub(crate) struct Hits {
    /// The request's words as they were read, for making excerpts.
    pub(crate) query: Query,
    /// The words that the memory lacks, and that were looked for in another spelling.
    pub(crate) corrections: Vec<Correction>,
    /// The facts stand above the notes, and those above the turns. All are ordered best first.
    pub(crate) facts: Vec<FactHit>,
    pub(crate) notes: Vec<NoteHit>,
    pub(crate) turns: Vec<Hit>,
}

pub(crate) struct FactHit {
    pub(crate) fact: Fact,
    pub(crate) score: f32,
}

impl Memory {
    /// The user's memory, ready for requests: its banks are of a known format, and nothing in it
    /// is left half forgotten.
    pub(crate) fn open(env: &Env, agents: Agents, wait: LockWait<'_>) -> Result<Self> {
        let memory = Self::of_known_format(env, agents)?;
        memory.finish_forgetting(wait)?;
        Ok(memory)
    }

    /// The same for a reader that must not write. It is refused what is half forgotten.
    pub(crate) fn open_to_read(env: &Env, agents: Agents) -> Result<Self> {
        let memory = Self::of_known_format(env, agents)?;
        if memory.is_forgetting() { Err(Error::HalfForgotten) } else { Ok(memory) }
    }

    fn of_known_format(env: &Env, agents: Agents) -> Result<Self> {
        let memory = Self::at_home(env, agents, &env.memory_home());
        home::refuse_newer(&memory.home_or_usual())?;
        for source in &memory.banks {
            Bank::open(&source.bank.root)?;
        }
        Ok(memory)
    }

    pub(crate) fn search(&self, request: &SearchRequest, watcher: &dyn Watcher) -> Result<Hits> {
        time::find_zone_meanwhile();
        let query = Query::new(&request.query);
        let mut filter = Filter {
            times: time::between(request.since, request.until),
            role: match request.only {
                Some(Only::Turns(role)) => Some(role),
                Some(Only::Facts | Only::Notes) | None => None,
            },
            limit: request.limit,
        };
        let wants = |kind| request.only.is_none_or(|only| only == kind);
        let in_force =
            if wants(Only::Facts) { self.facts_in_force(request, watcher) } else { Vec::new() };
        let facts = search::facts(in_force.iter(), &query, &filter);
        filter.limit -= facts.len();
        let records =
            if wants(Only::Notes) { self.notes_like(request, watcher) } else { Vec::new() };
        let mut notes = search::notes(records, &query, &filter, request.only.is_none());
        filter.limit -= notes.len();
        let Found { hits: turns, corrections } =
            if matches!(request.only, Some(Only::Facts | Only::Notes)) {
                Found::default()
            } else {
                self.search_passages(request, &query, &filter, watcher)?
            };
        let best_turn = turns.first().map_or(0.0, |hit| hit.score);
        for note in &mut notes {
            note.score += best_turn;
        }
        let best_below = notes.first().map_or(best_turn, |note| note.score);
        let facts = (facts.into_iter())
            .map(|(share, fact)| FactHit { fact: fact.clone(), score: best_below + share })
            .collect();
        let query = if corrections.is_empty() { query } else { query.respelled(&corrections) };
        Ok(Hits { query, corrections, facts, notes, turns })
    }

    fn search_passages(
        &self,
        request: &SearchRequest,
        query: &Query,
        filter: &Filter,
        watcher: &dyn Watcher,
    ) -> Result<Found> {
        let comparison =
            Comparison::start(self, &request.query, request.selection.project.as_ref());
        Index::query(self, watcher, |index| {
            let mut scope = index.scope(&request.selection)?;
            if let Some(asker) = &request.asker {
                scope.left_out = index.last_prompt_of(asker)?;
            }
            search::passages(index, scope, query, filter, || comparison.result(None, watcher))
        })
    }

    fn notes_like(&self, request: &SearchRequest, watcher: &dyn Watcher) -> Vec<FoundNote> {
        let found = self.find_notes(&request.query, request.selection.project.as_ref());
        found.map_err(|error| watcher.warn(Warning::NotebookLeftOut(error))).unwrap_or_default()
    }

    fn facts_in_force(&self, request: &SearchRequest, watcher: &dyn Watcher) -> Vec<Fact> {
        let left_out = |error| watcher.warn(Warning::FactsLeftOut(error));
        let ledger = self.facts(&request.owner, request.selection.project.as_ref());
        let facts = ledger.and_then(|ledger| match request.selection.project {
            Some(_) => ledger.visible(None),
            None => ledger.in_all_projects(self.least_paths(), left_out),
        });
        let mut facts = facts.map_err(left_out).unwrap_or_default();
        let now = time::now();
        facts.retain(|fact| fact.status(now).has_value());
        facts
    }

    /// Each fact of `owner` with all its revisions: those of a project and those that hold everywhere,
    /// or with `None`, those of all projects.
    pub(crate) fn fact_histories(
        &self,
        owner: &str,
        project: Option<&Project>,
        watcher: &dyn Watcher,
    ) -> Result<Vec<FactHistory>> {
        let left_out = |error| watcher.warn(Warning::FactsLeftOut(error));
        let mut all = self.facts(owner, None)?.histories(self.least_paths(), left_out)?;
        if let Some(project) = project {
            all.retain(|it| it.holding.is_everywhere() || project.has(Some(&it.holding.project)));
        }
        Ok(all)
    }

    /// The facts of `owner` in a project. With `None`, those that hold everywhere.
    pub(crate) fn facts(&self, owner: &str, project: Option<&Project>) -> Result<Ledger> {
        Ledger::new(&self.home_or_usual(), owner, project.map_or(&[], Project::paths))
    }

    /// Stores all that is new in the history in `folder`, however old it is, and uses that history
    /// to find the projects of recorded conversations.
    pub(crate) fn import(
        &self,
        source: &SessionBank,
        folder: &Path,
        wait: LockWait<'_>,
        options: &StoreOptions,
    ) -> StoreReport {
        let mut report = self.store(source, folder, wait, options);
        let is_usual =
            files::canonical(folder) == files::canonical(&source.reader.usual_folder(&self.env));
        if is_usual
            && let Err(error) = files::remove(&self.env.declined_import_file(source.agent.id()))
        {
            report.fail(error);
        }
        self.find_missing_projects();
        if let Err(error) =
            self.find_hashed_projects(&[]).and_then(|()| self.correct_home_projects())
        {
            report.fail(error);
        }
        if let Err(error) = self.note_checkouts() {
            report.notices.push(format!("the projects' checkouts are not noted: {error}"));
        }
        report
    }

    /// Has the agent's hooks leave alone the conversations that do not change from now on.
    pub(crate) fn decline_import(&self, agent: &str) -> Result {
        Ok(files::replace(&self.env.declined_import_file(agent), b"", Durability::Synced)?)
    }

    /// Keeps the index ready for the next prompt, after a store that `began` then.
    pub(crate) fn index_after_store(&self, began: Instant) {
        if let Some(deadline) = self.time_to_index(began) {
            Index::refresh(self, deadline);
        }
    }

    /// Until when the index may catch up: about as long again as the store that `began` has taken.
    /// A bank that stands alone gets no index until a hook has wanted one.
    pub(super) fn time_to_index(&self, began: Instant) -> Option<Instant> {
        let wants_index = self.home.is_some() || Index::exists(self);
        wants_index.then(|| Instant::now() + began.elapsed().max(LEAST_INDEXING))
    }
}
