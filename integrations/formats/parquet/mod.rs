//! A folder with one Parquet file for each table.
//!
//! Arrow's `columns` turns JSON scalars into typed values, `folder` gathers those into row groups, and
//! `file` encodes them.

mod file;
mod folder;

use crate::tables::{Exported, Format, Job, Output, Result};

const EXTENSION: &str = "parquet";

pub(super) struct Parquet;

impl Format for Parquet {
    fn name(&self) -> &'static str {
        "parquet"
    }

    fn title(&self) -> &'static str {
        "Parquet"
    }

    fn output(&self) -> Output {
        Output::Folder { extension: EXTENSION }
    }

    fn has_types(&self) -> bool {
        true
    }

    fn write(&self, job: &Job<'_>) -> Result<Exported> {
        job.run(folder::Folder::new(job))
    }
}
