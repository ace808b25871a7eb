//! The converter, through its public functions.

mod conformance;
mod hard_input;
mod messages;
mod parts;
#[path = "../common/random.rs"]
mod random;
