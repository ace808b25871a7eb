//! What refuses a schema. The same pass follows every `$ref` and notes each subschema's facts.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use jsonschema::{PatternCache, Validator};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::instance::OnTape;
use super::sub::subschemas_in;
use super::{Facts, MAX_CHAIN, Schema, Types, explain, lower, refusal};
use crate::json::{Node, Tape, Text, Type, write};
use crate::{Error, ErrorKind};

/// The keywords that apply their subschemas to the same instance.
const IN_PLACE: [&str; 8] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependencies"];

/// Refuses `schema` if it fails the draft-07 metaschema.
pub(super) fn metaschema(schema: Node<'_>) -> Result<(), Error> {
    static METASCHEMA: LazyLock<Validator<OnTape>> = LazyLock::new(|| {
        let reference = json!({"$ref": "http://json-schema.org/draft-07/schema#"});
        lower::options().build(&reference).expect("the crate embeds the metaschema")
    });
    if METASCHEMA.is_valid(schema) {
        return Ok(());
    }
    let Err(error) = METASCHEMA.validate(schema) else { return Ok(()) };
    let place = schema.at(error.instance_path().as_str()).unwrap_or(schema);
    let expected = match error.kind().keyword() {
        "anyOf" => "it has none of the forms that this keyword takes".into(),
        _ => error.masked_with("it").to_string(),
    };
    let found = explain::excerpt(place);
    Err(refusal(place, format!("{found} is not allowed here in a draft-07 schema: {expected}")))
}

pub(super) fn subschemas(tape: Arc<Tape>) -> Result<Schema, Error> {
    let root = tape.root();
    if root.get("title").is_none() {
        return Err(refusal(root, "the root has no \"title\"; add one, to name the first sheet"));
    }
    let mut checker = Checker {
        root,
        found: Vec::new(),
        seen: vec![false; tape.len()],
        targets: HashMap::new(),
        open: HashSet::new(),
        facts: (0..tape.len()).map(|_| None).collect(),
        patterns: HashMap::new(),
        compiled: HashMap::new(),
        pattern_cache: PatternCache::new(),
    };
    checker.visit(root)?;
    let proper = checker.found.len();
    // A `$ref` may lead outside the draft-07 keywords, where nothing has been checked yet.
    let mut next = 0;
    while let Some(&sub) = checker.found.get(next) {
        if let Some(&target) = checker.targets.get(&sub.index())
            && !checker.seen[target.index() as usize]
        {
            metaschema(target)?;
            checker.visit(target)?;
        }
        next += 1;
    }
    let found = std::mem::take(&mut checker.found);
    let (mut longest_chain, mut refers_to_root) = (0, false);
    for (position, &sub) in found.iter().enumerate() {
        let facts = checker.facts_of(sub, sub)?;
        longest_chain = longest_chain.max(facts.chain);
        let merged =
            sub.position().and(sub.parent()).is_some_and(|list| list.name().as_str() == "allOf");
        refers_to_root |= (1..proper).contains(&position) && facts.resolved == 0 && !merged;
    }
    let Checker { facts, patterns, pattern_cache, .. } = checker;
    Ok(Schema { tape, facts, patterns, pattern_cache, longest_chain, refers_to_root })
}

struct Checker<'a> {
    root: Node<'a>,
    /// Every subschema, in the order met.
    found: Vec<Node<'a>>,
    seen: Vec<bool>,
    /// Where each `$ref` leads in one step.
    targets: HashMap<u32, Node<'a>>,
    /// The subschemas whose facts are being worked out, one inside the other.
    open: HashSet<u32>,
    facts: Vec<Option<Box<Facts>>>,
    patterns: HashMap<u32, Validator<OnTape>>,
    compiled: HashMap<&'a str, Validator<OnTape>>,
    pattern_cache: PatternCache,
}

impl<'a> Checker<'a> {
    fn visit(&mut self, sub: Node<'a>) -> Result<(), Error> {
        if std::mem::replace(&mut self.seen[sub.index() as usize], true) {
            return Ok(());
        }
        self.found.push(sub);
        for keyword in sub.children() {
            match keyword.name().as_str() {
                "title" => fits_a_field(keyword, keyword.text())?,
                "pattern" => drop(self.pattern(keyword, keyword.text())?),
                "$ref" => {
                    let target = self.target(keyword)?;
                    fits_a_field(keyword, target.name())?;
                    self.targets.insert(sub.index(), target);
                }
                "properties" | "dependencies" => {
                    keyword.children().try_for_each(|entry| fits_a_field(entry, entry.name()))?;
                }
                "patternProperties" => {
                    for entry in keyword.children() {
                        fits_a_field(entry, entry.name())?;
                        let pattern = self.pattern(entry, entry.name())?;
                        self.patterns.insert(entry.index(), pattern);
                    }
                }
                _ => {}
            }
            subschemas_in(keyword).try_for_each(|below| self.visit(below))?;
        }
        Ok(())
    }

