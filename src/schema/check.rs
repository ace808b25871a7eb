//! What refuses a schema. The same pass finds every subschema and follows every reference.

use std::collections::HashMap;
use std::sync::Arc;

use jsonschema::{PatternCache, Validator};
use serde_json::json;

use super::document::{Document, Reading, Summary};
use super::draft::Draft;
use super::instance::{OnTape, options};
use super::keywords::{Form, Keyword, asks_for_integer, is_schema, subschemas_in, title_of};
use super::resources::{Resources, named_draft};
use super::survey::Survey;
use super::{excerpt, refusal};
use crate::Error;
use crate::json::{Node, Tape, Text, Type, write};

pub(super) fn document(tape: Arc<Tape>, reading: Reading) -> Result<Document, Error> {
    let root = tape.root();
    if is_schema(root) && title_of(root).is_none() {
        return Err(refusal(root, "the root has no \"title\"; add one, to name the first sheet"));
    }
    let checker = match reading {
        Reading::Legacy => Checker::run(root, Resources::ignoring_ids(root), reading)?,
        Reading::ByDraft => by_draft(root)?,
    };
    let Checker {
        resources, found, of_draft7, targets, patterns, pattern_cache, mut summary, ..
    } = checker;
    let mut survey = Survey::new(&tape, &resources, &targets);
    for (position, &subschema) in found.iter().enumerate() {
        let info = survey.info(subschema)?;
        summary.longest_chain = summary.longest_chain.max(info.chain);
        let list = subschema.position().and(subschema.parent());
        let is_merged = list.is_some_and(|list| list.name().as_str() == "allOf");
        summary.refers_to_root |=
            (1..of_draft7).contains(&position) && info.resolved == root.index() && !is_merged;
        if info.applied != info.resolved {
            summary.rules_differ = true;
            summary.latest_draft = summary.latest_draft.max(info.draft);
        }
    }
    summary.readings_differ |= summary.rules_differ;
    let info = survey.finish();
    Ok(Document { tape, reading, info, targets, patterns, pattern_cache, summary })
}

/// Checks a document by the draft that it names, or else by the one that its keywords suggest.
fn by_draft(root: Node<'_>) -> Result<Checker<'_>, Error> {
    let check = |resources| Checker::run(root, resources, Reading::ByDraft);
    if let Some(draft) = named_draft(root)? {
        return check(Resources::new(root, draft)?);
    }
    let resources = Resources::new(root, Draft::V7)?;
    if !resources.has_sign_of_2020 {
        // Following the references may yet bring a sign to light.
        let checker = check(resources)?;
        if !checker.resources.has_sign_of_2020 {
            return Ok(checker);
        }
    }
    check(Resources::new(root, Draft::V2020)?)
}

struct Checker<'a> {
    root: Node<'a>,
    reading: Reading,
    resources: Resources<'a>,
    /// Every subschema, in the order met.
    found: Vec<Node<'a>>,
    /// How many of those lie below the root by the keywords of draft-07 alone.
    of_draft7: usize,
    seen: Vec<bool>,
    /// Whether the layout can reach the subschemas being visited, so that their names matter.
    names_sheets: bool,
    /// The references met, in order.
    references: Vec<Node<'a>>,
    /// The keywords met that are later than draft-07. They are looked into last.
    later: Vec<Node<'a>>,
    targets: HashMap<u32, u32>,
    patterns: HashMap<u32, Validator<OnTape>>,
    compiled: HashMap<&'a str, Validator<OnTape>>,
    pattern_cache: PatternCache,
    summary: Summary,
}

impl<'a> Checker<'a> {
    fn run(root: Node<'a>, resources: Resources<'a>, reading: Reading) -> Result<Self, Error> {
        let mut checker = Self {
            root,
            reading,
            resources,
            found: Vec::new(),
            of_draft7: 0,
            seen: vec![false; root.tape().len()],
            names_sheets: true,
            references: Vec::new(),
            later: Vec::new(),
            targets: HashMap::new(),
            patterns: HashMap::new(),
            compiled: HashMap::new(),
            pattern_cache: PatternCache::new(),
            summary: Summary::default(),
        };
        checker.visit(root)?;
        checker.of_draft7 = checker.found.len();
        checker.follow_references()?;
        checker.names_sheets = false;
        while let Some(keyword) = checker.later.pop() {
            checker.look_into(keyword)?;
            checker.follow_references()?;
        }
        Ok(checker)
    }

