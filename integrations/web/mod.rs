//! The viewer: the memory as pages, from a `server` or in one `file`.
//!
//! An `address` names a page, and one of `pages` renders it during a `visit`, from what the service
//! answers. `frame` puts that into a document. Nothing here writes to the memory.
//!
//! Stored text becomes markup only through `maud`, which escapes it, and through `markdown`.

mod address;
mod diff;
mod file;
mod frame;
mod markdown;
mod pages;
mod parts;
mod server;
mod visit;

pub(crate) use file::{Contents, MOST_CONVERSATION_BYTES, render_file};
pub(crate) use server::Server;

use crate::memory::Error;
use crate::memory::agent::Agents;
use crate::memory::env::Env;
use crate::memory::index::Warning;
use crate::memory::project::Project;

/// Whose memory is shown, and how much of it.
pub(crate) struct Viewer {
    pub(crate) env: Env,
    pub(crate) agents: Agents,
    /// Whose facts are shown.
    pub(crate) owner: String,
    /// The one project that is shown, or `None` for all.
    pub(crate) project: Option<Project>,
    /// These give a whole message, with what the person can do.
    pub(crate) word_error: fn(&Error) -> String,
    pub(crate) word_warning: fn(&Warning) -> String,
}
