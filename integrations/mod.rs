//! What is particular to other programs: agents, Arrow, formats of tables, the MCP protocol and the web.
//! The folder `python` is a crate of its own.

#[cfg(feature = "cli")]
pub(crate) mod agents;
pub mod arrow;
#[cfg(feature = "cli")]
pub(crate) mod formats;
#[cfg(feature = "cli")]
pub(crate) mod mcp;
#[cfg(feature = "cli")]
pub(crate) mod web;
