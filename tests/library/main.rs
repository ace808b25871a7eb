//! The library, through its public functions.

#[cfg(feature = "arrow")]
mod arrow;
mod conformance;
mod drafts;
mod hard_input;
mod layers;
mod messages;
mod parts;
mod patterns;
#[path = "../common/random.rs"]
mod random;
