//! Storing a recording: the lines that are not done, session by session, each in one commit.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::SystemTime;

use super::history::History;
use super::line::Line;
use super::reading::{Pending, Reading, lines_from};
use super::spent::{Sweeper, is_owned_by};
use super::{INDEX, layout, value};
use crate::bank::{Input, OnRefusal, Source, StoredSchema, Writer};
use crate::convert::batches::{Batch, Flow, Values};
use crate::failure::{Failure, Outcome};
use crate::integrations::{Job, Report};
use crate::json::Tape;
use crate::memory::sessions::{self, Bookmark, Inputs};

/// How many seconds a line may wait for its files before it counts as damaged.
const PATIENCE: u64 = 600;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// This run has not come to it.
    Untouched,
    /// It waits, is damaged, or could not be stored.
    Pending,
    /// Nothing is left to do, and its files stay.
    Done,
    /// It is in the bank, and its files may go.
    Spent,
    /// Its session is forgotten, and its files must go.
    Forgotten,
}

struct Entry {
    pending: Pending,
    line: Option<Line>,
    fate: Fate,
    /// For a line that has just been read, the offset after it.
    end: Option<u64>,
}

pub(crate) fn store(
    writer: &mut Writer,
    folder: &Path,
    job: &Job<'_>,
    report: &mut Report,
) -> Outcome {
    let mut reading = Reading::resume(writer, folder)?;
    let mut sweeper = Sweeper::new(folder, &writer.root, job.keep_files);
    // The bank that a recording belongs to has removed the files of what it stored.
    let done_before =
        if is_owned_by(folder, &writer.root) { reading.done_before } else { u64::MAX };
    let mut inputs = None;
    let mut fresh = reading.fresh(folder)?;
    loop {
        let before = reading.clone();
        let mut entries = entries(std::mem::take(&mut reading.pending), fresh, folder);
        for (session, mut lines) in by_session(&mut entries) {
            let inputs = inputs.get_or_insert_with(|| Inputs::of(writer.inputs()));
            if writer.is_forgotten(&sessions::key(&session)) {
                lines.iter_mut().for_each(|entry| entry.fate = Fate::Forgotten);
            } else if !job.is_late() {
                let timestamp = lines[0].line.as_ref().map_or("", |it| &it.timestamp);
                let name = inputs.name(&session, timestamp, writer.inputs());
                let mut source = Session::new(folder, &mut lines, job, done_before);
                let stored = writer.open_input(&name).and_then(|mut input| {
                    writer.store(&mut input, layout(), &mut source, OnRefusal::STORE_NOTHING)
                });
                if let Err(failure) = &stored {
                    for entry in lines.iter_mut().filter(|entry| entry.fate != Fate::Pending) {
                        (entry.fate, entry.pending.why) =
                            (Fate::Pending, format!("storing failed: {failure}"));
                    }
                }
                report.add(&session, stored);
            }
        }

        // Files go before the reading is saved: if the run ends in between, the next one finds
        // their requests in the bank. The other way round they would stay for good.
        let is_done = |entry: &&Entry| matches!(entry.fate, Fate::Spent | Fate::Forgotten);
        let (done, others): (Vec<_>, Vec<_>) = entries.iter().partition(is_done);
        let needed: HashSet<_> =
            others.iter().flat_map(|it| &it.line).flat_map(|it| it.files(folder)).collect();
        for entry in done {
            let files = entry.line.iter().flat_map(|line| line.files(folder));
            for file in files.filter(|file| !needed.contains(file)) {
                sweeper.remove(file, entry.fate == Fate::Forgotten, report);
            }
        }
        for Entry { pending, fate, end, .. } in entries {
            match (fate, end) {
                // Later lines that are done are found in the bank next time.
                (Fate::Untouched, Some(_)) => break,
                (Fate::Untouched | Fate::Pending, _) => reading.pending.push(pending),
                _ => {}
            }
            end.into_iter().for_each(|end| reading.pass(end));
        }
        if reading != before {
            reading.save(writer, folder)?;
        }
        tell(&before, &reading, folder, report);
        fresh = reading.fresh(folder)?;
        if fresh.is_empty() || job.is_late() {
            break;
        }
    }
    if job.deadline.is_none() {
        sweeper.remove_strays(&reading, report)?;
    }
    Ok(())
}

fn entries(pending: Vec<Pending>, fresh: Vec<(Pending, u64)>, folder: &Path) -> Vec<Entry> {
    let known: HashSet<_> = pending.iter().map(|it| it.text.clone()).collect();
    let all = pending
        .into_iter()
        .map(|it| (it, None))
        .chain(fresh.into_iter().map(|(it, end)| (it, Some(end))));
    let entry = |(mut pending, end): (Pending, Option<u64>)| {
        let line = Line::parse(pending.text.as_bytes());
        let fate = match &line {
            _ if pending.text.trim().is_empty()
                || (end.is_some() && known.contains(&pending.text)) =>
            {
                Fate::Done
            }
            None => {
                (pending.damaged, pending.why) =
                    (Some(String::new()), "it is not a JSON object".into());
                Fate::Pending
            }
            Some(line) if pending.damaged.as_ref().is_some_and(|it| *it == line.stamp(folder)) => {
                Fate::Pending
            }
            Some(_) => Fate::Untouched,
        };
        Entry { pending, line, fate, end }
    };
    all.map(entry).collect()
}

