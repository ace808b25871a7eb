//! The options, and the two ways to give records.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indicatif::ProgressBar;

use super::error::{Error, ErrorKind};
use super::gather::Arrow;
use super::paths;
use super::tables::Tables;
use crate::convert::REPORTS;
use crate::input::pile::{Pile, Rules, Source, Texts, tokens_of};
use crate::schema::outline::RecordSchema;
use crate::schema::titled;
use crate::tables::Exported;
use crate::tables::analyst::{Analysis, Choices, Input};
use crate::wording::plural::counted;
use crate::wording::{Caller, notices};

/// Texts have no file to be named after.
const NAME_OF_TEXTS: &str = "records";

/// Makes tables of JSON, on all cores. Its options are those of `living-memory tables`.
///
/// A *path* in an option is dotted member names from the record, such as `entries.request`.
///
/// ```
/// use living_memory::arrow::Reader;
///
/// let page = r#"{"data": [{"id": 1, "shape": {"type": "Point", "at": [3, 4]}}]}"#;
/// let tables = Reader::new().name("places").path("/data").keep_json("shape").read_texts([page])?;
///
/// let columns = tables.get("places").unwrap().schema().fields();
/// assert_eq!(Vec::from_iter(columns.iter().map(|it| it.name())), ["_row", "id", "shape"]);
/// # Ok::<(), living_memory::arrow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reader {
    pub(super) name: Option<String>,
    pub(super) pointer: Option<String>,
    pub(super) schema: Option<Vec<u8>>,
    /// The file that the schema came from, which is then not one of a folder's records.
    pub(super) schema_file: Option<PathBuf>,
    pub(super) choices: Choices,
    is_strict: bool,
    pub(super) keeps_going: bool,
    pub(super) is_cancelled: Arc<AtomicBool>,
}

/// The records that have been asked for, and what there is to say of them so far.
pub(super) struct Found {
    pub(super) inputs: Vec<Input>,
    pub(super) notices: Vec<String>,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// A reader with no option set.
    pub fn new() -> Self {
        let choices = Choices {
            keep_json: Vec::new(),
            maps: Vec::new(),
            not_maps: Vec::new(),
            depth: None,
            separator: "_".into(),
        };
        Self {
            name: None,
            pointer: None,
            schema: None,
            schema_file: None,
            choices,
            is_strict: false,
            keeps_going: false,
            is_cancelled: Arc::default(),
        }
    }

    /// Names the root table. Otherwise it is the stem of the first path, or for texts `records`.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Takes as the records the elements of the list at this JSON Pointer, in each text.
    pub fn path(self, pointer: impl Into<String>) -> Self {
        Self { pointer: Some(pointer.into()), ..self }
    }

    /// Validates the records against this JSON Schema, and makes every table and column that it names.
    pub fn schema(self, text: impl Into<Vec<u8>>) -> Self {
        Self { schema: Some(text.into()), ..self }
    }

    /// Keeps what is at `path` as JSON text, in one column. It may be called for several paths.
    pub fn keep_json(mut self, path: impl Into<String>) -> Self {
        self.choices.keep_json.push(path.into());
        self
    }

    /// Makes a table with a row for each member of the objects at `path`.
    pub fn map(mut self, path: impl Into<String>) -> Self {
        self.choices.maps.push(path.into());
        self
    }

    /// Makes a column of each member of the objects at `path`, even if their names look like data.
    pub fn no_map(mut self, path: impl Into<String>) -> Self {
        self.choices.not_maps.push(path.into());
        self
    }

    /// Makes so many levels of tables, and keeps what lies below as JSON text. 1 gives one table.
    pub fn depth(mut self, levels: usize) -> Self {
        self.choices.depth = Some(levels);
        self
    }

    /// Sets what joins the members' names in the name of a table or a column. Otherwise it is `_`.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.choices.separator = separator.into();
        self
    }

    /// Sets whether `NaN`, `Infinity` and repeated names are refused.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Sets whether a faulty record is skipped, and named in [`Tables::notices`].
    pub fn keep_going(self, keeps_going: bool) -> Self {
        Self { keeps_going, ..self }
    }

    /// Reads files and folders as one input, as the command does. With the feature `cli`, a path may
    /// also be that of a bank or a memory home.
    ///
    /// # Errors
    ///
    /// If a path cannot be read, or the options, the schema or a record is refused.
    ///
    /// ```
    /// let tables = living_memory::arrow::Reader::new().read_paths(["docs/example/orders.jsonl"])?;
    /// assert_eq!(tables.get("orders_items").unwrap().batches()[0].num_rows(), 2);
    /// # Ok::<(), living_memory::arrow::Error>(())
    /// ```
    pub fn read_paths(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Tables, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        self.read(paths::open(self, &paths)?)
    }

    /// Reads JSON texts in UTF-8. Each is a record, or if it is an array, gives its elements. A blank
    /// one is passed over.
    ///
    /// # Errors
    ///
    /// If the options, the schema or a text is refused.
    pub fn read_texts(
        &self,
        texts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Tables, Error> {
        self.read(self.found_in(Texts::of(texts))?)
    }

    pub(super) fn found_in(&self, texts: Texts) -> Result<Found, Error> {
        self.found(NAME_OF_TEXTS.into(), vec![Source::of_texts(texts)])
    }

    /// Makes one input of the `sources`.
    pub(super) fn found(&self, usual_name: String, sources: Vec<Source>) -> Result<Found, Error> {
        if let Some(fault) = notices::fault_of_choices(&self.choices, Caller::Library) {
            return Err(Error::new(ErrorKind::Options, fault));
        }
        let name = self.name.clone().unwrap_or(usual_name);
        let schema = self.schema.clone().map(|text| RecordSchema::new(&titled(text, &name)));
        let rules = Rules {
            pointer: self.pointer.as_deref().map(tokens_of),
            schema: schema.transpose().map_err(|error| Error::of_schema(&error))?,
            is_strict: self.is_strict,
            skips_faults: self.keeps_going,
            is_cancelled: self.is_cancelled.clone(),
        };
        let notices = Vec::from_iter(notices::of_rules(&rules, Caller::Library));
        Ok(Found { inputs: vec![Input { name, pile: Pile { sources, rules } }], notices })
    }

    pub(super) fn read(&self, Found { inputs, mut notices }: Found) -> Result<Tables, Error> {
        let (format, progress) = (Arrow::default(), ProgressBar::hidden());
        let (tables, exported) = Analysis::new(&inputs, &self.choices, &format, &progress)
            .and_then(|analysis| format.tables_of(analysis))
            .map_err(|error| Error::of_tables(error, || inputs[0].pile.count_sound_records()))?;

        let report = &exported.report;
        notices.extend(notices::of_reading(report, Caller::Library));
        if report.skipped > report.first_skips.len() as u64 {
            notices.push(format!("skipped {} in all", counted(report.skipped, "fault")));
        }
        notices.extend(notices_of_layout(&exported));
        Ok(Tables { tables, notices })
    }
}

pub(super) fn notices_of_layout(exported: &Exported) -> Vec<String> {
    let first = exported.notices.iter().take(REPORTS);
    let mut lines = Vec::from_iter(first.map(|notice| notices::of_notice(notice, Caller::Library)));
    if let Some(rest @ 1..) = exported.notices.len().checked_sub(REPORTS) {
        lines.push(format!("left out {}", counted(rest as u64, "more notice")));
    }
    lines
}
