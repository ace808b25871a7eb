//! One revision of a fact, as it is stored and as it is answered.

use std::sync::LazyLock;

use jiff::Timestamp;

use crate::bank::StoredSchema;
use crate::bank::journal::JournalRecord;
use crate::json::Node;
use crate::json::write::quoted;

const COLUMNS: [&str; 12] = [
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
        match self {
            Self::User => "user",
            Self::Model => "model",
        }
    }
}

/// One revision of a fact. A text that is absent is empty.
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
        match self {
            Self::Current => "current",
            Self::Unaudited => "unaudited",
            Self::Recheck => "recheck",
            Self::Retired => "retired",
            Self::Missing => "missing",
        }
    }

    pub(crate) fn has_value(self) -> bool {
        matches!(self, Self::Current | Self::Unaudited)
    }
}

impl JournalRecord for Fact {
    fn schema() -> &'static StoredSchema {
        static SCHEMA: LazyLock<StoredSchema> = LazyLock::new(|| {
            let property = |name: &str| {
                let of_type = if name == "revision" { "integer" } else { "string" };
                format!(r#""{name}":{{"type":"{of_type}"}}"#)
            };
            let required = COLUMNS.map(quoted).join(",");
            let properties = COLUMNS.map(property).join(",");
            StoredSchema::built_in(&format!(
                r#"{{"title":"facts","type":"object","required":[{required}],"properties":{{{properties}}}}}"#
            ))
        });
        &SCHEMA
    }

    fn from_json(value: Node<'_>) -> Option<Self> {
        let text = |name| value.text_of(name).map(String::from);
        let time = |name| value.text_of(name)?.parse().ok();
        let has_until = !value.text_of("until")?.is_empty();
        let is_by_model = value.text_of("writer")? == Author::Model.name();
        Some(Self {
            owner: text("owner")?,
            project: text("project")?,
            key: text("key")?,
            revision: value.get("revision")?.as_u64()?,
            is_retired: value.text_of("event")? == "retire",
            value: text("value")?,
            source: text("source")?,
            since: time("since")?,
            until: if has_until { Some(time("until")?) } else { None },
            by: text("by")?,
            writer: if is_by_model { Author::Model } else { Author::User },
            recorded: time("recorded")?,
        })
    }

    /// Every column is required, so one that is absent is stored as an empty string.
    fn to_json(&self) -> String {
        self.json_with("\"\"")
    }
}

impl Fact {
    /// The revision as one JSON object, with `null` for what is absent.
    pub(crate) fn to_json_with_nulls(&self) -> String {
        self.json_with("null")
    }

    fn json_with(&self, absent: &str) -> String {
        let text = |text: &str| if text.is_empty() { absent.into() } else { quoted(text) };
        let time = |time: Timestamp| quoted(&time.to_string());
        let cells = [
            text(&self.owner),
            text(&self.project),
            text(&self.key),
            self.revision.to_string(),
            text(if self.is_retired { "retire" } else { "set" }),
            text(&self.value),
            text(&self.source),
            time(self.since),
            self.until.map_or(absent.into(), time),
            text(&self.by),
            text(self.writer.name()),
            time(self.recorded),
        ];
        let members: Vec<_> =
            COLUMNS.iter().zip(cells).map(|(name, cell)| format!("\"{name}\":{cell}")).collect();
        format!("{{{}}}", members.join(","))
    }

    pub(crate) fn is_everywhere(&self) -> bool {
        self.project.is_empty()
    }

    /// Its status at `time`, given that it is the revision that holds then.
    pub(crate) fn status(&self, time: Timestamp) -> Status {
        match self.until {
            _ if self.is_retired => Status::Retired,
            None => Status::Unaudited,
            Some(until) if time < until => Status::Current,
            Some(_) => Status::Recheck,
        }
    }

    /// Its value, or `None` once it has expired or is retired.
    pub(crate) fn value_at(&self, time: Timestamp) -> Option<&str> {
        self.status(time).has_value().then_some(&self.value)
    }
}
