//! Tables for other tools, in two layouts.
//!
//! `analyst` designs few tables from the shape of the values, as `docs/tables.md` describes.
//! `sheets` follows a schema, as `docs/export.md` does. Either gives its [`Table`]s and their rows
//! to a [`Job`]. A [`Format`] writes those into a `draft`, which takes the place of the
//! [`Destination`] once it is whole. The formats themselves are under `integrations/formats`.

pub(crate) mod analyst;
mod destination;
mod draft;
mod error;
mod filling;
mod format;
mod job;
mod manifest;
mod names;
mod notice;
mod scalars;
mod sheets;
mod table;
pub(crate) mod time;
mod write;
mod writer;

pub(crate) use destination::Destination;
pub(crate) use error::{Error, Result};
pub(crate) use format::{Format, Output};
pub(crate) use job::{Exported, Job};
pub(crate) use notice::{JsonReason, Notice, TextReason};
pub(crate) use sheets::{BoxedValues, Feed, Group};
pub(crate) use table::{Column, ColumnType, Table, TimeUnit};
pub(crate) use write::{export, hold_analysis, print_analysis, write_analysis};
pub(crate) use writer::{Cells, Options, TableWriter};
