//! What the hooks would tell a new conversation, worked out by their own code and noted nowhere.

use std::time::{Duration, Instant};

use super::occasion::Occasion;
use super::sent::SentContext;
use super::{Context, prompt_sheets, start, text_of, within_limit};
use crate::bank::Bank;
use crate::memory::agent::{Agent, HookKind};
use crate::memory::index::{Index, Watcher};
use crate::memory::install::hook_line::HookLine;
use crate::memory::project::Project;
use crate::memory::status::installed_line;
use crate::memory::{Memory, Result, SessionBank};

/// A hook gives up much sooner, but only a busy machine makes it leave anything out.
const PATIENCE: Duration = Duration::from_secs(10);

/// Each is the very text that the model would get, and is empty if it would get none.
pub(crate) struct Preview {
    pub(crate) at_start: String,
    pub(crate) at_prompt: String,
}

impl Memory {
    /// `prompt` is taken for the conversation's first.
    pub(crate) fn preview_context(
        &self,
        project: &Project,
        agent: &'static dyn Agent,
        prompt: &str,
        watcher: &dyn Watcher,
    ) -> Result<Preview> {
        // A hook would first have brought the index up to date.
        Index::query(self, watcher, |_| Ok(()))?;
        let usual = || HookLine::usual(&self.env, agent.default_reader());
        let line = installed_line(&self.env, agent).unwrap_or_else(usual);
        let start = Occasion {
            memory: self,
            source: &SessionBank { bank: Bank { root: line.bank }, agent, reader: line.reader },
            folder: &line.folder,
            kind: &HookKind::Start,
            session: None,
            project,
            failure: None,
            deadline: Instant::now() + PATIENCE,
        };
        let at_start = within_limit(&start, |room| {
            let mut sent = SentContext::default();
            let text = text_of(&start::sheets(&start, &mut sent.facts, room), room);
            Context { text, sent: Some(sent) }
        });
        let later = Occasion { kind: &HookKind::Prompt(prompt.into()), ..start };
        let at_prompt = within_limit(&later, |room| {
            let mut sent = at_start.sent.clone().unwrap_or_default();
            Context {
                text: text_of(&prompt_sheets(&later, prompt, &mut sent, room), room),
                sent: None,
            }
        });
        Ok(Preview { at_start: at_start.text, at_prompt: at_prompt.text })
    }
}
