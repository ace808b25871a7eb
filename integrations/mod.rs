//! What is particular to other programs: agents, formats of tables, and the MCP protocol.

pub(crate) mod agents;
pub(crate) mod formats;
pub(crate) mod mcp;
