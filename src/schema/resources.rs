//! Where a reference leads.
//!
//! A document is one resource, and each subschema with an `$id` of its own begins another. A
//! reference is read against the address of the resource that it stands in. Nothing is ever fetched.

use std::collections::{HashMap, HashSet};

use jsonschema::{Uri, uri};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::draft::{Draft, UnknownDraft};
use super::keywords::{Keyword, SIGNS_OF_2020, is_schema, subschemas_in};
use super::refusal;
use crate::Error;
use crate::json::{Node, write};

/// The characters that people write in addresses although a URI must escape them.
const UNESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// What relative addresses are read against in a document whose root has no `$id`.
const DEFAULT_ADDRESS: &str = "json-schema:///";

struct Resource<'a> {
    root: Node<'a>,
    draft: Draft,
    /// `None` if its `$id` is not a URI. Only references within it can then be followed.
    address: Option<Uri<String>>,
    anchors: HashMap<&'a str, Node<'a>>,
}

pub(super) struct Resources<'a> {
    /// The document itself comes first.
    all: Vec<Resource<'a>>,
    by_address: HashMap<String, usize>,
    /// For each subschema that has been scanned, by its index on the tape: its resource in `all`.
    owners: HashMap<u32, usize>,
    /// How many subschemas have each `$dynamicAnchor`. A `$recursiveAnchor` has the empty name.
    dynamic_anchors: HashMap<&'a str, usize>,
    /// The subschemas that have one.
    dynamic: HashSet<u32>,
    reads_ids: bool,
    /// Whether a subschema has one of [`SIGNS_OF_2020`].
    pub(super) has_sign_of_2020: bool,
}

/// The draft that the `$schema` of `schema` names, if it names one.
pub(super) fn named_draft(schema: Node<'_>) -> Result<Option<Draft>, Error> {
    let Some(keyword) = schema.get("$schema") else { return Ok(None) };
    let address = keyword.as_str().unwrap_or_default();
    // A schema of draft-03 that has none of its own keywords means the same in draft-07.
    let is_of_draft_3 =
        |node: Node<'_>| ["extends", "disallow", "divisibleBy"].contains(&node.name().as_str());
    if address.contains("draft-03") && !schema.with_nested().any(is_of_draft_3) {
        return Ok(Some(Draft::V7));
    }
    Draft::named(address).map_err(|UnknownDraft| {
        let advice = "name draft-04, draft-06, draft-07, 2019-09 or 2020-12, such as \
                      \"https://json-schema.org/draft/2020-12/schema\"";
        refusal(keyword, format!("{} is not a supported draft; {advice}", write::quoted(address)))
    })
}

impl<'a> Resources<'a> {
    /// The document as a single resource of draft-07, whatever its `$id`s and `$schema`s say.
    pub(super) fn ignoring_ids(root: Node<'a>) -> Self {
        let document = Resource { root, draft: Draft::V7, address: None, anchors: HashMap::new() };
        Self {
            all: vec![document],
            by_address: HashMap::new(),
            owners: HashMap::new(),
            dynamic_anchors: HashMap::new(),
            dynamic: HashSet::new(),
            reads_ids: false,
            has_sign_of_2020: false,
        }
    }

    pub(super) fn new(root: Node<'a>, draft: Draft) -> Result<Self, Error> {
        let default = uri::from_str(DEFAULT_ADDRESS).ok();
        let (id, _) = split_fragment(root.text_of(draft.id_keyword()).unwrap_or_default());
        let address = join(default.as_ref(), id).or(default);
        let mut resources = Self { all: Vec::new(), reads_ids: true, ..Self::ignoring_ids(root) };
        resources.add(root, draft, address);
        resources.scan(root, 0)?;
        Ok(resources)
    }

    fn add(&mut self, root: Node<'a>, draft: Draft, address: Option<Uri<String>>) -> usize {
        let position = self.all.len();
        if let Some(address) = &address {
            self.by_address.entry(address.as_str().into()).or_insert(position);
        }
        self.all.push(Resource { root, draft, address, anchors: HashMap::new() });
        position
    }

    /// Notes the resources and anchors in `schema`, which lies in the resource `outer`.
    fn scan(&mut self, schema: Node<'a>, outer: usize) -> Result<(), Error> {
        if self.owners.contains_key(&schema.index()) {
            return Ok(());
        }
        let owner = self.begun_by(schema, outer)?.unwrap_or(outer);
        self.owners.insert(schema.index(), owner);
        self.note_anchors(schema, owner);
        let draft = self.all[owner].draft.max(Draft::V7);
        for member in schema.children() {
            let name = member.name().as_str();
            self.has_sign_of_2020 |= SIGNS_OF_2020.contains(&name);
            if name == "$defs" {
                member.children().try_for_each(|entry| self.scan(entry, owner))?;
            } else if Keyword::of(member, draft).is_some() {
                subschemas_in(member).try_for_each(|below| self.scan(below, owner))?;
            }
        }
        Ok(())
    }

