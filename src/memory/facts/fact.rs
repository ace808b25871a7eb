//! One revision of a fact, as it is stored and as it is answered.

use jiff::Timestamp;

use crate::json::Node;
use crate::json::write::quoted;

pub(crate) const COLUMNS: [&str; 12] = [
    "owner", "project", "key", "revision", "event", "value", "source", "since", "until", "by",
    "writer", "recorded",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Author {
    User,
    Model,
}

impl Author {
    pub(crate) fn name(self) -> &'static str {
        ["user", "model"][self as usize]
    }
}

/// Text that is absent is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fact {
    pub(crate) owner: String,
    pub(crate) project: String,
    pub(crate) key: String,
    pub(crate) revision: u64,
    pub(crate) is_retired: bool,
    pub(crate) value: String,
    pub(crate) source: String,
    pub(crate) since: Timestamp,
    pub(crate) until: Option<Timestamp>,
    /// The key of the fact that replaces a retired one.
    pub(crate) by: String,
    pub(crate) writer: Author,
    pub(crate) recorded: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Current,
    /// It has no `until`, so nobody can check it.
    Unaudited,
    /// It has expired.
    Recheck,
    Retired,
    Missing,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        ["current", "unaudited", "recheck", "retired", "missing"][self as usize]
    }

    pub(crate) fn has_value(self) -> bool {
        matches!(self, Self::Current | Self::Unaudited)
    }
}

impl Fact {
    pub(super) fn of(value: Node<'_>) -> Option<Self> {
        let text = |name| value.text_of(name).map(String::from);
        let time = |name| value.text_of(name)?.parse().ok();
        Some(Self {
            owner: text("owner")?,
            project: text("project")?,
            key: text("key")?,
            revision: value.get("revision")?.as_u64()?,
            is_retired: value.text_of("event")? == "retire",
            value: text("value")?,
            source: text("source")?,
            since: time("since")?,
            until: if value.text_of("until")?.is_empty() { None } else { Some(time("until")?) },
            by: text("by")?,
            writer: if value.text_of("writer")? == Author::Model.name() {
                Author::Model
            } else {
                Author::User
            },
            recorded: time("recorded")?,
        })
    }

    /// As JSON, with `absent` for each of the [`COLUMNS`] that is.
    pub(crate) fn to_json(&self, absent: &str) -> String {
        let text = |text: &str| if text.is_empty() { absent.into() } else { quoted(text) };
        let time =
            |time: Option<Timestamp>| text(&time.map(|it| it.to_string()).unwrap_or_default());
        let cells = [
            text(&self.owner),
            text(&self.project),
            text(&self.key),
            self.revision.to_string(),
            text(if self.is_retired { "retire" } else { "set" }),
            text(&self.value),
            text(&self.source),
            time(Some(self.since)),
            time(self.until),
            text(&self.by),
            text(self.writer.name()),
            time(Some(self.recorded)),
        ];
        let members: Vec<_> =
            COLUMNS.iter().zip(cells).map(|(name, cell)| format!("\"{name}\":{cell}")).collect();
        format!("{{{}}}", members.join(","))
    }

    pub(crate) fn is_everywhere(&self) -> bool {
        self.project.is_empty()
    }

    /// At a time when this is the revision that holds.
    pub(crate) fn status(&self, time: Timestamp) -> Status {
        match self.until {
            _ if self.is_retired => Status::Retired,
            None => Status::Unaudited,
            Some(until) if time < until => Status::Current,
            Some(_) => Status::Recheck,
        }
    }

    /// `None` once it has expired or is retired.
    pub(crate) fn value_at(&self, time: Timestamp) -> Option<&str> {
        self.status(time).has_value().then_some(&self.value)
    }
}
