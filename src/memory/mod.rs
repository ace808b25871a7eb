//! Conversations and facts, on top of the banks. `docs/architecture.md` has the map.
//!
//! A [`Memory`] is the banks of one memory home. Each bank of conversations belongs to a
//! [`Reader`] of an [`Agent`]; those two traits are all that this layer knows of any program.
//! `store` fills the banks, `conversation` reads them as turns, `index` caches the turns, and
//! `service` answers requests. `hook` is what an agent runs, and `install` makes it do so.

pub(crate) mod agent;
pub(crate) mod analysis;
pub(crate) mod brief;
pub(crate) mod call;
mod changes;
mod checked;
mod comparison;
pub(crate) mod context;
mod conversation;
pub(crate) mod copies;
pub(crate) mod details;
pub(crate) mod elsewhere;
pub(crate) mod env;
mod error;
pub(crate) mod event;
pub(crate) mod facts;
pub(crate) mod follow;
pub(crate) mod forget;
pub(crate) mod handoff;
pub(crate) mod home;
pub(crate) mod hook;
pub(crate) mod ignore;
pub(crate) mod index;
pub(crate) mod install;
pub(crate) mod listing;
pub(crate) mod meaning;
pub(crate) mod notebook;
mod notes;
mod own_calls;
pub(crate) mod owners;
mod part;
mod passage;
pub(crate) mod problems;
pub(crate) mod project;
pub(crate) mod reader;
pub(crate) mod repair;
pub(crate) mod search;
pub(crate) mod secrets;
pub(crate) mod selection;
pub(crate) mod service;
pub(crate) mod sessions;
pub(crate) mod shell;
pub(crate) mod show;
pub(crate) mod status;
pub(crate) mod store;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;
pub(crate) mod text;
pub(crate) mod time;
mod title;
pub(crate) mod turn;
pub(crate) mod usage;
mod words;
pub(crate) mod work;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::bank::{Bank, names};
use crate::files;
use agent::{Agent, Agents};
use env::Env;
pub(crate) use error::{Error, FactError, Result};
pub(crate) use own_calls::{SERVERS, TOOL_ANSWER_OPENING};
use reader::Reader;
use sessions::SessionId;

/// The name of the command, of the MCP server, and of our folders.
pub(crate) const PROGRAM: &str = "living-memory";

/// A hook's threads get as much stack as a main thread has, since parsing and rebuilding recurse.
const STACK_BYTES: usize = 8 << 20;

/// One bank of conversations, with the reader that fills it.
#[derive(Clone)]
pub(crate) struct SessionBank {
    pub(crate) bank: Bank,
    pub(crate) agent: &'static dyn Agent,
    pub(crate) reader: &'static dyn Reader,
}

impl SessionBank {
    /// The id of the conversation that has `key` in this bank.
    fn session_id(&self, key: String) -> SessionId {
        SessionId { agent: self.agent.id().into(), key }
    }
}

/// The banks of one memory home. None of them need exist yet.
#[derive(Clone)]
pub(crate) struct Memory {
    pub(crate) env: Env,
    /// The memory home, or `None` for a bank that stands alone.
    pub(crate) home: Option<PathBuf>,
    /// Agent by agent, each in the order of its readers.
    pub(crate) banks: Vec<SessionBank>,
    /// The folder for what is derived from this memory. It may be deleted at any time.
    cache: PathBuf,
}

/// One conversation. Several banks of its agent may hold a part of it.
struct Session<'m> {
    id: SessionId,
    parts: Vec<SessionPart<'m>>,
}

/// The input that holds a conversation in one bank.
struct SessionPart<'m> {
    source: &'m SessionBank,
    input: String,
}