    /// Scans a subschema that a reference has found under an unknown keyword, such as `components`.
    pub(super) fn adopt(&mut self, schema: Node<'a>) -> Result<(), Error> {
        if self.reads_ids { self.scan(schema, self.owner_of(schema)) } else { Ok(()) }
    }

    /// Adds the resource that `schema` begins, if it begins one.
    fn begun_by(&mut self, schema: Node<'a>, outer: usize) -> Result<Option<usize>, Error> {
        let around = &self.all[outer];
        let own_draft = named_draft(schema);
        let draft = own_draft.clone().ok().flatten().unwrap_or(around.draft);
        let id = schema.text_of(draft.id_keyword()).or(schema.text_of(around.draft.id_keyword()));
        let (id, _) = split_fragment(id.unwrap_or_default());
        let is_ignored = schema.get("$ref").is_some() && !draft.reads_beside_ref();
        if id.is_empty() || is_ignored || schema.parent().is_none() {
            return Ok(None);
        }
        let address = join(around.address.as_ref(), id);
        if address.is_some() && address == around.address {
            return Ok(None);
        }
        own_draft?;
        Ok(Some(self.add(schema, draft, address)))
    }

    fn note_anchors(&mut self, schema: Node<'a>, owner: usize) {
        let resource = &mut self.all[owner];
        let id = schema.text_of(resource.draft.id_keyword());
        let dynamic = schema.text_of("$dynamicAnchor");
        let names = [id.map(|id| split_fragment(id).1), schema.text_of("$anchor"), dynamic];
        for name in names.into_iter().flatten() {
            resource.anchors.entry(name).or_insert(schema);
        }
        let is_recursive = schema.get("$recursiveAnchor").and_then(Node::as_bool) == Some(true);
        if let Some(name) = dynamic.or(is_recursive.then_some("")) {
            *self.dynamic_anchors.entry(name).or_default() += 1;
            self.dynamic.insert(schema.index());
        }
    }

    /// Which resource `node` lies in. Two nodes get the same number if they lie in the same one.
    pub(super) fn owner_of(&self, node: Node<'_>) -> usize {
        if self.all.len() == 1 {
            return 0;
        }
        let mut outwards = std::iter::successors(Some(node), |node| node.parent());
        outwards.find_map(|node| self.owners.get(&node.index()).copied()).unwrap_or(0)
    }

    pub(super) fn draft_of(&self, node: Node<'_>) -> Draft {
        self.all[self.owner_of(node)].draft
    }

    /// The subschema that `keyword`, a `$ref`, `$recursiveRef` or `$dynamicRef`, leads to.
    pub(super) fn target(&self, keyword: Node<'a>) -> Result<Node<'a>, Error> {
        let reference = keyword.text().as_str();
        let refuse = |why: &str| refusal(keyword, format!("{} {why}", write::quoted(reference)));
        let (address, fragment) = split_fragment(reference);
        let mut resource = &self.all[self.owner_of(keyword)];
        if !address.is_empty() {
            let address = join(resource.address.as_ref(), address);
            let Some(&found) = address.and_then(|full| self.by_address.get(full.as_str())) else {
                return Err(refuse(
                    "is outside this schema; copy what it names into \"definitions\"",
                ));
            };
            resource = &self.all[found];
        }
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            // Many schemas give a part an `$id` as a mere label, and still point from the root.
            let from_root = || self.all[0].root.at(&fragment).filter(|_| address.is_empty());
            let target = resource.root.at(&fragment).or_else(from_root);
            target.filter(|&target| is_schema(target))
        } else {
            let why = "is not a JSON Pointer, and no anchor has this name; write it as \
                       \"#/definitions/NAME\"";
            Some(*resource.anchors.get(&*fragment).ok_or_else(|| refuse(why))?)
        };
        let target = target.ok_or_else(|| refuse("leads to no schema in this document"))?;
        if keyword.name().as_str() == "$ref" {
            return Ok(target);
        }
        self.dynamic_target(target, &fragment).ok_or_else(|| {
            refuse(
                "leads to a schema that depends on the way there, which is not supported; use $ref",
            )
        })
    }

    /// Where a dynamic reference to the anchor `name` ends after it has found `first`. That is the
    /// outermost resource with such an anchor on the way, so `None` means that the way matters.
    fn dynamic_target(&self, first: Node<'a>, name: &str) -> Option<Node<'a>> {
        let is_anchor = |schema: &Node<'_>| {
            self.dynamic.contains(&schema.index())
                && schema.text_of("$dynamicAnchor").unwrap_or_default() == name
        };
        if !is_anchor(&first) || self.dynamic_anchors.get(name) == Some(&1) {
            return Some(first);
        }
        let document = &self.all[0];
        let outermost =
            if name.is_empty() { &document.root } else { document.anchors.get(name)? };
        Some(*outermost).filter(is_anchor)
    }
}

/// What stands before and after the `#` of `reference`.
fn split_fragment(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// The full address that `relative` stands for where `base` is in force.
fn join(base: Option<&Uri<String>>, relative: &str) -> Option<Uri<String>> {
    let relative = utf8_percent_encode(relative, UNESCAPED).to_string();
    uri::resolve_against(&base?.borrow(), &relative).ok()
}
