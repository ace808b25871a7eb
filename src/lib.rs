//! Turns JSON values and a JSON Schema into related tables.
//!
//! The tables are MTSV: sheets of tab-separated records that any tool, model or person can read.
//! Values and the schema go in as bytes, so that numbers keep their spelling. The schema may be
//! of any draft from draft-04 to 2020-12, as its `$schema` says.
//!
//! ```
//! let schema = br#"{
//!     "title": "orders", "type": "object", "required": ["id"],
//!     "properties": {
//!         "id": {"type": "integer"},
//!         "tags": {"type": "array", "items": {"type": "string"}}
//!     }
//! }"#;
//! let tables = living_memory::convert([r#"{"id": 7, "tags": ["gift"]}"#], schema, 0)?;
//!
//! let [orders, tags] = tables.sheets() else { unreachable!() };
//! assert_eq!(orders.header(), ["_input value", "id"]);
//! assert_eq!(tags.name(), "orders.tags");
//! assert_eq!(tags.records().next().unwrap().to_string(), "0\t3\t0\t/tags/0\tgift");
//! # Ok::<(), living_memory::Error>(())
//! ```
//!
//! The default feature `cli` holds the `living-memory` command. A program that only converts can
//! turn it off. The feature `arrow`, which `cli` includes, adds the module `arrow`: any JSON as Arrow
//! tables, with no schema.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// The lower layers also serve the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod convert;
mod error;
mod json;
mod layout;
mod mtsv;
mod schema;
mod stack;

#[cfg(feature = "arrow")]
mod bank;
#[cfg(feature = "arrow")]
mod files;
#[cfg(feature = "arrow")]
mod input;
#[cfg(feature = "arrow")]
#[path = "../integrations/mod.rs"]
mod integrations;
#[cfg(feature = "arrow")]
mod tables;
#[cfg(feature = "arrow")]
mod threads;
#[cfg(feature = "arrow")]
mod wording;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod memory;
#[cfg(feature = "cli")]
mod stored_records;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command;
pub use convert::{Converter, Record, Sheet, Tables, convert, sheets};
pub use error::{Error, ErrorKind};
#[cfg(feature = "arrow")]
pub use integrations::arrow;
pub use json::Pointer;
