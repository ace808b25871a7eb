//! The pieces of a request as the API has them, and when two of them are the same.

use sha2::{Digest, Sha256};

use crate::json::{Node, Type, write};

/// Members whose contents are a user's data, in which `cache_control` is a name like any other.
const DATA: [&str; 3] = ["input", "input_schema", "input_examples"];

/// Appends `node` without `cache_control`, which moves from block to block between requests.
pub(super) fn uncached(out: &mut String, node: Node<'_>) {
    write_uncached(out, node, false);
}

fn write_uncached(out: &mut String, node: Node<'_>, sorted: bool) {
    let is_data = DATA.contains(&node.name().as_str());
    match node.of_type() {
        Type::Object if !is_data => {
            write::object(out, members(node, sorted), |out, child| {
                write_uncached(out, child, sorted)
            });
        }
        Type::Array if !is_data => {
            write::array(out, node.children(), |out, child| write_uncached(out, child, sorted));
        }
        _ if sorted => write::canonical(out, node),
        _ => write::value(out, node),
    }
}

fn members(object: Node<'_>, sorted: bool) -> Vec<Node<'_>> {
    let mut members = if sorted { object.sorted_children() } else { object.children().collect() };
    members.retain(|member| member.name().as_str() != "cache_control");
    members
}

/// A part of a request: a system block, a tool or a message; or the content of a response.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Plain(Node<'a>),
    Message(Node<'a>),
    Response(Node<'a>),
}

impl Piece<'_> {
    /// A hash that is equal for pieces that differ only in `cache_control`, in the order of members,
    /// or in whether a message's text is a string or one block.
    /// A response equals the message that repeats it.
    pub(super) fn digest(self) -> u128 {
        fn member(out: &mut String, node: Node<'_>) {
            if node.name().as_str() == "content" && node.is(Type::String) {
                out.push_str("[{\"text\":");
                write::value(out, node);
                out.push_str(",\"type\":\"text\"}]");
            } else {
                write_uncached(out, node, true);
            }
        }
        let mut text = String::new();
        match self {
            Self::Message(node) if node.is(Type::Object) => {
                write::object(&mut text, members(node, true), member)
            }
            Self::Plain(node) | Self::Message(node) => write_uncached(&mut text, node, true),
            Self::Response(content) => {
                text.push_str("{\"content\":");
                member(&mut text, content);
                text.push_str(",\"role\":\"assistant\"}");
            }
        }
        Sha256::digest(text)[..16].iter().fold(0, |digest, &byte| digest << 8 | u128::from(byte))
    }

    /// The piece as JSON, in the form that it has in a request.
    pub(super) fn text(self) -> String {
        match self {
            Self::Plain(node) | Self::Message(node) => write::to_string(node),
            Self::Response(content) => {
                format!(r#"{{"role":"assistant","content":{}}}"#, write::to_string(content))
            }
        }
    }
}
