//! Each rule is checked against its own examples.

use std::ops::Range;

use super::names::{self, Name};
use super::{MASK, assignments, masked, shapes};

/// This takes the place of `…` in an example, so that the tables hold nothing that looks real.
const RANDOM: &str = "Zq7Xw2Vr9Tb4Nm6Kp1Ls8Hd3Gf5Jc0YaUe42";

struct Example {
    text: String,
    secret: Range<usize>,
}

impl Example {
    fn new(marked: &str) -> Self {
        let marked = marked.replace('…', RANDOM);
        let (before, rest) = marked.split_once('«').unwrap();
        let (secret, after) = rest.split_once('»').unwrap();
        Self {
            text: format!("{before}{secret}{after}"),
            secret: before.len()..before.len() + secret.len(),
        }
    }

    /// Checks that all the rules together mask the secret, and nothing else.
    fn assert_masked(&self, rule: &str) {
        let mut expected = self.text.clone();
        expected.replace_range(self.secret.clone(), MASK);
        assert_eq!(masked(self.text.clone()), expected, "{rule}");
        assert_eq!(masked(expected.clone()), expected, "{rule}, masked twice");
    }
}

#[test]
fn each_shape_finds_the_secret_in_its_examples() {
    for rule in &shapes::RULES {
        assert!(!rule.examples.is_empty(), "{}", rule.name);
        for example in rule.examples.iter().copied().map(Example::new) {
            let mut spans = Vec::new();
            rule.find_secrets(&example.text, &mut spans);
            assert_eq!(
                spans,
                std::slice::from_ref(&example.secret),
                "{}: {}",
                rule.name,
                example.text
            );
            example.assert_masked(rule.name);
        }
    }
}

#[test]
fn each_assignment_finds_the_secret_in_its_examples() {
    for rule in &assignments::RULES {
        assert!(!rule.examples.is_empty(), "{}", rule.name);
        for example in rule.examples.iter().copied().map(Example::new) {
            let text = &example.text;
            let letters = text.match_indices(|char: char| char.is_ascii_alphabetic());
            let found = letters
                .filter_map(|(at, _)| Name::at(text, names::span_around(text, at..at + 1, 0)))
                .find_map(|name| rule.secret_after(&name, text));
            assert_eq!(found, Some(example.secret.clone()), "{}: {text}", rule.name);
            example.assert_masked(rule.name);
        }
    }
}

#[test]
fn any_character_may_stand_anywhere_in_an_example() {
    let of_shapes = shapes::RULES.iter().flat_map(|rule| rule.examples);
    let of_assignments = assignments::RULES.iter().flat_map(|rule| rule.examples);
    for example in of_shapes.chain(of_assignments).copied().map(Example::new) {
        for (at, _) in example.text.char_indices() {
            let (before, after) = example.text.split_at(at);
            for inserted in ["é", "\\", "\"", "\n"] {
                // A span that splits a character, or ends before it begins, would panic here.
                assert!(!masked(format!("{before}{inserted}{after}")).is_empty());
                assert!(!masked(format!("{before}{inserted}")).is_empty());
            }
        }
    }
}
