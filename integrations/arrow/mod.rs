//! Any JSON as Arrow tables, laid out as an analyst would have designed them.
//!
//! These are the tables of `living-memory tables`, which `docs/tables.md` describes: a root table,
//! one for each list or map, and `_columns`. They need no schema.
//!
//! ```
//! use living_memory::arrow::Reader;
//! use living_memory::arrow::arrow_array::{cast::AsArray, types::Float64Type};
//!
//! let orders = [r#"{"id": 1, "items": [{"price": 4.5}, {"price": 19}]}"#];
//! let tables = Reader::new().name("orders").read_texts(orders)?;
//!
//! let items = &tables.get("orders_items").unwrap().batches()[0];
//! assert_eq!(items["price"].as_primitive::<Float64Type>().values(), &[4.5, 19.0]);
//! # Ok::<(), living_memory::arrow::Error>(())
//! ```
//!
//! Name Arrow's types through [`arrow_array`] and [`arrow_schema`] here, which are the versions that
//! this crate was built with.

pub(crate) mod columns;
mod error;
mod gather;
mod paths;
mod reader;
#[cfg(feature = "cli")]
mod stored;
mod tables;
#[doc(hidden)]
pub mod unstable;

pub use arrow_array;
pub use arrow_schema;
pub use error::{Error, ErrorKind};
pub use reader::Reader;
pub use tables::{Table, Tables};
