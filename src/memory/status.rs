//! `status`: whether memory is being kept, and what to do if it is not.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::agent::{Agent, Agents, Step};
use super::checked::{CheckedInputs, checked_count};
use super::copies::places::Place;
use super::env::{Env, HOME_VARIABLE};
use super::index::Index;
use super::install::Installation;
use super::install::hook_line::HookLine;
use super::meaning::state::MeaningState;
use super::problems::{self, Problem};
use super::reader::UnstoredLine;
use super::store::failures;
use super::{Memory, Result, SessionBank, facts, home, notebook, project};
use crate::bank::{Bank, LockWait, Writer};
use crate::files::canonical;

/// So many damaged conversations are named. `verify` names them all.
const MOST_DAMAGE_NAMED: usize = 10;

/// Its members are those of `--json`. Those about hooks describe the first agent that is installed.
#[derive(Default, Serialize)]
pub(crate) struct Status {
    /// Whether nothing needs doing.
    pub(crate) ok: bool,
    pub(crate) installed: bool,
    pub(crate) program: Option<String>,
    pub(crate) reader: Option<&'static str>,
    pub(crate) source: Option<String>,
    pub(crate) home: String,
    pub(crate) bank: String,
    pub(crate) sessions: usize,
    /// The requests and transcript lines in those conversations.
    pub(crate) values: u64,
    pub(crate) fact_revisions: u64,
    pub(crate) notebook_events: u64,
    pub(crate) last_stored: Option<String>,
    /// How many bytes of the recording's index no store has read.
    pub(crate) unread_bytes: u64,
    pub(crate) waiting: Vec<UnstoredLine>,
    pub(crate) damaged: Vec<UnstoredLine>,
    pub(crate) last_failure: Option<String>,
    pub(crate) meaning: MeaningState,
    /// The home's name, once it has taken one.
    pub(crate) name: Option<String>,
    /// When a backup or a sync last ended without a fault.
    pub(crate) last_backup: Option<String>,
    pub(crate) copies: Vec<Place>,
    /// Every agent that the command knows.
    pub(crate) agents: Vec<AgentStatus>,
    pub(crate) problems: Vec<Problem>,
    /// What could be done, though nothing needs it.
    pub(crate) suggestions: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct AgentStatus {
    pub(crate) agent: &'static str,
    /// Whether it seems to be on this machine.
    pub(crate) found: bool,
    pub(crate) installed: bool,
    /// Whether its install has the notebook's server.
    pub(crate) notebook: bool,
    /// What its hooks read, and where they store it.
    pub(crate) source: Option<String>,
    pub(crate) bank: Option<String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) sessions: usize,
    pub(crate) last_stored: Option<String>,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

impl Status {
    pub(crate) fn now(env: &Env, agents: Agents) -> Self {
        Self::find(env, agents, true)
    }

    /// The same without the trial of whether the banks can be written, which writes in the home.
    pub(crate) fn without_writing(env: &Env, agents: Agents) -> Self {
        Self::find(env, agents, false)
    }

    fn find(env: &Env, agents: Agents, tries_writing: bool) -> Self {
        let mut status = Self::default();
        let mut installed = Vec::new();
        for &agent in agents {
            let line = status.look_at_agent(env, agent, agent.id() == agents[0].id());
            installed.extend(line.map(|line| (agent, line)));
        }
        status.installed = !installed.is_empty();
        if !status.installed {
            let likeliest = *agents.iter().find(|agent| agent.is_found(env)).unwrap_or(&agents[0]);
            if status.problems.is_empty() {
                status.problems.push(Installation::missing(env, likeliest));
            }
            installed.push((likeliest, HookLine::usual(env, likeliest.default_reader())));
        }

        for (position, (agent, line)) in installed.iter().enumerate() {
            let source = SessionBank {
                bank: Bank { root: line.bank.clone() },
                agent: *agent,
                reader: line.reader,
            };
            let memory = Memory::around(env, agents, &source);
            if position == 0 {
                status.describe(line, &memory);
                if let Err(error) = status.look_at_memory(&memory) {
                    status.problems.push(Problem::unreadable(&error));
                }
                if let Err(error) = status.look_at_notebook(&memory) {
                    status.problems.push(Problem::unreadable(&error));
                }
                status.look_at_meaning(&memory);
                status.look_at_copies(&memory);
                status.look_at_project(&memory);
            } else if canonical(&line.home(env)) != canonical(Path::new(&status.home)) {
                status.problems.push(Problem::other_home(*agent, &line.home(env), &status.home));
            }
            status.look_at_storing(&memory, &source, line, tries_writing);
        }
        status.ok = status.problems.is_empty();
        status
    }

