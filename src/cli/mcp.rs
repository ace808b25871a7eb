//! `mcp`: serves the memory to a model.

use super::advice::{self, Advice};
use super::error::Result;
use super::scope::{ScopeArgs, project_of};
use crate::integrations::agents::AGENTS;
use crate::integrations::mcp::{self, McpScope};
use crate::memory::env::{self, Env};

#[derive(clap::Args)]
pub(super) struct McpArgs {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Whose facts [default: your user name]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
}

pub(super) fn run(args: McpArgs) -> Result {
    let env = Env::of_this_process()?;
    let told_by_agent =
        || AGENTS.iter().find_map(|agent| env.path_variable(agent.project_variable()?));
    let folder = args.scope.project.or_else(told_by_agent).unwrap_or(".".into());
    Ok(mcp::serve(McpScope {
        project: project_of(Some(&folder), &env),
        folder,
        owner: args.owner.unwrap_or_else(env::user_name),
        agent: args.scope.agent,
        crosses_projects: args.scope.all,
        agents: AGENTS,
        env,
        word_error: advice::for_model,
        word_warning: |warning| warning.with_advice(),
    })?)
}
