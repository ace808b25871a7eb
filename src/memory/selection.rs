//! Which conversations a request looks at.

/// The default is all of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// `None` stands for all projects.
    pub(crate) project: Option<String>,
    /// An agent's id. `None` stands for all agents.
    pub(crate) agent: Option<String>,
}

impl Selection {
    pub(crate) fn has_agent(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|selected| selected == agent)
    }
}
