//! Conversations and facts, on top of the banks.
//!
//! A [`Memory`] is the banks of one memory home. Each has a [`Dialect`], which reads its values as
//! speech, and `conversation` merges that into turns with their `secrets` masked. The `index` is a
//! cache of those turns for `search`. `facts` are events in a bank of their own.

pub(crate) mod brief;
mod conversation;
pub(crate) mod facts;
pub(crate) mod forget;
pub(crate) mod home;
pub(crate) mod index;
pub(crate) mod project;
pub(crate) mod search;
pub(crate) mod secrets;
pub(crate) mod sessions;
pub(crate) mod text;
pub(crate) mod time;
pub(crate) mod turn;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::bank::{Bank, StoredSchema, names};
use crate::failure::Outcome;
use crate::json::Node;
use turn::Event;

pub(crate) const PROGRAM: &str = "living-memory";
/// It is in the first line of all that a model is given, which is then never taken for a turn.
pub(crate) const MARK: &str = "recalled by living-memory";

/// How the values of one reader's bank are read as a conversation.
pub(crate) struct Dialect {
    /// The reader's name, which is also its bank's path in a memory home.
    pub(crate) name: &'static str,
    pub(crate) layout: fn() -> &'static StoredSchema,
    pub(crate) said: fn(Node<'_>) -> Vec<Event>,
}

impl Dialect {
    pub(crate) fn bank_in(&self, home: &Path) -> PathBuf {
        home.join(format!("{}.mtsv", self.name))
    }

    /// The memory home in which `bank` has its usual place.
    pub(crate) fn home_of(&self, bank: &Path) -> Option<PathBuf> {
        let usual = self.bank_in(Path::new(""));
        let spellings = [std::path::absolute(bank).ok()?, project::canonical(bank)];
        let bank = spellings.into_iter().find(|it| it.ends_with(&usual))?;
        bank.ancestors().nth(usual.components().count()).map(PathBuf::from)
    }
}

/// One bank of conversations.
#[derive(Clone)]
pub(crate) struct SessionBank {
    pub(crate) bank: Bank,
    pub(crate) dialect: &'static Dialect,
}

#[derive(Clone)]
pub(crate) struct Memory {
    /// `None` for a bank that stands alone.
    pub(crate) home: Option<PathBuf>,
    pub(crate) shelves: Vec<SessionBank>,
    /// Tells its files in the cache folder from those of another memory.
    id: String,
}

/// One conversation, and the input that each bank has for it.
pub(crate) struct Session<'m> {
    pub(crate) key: String,
    pub(crate) parts: Vec<(&'m SessionBank, String)>,
}

impl Memory {
    pub(crate) fn at_home(home: &Path, dialects: &[&'static Dialect]) -> Outcome<Self> {
        let shelf = |&dialect: &&'static Dialect| {
            Ok(SessionBank { bank: Bank::open(&dialect.bank_in(home))?, dialect })
        };
        let shelves = dialects.iter().map(shelf).collect::<Outcome<_>>()?;
        Ok(Self { home: Some(home.into()), shelves, id: id_of(home) })
    }

    pub(crate) fn alone(bank: &Path, dialect: &'static Dialect) -> Outcome<Self> {
        Ok(Self {
            home: None,
            shelves: vec![SessionBank { bank: Bank::open(bank)?, dialect }],
            id: id_of(bank),
        })
    }

    /// The folder for what is derived from this memory, and may be deleted at any time.
    pub(crate) fn cache(&self) -> Outcome<PathBuf> {
        Ok(home::cache()?.join(&self.id))
    }

    /// In the order first stored, bank by bank.
    pub(crate) fn sessions(&self) -> Outcome<Vec<Session<'_>>> {
        let (mut sessions, mut positions) = (Vec::<Session<'_>>::new(), HashMap::new());
        for shelf in &self.shelves {
            for name in shelf.bank.names()? {
                let at = *positions.entry(sessions::key_of(&name)).or_insert_with_key(|key| {
                    sessions.push(Session { key: key.clone(), parts: Vec::new() });
                    sessions.len() - 1
                });
                sessions[at].parts.push((shelf, name));
            }
        }
        Ok(sessions)
    }

    pub(crate) fn project_of(&self, key: &str) -> Option<String> {
        self.shelves.iter().find_map(|shelf| sessions::project(&shelf.bank, key))
    }
}

/// Stands for a path, however it is spelled.
pub(crate) fn id_of(path: &Path) -> String {
    names::hashed(project::canonical(path).as_os_str().as_encoded_bytes())
}
