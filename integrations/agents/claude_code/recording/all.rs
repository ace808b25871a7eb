//! Every request of a recording as one stream of values, for output that is not a bank.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::history::History;
use super::line::{Bodies, Line};
use super::reading::{INDEX, lines_from};
use super::value;
use crate::bank;
use crate::convert::batches::{Batch, Flow, Values};
use crate::memory::reader::AllValues;

struct EveryRequest<'a> {
    folder: PathBuf,
    lines: Box<dyn Iterator<Item = bank::Result<Vec<u8>>>>,
    line_number: u64,
    sessions: HashMap<String, History<u128>>,
    bodies: Bodies,
    /// It is told of each line that is left out.
    notice: &'a dyn Fn(String),
}

pub(super) fn values<'a>(folder: &Path, notice: &'a dyn Fn(String)) -> bank::Result<AllValues<'a>> {
    Ok(Box::new(EveryRequest {
        folder: folder.into(),
        lines: Box::new(lines_from(folder, 0)?),
        line_number: 0,
        sessions: HashMap::new(),
        bodies: Bodies::default(),
        notice,
    }))
}

impl EveryRequest<'_> {
    /// Puts the value of a line into `batch`, or says why it has none.
    fn take(&mut self, text: &[u8], batch: &mut Batch) -> Result<(), String> {
        let line = Line::parse(text).ok_or("it is not a JSON object")?;
        let history = self.sessions.entry(line.session.clone()).or_default();
        if history.find(&line).is_none() {
            line.read(&self.folder, &mut self.bodies)?;
            batch.push(value::make(history, self.line_number, &line, &self.bodies)?.as_bytes());
        }
        Ok(())
    }
}

impl Values for EveryRequest<'_> {
    type Error = bank::Error;

    fn fill(&mut self, batch: &mut Batch) -> bank::Result<Flow> {
        while let Some(text) = self.lines.next().transpose()? {
            self.line_number += 1;
            if !text.trim_ascii().is_empty()
                && let Err(why) = self.take(&text, batch)
            {
                let index = self.folder.join(INDEX);
                (self.notice)(format!(
                    "{}:{}: {why}; it is left out",
                    index.display(),
                    self.line_number
                ));
            }
            if batch.is_full() {
                return Ok(Flow::More);
            }
        }
        Ok(Flow::End)
    }
}