/// The untouched entries, grouped in the order in which their sessions first appear.
fn by_session(entries: &mut [Entry]) -> Vec<(String, Vec<&mut Entry>)> {
    let (mut groups, mut positions) = (Vec::<(String, Vec<_>)>::new(), HashMap::new());
    for entry in entries.iter_mut().filter(|entry| entry.fate == Fate::Untouched) {
        let session = entry.line.as_ref().map_or_else(String::new, |line| line.session.clone());
        let at = *positions.entry(session.clone()).or_insert_with(|| {
            groups.push((session, Vec::new()));
            groups.len() - 1
        });
        groups[at].1.push(entry);
    }
    groups
}

/// Gives notice of each line that has just begun to wait, or to count as damaged.
fn tell(before: &Reading, now: &Reading, folder: &Path, report: &mut Report) {
    let state = |it: &Pending| (it.index_line, it.is_damaged());
    let known: HashSet<_> = before.pending.iter().map(state).collect();
    let is_news =
        |it: &&Pending| (it.is_damaged() || it.since.is_some()) && !known.contains(&state(it));
    for pending in now.pending.iter().filter(is_news) {
        let fate = if pending.is_damaged() {
            "it counts as damaged, and its files are kept"
        } else {
            "it waits"
        };
        let Pending { index_line, why, .. } = pending;
        report
            .notices
            .push(format!("{}:{index_line}: {why}; {fate}", folder.join(INDEX).display()));
    }
}

/// The new requests of one session.
struct Session<'a, 'e> {
    folder: &'a Path,
    entries: std::slice::IterMut<'a, &'e mut Entry>,
    job: &'a Job<'a>,
    done_before: u64,
    history: History<u128>,
    /// Whether the requests that the reference stored still lack their message ids.
    lacks_ids: bool,
    /// Whether a line waits, so that the later ones must too.
    is_held_up: bool,
    bodies: [Tape; 2],
    last: String,
}

impl<'a, 'e> Session<'a, 'e> {
    fn new(
        folder: &'a Path,
        entries: &'a mut [&'e mut Entry],
        job: &'a Job<'a>,
        done_before: u64,
    ) -> Self {
        let (history, lacks_ids, is_held_up, bodies, last) = Default::default();
        Self {
            folder,
            entries: entries.iter_mut(),
            job,
            done_before,
            history,
            lacks_ids,
            is_held_up,
            bodies,
            last,
        }
    }

    /// Decides what becomes of a line. If it is to be stored, its value goes into `batch`.
    fn take(&mut self, line: &Line, pending: &mut Pending, batch: &mut Batch) -> Outcome<Fate> {
        if let Some(held) = self.history.find(line) {
            // The files that the reference left behind are the only exact copy.
            return Ok(if held.is_exact { Fate::Spent } else { Fate::Done });
        }
        if pending.index_line <= self.done_before && line.is_bare(self.folder) {
            return Ok(Fate::Done);
        }
        let stamp = line.stamp(self.folder);
        let mut made = line.read(self.folder, &mut self.bodies);
        if made.is_ok() && self.is_held_up {
            (pending.why, pending.since) = ("an earlier line of its session waits".into(), None);
            return Ok(Fate::Pending);
        }
        if made.is_ok() {
            self.learn_ids(line)?;
            made = value::make(&mut self.history, pending.index_line, line, &self.bodies)
                .map(|it| batch.push(it.as_bytes()));
        }
        let Err(why) = made else {
            self.last = line.timestamp.clone().max(std::mem::take(&mut self.last));
            return Ok(Fate::Spent);
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |it| it.as_secs());
        let waited = now.abs_diff(*pending.since.get_or_insert(now));
        pending.why = why;
        if pending.is_damaged() || waited >= PATIENCE || line.files(self.folder).count() < 2 {
            pending.damaged = Some(stamp);
        } else {
            self.is_held_up = true;
        }
        Ok(Fate::Pending)
    }

    fn learn_ids(&mut self, line: &Line) -> Outcome {
        let previous = value::previous_message_id(self.bodies[0].root());
        if previous.is_some_and(|id| self.history.answered_by(id).is_none())
            && std::mem::take(&mut self.lacks_ids)
        {
            for text in lines_from(self.folder, 0)? {
                let other = Line::parse(&text?).filter(|other| other.session == line.session);
                other.into_iter().for_each(|other| self.history.learn_id(&other));
            }
        }
        Ok(())
    }
}

impl Values for Session<'_, '_> {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        while let Some(entry) = self.entries.next() {
            if let Some(line) = &entry.line {
                entry.fate = self.take(line, &mut entry.pending, batch)?;
            }
            if self.job.is_late() {
                break;
            }
            if batch.is_full() {
                return Ok(Flow::More);
            }
        }
        Ok(Flow::End)
    }
}

impl Source for Session<'_, '_> {
    fn resume(&mut self, input: &Input, layout: &StoredSchema) -> Outcome {
        // Body files are removed on the strength of what is read here.
        input.check()?;
        self.lacks_ids = !input.inexact().is_empty();
        self.last = input.bookmark::<Bookmark>().unwrap_or_default().last;
        input.each_value(layout, 0..u64::MAX, |position, value| {
            self.history.add(value, input.is_exact(position), |piece| piece.digest());
            Ok(true)
        })
    }

    fn bookmark(&self) -> serde_json::Value {
        serde_json::json!(Bookmark { last: self.last.clone() })
    }
}
