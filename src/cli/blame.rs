//! `blame`: the conversations that changed a file, the latest first.

use std::path::PathBuf;

use serde_json::json;

use super::console::{self, Progress};
use super::error::Result;
use super::paragraph::{self, Paragraph};
use super::scope::{ScopeArgs, explain_empty, open_memory};
use crate::memory::work::blame::{Blame, BlameRequest, DEFAULT_LIMIT, Touch};
use crate::memory::work::paths;
use crate::wording::plural::counted;

/// A folder may have had hundreds of files changed.
const MOST_FILES_SHOWN: usize = 4;

#[derive(clap::Args)]
pub(super) struct BlameArgs {
    /// A file or a folder, or the end of its path; it need not exist any more
    path: PathBuf,
    /// Also the conversations that only read it
    #[arg(long)]
    reads: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// How many conversations at most
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// One JSON object per line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &BlameArgs) -> Result {
    let memory = open_memory()?;
    let request = BlameRequest {
        path: args.path.clone(),
        folder: ".".into(),
        with_reads: args.reads,
        selection: args.scope.selection(&memory),
        limit: args.limit,
    };
    let Blame { touches, left_out, readers, similar } =
        memory.blame(&request, &Progress::of_indexing())?;
    if args.json {
        console::write_output(touches.iter().map(json_line).collect::<String>())?;
    } else {
        paragraph::print_all(touches.iter().map(|touch| paragraph_of(touch, args.scope.all)))?;
    }

    let nothing = format!("no conversation changed {}", args.path.display());
    if left_out > 0 {
        console::note_on_terminal(format_args!("{left_out} earlier are left out; raise --limit"));
    } else if touches.is_empty() && readers > 0 {
        let readers = counted(readers as u64, "conversation");
        console::note_on_terminal(format_args!("{nothing}; --reads gives {readers} that read it"));
    } else if !similar.is_empty() {
        console::note_on_terminal(format_args!("{nothing}; similar are {}", similar.join(", ")));
    } else if touches.is_empty() {
        explain_empty(&memory, &request.selection, nothing);
    }
    Ok(())
}

fn json_line(touch: &Touch) -> String {
    let members = json!({
        "action": touch.action(),
        "text": touch.story.text(),
        "asked": touch.story.asked,
        "ended": touch.story.ended,
        "files": touch.files,
        "count": touch.count,
        "abandoned": touch.is_abandoned,
    });
    paragraph::json_line(&touch.session, touch.turn, touch.time, members)
}

fn paragraph_of(touch: &Touch, with_project: bool) -> Paragraph {
    let mut files = paths::listed(&touch.files, touch.session.project.as_deref(), MOST_FILES_SHOWN);
    if touch.count > 1 {
        files += &format!(" ({} times)", touch.count);
    }
    if touch.is_abandoned {
        files += " (abandoned)";
    }
    let mut paragraph = Paragraph::at(&touch.session, touch.turn, touch.time, with_project);
    paragraph.add("title", &touch.session.title);
    paragraph.add(touch.action(), &files);
    paragraph.add("asked", touch.story.asked.as_deref().unwrap_or_default());
    paragraph.add("ended", touch.story.ended.as_deref().unwrap_or_default());
    paragraph
}