    /// A reference may lead under an unknown keyword or `$defs`, where nothing is checked otherwise.
    fn follow_references(&mut self) -> Result<(), Error> {
        while let Some(&keyword) = self.references.get(self.targets.len()) {
            let target = self.resources.target(keyword)?;
            self.targets.insert(keyword.index(), target.index());
            self.fits_a_field(keyword, target.name())?;
            if self.reading == Reading::ByDraft {
                let legacy = Resources::ignoring_ids(self.root).target(keyword);
                self.summary.readings_differ |=
                    !legacy.is_ok_and(|legacy| legacy.index() == target.index());
            }
            self.resources.adopt(target)?;
            self.visit(target)?;
        }
        Ok(())
    }

    fn visit(&mut self, subschema: Node<'a>) -> Result<(), Error> {
        if std::mem::replace(&mut self.seen[subschema.index() as usize], true) {
            return Ok(());
        }
        self.found.push(subschema);
        let draft = self.resources.draft_of(subschema);
        has_form(subschema, Form::Schema, draft)?;
        if let Some(title) = title_of(subschema) {
            self.fits_a_field(title, title.text())?;
        }
        for member in subschema.children() {
            // The layout reads the keywords of draft-07 in the earlier drafts too.
            let Some(keyword) = Keyword::of(member, draft.max(Draft::V7)) else { continue };
            has_form(member, keyword.form, draft)?;
            self.summary.rules_differ |= differs_from_draft7(member, keyword, draft);
            self.summary.borrows_keywords |= keyword.since > draft;
            if keyword.since > Draft::V7 {
                self.summary.latest_draft = self.summary.latest_draft.max(draft);
                self.later.push(member);
            } else {
                self.look_into(member)?;
            }
        }
        Ok(())
    }

    /// Checks what `keyword` holds, which is known to have the right form.
    fn look_into(&mut self, keyword: Node<'a>) -> Result<(), Error> {
        match keyword.name().as_str() {
            "$ref" | "$recursiveRef" | "$dynamicRef" => self.references.push(keyword),
            "pattern" => drop(self.pattern(keyword, keyword.text())?),
            "properties" | "dependencies" => {
                keyword.children().try_for_each(|entry| self.fits_a_field(entry, entry.name()))?;
            }
            "patternProperties" => {
                for entry in keyword.children() {
                    self.fits_a_field(entry, entry.name())?;
                    let pattern = self.pattern(entry, entry.name())?;
                    self.patterns.insert(entry.index(), pattern);
                }
            }
            _ => {}
        }
        subschemas_in(keyword).try_for_each(|below| self.visit(below))
    }

    fn pattern(&mut self, at: Node<'a>, written: Text<'a>) -> Result<Validator<OnTape>, Error> {
        let written = written.as_str();
        if let Some(known) = self.compiled.get(written) {
            return Ok(known.clone());
        }
        let pattern = self.reading.pattern(written);
        self.summary.readings_differ |= pattern != written;
        let options = options(Draft::V7).with_pattern_cache(self.pattern_cache.clone());
        let validator = options.build(&json!({"pattern": pattern})).map_err(|_| {
            let written = write::quoted(written);
            refusal(at, format!("{written} is not an ECMA-262 regular expression, or is too large"))
        })?;
        Ok(self.compiled.entry(written).or_insert(validator).clone())
    }

    /// Refuses a name that could become part of a sheet's name or header, and would break it.
    fn fits_a_field(&self, at: Node<'_>, name: Text<'_>) -> Result<(), Error> {
        if !self.names_sheets || !name.as_str().contains(['\t', '\n', '\x0c', '\r']) {
            return Ok(());
        }
        let name = write::quoted_units(name.units());
        let cause = format!("{name} cannot name a sheet or column; remove its tab or line break");
        Err(refusal(at, cause))
    }
}

fn has_form(value: Node<'_>, form: Form, draft: Draft) -> Result<(), Error> {
    if form.fits(value, draft) {
        return Ok(());
    }
    let cause = format!(
        "{} is not allowed here in a {} schema: expected {}",
        excerpt(value),
        draft.name(),
        form.description()
    );
    Err(refusal(value, cause))
}

/// Whether `draft` gives `member` of a subschema another meaning than draft-07 does.
fn differs_from_draft7(member: Node<'_>, keyword: Keyword, draft: Draft) -> bool {
    match keyword.form {
        Form::TypeNames => draft == Draft::V4 && asks_for_integer(member),
        Form::ExclusiveBound => member.is(Type::Boolean),
        _ => keyword.since > draft.min(Draft::V7),
    }
}
