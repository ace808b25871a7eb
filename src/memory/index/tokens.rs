//! The table of tokens: which turns hold each.

use foldhash::HashMap;
use rusqlite::{Connection, Row, params};

use super::Index;
use super::error::Indexed;
use super::posting::{Place, Posting};
use super::read::{count, within};
use crate::memory::turn::Role;
use crate::memory::words::Tokenizer;

/// What ranking knows of a conversation.
pub(crate) struct Extent {
    pub(crate) turns: usize,
    pub(crate) words: usize,
    pub(crate) first: i64,
    pub(crate) last: i64,
}

/// The conversations that a search looks at.
pub(crate) struct Scope {
    /// `None` stands for all projects.
    project: Option<String>,
    /// By the number of each in the index.
    pub(crate) sessions: HashMap<i64, Extent>,
}

impl Scope {
    pub(crate) fn turns(&self) -> usize {
        self.sessions.values().map(|extent| extent.turns).sum()
    }
}

/// Which tokens a turn must hold.
pub(crate) struct Pattern(String);

impl Pattern {
    /// A turn must hold all of these. A token has only letters and digits, so in quotes it is never
    /// taken for syntax.
    pub(crate) fn of(tokens: &[String]) -> Self {
        Self(tokens.iter().map(|token| format!("\"{token}\"")).collect::<Vec<_>>().join(" AND "))
    }

    fn joined<'a>(patterns: impl Iterator<Item = &'a Self>, operator: &str) -> Option<Self> {
        let parts: Vec<_> = patterns.map(|Self(pattern)| format!("({pattern})")).collect();
        (!parts.is_empty()).then(|| Self(parts.join(operator)))
    }

    pub(crate) fn all<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " AND ")
    }

    pub(crate) fn any<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " OR ")
    }
}

/// A turn whose tokens are added or removed. FTS5 keeps no text here, so to remove a turn it must
/// be given just what it was given to add it.
pub(super) struct TurnTokens<'a> {
    pub(super) project: Option<&'a str>,
    pub(super) place: Place,
    pub(super) role: Role,
    pub(super) text: &'a str,
}

impl TurnTokens<'_> {
    /// Returns how many words the turn has.
    pub(super) fn add(&self, db: &Connection, tokenizer: &mut Tokenizer) -> Indexed<usize> {
        self.write(db, tokenizer, "INSERT INTO tokens (rowid, text) VALUES (?1, ?2)")
    }

    pub(super) fn remove(&self, db: &Connection, tokenizer: &mut Tokenizer) -> Indexed<()> {
        let delete = "INSERT INTO tokens (tokens, rowid, text) VALUES ('delete', ?1, ?2)";
        self.write(db, tokenizer, delete).map(drop)
    }

    fn write(&self, db: &Connection, tokenizer: &mut Tokenizer, sql: &str) -> Indexed<usize> {
        let mut tokens = String::new();
        let words = tokenizer.each_token(self.text, |token, _| tokens.extend([token, " "]));
        let asks = self.text.ends_with(['?', '？']);
        let Posting(posting) = Posting::new(self.project, self.place, self.role, asks, words);
        db.prepare_cached(sql)?.execute(params![posting, tokens])?;
        Ok(words)
    }
}

impl Index {
    pub(crate) fn scope(&self, project: Option<&str>) -> Indexed<Scope> {
        let sql =
            format!("SELECT id, turns, words, first, last FROM sessions WHERE {}", within(project));
        let extent = |row: &Row<'_>| {
            Ok((
                row.get(0)?,
                Extent {
                    turns: count(row, 1)?,
                    words: count(row, 2)?,
                    first: row.get(3)?,
                    last: row.get(4)?,
                },
            ))
        };
        let sessions =
            self.db.prepare(&sql)?.query_map([project], extent)?.collect::<Result<_, _>>()?;
        Ok(Scope { project: project.map(String::from), sessions })
    }

    /// The turns in `scope` that match, up to `limit`, the latest of a project first.
    pub(crate) fn postings(
        &self,
        scope: &Scope,
        pattern: &Pattern,
        limit: usize,
    ) -> Indexed<Vec<Posting>> {
        let range = scope.project.as_deref().map_or(0..=i64::MAX, Posting::range_of);
        let mut select = self.db.prepare_cached(
            "SELECT rowid FROM tokens WHERE tokens MATCH ?1 AND rowid BETWEEN ?2 AND ?3 ORDER BY rowid DESC",
        )?;
        let mut rows = select.query(params![pattern.0, range.start(), range.end()])?;
        let mut postings = Vec::new();
        while postings.len() < limit
            && let Some(row) = rows.next()?
        {
            let posting = Posting(row.get(0)?);
            if scope.sessions.contains_key(&posting.place().session()) {
                postings.push(posting);
            }
        }
        Ok(postings)
    }
}
