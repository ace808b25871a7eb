//! What is particular to other programs: agents, Arrow, formats of tables, and the MCP protocol.
//! The folder `python` is a crate of its own.

#[cfg(feature = "cli")]
pub(crate) mod agents;
pub mod arrow;
#[cfg(feature = "cli")]
pub(crate) mod formats;
#[cfg(feature = "cli")]
pub(crate) mod mcp;
