//! The tokens of a response, as the Messages API counts them.

use crate::json::Node;
use crate::memory::details::{Response, Tokens};
use crate::memory::turn;

/// The model of a message that the client made up itself.
const NO_MODEL: &str = "<synthetic>";

/// The response that `holder` tells of in its members `model` and `usage`. `id` tells it from others.
pub(super) fn response(holder: Node<'_>, id: &str, time: i64) -> Option<Response> {
    let usage = holder.get("usage")?;
    let model = holder.text_of("model").unwrap_or_default();
    let count = |name: &str| usage.get(name).and_then(Node::as_u64).unwrap_or(0);
    let tokens = Tokens {
        input: count("input_tokens"),
        output: count("output_tokens"),
        cache_read: count("cache_read_input_tokens"),
        cache_write: count("cache_creation_input_tokens"),
    };
    (model != NO_MODEL).then(|| Response {
        id: turn::hash(&[id]),
        time,
        model: model.into(),
        tokens,
    })
}
