//! Every request of a recording as one stream of values, for output that is not a bank.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::history::History;
use super::line::Line;
use super::reading::lines_from;
use super::{INDEX, value};
use crate::convert::batches::{Batch, Flow, Values};
use crate::failure::{Failure, Outcome};
use crate::integrations::AllValues;
use crate::json::Tape;

struct All<'a> {
    folder: PathBuf,
    lines: Box<dyn Iterator<Item = Outcome<Vec<u8>>>>,
    number: u64,
    sessions: HashMap<String, History<u128>>,
    bodies: [Tape; 2],
    /// Is told of each line that is left out.
    notice: &'a dyn Fn(String),
}

pub(crate) fn values<'a>(folder: &Path, notice: &'a dyn Fn(String)) -> Outcome<AllValues<'a>> {
    let (lines, (sessions, bodies)) = (Box::new(lines_from(folder, 0)?), Default::default());
    Ok(Box::new(All { folder: folder.into(), lines, number: 0, sessions, bodies, notice }))
}

impl All<'_> {
    fn take(&mut self, text: &[u8], batch: &mut Batch) -> Result<(), String> {
        let line = Line::parse(text).ok_or("it is not a JSON object")?;
        let history = self.sessions.entry(line.session.clone()).or_default();
        if history.find(&line).is_none() {
            line.read(&self.folder, &mut self.bodies)?;
            batch.push(value::make(history, self.number, &line, &self.bodies)?.as_bytes());
        }
        Ok(())
    }
}

impl Values for All<'_> {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        while let Some(text) = self.lines.next().transpose()? {
            self.number += 1;
            if !text.trim_ascii().is_empty()
                && let Err(why) = self.take(&text, batch)
            {
                (self.notice)(format!(
                    "{}:{}: {why}; it is left out",
                    self.folder.join(INDEX).display(),
                    self.number
                ));
            }
            if batch.is_full() {
                return Ok(Flow::More);
            }
        }
        Ok(Flow::End)
    }
}
