//! Anthropic's Messages API, and the clients that speak it.

pub(crate) mod claude_code;
mod messages;
