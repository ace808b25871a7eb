//! The command, run as a person would run it, in a scratch `HOME`.

mod convert;
mod damage;
#[path = "../common/random.rs"]
mod random;
mod readers;
mod requests;
mod scratch;
mod store;
