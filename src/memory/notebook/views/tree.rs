//! A project as a tree of nodes, for a drawing.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::lines::line;
use super::tally::Trail;
use crate::memory::notebook::core::event::{Event, Kind};
use crate::memory::notebook::core::lookup::Filter;
use crate::memory::notebook::core::record::{Record, Standing};
use crate::memory::notebook::core::{Book, Project};

/// A project in a list of them.
pub(crate) struct Overview {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) position: Option<Node>,
    pub(crate) questions: usize,
    pub(crate) attempts: usize,
    pub(crate) open_attempts: usize,
    pub(crate) last: Option<Timestamp>,
}

pub(crate) struct Tree {
    pub(crate) overview: Overview,
    /// Each is followed by the questions that serve it.
    pub(crate) branches: Vec<Branch>,
    /// The defects and requests that the project is a side of.
    pub(crate) shared: Vec<Node>,
}

/// A question with its attempts.
pub(crate) struct Branch {
    pub(crate) question: Node,
    /// How many questions it lies under.
    pub(crate) depth: usize,
    /// Whether the work is under it, or under a question that serves it.
    pub(crate) is_worked: bool,
    pub(crate) attempts: Vec<Node>,
}

/// A record in short. Other records are named by their labels.
pub(crate) struct Node {
    pub(crate) label: String,
    pub(crate) state: String,
    pub(crate) headline: String,
    /// What must be seen wherever its state is, such as that a false reading was reported.
    pub(crate) caveats: Vec<&'static str>,
    pub(crate) replaced_by: Vec<String>,
    pub(crate) prompted_by: Option<String>,
}

impl Tree {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.branches.iter().flat_map(Branch::nodes).chain(&self.shared)
    }
}

impl Branch {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        [&self.question].into_iter().chain(&self.attempts)
    }

    /// How many of the attempts are in each state.
    pub(crate) fn tally<'b>(
        branches: impl IntoIterator<Item = &'b Self>,
    ) -> BTreeMap<&'b str, usize> {
        let mut counts = BTreeMap::new();
        for attempt in branches.into_iter().flat_map(|branch| &branch.attempts) {
            *counts.entry(attempt.state.as_str()).or_default() += 1;
        }
        counts
    }
}

impl Book<'_> {
    pub(crate) fn overview(&self, project: &Project) -> Overview {
        let count = |kind| {
            project
                .ids
                .iter()
                .map(|id| self.events.count(&Filter::InProject { kind, project: id }))
                .sum()
        };
        let last = project.ids.iter().filter_map(|id| self.events.latest_time(id)).max();
        Overview {
            name: project.name.clone(),
            description: self.description(project),
            position: self.position(project).map(|question| self.node(&self.record(question))),
            questions: count(Kind::Question),
            attempts: count(Kind::Attempt),
            open_attempts: self.open_of(project, Kind::Attempt).len(),
            last: last.and_then(|time| Timestamp::from_nanosecond(time.into()).ok()),
        }
    }

    pub(crate) fn tree(&self, project: &Project) -> Tree {
        let trail = Trail::of_project(self, project);
        let worked = self.worked_questions(project);
        let mut attempts: HashMap<&str, Vec<Node>> = HashMap::new();
        for attempt in &trail.attempts {
            attempts.entry(&attempt.event.about).or_default().push(self.node(attempt));
        }
        let branches = trail.tree().into_iter().map(|(position, depth)| {
            let question = &trail.questions[position];
            Branch {
                question: self.node(question),
                depth,
                is_worked: worked.contains(&question.event.id),
                attempts: attempts.remove(&*question.event.id).unwrap_or_default(),
            }
        });
        let shared = [false, true].map(|closed| self.shared_records(Some(project), closed));
        Tree {
            overview: self.overview(project),
            branches: branches.collect(),
            shared: shared
                .concat()
                .into_iter()
                .map(|event| self.node(&self.record(event)))
                .collect(),
        }
    }

    /// The ids of the position, of any question with an open attempt, and of all that those serve.
    fn worked_questions(&self, project: &Project) -> HashSet<String> {
        let open = self.open_of(project, Kind::Attempt);
        let under_way = open.iter().filter_map(|attempt| self.get(&attempt.about));
        let mut worked = HashSet::new();
        for question in self.position(project).into_iter().chain(under_way) {
            let upwards = std::iter::successors(Some(question), |below| self.get(&below.about));
            worked.extend(upwards.map(|question| question.id));
        }
        worked
    }

    fn node(&self, record: &Record) -> Node {
        let event = &record.event;
        let caveats = [
            record.standing().map(Standing::words),
            record.false_readings().next().map(|_| "false reading"),
            record.later(Kind::Postscript).next().map(|_| "postscript"),
        ];
        let label = |other: &Event| self.label_from(&event.project_id, other);
        Node {
            label: self.label(event),
            state: record.state().into(),
            headline: line(event),
            caveats: caveats.into_iter().flatten().collect(),
            replaced_by: record.replacements.iter().map(label).collect(),
            prompted_by: self.get(&event.prompted_by).as_ref().map(label),
        }
    }
}
