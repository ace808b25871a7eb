//! The command, run as a person would run it, in a scratch `HOME`.

mod convert;
#[path = "../common/random.rs"]
mod random;
mod readers;
mod scratch;
