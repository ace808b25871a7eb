//! `man`: the manual page, made from the same text as `--help`.

use std::io;

use super::error::{Error, Result};

/// `command` describes the whole command line.
pub(super) fn run(command: clap::Command) -> Result {
    clap_mangen::Man::new(command).render(&mut io::stdout()).map_err(Error::Output)
}
