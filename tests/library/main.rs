//! The converter, through its public functions.

mod conformance;
mod drafts;
mod hard_input;
mod layers;
mod messages;
mod parts;
mod patterns;
#[path = "../common/random.rs"]
mod random;
