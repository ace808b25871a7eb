//! The requests of one session in full, put together from values that each hold only what is new.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

use super::line::Line;
use crate::integrations::anthropic::messages::Piece;
use crate::json::{Node, Type};

/// One unit of a value.
pub(super) struct Unit<'a> {
    /// `system`, `tools` or `messages`.
    pub(super) list: &'a str,
    /// `None` for a system prompt that is a string.
    pub(super) position: Option<usize>,
    pub(super) piece: Piece<'a>,
}

pub(super) fn units(value: Node<'_>) -> impl Iterator<Item = Unit<'_>> {
    value.get("units").into_iter().flat_map(Node::children).filter_map(|unit| {
        let mut steps = unit.at("/request/pointer")?.as_str()?.split('/').skip(1);
        let (list, position) = (steps.next()?, steps.next().and_then(|it| it.parse().ok()));
        let node =
            unit.get("unfit").unwrap_or(unit).children().find(|it| it.name().as_str() != "request");
        let piece = match node?.name().as_str() {
            "messages" => Piece::Message(node?),
            "content" => Piece::Response(node?),
            _ => Piece::Plain(node?),
        };
        Some(Unit { list, position, piece })
    })
}

/// One request, with each piece as a `T`.
#[derive(Clone)]
pub(super) struct Request<T> {
    pub(super) index_line: u64,
    /// The system prompt, if it is a string.
    pub(super) system_text: Option<T>,
    pub(super) system: Rc<[T]>,
    pub(super) tools: Rc<[T]>,
    /// Its messages and its response.
    pub(super) conversation: Run,
    pub(super) has_response: bool,
    pub(super) is_aside: bool,
    /// Whether it holds the whole conversation.
    pub(super) is_whole: bool,
    /// Whether it was stored with a residue.
    pub(super) is_exact: bool,
    message_id: Option<String>,
}

/// A run of first messages. Requests that begin alike share theirs.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    id: usize,
    pub(super) len: usize,
}

struct Step<T> {
    before: Run,
    message: Option<T>,
    /// The latest request that begins with this run.
    latest: usize,
}

pub(super) struct History<T> {
    pub(super) requests: Vec<Request<T>>,
    steps: Vec<Step<T>>,
    longer: HashMap<(usize, T), Run>,
    by_line: HashMap<u64, usize>,
    by_message_id: HashMap<String, usize>,
    /// By timestamp and query source.
    by_time: HashMap<(String, String), Vec<usize>>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        let steps = vec![Step { before: Run::default(), message: None, latest: 0 }];
        let (requests, longer, by_line, by_message_id, by_time) = Default::default();
        Self { requests, steps, longer, by_line, by_message_id, by_time }
    }
}

