//! What a [`super::Reader`] gives.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

/// Related tables, and what should be known of them.
#[derive(Clone, Debug)]
pub struct Tables {
    pub(super) tables: Vec<Table>,
    pub(super) notices: Vec<String>,
}

/// One table. Cloning it copies no cell.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) name: String,
    pub(super) schema: SchemaRef,
    pub(super) batches: Vec<RecordBatch>,
}

impl Tables {
    /// The root table comes first, each other after its parent, and `_columns` last.
    ///
    /// ```
    /// let tables = living_memory::arrow::Reader::new().read_texts([r#"{"tags": ["a"]}"#])?;
    /// let names: Vec<_> = tables.tables().iter().map(|table| table.name()).collect();
    /// assert_eq!(names, ["records", "records_tags", "_columns"]);
    /// # Ok::<(), living_memory::arrow::Error>(())
    /// ```
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The table called `name`.
    pub fn get(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Whatever a person might not expect, such as a record that was skipped. The words may change
    /// from one version to the next.
    ///
    /// ```
    /// let tables = living_memory::arrow::Reader::new().read_texts([r#"{"n": 1}"#, r#"{"n": "?"}"#])?;
    /// assert!(tables.notices()[0].contains("is text, since it has strings and numbers"));
    /// # Ok::<(), living_memory::arrow::Error>(())
    /// ```
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

impl Table {
    /// No other of the tables has this name, even in another letter case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its columns. The keys come first.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// Its rows, in the order of the input. A table with no rows has no batch.
    pub fn batches(&self) -> &[RecordBatch] {
        &self.batches
    }
}
