//! The address of a page, without the token or whatever else leads up to it.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::memory::sessions::SessionId;

/// A page of a conversation has so many turns. Addresses count on it, so a change breaks bookmarks.
pub(super) const TURNS_OF_PAGE: usize = 200;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':');

#[derive(Clone, Default)]
pub(super) struct Address {
    segments: Vec<String>,
    /// No value is empty.
    query: Vec<(String, String)>,
    /// The id of an element on the page.
    pub(super) anchor: Option<String>,
}

impl Address {
    pub(super) fn of(segments: &[&str]) -> Self {
        Self { segments: segments.iter().map(|&it| it.into()).collect(), ..Self::default() }
    }

    pub(super) fn parse(path: &str, query: &str) -> Self {
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        Self {
            segments: segments
                .map(|it| percent_decode_str(it).decode_utf8_lossy().into())
                .collect(),
            query: pairs.filter(|(_, value)| !value.is_empty()).collect(),
            anchor: None,
        }
    }

    pub(super) fn of_conversation(id: &SessionId) -> Self {
        Self::of(&["conversations", &id.to_string()])
    }

    pub(super) fn of_turn(id: &SessionId, turn: usize) -> Self {
        Self::of_conversation(id).at_turn(turn)
    }

    pub(super) fn at_turn(self, turn: usize) -> Self {
        self.on_page(turn / TURNS_OF_PAGE).at(anchor_of_turn(turn))
    }

    pub(super) fn of_file(path: &str, project: Option<&str>) -> Self {
        Self::of(&["files"]).with("path", path).with("project", project.unwrap_or_default())
    }

    pub(super) fn of_record(project: &str, label: &str) -> Self {
        Self::of(&["notebook", project]).with("node", label)
    }

    pub(super) fn segments(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Sets a parameter. An empty `value` takes it away.
    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        self.query.retain(|(own, _)| own != name);
        if !value.is_empty() {
            self.query.push((name.into(), value.into()));
        }
        self
    }

    /// The page, counted from 0. People see it counted from 1.
    pub(super) fn page(&self) -> usize {
        self.get("page")
            .and_then(|page| page.parse::<u32>().ok())
            .map_or(0, |it| it.saturating_sub(1) as usize)
    }

    pub(super) fn on_page(self, page: usize) -> Self {
        self.with("page", &if page == 0 { String::new() } else { (page + 1).to_string() })
    }

    pub(super) fn at(self, anchor: impl Into<String>) -> Self {
        Self { anchor: Some(anchor.into()), ..self }
    }
}

pub(super) fn anchor_of_turn(turn: usize) -> String {
    format!("turn-{turn}")
}

/// The path and the query, without the anchor.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments = self.segments.iter().map(|it| utf8_percent_encode(it, ENCODED).to_string());
        write!(f, "/{}", Vec::from_iter(segments).join("/"))?;
        if !self.query.is_empty() {
            let query =
                form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
            write!(f, "?{query}")?;
        }
        Ok(())
    }
}