impl Memory {
    /// The memory in the folder `home`.
    pub(crate) fn at_home(env: &Env, agents: Agents, home: &Path) -> Self {
        let mut banks = Vec::new();
        for &agent in agents {
            for &reader in agent.readers() {
                banks.push(SessionBank {
                    bank: Bank { root: reader.bank_in(home) },
                    agent,
                    reader,
                });
            }
        }
        let cache = env.cache.join(id_of(home));
        Self { env: env.clone(), home: Some(home.into()), banks, cache }
    }

    /// The memory that `source` is a part of. That is its home's if the bank has its usual place
    /// in a memory home, and otherwise the bank alone.
    pub(crate) fn around(env: &Env, agents: Agents, source: &SessionBank) -> Self {
        if let Some(home) = source.reader.home_of(&source.bank.root) {
            return Self::at_home(env, agents, &home);
        }
        let cache = env.cache.join(id_of(&source.bank.root));
        Self { env: env.clone(), home: None, banks: vec![source.clone()], cache }
    }

    /// The folder of the facts and of the ignored folders. A bank that stands alone has no facts,
    /// but it respects what the user's usual memory ignores.
    pub(crate) fn home_or_usual(&self) -> PathBuf {
        self.home.clone().unwrap_or_else(|| self.env.memory_home())
    }

    fn banks_of<'m>(&'m self, agent: &'m str) -> impl Iterator<Item = &'m SessionBank> {
        self.banks.iter().filter(move |source| source.agent.id() == agent)
    }

    /// Every stored conversation, bank by bank, in the order first stored.
    fn sessions(&self) -> Result<Vec<Session<'_>>> {
        let mut sessions = Vec::new();
        let mut positions = HashMap::new();
        for source in &self.banks {
            for input in Bank::open(&source.bank.root)?.names()? {
                let id = source.session_id(sessions::key_of_input(&input));
                let position = *positions.entry(id).or_insert_with_key(|id| {
                    sessions.push(Session { id: id.clone(), parts: Vec::new() });
                    sessions.len() - 1
                });
                sessions[position].parts.push(SessionPart { source, input });
            }
        }
        Ok(sessions)
    }

    /// Those of [`Memory::sessions`] that have these ids, without a look at the others. It goes by
    /// [`Bank::name_list`], and so may miss what has just been restored.
    fn sessions_among(&self, ids: &BTreeSet<SessionId>) -> Result<Vec<Session<'_>>> {
        let mut sessions = Vec::<Session<'_>>::new();
        for source in &self.banks {
            let mut wanted = Vec::from_iter(ids);
            wanted.retain(|id| id.agent == source.agent.id() && !source.bank.is_forgotten(&id.key));
            if wanted.is_empty() {
                continue;
            }
            let list = Bank::open(&source.bank.root)?.name_list()?;
            let mut found = Vec::new();
            for id in wanted {
                found.extend(
                    sessions::inputs_of(&id.key, &list).into_iter().map(|input| (id, input)),
                );
            }
            found.sort_by_key(|(_, input)| list.rank_of(input));
            for (id, input) in found {
                let part = SessionPart { source, input: input.into() };
                match sessions.iter_mut().find(|session| session.id == *id) {
                    Some(session) => session.parts.push(part),
                    None => sessions.push(Session { id: id.clone(), parts: vec![part] }),
                }
            }
        }
        Ok(sessions)
    }

    /// The conversation `id`, if it is stored.
    fn session(&self, id: &SessionId) -> Result<Option<Session<'_>>> {
        match self.sessions_among(&BTreeSet::from([id.clone()]))?.pop() {
            Some(session) => Ok(Some(session)),
            None => Ok(self.sessions()?.into_iter().find(|session| session.id == *id)),
        }
    }

    /// The project in which a conversation began, if any bank has a note of it.
    fn project_of(&self, id: &SessionId) -> Option<String> {
        self.banks_of(&id.agent).find_map(|source| notes::project(&source.bank, &id.key))
    }
}

/// A file name that stands for `path`, however the path is spelled.
fn id_of(path: &Path) -> String {
    names::hashed(files::canonical(path).as_os_str().as_encoded_bytes())
}
