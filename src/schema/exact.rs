//! Keywords that compare numbers, done on their spelling. `jsonschema` rounds to floats unless its
//! `arbitrary-precision` feature is on, and that changes `serde_json` for every crate in a build.
//!
//! In a lowered schema each has a name of ours, and as its value the index of the keyword's node.

use std::collections::HashMap;
use std::sync::Arc;

use jsonschema::{Keyword, ValidationError};

use super::instance::OnTape;
use super::lower::Options;
use crate::json::{Decimal, Node, Tape, Type, equal, fingerprint};

type Test = fn(Decimal<'_>, Decimal<'_>) -> bool;

const BOUNDS: [(&str, &str, Test); 5] = [
    ("minimum", "x-minimum", |number, bound| number.compare(bound).is_ge()),
    ("maximum", "x-maximum", |number, bound| number.compare(bound).is_le()),
    ("exclusiveMinimum", "x-above", |number, bound| number.compare(bound).is_gt()),
    ("exclusiveMaximum", "x-below", |number, bound| number.compare(bound).is_lt()),
    ("multipleOf", "x-multiple", |number, divisor| number.is_multiple_of(divisor)),
];

/// Our name for `keyword`, if it is one that we must do ourselves.
pub(super) fn stand_in(keyword: Node<'_>) -> Option<&'static str> {
    let inexact =
        || keyword.with_nested().any(|it| it.is(Type::Number) || it.text().has_surrogate());
    match keyword.name().as_str() {
        "const" => inexact().then_some("x-const"),
        "enum" => inexact().then_some("x-enum"),
        name => BOUNDS.iter().find(|bound| bound.0 == name).map(|bound| bound.1),
    }
}

pub(super) fn with_keywords(mut options: Options, schema: &Arc<Tape>) -> Options {
    for (_, name, test) in BOUNDS {
        options = with_keyword(options, name, schema, move |_, keyword| {
            let bound = keyword.text().as_bytes().to_vec();
            // Most bounds only ask for a positive number, which needs no arithmetic.
            let (one, limit) = (Decimal::new(b"1"), Decimal::new(&bound));
            let from_one_up = matches!(keyword.name().as_str(), "minimum" | "exclusiveMinimum")
                && test(one, limit);
            move |node: Node<'_>| {
                let number = node.text().as_bytes();
                !node.is(Type::Number)
                    || (from_one_up && Decimal::is_plainly_one_or_more(number))
                    || test(Decimal::new(number), Decimal::new(&bound))
            }
        });
    }
    options = with_keyword(options, "x-const", schema, |schema, keyword| {
        let index = keyword.index();
        move |node: Node<'_>| equal(node, schema.node(index))
    });
    with_keyword(options, "x-enum", schema, |schema, keyword| {
        let mut allowed: HashMap<u64, Vec<u32>> = HashMap::new();
        for each in keyword.children() {
            allowed.entry(fingerprint(each)).or_default().push(each.index());
        }
        move |node: Node<'_>| {
            let mut alike = allowed.get(&fingerprint(node)).into_iter().flatten();
            alike.any(|&index| equal(node, schema.node(index)))
        }
    })
}

fn with_keyword<F: Fn(Node<'_>) -> bool + Send + Sync + 'static>(
    options: Options,
    name: &str,
    schema: &Arc<Tape>,
    make: impl Fn(Arc<Tape>, Node<'_>) -> F + Send + Sync + 'static,
) -> Options {
    let schema = Arc::clone(schema);
    options.with_keyword(name, move |_, index, _| {
        let keyword = schema.node(index.as_u64().unwrap_or_default() as u32);
        Ok(Box::new(Assertion(make(Arc::clone(&schema), keyword))))
    })
}

struct Assertion<F>(F);

impl<'i, F: Fn(Node<'_>) -> bool + Send + Sync> Keyword<'i, OnTape> for Assertion<F> {
    fn validate(&self, instance: Node<'i>) -> Result<(), ValidationError<'i>> {
        if self.0(instance) { Ok(()) } else { Err(ValidationError::custom("not allowed")) }
    }

    fn is_valid(&self, instance: Node<'i>) -> bool {
        self.0(instance)
    }
}
