//! An inferred schema that has been printed, to be saved and given back.
//!
//! Saving it must change nothing, but two things are done differently for values without a schema.
//! A `.json` file that is an array gives its elements even if those are arrays too. And an export
//! gives a place of several types one column and tables under its own name, where the sheets need
//! the branches of an `anyOf`. A printed schema therefore has a mark, which asks for the same.

use super::Types;
use super::keywords::Keyword;
use crate::json::{Node, Tape, Type, write};

const MARK: &str = "x-living-memory";
const INFERRED: &str = "inferred";

/// The titles of the branches that inference writes for a place of several types.
pub(super) const OBJECT_BRANCH: &str = "object";
pub(super) const ARRAY_BRANCH: &str = "array";
pub(super) const SCALAR_BRANCH: &str = "value";

pub(crate) fn is_marked(root: Node<'_>) -> bool {
    root.text_of(MARK) == Some(INFERRED)
}

/// The schema at `root` with the mark after its title.
pub(crate) fn marked(root: Node<'_>) -> Option<Tape> {
    Tape::of(marked_text(root).as_bytes()).ok()
}

fn marked_text(root: Node<'_>) -> String {
    let mut out = String::new();
    write::object(&mut out, unmarked_members(root), |out, member| {
        write::value(out, member);
        if member.name().as_str() == "title" {
            out.push_str(&format!(",\"{MARK}\":\"{INFERRED}\""));
        }
    });
    out
}

/// Whether two schemas differ in nothing but spacing, escapes and the mark.
pub(crate) fn are_the_same(one: Node<'_>, other: Node<'_>) -> bool {
    one.is(Type::Object) && other.is(Type::Object) && marked_text(one) == marked_text(other)
}

/// Whether two schemas differ in nothing but the mark and the order of their members.
pub(crate) fn differ_only_in_order(one: Node<'_>, other: Node<'_>) -> bool {
    let sorted = |root: Node<'_>| {
        let mut out = String::new();
        let members = root.sorted_children().into_iter();
        write::object(&mut out, members.filter(|member| !is_mark(member)), write::canonical);
        out
    };
    sorted(one) == sorted(other)
}

fn is_mark(member: &Node<'_>) -> bool {
    member.name().as_str() == MARK
}

fn unmarked_members(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.children().filter(|member| !is_mark(member))
}

/// `schema`, with each `anyOf` that inference wrote turned into a list in `type`. The same values
/// pass it.
pub(crate) fn with_types_listed(schema: &[u8]) -> String {
    let mut out = String::new();
    if let Ok(tape) = Tape::of(schema) {
        write_listed(&mut out, tape.root());
    }
    out
}

fn write_listed(out: &mut String, schema: Node<'_>) {
    if !schema.is(Type::Object) {
        return write::value(out, schema);
    }
    let Some(branches) = inferred_branches(schema) else {
        return write::object(out, schema.children(), write_keyword);
    };
    let own = schema.children().filter(|member| member.name().as_str() != "anyOf");
    write::object(out, own.chain(branches.children().flat_map(other_keywords)), write_keyword);
    // The object is opened again for its `type`.
    out.pop();
    out.push_str(if out.ends_with('{') { "\"type\":" } else { ",\"type\":" });
    let types = branches.children().filter_map(|branch| branch.get("type"));
    let names = types.flat_map(Node::with_nested).filter(|name| name.is(Type::String));
    write::array(out, names, write::value);
    out.push('}');
}

fn write_keyword(out: &mut String, keyword: Node<'_>) {
    match keyword.name().as_str() {
        "properties" => write::object(out, keyword.children(), write_listed),
        "items" | "additionalProperties" => write_listed(out, keyword),
        _ => write::value(out, keyword),
    }
}

/// The `anyOf` of `schema`, if it is still as inference wrote it.
fn inferred_branches(schema: Node<'_>) -> Option<Node<'_>> {
    let branches = schema.get("anyOf")?;
    let is_keyword = |member: &Node<'_>| Keyword::named(member.name().as_str()).is_some();
    if schema.children().filter(is_keyword).count() > 1 {
        return None;
    }
    let mut earlier = Types::NONE;
    for branch in branches.children() {
        let (allowed_types, allowed_keywords): (_, &[&str]) = match branch.text_of("title")? {
            OBJECT_BRANCH => {
                (Types::of(Type::Object), &["required", "properties", "additionalProperties"])
            }
            ARRAY_BRANCH => (Types::of(Type::Array), &["items"]),
            SCALAR_BRANCH => (Types::SCALARS, &[]),
            _ => return None,
        };
        let types = Types::named(branch.get("type")?);
        let is_allowed = |member: Node<'_>| allowed_keywords.contains(&member.name().as_str());
        let is_apart = types & allowed_types == types && types & earlier == Types::NONE;
        if !is_apart || !other_keywords(branch).all(is_allowed) {
            return None;
        }
        earlier = earlier | types;
    }
    Some(branches)
}

fn other_keywords(branch: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    branch.children().filter(|member| !matches!(member.name().as_str(), "title" | "type"))
}
