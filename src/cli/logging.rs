//! A log of what the command does, which explains a hook that said nothing. It is off unless a
//! variable asks for it, and it never holds the text of a conversation.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use env_logger::{Builder, Target};
use log::LevelFilter;

use super::console::{self, escape_controls};
use crate::files::Context;

/// The level: `warn`, `info` or `debug`. Any other value but `off` means `debug`.
const LEVEL_VARIABLE: &str = "LIVING_MEMORY_LOG";
/// A file to add the log to, in place of standard error, which agents hide.
const FILE_VARIABLE: &str = "LIVING_MEMORY_LOG_FILE";

pub(super) fn start() {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let file = set(FILE_VARIABLE);
    let level = match set(LEVEL_VARIABLE) {
        Some(level) => level.to_string_lossy().parse().unwrap_or(LevelFilter::Debug),
        None if file.is_some() => LevelFilter::Debug,
        None => return,
    };
    let mut builder = Builder::new();
    builder.filter_module(env!("CARGO_CRATE_NAME"), level).format(|out, record| {
        let message = escape_controls(&record.args().to_string());
        writeln!(
            out,
            "{:.3} [{}] {}: {message}",
            jiff::Timestamp::now(),
            std::process::id(),
            record.level()
        )
    });
    if let Some(path) = file {
        let opened = File::options().append(true).create(true).mode(0o600).open(&path);
        match opened.context("write", Path::new(&path)) {
            Ok(file) => {
                builder.target(Target::Pipe(Box::new(file)));
            }
            Err(error) => console::warn(error),
        }
    }
    // A program that calls the command's function twice keeps the first logger.
    let _ = builder.try_init();
}
