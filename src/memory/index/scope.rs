//! The conversations that a search looks at.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::Index;
use super::error::Indexed;
use super::extents::{Extent, Extents};
use super::posting::Place;
use super::read::{Entry, paths_of};
use crate::memory::project::Project;
use crate::memory::selection::Selection;
use crate::memory::sessions::SessionId;
use crate::memory::turn::Role;

/// It is greater for a conversation that began later, and orders them alike in every home.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Beginning {
    first: i64,
    recency: (i64, u32),
}

impl Extent {
    pub(super) fn beginning(&self) -> Beginning {
        Beginning { first: self.first, recency: self.recency() }
    }
}

/// Conversations of a scope whose ids follow each other, and of which each began after the one before.
pub(super) struct Stretch {
    pub(super) ids: RangeInclusive<i64>,
    /// That of its last conversation.
    pub(super) latest: Beginning,
}

pub(crate) struct Scope {
    /// The paths under which those are noted. `None` stands for all.
    pub(super) paths: Vec<Option<String>>,
    pub(crate) sessions: Extents,
    /// A turn of one of them that is not to be looked at.
    pub(crate) left_out: Option<Place>,
    stretches: OnceCell<Vec<Stretch>>,
}

impl Scope {
    /// The one with the latest conversation comes first.
    pub(super) fn stretches(&self) -> &[Stretch] {
        self.stretches.get_or_init(|| {
            let mut stretches = Vec::new();
            for run in self.sessions.all().chunk_by(|one, next| one.beginning() < next.beginning())
            {
                let last = run[run.len() - 1];
                stretches.push(Stretch { ids: run[0].id..=last.id, latest: last.beginning() });
            }
            stretches.sort_unstable_by_key(|stretch| Reverse(stretch.latest));
            stretches
        })
    }

    pub(crate) fn has(&self, place: Place) -> bool {
        self.sessions.has(place.session()) && self.left_out != Some(place)
    }

    pub(crate) fn passages(&self) -> usize {
        self.sessions.all().iter().map(|extent| extent.passages as usize).sum()
    }

    pub(crate) fn length(&self) -> usize {
        self.sessions.all().iter().map(|extent| extent.length as usize).sum()
    }
}

impl Index {
    /// The number and the id of each conversation in `scope`.
    pub(crate) fn ids_in(&self, scope: &Scope) -> Indexed<Vec<(i64, SessionId)>> {
        let mut select = self.db.prepare("SELECT id, agent, key FROM sessions")?;
        let mut rows = select.query([])?;
        let mut ids = Vec::new();
        while let Some(row) = rows.next()? {
            let number = row.get(0)?;
            if scope.sessions.has(number) {
                ids.push((number, SessionId { agent: row.get(1)?, key: row.get(2)? }));
            }
        }
        Ok(ids)
    }

    /// Finds the latest prompt of a conversation.
    pub(crate) fn last_prompt_of(&self, session: &SessionId) -> Indexed<Option<Place>> {
        let Some(id) = self.id_of(&session.to_string())? else { return Ok(None) };
        let number = self.outline(id)?.turns.iter().rposition(|turn| turn.role == Role::User);
        Ok(number.map(|number| Place::new(id, number)))
    }

    pub(crate) fn scope(&self, selection: &Selection) -> Indexed<Scope> {
        let Selection { project, agent } = selection;
        let mut scope = Scope {
            paths: Vec::new(),
            sessions: Extents::default(),
            left_out: None,
            stretches: OnceCell::new(),
        };
        for path in paths_of(project.as_ref()) {
            let count_before = scope.sessions.all().len();
            scope.sessions.add(&self.db, path, agent.as_deref())?;
            if scope.sessions.all().len() > count_before {
                scope.paths.push(path.map(String::from));
            }
        }
        self.break_ties(&mut scope.sessions)?;
        Ok(scope)
    }

    /// The first `count` conversations of `project` in which something was said, and how many more
    /// there are. A person's come before a script's, and among each the latest is first.
    pub(crate) fn latest_entries(
        &self,
        project: &Project,
        left_out: Option<i64>,
        count: usize,
    ) -> Indexed<(Vec<Entry>, usize)> {
        let selection = Selection { project: Some(project.clone()), agent: None };
        let scope = self.scope(&selection)?;
        let mut listed = Vec::from_iter(scope.sessions.all());
        listed.retain(|extent| extent.has_speech && Some(extent.id) != left_out);
        listed.sort_by_key(|extent| (!extent.is_scripted, extent.recency()));
        let mut entries = Vec::new();
        for extent in listed.iter().rev().take(count) {
            entries.push(self.entry_within(extent.id, &selection)?);
        }
        Ok((entries, listed.len().saturating_sub(count)))
    }

    /// Reads the ids of only those that need it, which are seldom any.
    fn break_ties(&self, sessions: &mut Extents) -> Indexed<()> {
        let mut ends: Vec<_> =
            sessions.all().iter().map(|extent| (extent.last, extent.id)).collect();
        // They are nearly in order already, which the stable sort profits from.
        ends.sort();
        for tied in ends.chunk_by(|one, other| one.0 == other.0).filter(|tied| tied.len() > 1) {
            let mut select =
                self.db.prepare_cached("SELECT key || ' ' || agent FROM sessions WHERE id = ?1")?;
            let mut named = Vec::new();
            for &(_, id) in tied {
                named.push((select.query_row([id], |row| row.get::<_, String>(0))?, id));
            }
            named.sort_unstable();
            for (tie, (_, id)) in named.into_iter().enumerate() {
                sessions.set_tie(id, tie as u32);
            }
        }
        Ok(())
    }
}