    /// Adds the agent to [`Status::agents`], and returns what its hooks run. Settings that cannot
    /// be read concern the memory only if it may have been installed there, which for the default
    /// agent the Python package may have done without a record.
    fn look_at_agent(
        &mut self,
        env: &Env,
        agent: &'static dyn Agent,
        is_default: bool,
    ) -> Option<HookLine> {
        let mut line = None;
        let mut steps = Vec::new();
        match Installation::open(env, agent) {
            Ok(installation) => {
                self.problems.extend(installation.problems());
                self.suggestions.extend(installation.suggestion());
                steps = installation.steps();
                line = installation.line;
            }
            Err(error) if is_default || Installation::is_recorded(env, agent) => {
                self.problems.push(Problem::new(error, Installation::UNREADABLE_ADVICE));
            }
            Err(_) => {}
        }
        for step in steps.iter().filter(|step| !step.is_taken) {
            let state = format!("{}: {}", agent.name(), step.state);
            if step.is_essential {
                self.problems.push(Problem::new(state, &step.advice));
            } else {
                self.suggestions.push(format!("{state}; {}", step.advice));
            }
        }
        self.agents.push(AgentStatus {
            agent: agent.id(),
            found: agent.is_found(env),
            installed: line.is_some(),
            notebook: line.as_ref().is_some_and(|line| line.has_notebook),
            source: line.as_ref().map(|line| text(&line.folder)),
            bank: line.as_ref().map(|line| text(&line.bank)),
            steps,
            sessions: 0,
            last_stored: None,
        });
        line
    }

    fn describe(&mut self, line: &HookLine, memory: &Memory) {
        self.home = text(&memory.home_or_usual());
        self.bank = text(&line.bank);
        if self.installed {
            self.program = Some(text(&line.program));
            self.reader = Some(line.reader.name());
            self.source = Some(text(&line.folder));
        }
    }

    fn look_at_memory(&mut self, memory: &Memory) -> Result {
        let mut damage = Vec::new();
        let mut checked = CheckedInputs::load(memory);
        for session in memory.sessions()? {
            self.sessions += 1;
            let times = session.parts.iter().map(|part| part.source.bank.time_of(&part.input));
            let time = times.max().flatten().and_then(|time| Timestamp::try_from(time).ok());
            if let Some(agent) =
                self.agents.iter_mut().find(|agent| agent.agent == session.id.agent)
            {
                agent.sessions += 1;
                // Times in this form are in order as texts too.
                agent.last_stored =
                    agent.last_stored.take().max(time.map(|time| format!("{time:.0}")));
            }
            for part in &session.parts {
                match checked.count(&part.source.bank, &part.input) {
                    Ok(count) => self.values += count,
                    Err(error) => damage.push(error),
                }
            }
        }
        checked.save();
        self.problems.extend(damage.iter().take(MOST_DAMAGE_NAMED).map(Problem::unreadable));
        self.last_stored = self.agents.iter().filter_map(|agent| agent.last_stored.clone()).max();

        if self.sessions > 0
            && let Err(error) = Index::check(memory)
        {
            self.problems.push(Problem::unusable_index(&error));
        }
        if memory.is_forgetting() {
            let advice = "`living-memory import`, or any store, finishes it";
            self.problems.push(Problem::new("a forget was stopped half way", advice));
        }
        if let Some(home) = &memory.home {
            let bank = Bank::open(&facts::bank_in(home))?;
            for name in bank.names()? {
                self.fact_revisions += checked_count(&bank, &name)?;
            }
        }
        Ok(())
    }

