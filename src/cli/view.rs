//! `view`: the memory as pages in a browser, served or in one file.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::{Error, Result};
use super::scope::whole_project;
use crate::files::{Context, canonical};
use crate::integrations::agents::AGENTS;
use crate::integrations::web::{self, Contents, MOST_CONVERSATION_BYTES, Server, Viewer};
use crate::memory::Memory;
use crate::memory::env::{self, Env};
use crate::memory::listing::ListRequest;
use crate::wording::plural::counted;

const USUAL_PORT: u16 = 8765;
const MEGABYTE: f64 = 1e6;

#[derive(clap::Args)]
pub(super) struct ViewArgs {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = USUAL_PORT, conflicts_with = "out")]
    port: u16,
    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,
    /// Write one file that needs no server, of the current folder's project; - for standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only this project
    #[arg(long, value_name = "DIR", conflicts_with = "all")]
    project: Option<PathBuf>,
    /// All projects, as the server shows by default
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: &ViewArgs) -> Result {
    let env = Env::of_this_process()?;
    let memory = Memory::open_to_read(&env, AGENTS)?;
    let has_one_project = args.project.is_some() || (args.out.is_some() && !args.all);
    let viewer = Viewer {
        env,
        agents: AGENTS,
        owner: env::user_name(),
        project: has_one_project.then(|| whole_project(args.project.as_deref(), &memory)),
        word_error: |error| error.with_advice(),
        word_warning: |warning| warning.with_advice(),
    };
    match &args.out {
        Some(path) if path == Path::new("-") => print_file(&viewer, &memory),
        Some(path) => write_file(&viewer, &memory, path),
        None => serve(viewer, &memory, args),
    }
}

/// Indexing may take a while, and only the terminal can show how far it has come.
fn catch_index_up(memory: &Memory) -> Result {
    let none = ListRequest { limit: Some(0), ..ListRequest::default() };
    memory.list_sessions(&none, &Progress::of_indexing())?;
    Ok(())
}

fn serve(viewer: Viewer, memory: &Memory, args: &ViewArgs) -> Result {
    let port = args.port;
    let server = Server::listen(viewer, port).map_err(|cause| Error::Port { port, cause })?;
    console::write_output(server.address() + "\n")?;
    if let Err(error) = catch_index_up(memory) {
        console::warn(error.with_advice());
    }
    if !args.no_open {
        let address = server.address_for_browser();
        // Some ways to open a browser wait until it is closed.
        std::thread::spawn(move || {
            if open::that(address).is_err() {
                console::warn("no browser could be started; open the address above in one");
            }
        });
    }
    console::note_on_terminal("serving until you press Ctrl-C");
    server.run().map_err(|cause| Error::Port { port, cause })
}

fn print_file(viewer: &Viewer, memory: &Memory) -> Result {
    catch_index_up(memory)?;
    let (text, contents) = web::render_file(viewer)?;
    contents.notices.iter().for_each(console::warn);
    report(viewer, &contents, text.len()).lines().for_each(console::warn);
    console::write_output(text)
}

fn write_file(viewer: &Viewer, memory: &Memory, path: &Path) -> Result {
    let is_page = |extension: &str| ["html", "htm"].contains(&&*extension.to_ascii_lowercase());
    let may_be_replaced =
        path.is_file() && path.extension().and_then(|it| it.to_str()).is_some_and(is_page);
    if path.exists() && !may_be_replaced {
        return Err(Error::NotAPage(path.into()));
    }
    // A temporary file is private, and takes the place of an earlier one that may not have been.
    let target = canonical(path);
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))
        .context("write", path)?;
    catch_index_up(memory)?;
    let (text, contents) = web::render_file(viewer)?;
    draft.write_all(text.as_bytes()).context("write", path)?;
    draft.persist(&target).map_err(|failed| failed.error).context("write", path)?;

    contents.notices.iter().for_each(console::warn);
    let report = report(viewer, &contents, text.len());
    console::write_output(format!(
        "{}: {report}Only you can read it.\n",
        console::escape_controls(&path.display().to_string())
    ))
}

fn report(viewer: &Viewer, contents: &Contents, bytes: usize) -> String {
    let scope = viewer.project.as_ref().map_or("all projects", |project| project.path());
    let mut text = format!(
        "{:.1} MB, with {}, {} and {}, of {}\n",
        bytes as f64 / MEGABYTE,
        counted(contents.conversations as u64, "conversation"),
        counted(contents.facts as u64, "fact"),
        counted(contents.notebook_projects as u64, "notebook project"),
        console::escape_controls(scope),
    );
    if contents.is_output_left_out {
        let limit = MOST_CONVERSATION_BYTES as f64 / MEGABYTE;
        text += &format!(
            "The conversations would take more than {limit} MB, so the output of tools is left out.\n"
        );
    }
    if contents.conversations_left_out > 0 {
        let older = counted(contents.conversations_left_out as u64, "older conversation");
        text += &format!("It also has no room for {older}.\n");
    }
    if contents.conversations == 0 && viewer.project.is_some() {
        text += "For other projects, give --project or --all.\n";
    }
    text + "Known kinds of secret are masked, but look through it before you share it.\n"
}
