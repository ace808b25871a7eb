//! JSON text to a tape of nodes, and back.
//!
//! [`Tape::parse`] reads one value, keeping what general parsers drop: the order of members, the
//! spelling of numbers and lone surrogates. A [`Node`] is one instance on a tape, and its index is
//! its instance number. A [`Fault`] says why a text was refused.

mod equal;
mod fault;
mod guess;
#[cfg(feature = "arrow")]
mod lenient;
mod name;
mod number;
mod parse;
mod pointer;
mod scan;
mod tape;
#[cfg(test)]
mod tests;
pub(crate) mod write;

pub(crate) use equal::{all_distinct, equal, fingerprint};
pub(crate) use fault::{Fault, Problem};
#[cfg(feature = "arrow")]
pub(crate) use lenient::{Liberties, Liberty, is_non_finite};
pub(crate) use name::{Name, NameMap};
pub(crate) use number::Decimal;
pub use pointer::Pointer;
pub(crate) use pointer::{push_token, tokens};
pub(crate) use scan::text_end;
pub(crate) use tape::{Children, Node, Tape, Text, Type, Unit, stand_in_for};

/// The deepest nesting of a value or a schema.
pub(crate) const MAX_DEPTH: usize = 1000;
/// The largest value, in bytes. It keeps every offset on a tape within 32 bits.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// Whether JSON allows `byte` between tokens.
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
