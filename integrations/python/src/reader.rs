//! Any JSON to Arrow tables: all at once, or for Spark, part by part.

use std::path::PathBuf;
use std::sync::Arc;

use living_memory::arrow::unstable::{self, Part, Texts};
use living_memory::arrow::{self, Tables};
use pyo3::prelude::*;

use crate::table::Table;
use crate::task::Task;
use crate::{errors, records};

/// The fields of the Python class of this name, which has checked them.
#[derive(FromPyObject)]
struct Options {
    name: Option<String>,
    path: Option<String>,
    schema: Option<Vec<u8>>,
    schema_file: Option<PathBuf>,
    keep_json: Vec<String>,
    map: Vec<String>,
    no_map: Vec<String>,
    depth: Option<usize>,
    separator: String,
    strict: bool,
    keep_going: bool,
}

/// Makes tables with one set of options.
#[pyclass(frozen, module = "living_memory._native")]
pub struct Reader(arrow::Reader);

/// What has been seen at each place of some records.
#[pyclass(module = "living_memory._native")]
pub struct Shape(Arc<unstable::Shape>);

/// The tables, and the notices of them.
type Read = (Vec<Table>, Vec<String>);
/// What was found, how often, and the position of the first.
type Finding = (String, u64, Option<u64>);

fn read_of(tables: Tables) -> Read {
    (Table::each_of(tables.tables()), tables.notices().into())
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let mut reader = arrow::Reader::new()
            .separator(options.separator)
            .strict(options.strict)
            .keep_going(options.keep_going);
        reader = options.name.into_iter().fold(reader, arrow::Reader::name);
        reader = options.path.into_iter().fold(reader, arrow::Reader::path);
        reader = options.schema.into_iter().fold(reader, arrow::Reader::schema);
        reader = options.keep_json.into_iter().fold(reader, arrow::Reader::keep_json);
        reader = options.map.into_iter().fold(reader, arrow::Reader::map);
        reader = options.no_map.into_iter().fold(reader, arrow::Reader::no_map);
        reader = options.depth.into_iter().fold(reader, arrow::Reader::depth);
        if let Some(file) = options.schema_file {
            let read = Task::start(move |_| unstable::with_schema_file(reader, &file))?.wait(py)?;
            reader = read.map_err(|error| errors::of_reader(py, &error))?;
        }
        Ok(Self(reader))
    }

    /// The text of the schema, also if it came from a file.
    #[getter]
    fn schema(&self) -> Option<&[u8]> {
        unstable::schema_of(&self.0)
    }

    fn read_paths(&self, py: Python<'_>, paths: Vec<PathBuf>) -> PyResult<Read> {
        let tables = self.start(move |reader| reader.read_paths(paths))?.wait(py)?;
        tables.map(read_of).map_err(|error| errors::of_reader(py, &error))
    }

    fn read_records(&self, records: &Bound<'_, PyAny>) -> PyResult<Read> {
        self.work_on(records, unstable::read).map(read_of)
    }

    fn shape_of(&self, records: &Bound<'_, PyAny>, bytes_before: u64) -> PyResult<Shape> {
        let find =
            move |reader: &arrow::Reader, texts| unstable::Shape::of(reader, texts, bytes_before);
        Ok(Shape(Arc::new(self.work_on(records, find)?)))
    }

    fn part_of(
        &self,
        records: &Bound<'_, PyAny>,
        whole: &Shape,
        rows_before: u64,
    ) -> PyResult<(Vec<Table>, Vec<String>, Vec<Finding>)> {
        let whole = whole.0.clone();
        let part = self
            .work_on(records, move |reader, texts| Part::of(reader, texts, &whole, rows_before))?;
        let findings = part.findings.into_iter().map(|it| (it.what, it.count, it.position));
        Ok((Table::each_of(&part.tables), part.notices, findings.collect()))
    }
}

impl Reader {
    fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&arrow::Reader) -> T + Send + 'static,
    ) -> PyResult<Task<T>> {
        let reader = self.0.clone();
        Task::start(move |is_cancelled| work(&unstable::cancellable(&reader, is_cancelled)))
    }

    /// Starts `work`, and then gives it the `records`, so that it reads them as they come.
    fn work_on<T: Send + 'static>(
        &self,
        records: &Bound<'_, PyAny>,
        work: impl FnOnce(&arrow::Reader, Texts) -> Result<T, arrow::Error> + Send + 'static,
    ) -> PyResult<T> {
        let py = records.py();
        let (texts, mut feed) = Texts::with_feed();
        let task = self.start(move |reader| work(reader, texts))?;
        records::feed_all(records, &mut feed, || task.has_ended())?;
        drop(feed);
        task.wait(py)?.map_err(|error| errors::of_reader(py, &error))
    }
}

#[pymethods]
impl Shape {
    /// Takes what `save` gave. With `None`, it is the shape of no records.
    #[new]
    fn new(py: Python<'_>, saved: Option<&[u8]>) -> PyResult<Self> {
        let shape = saved.map(unstable::Shape::load).transpose();
        Ok(Self(Arc::new(
            shape.map_err(|error| errors::of_reader(py, &error))?.unwrap_or_default(),
        )))
    }

    fn merge(&mut self, other: &Self) {
        Arc::make_mut(&mut self.0).merge((*other.0).clone());
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }
}