    fn look_at_notebook(&mut self, memory: &Memory) -> Result {
        let bank = Bank::open(&notebook::bank_in(&memory.home_or_usual()))?;
        for name in bank.names()? {
            self.notebook_events += checked_count(&bank, &name)?;
        }
        Ok(())
    }

    /// Looks at the project of the current folder.
    fn look_at_project(&mut self, memory: &Memory) {
        match memory.try_project(&project::of(Path::new("."), &memory.env)) {
            Ok(project) if self.sessions > 0 || self.fact_revisions > 0 => {
                self.suggestions
                    .extend(memory.lookalike(&project).as_ref().map(ToString::to_string));
            }
            Ok(_) => {}
            Err(error) => self.problems.push(Problem::unreadable(&error)),
        }
    }

    fn look_at_meaning(&mut self, memory: &Memory) {
        self.meaning = memory.meaning_state();
        for problem in &self.meaning.problems {
            if !self.problems.contains(problem) {
                self.problems.push(problem.clone());
            }
        }
    }

    fn look_at_copies(&mut self, memory: &Memory) {
        let health = memory.health_of_copies();
        self.name = home::name::known(&memory.env, &memory.home_or_usual());
        self.last_backup =
            health.places.iter().filter_map(|place| place.last_success.clone()).max();
        self.copies = health.places;
        self.problems.extend(health.problems);
    }

    fn look_at_storing(
        &mut self,
        memory: &Memory,
        source: &SessionBank,
        line: &HookLine,
        tries_writing: bool,
    ) {
        if let Some(failure) = problems::last_failure(memory, source.agent) {
            self.problems.push(Problem::storing_failed(&failure));
            self.last_failure.get_or_insert(failure.text);
        }
        if self.installed
            && tries_writing
            && let Err(error) = failures::probe(&line.bank)
        {
            self.problems.push(Problem::cannot_store(&error.into()));
        }
        let Some(recording) = source.reader.recording() else { return };
        let survey = recording.survey(&source.bank, &line.folder);
        self.unread_bytes += survey.unread_bytes;
        if survey.unindexed_files > 0 {
            let history = source.agent.readers()[0].name();
            let stop = format!("living-memory --install={} --from={history}", source.agent.id());
            self.problems.push(Problem::unindexed_files(&survey, &text(&line.folder), &stop));
        }
        let backlog = recording.backlog(&source.bank);
        self.problems.extend(Problem::damaged_lines(&backlog));
        self.waiting.extend(backlog.waiting);
        self.damaged.extend(backlog.damaged);
    }
}

/// The banks of the agents' recordings: the ones that the hooks name, else the memory home's.
pub(crate) fn recording_banks(env: &Env, agents: Agents) -> Vec<SessionBank> {
    let mut banks = Memory::at_home(env, agents, &env.memory_home()).banks;
    banks.retain(|source| source.reader.recording().is_some());
    if env.path_variable(HOME_VARIABLE).is_none() {
        for source in &mut banks {
            if let Some(line) = installed_line(env, source.agent)
                && line.reader.name() == source.reader.name()
            {
                source.bank = Bank { root: line.bank };
            }
        }
    }
    banks
}

/// What the agent's hooks run, if its settings can be read and have any of ours.
pub(crate) fn installed_line(env: &Env, agent: &'static dyn Agent) -> Option<HookLine> {
    Installation::open(env, agent).ok()?.line
}

/// Stops `status` and the context from telling of the recorded lines that are damaged now. They
/// are still stored if their files become whole.
pub(crate) fn dismiss_damage(env: &Env, agents: Agents, wait: LockWait<'_>) -> Result {
    for source in recording_banks(env, agents) {
        if let Some(recording) = source.reader.recording()
            && !recording.backlog(&source.bank).damaged.is_empty()
        {
            recording.dismiss_damage(&Writer::lock(&source.bank.root, wait)?)?;
        }
    }
    Ok(())
}
