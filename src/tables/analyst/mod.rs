//! The layout of `tables`: few tables, plain names, real types, and one column to join on.
//!
//! The records are read twice. The first reading finds their `shape`, to which a schema may add what
//! it has `declared`. From that, `form` decides what becomes of each place in a record, with the
//! help of `maps`, and `width` keeps each table within the format's limit. `layout` then names the
//! tables and columns. In the second reading, `rows` takes each value to its cell by way of the
//! `slot`s. The `catalog` describes the result.

mod analysis;
mod catalog;
mod choices;
mod declared;
mod form;
mod inputs;
mod layout;
mod maps;
mod rows;
mod shape;
mod slot;
mod width;

pub(crate) use analysis::{Analysis, shape_of};
pub(crate) use choices::Choices;
pub(crate) use inputs::{Input, files_in, name_of};
pub(crate) use shape::Shape;