impl<T: Clone + Eq + Hash> History<T> {
    /// Adds the request that the next stored value stands for.
    pub(super) fn add(
        &mut self,
        value: Node<'_>,
        is_exact: bool,
        keep: impl Fn(Piece<'_>) -> T,
    ) -> &Request<T> {
        let number = |pointer| value.at(pointer).and_then(Node::as_u64).unwrap_or(0);
        let is_set = |name| value.get(name).is_some_and(|it| it.is(Type::Boolean));
        let parent = self.by_line.get(&number("/extends")).map(|&at| self.requests[at].clone());
        let (mut system, mut tools, mut system_text, mut conversation) = Default::default();
        if let Some(parent) = &parent {
            (system, tools) = (parent.system.to_vec(), parent.tools.to_vec());
            system_text = parent
                .system_text
                .clone()
                .filter(|_| number("/count/system") == 0 && !is_set("no_system"));
            let mut shorter = self.runs_back(parent.conversation);
            conversation =
                shorter.find(|run| run.len as u64 <= number("/kept")).unwrap_or_default();
        }
        let mut has_response = false;
        for Unit { list, position, piece } in units(value) {
            let put = |list: &mut Vec<T>, at: usize| match list.get_mut(at) {
                Some(held) => *held = keep(piece),
                None => list.push(keep(piece)),
            };
            match (list, position) {
                ("system", None) => system_text = Some(keep(piece)),
                ("system", Some(at)) => put(&mut system, at),
                ("tools", Some(at)) => put(&mut tools, at),
                _ => conversation = self.extend(conversation, keep(piece)),
            }
            has_response = matches!(piece, Piece::Response(_));
        }
        let shared = |mut list: Vec<T>, count: u64, parents: Option<&Rc<[T]>>| {
            list.truncate(count as usize);
            parents.filter(|it| ***it == list).cloned().unwrap_or_else(|| list.into())
        };

        let at = self.requests.len();
        let mut run = conversation;
        while run.len > 0 {
            self.steps[run.id].latest = at;
            run = self.steps[run.id].before;
        }
        let text = |name| value.text_of(name).unwrap_or_default().to_owned();
        let message_id = value.text_of("message_id").map(String::from);
        self.by_line.insert(number("/index_line"), at);
        self.by_message_id.extend(message_id.clone().map(|id| (id, at)));
        self.by_time.entry((text("timestamp"), text("query_source"))).or_default().push(at);
        self.requests.push(Request {
            index_line: number("/index_line"),
            system_text,
            system: shared(system, number("/count/system"), parent.as_ref().map(|it| &it.system)),
            tools: shared(tools, number("/count/tools"), parent.as_ref().map(|it| &it.tools)),
            conversation,
            has_response,
            is_aside: super::is_aside(&text("query_source")),
            is_whole: is_exact && !is_set("incomplete"),
            is_exact,
            message_id,
        });
        &self.requests[at]
    }

    fn extend(&mut self, before: Run, message: T) -> Run {
        *self.longer.entry((before.id, message)).or_insert_with_key(|(_, message)| {
            self.steps.push(Step { before, message: Some(message.clone()), latest: 0 });
            Run { id: self.steps.len() - 1, len: before.len + 1 }
        })
    }

    /// `run`, then each shorter one that is not empty.
    fn runs_back(&self, run: Run) -> impl Iterator<Item = Run> {
        std::iter::successors(Some(run), |run| Some(self.steps[run.id].before))
            .take_while(|run| run.len > 0)
    }

    pub(super) fn messages(&self, run: Run) -> Vec<&T> {
        let mut messages: Vec<_> =
            self.runs_back(run).filter_map(|run| self.steps[run.id].message.as_ref()).collect();
        messages.reverse();
        messages
    }

    /// The latest request that shares the longest run of first `messages`, and its length.
    pub(super) fn longest_run(
        &self,
        messages: impl Iterator<Item = T>,
    ) -> Option<(&Request<T>, usize)> {
        let mut run = Run::default();
        let last =
            messages.map_while(|it| self.longer.get(&(run.id, it)).map(|&next| run = next)).last();
        last.map(|()| (&self.requests[self.steps[run.id].latest], run.len))
    }

    /// The latest request that has the most of `tools` in the same places.
    pub(super) fn most_tools(&self, tools: &[T]) -> Option<&Request<T>> {
        let shared = |it: &&Request<T>| it.tools.iter().zip(tools).filter(|(a, b)| a == b).count();
        self.requests.iter().max_by_key(shared).filter(|it| shared(it) > 0)
    }

    pub(super) fn answered_by(&self, message_id: &str) -> Option<&Request<T>> {
        self.by_message_id.get(message_id).map(|&at| &self.requests[at])
    }

    fn position_of(&self, line: &Line) -> Option<usize> {
        let alike = self.by_time.get(&(line.timestamp.clone(), line.query_source.clone()))?;
        alike.iter().copied().find(|&at| match (&self.requests[at].message_id, &line.message_id) {
            (Some(held), Some(new)) => held == new,
            _ => true,
        })
    }

    /// The stored request that `line` stands for.
    pub(super) fn find(&self, line: &Line) -> Option<&Request<T>> {
        self.position_of(line).map(|at| &self.requests[at])
    }

    /// Gives a request that the reference stored the `message_id` of its line.
    pub(super) fn learn_id(&mut self, line: &Line) {
        if let (Some(at), Some(id)) = (self.position_of(line), &line.message_id) {
            self.requests[at].message_id = Some(id.clone());
            self.by_message_id.insert(id.clone(), at);
        }
    }
}
