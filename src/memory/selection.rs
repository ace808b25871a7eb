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
    /// `project` is that of a conversation, or `None` if that is unknown.
    pub(crate) fn has_project(&self, project: Option<&str>) -> bool {
        self.project.is_none() || self.project.as_deref() == project
    }

    pub(crate) fn has_agent(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|selected| selected == agent)
    }
}
