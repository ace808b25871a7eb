//! `--install`, `--uninstall` and `status`, as a person meets them.

use super::console::{self, confirm, print};
use super::error::{Error, Result as Outcome};
use super::folder;
use super::plural::counted;
use super::store::lock_wait;
use crate::integrations::FolderReader;
use crate::integrations::anthropic::claude_code::install::{Client, EVENTS, Install, VARIABLE};
use crate::integrations::anthropic::claude_code::status::{self, Status};
use crate::integrations::anthropic::claude_code::transcripts;
use crate::memory::{home, time};

fn describe(Install { client, setup, home }: &Install) -> Outcome {
    let mut lines = vec!["This gives Claude Code a memory. It will:".into(), String::new()];
    lines.push(format!("- keep your conversations in {}", setup.bank.display()));
    lines.push(format!("- in {}:", client.settings.path.display()));
    if setup.records() {
        lines.push(format!(
            "    set {VARIABLE}, so that Claude Code records its requests in {}",
            setup.folder.display()
        ));
        let other = client.variable().filter(|it| *it != setup.variable());
        lines.extend(other.map(|it| {
            format!("    replace that variable's present value, {it}, until you uninstall")
        }));
    }
    let verb =
        if client.setup.is_some() { "replace the earlier install's hooks with" } else { "add" };
    lines.push(format!(
        "    {verb} hooks that run {} at {}",
        setup.program.display(),
        EVENTS.join(", ")
    ));
    lines.push("    allow the tools that read the memory: search, show and facts".into());
    lines.push(format!(
        "- register the MCP server living-memory in {}",
        client.state.path.display()
    ));
    if let Some(earlier) = &client.setup {
        if earlier.records() && !setup.records() {
            lines.push(format!("- stop recording requests in {}", earlier.folder.display()));
        } else if earlier.keep_files && !setup.keep_files {
            lines.push(
                "- stop keeping the raw request files, unless you ask for that again (-k)".into(),
            );
        }
        if let Some(left) =
            earlier.reader.dialect.home_of(&earlier.bank).filter(|it| it != home && it.exists())
        {
            let (left, home) = (left.display(), home.display());
            lines.push(format!("\nWhat is stored in {left} stays there, out of the reach of search and forget. To take it along, first move that folder to {home}."));
        }
    }
    if setup.reader.dialect.home_of(&setup.bank).is_none() {
        lines.push(format!(
            "\nThat bank is kept from the earlier install. Search reads only the banks in {}.",
            home.display()
        ));
    }
    lines.push(
        "\nThe bank holds whatever your conversations held, secrets too, as plain text.".into(),
    );
    lines.push(format!("Documents is often synced to a cloud. To keep the memory elsewhere, move it, set {} to its new place and run this again.\n", home::VARIABLE));
    lines.iter().flat_map(|it| it.split('\n')).try_for_each(print)
}

pub(super) fn install(reader: &'static FolderReader, keep_files: bool, yes: bool) -> Outcome {
    let mut install = Install::plan(reader, keep_files)?;
    describe(&install)?;
    if !yes {
        console::need_terminal()?;
        if install.setup.records() && !install.setup.keep_files {
            install.setup.keep_files = confirm(
                "Keep the raw request files once they are stored? They take about 50 kB a request, and more as a conversation grows.",
            )?;
        }
        if !confirm("Proceed?")? {
            return print("Nothing was changed.");
        }
    }
    let (home, setup) = (install.home.clone(), install.setup.clone());
    install.carry_out()?;
    if setup.records() {
        print(format_args!(
            "Raw request files are {} once they are stored.",
            if setup.keep_files { "kept" } else { "removed" }
        ))?;
    }
    let past = transcripts::usual_folder()
        .and_then(|it| transcripts::list(&it))
        .map_or(0, |it| it.len() as u64);
    let offer =
        format!("Import the {} that Claude Code has kept so far?", counted(past, "conversation"));
    if past > 0 && (yes || confirm(&offer)?) {
        // The hooks are in place whatever becomes of this.
        folder::import(None, &home, false).unwrap_or_else(|it| {
            console::warn(format_args!("{it}; then run `living-memory import`"))
        });
    }
    print(
        "Installed. It works from the next conversation on; `living-memory status` tells how it is doing.",
    )
}

pub(super) fn uninstall(yes: bool) -> Outcome {
    let client = Client::open()?;
    let (settings, state) = (client.settings.path.display(), client.state.path.display());
    if !client.is_installed() {
        return print(format_args!("Nothing is installed in {settings}."));
    }
    print(format_args!(
        "This takes the hooks, the recording variable and the permissions out of {settings},"
    ))?;
    print(format_args!(
        "and the MCP server out of {state}. The memory in {} stays.",
        home::memory()?.display()
    ))?;
    if !yes && !console::need_terminal().and_then(|()| confirm("Proceed?"))? {
        return print("Nothing was changed.");
    }
    client
        .state
        .fault
        .iter()
        .for_each(|it| console::warn(format_args!("{it}; the server stays registered there")));
    client.uninstall()?;
    print("Uninstalled. Conversations that are open go on as before until they end.")
}

fn lines_of(status: &Status) -> Vec<(&'static str, String)> {
    let hooks = status
        .program
        .as_ref()
        .map_or("not installed".into(), |it| format!("installed, running {it}"));
    let mut lines = vec![("hooks", hooks)];
    lines.extend(status.source.clone().map(|it| ("source", it)));
    let (sessions, facts) = (
        counted(status.sessions as u64, "conversation"),
        counted(status.fact_revisions, "revision"),
    );
    lines.push(("memory", format!("{}, with {sessions} and {facts} of facts", status.home)));
    let last = status.last_stored.as_deref().and_then(|it| it.parse().ok()).map(time::minute);
    lines.push(("last stored", last.unwrap_or("never".into())));
    if status.unread_bytes > 0 {
        lines.push(("unread", "the recording has new requests, which the next hook stores".into()));
    }
    for (label, all, fate) in [
        ("waiting", &status.waiting, "; the next hook tries again"),
        ("damaged", &status.damaged, ""),
    ] {
        lines.extend(
            all.iter()
                .take(10)
                .map(|it| (label, format!("index line {}: {}{fate}", it.index_line, it.why))),
        );
        lines.extend(
            (all.len() > 10)
                .then(|| (label, format!("{} more, which --json lists", all.len() - 10))),
        );
    }
    lines.extend(
        status
            .problems
            .iter()
            .flat_map(|it| [("PROBLEM", it.problem.clone()), ("  to do", it.advice.clone())]),
    );
    lines
}

pub(super) fn status(json: bool, dismiss: bool) -> Outcome {
    if dismiss {
        lock_wait(&status::recording_bank()?, status::dismiss)?;
    }
    let status = Status::now()?;
    if json {
        console::print_json(&status)?;
    } else {
        lines_of(&status)
            .iter()
            .try_for_each(|(label, text)| print(format_args!("{label:<12} {text}")))?;
        print(if status.ok { "Nothing needs doing." } else { "Something needs doing." })?;
    }
    if status.ok { Ok(()) } else { Err(Error::Reported) }
}