    fn pattern(&mut self, at: Node<'a>, pattern: Text<'a>) -> Result<Validator<OnTape>, Error> {
        let pattern = pattern.as_str();
        if let Some(known) = self.compiled.get(pattern) {
            return Ok(known.clone());
        }
        let options = lower::options().with_pattern_cache(self.pattern_cache.clone());
        let validator = options.build(&json!({"pattern": pattern})).map_err(|_| {
            let pattern = write::quoted(pattern);
            refusal(at, format!("{pattern} is not an ECMA-262 regular expression, or is too large"))
        })?;
        Ok(self.compiled.entry(pattern).or_insert(validator).clone())
    }

    fn target(&self, keyword: Node<'a>) -> Result<Node<'a>, Error> {
        let reference = keyword.text().as_str();
        let refuse = |why: &str| refusal(keyword, format!("{} {why}", write::quoted(reference)));
        let Some(fragment) = reference.strip_prefix('#').or(reference.is_empty().then_some(""))
        else {
            return Err(refuse("is outside this schema; copy what it names into \"definitions\""));
        };
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return Err(refuse("is not a JSON Pointer; write it as \"#/definitions/NAME\""));
        }
        self.root
            .at(&pointer)
            .filter(|target| target.is(Type::Object) || target.is(Type::Boolean))
            .ok_or_else(|| refuse("leads to no schema in this document"))
    }

    /// `reference` is the latest `$ref` on the way to `sub`: the one to blame for a loop.
    fn facts_of(&mut self, sub: Node<'a>, reference: Node<'a>) -> Result<&Facts, Error> {
        let index = sub.index() as usize;
        let facts = match self.facts[index].take() {
            Some(known) => known,
            None => Box::new(self.work_out(sub, reference)?),
        };
        Ok(self.facts[index].insert(facts))
    }

    fn work_out(&mut self, sub: Node<'a>, reference: Node<'a>) -> Result<Facts, Error> {
        let too_deep = || {
            let cause = "through its references it nests deeper than the limit of 1,000 levels";
            Error::at(ErrorKind::Limit, sub, cause)
        };
        if !self.open.insert(sub.index()) {
            let cause = "this $ref comes back to itself without descending into the value";
            return Err(refusal(reference, cause));
        }
        if self.open.len() > MAX_CHAIN {
            return Err(too_deep());
        }
        let mut facts = Facts { resolved: sub.index(), spread: 1, ..Facts::default() };
        if let Some(&target) = self.targets.get(&sub.index()) {
            let of_target = self.facts_of(target, sub.get("$ref").unwrap_or(sub))?;
            (facts.resolved, facts.types) = (of_target.resolved, of_target.types);
            (facts.chain, facts.spread) = (of_target.chain + 1, of_target.spread);
        } else {
            let unlimited = if sub.as_bool() == Some(false) { Types::NONE } else { Types::ALL };
            facts.types = sub.get("type").map_or(unlimited, Types::named);
            for keyword in sub.children().filter(|it| IN_PLACE.contains(&it.name().as_str())) {
                let (mut every, mut some) = (Types::ALL, Types::NONE);
                let (mut sum, mut most) = (0usize, 0);
                for member in subschemas_in(keyword) {
                    let of_member = self.facts_of(member, reference)?;
                    (every, some) = (every & of_member.types, some | of_member.types);
                    (sum, most) =
                        (sum.saturating_add(of_member.spread), most.max(of_member.spread));
                    facts.chain = facts.chain.max(of_member.chain + 1);
                }
                let (types, spread) = match keyword.name().as_str() {
                    "allOf" => (every, sum),
                    "anyOf" => (some, sum),
                    "oneOf" => (some, most),
                    _ => (Types::ALL, sum),
                };
                facts.types = facts.types & types;
                facts.spread = facts.spread.saturating_add(spread);
            }
        }
        self.open.remove(&sub.index());
        if facts.chain >= MAX_CHAIN { Err(too_deep()) } else { Ok(facts) }
    }
}

/// Refuses a name that could become part of a sheet's name or header, and would break it.
fn fits_a_field(at: Node<'_>, name: Text<'_>) -> Result<(), Error> {
    if !name.as_str().contains(['\t', '\n', '\x0c', '\r']) {
        return Ok(());
    }
    let name = write::quoted_units(name.units());
    Err(refusal(at, format!("{name} cannot name a sheet or column; remove its tab or line break")))
}
