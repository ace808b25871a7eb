//! The first page of `--help`, with the subcommands in groups. clap itself has only one list of them.

use clap::Command;

/// Every subcommand that is not hidden is in one of these.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Recall", &["view", "search", "sessions", "show", "handoff", "blame", "fix", "how", "usage"]),
    ("Record", &["import", "fact", "note"]),
    (
        "Look after the memory",
        &[
            "status", "backup", "sync", "merge", "verify", "repair", "forget", "ignore", "project",
            "meaning",
        ],
    ),
    ("JSON to tables", &["tables", "export", "schema", "rebuild"]),
    ("For programs", &["mcp", "requests"]),
    ("For the shell", &["completions", "man"]),
];

pub(super) fn grouped(command: Command) -> Command {
    let groups = groups_of(&command);
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{groups}\n{{all-args}}{{after-help}}"
    );
    // Hidden, they are left out of clap's own list. This command is used only to print the help.
    let usage = "living-memory <COMMAND>\n       living-memory [OPTIONS] [INPUT] [OUTPUT]";
    command.mut_subcommands(|it| it.hide(true)).override_usage(usage).help_template(template)
}

/// clap's list of the subcommands, aligned and wrapped, with a heading before the first of each group.
fn groups_of(command: &Command) -> String {
    let names = GROUPS.iter().flat_map(|(_, names)| *names);
    let in_order = names.filter_map(|name| command.find_subcommand(name)).enumerate();
    let list = Command::new("")
        .subcommands(in_order.map(|(place, it)| it.clone().display_order(place)))
        .disable_help_subcommand(true)
        .help_template("{subcommands}")
        .render_help();

    let heading = command.get_styles().get_header();
    let mut groups = String::new();
    for (plain, styled) in list.to_string().lines().zip(list.ansi().to_string().lines()) {
        let name = plain.strip_prefix("  ").and_then(|entry| entry.split(' ').next());
        if let Some((title, _)) = GROUPS.iter().find(|(_, names)| name == Some(names[0])) {
            groups += &format!("\n{heading}{title}:{heading:#}\n");
        }
        groups += &format!("{styled}\n");
    }
    groups
}
