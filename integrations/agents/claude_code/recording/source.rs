//! What a request's `query_source` says of who made it.

/// Parts of the sources of requests that the client makes for its own ends.
const ASIDES: [&str; 10] = [
    "title",
    "suggestion",
    "compact",
    "summary",
    "web_search",
    "web_fetch",
    "extract",
    "classif",
    "quota",
    "session_memory",
];

/// Whether the client made a request for its own ends, such as a title, and not to converse.
pub(super) fn is_aside(query_source: &str) -> bool {
    !is_subagent(query_source) && ASIDES.iter().any(|part| query_source.contains(part))
}

pub(super) fn is_subagent(query_source: &str) -> bool {
    query_source.starts_with("agent:")
}
