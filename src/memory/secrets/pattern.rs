//! A regular expression that costs nothing until it is first used.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// The short forms that the rules' patterns may use, and what each stands for.
const SHORT_FORMS: [(&str, &str); 5] = [
    // A quotation mark, which is escaped if the text is itself inside a JSON string.
    ("<quote>", r#"(?:\\*["'`])"#),
    // A line break, real or escaped, with what a tool may put after it: a line number, the sign of
    // a diff, or the file's name as `grep` gives it.
    (
        "<newline>",
        r"(?:(?:\r?\n|(?:\\r)?\\n)(?:\x20*\d+(?:\xe2\x86\x92|[\t:-])|[+-]|[^\s\\]{1,200}[:-]\x20)?)",
    ),
    ("<blank>", r"[\x20\t]"),
    // The arguments of a command, up to the space before the next part of the pattern.
    ("<arguments>", r"(?:\x20(?:[^\n|;&]|\\\r?\n)*?)?\x20"),
    // One argument of a command, which is captured without its quotes.
    ("<secret>", r#"(?:'([^'\n]+)'|\\?"([^"\n\\]+)\\?"|([^\s"'`\\;|&<-][^\s"'`\\;|]*))"#),
];

/// A pattern over ASCII, in which white space is ignored.
pub(super) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub(super) fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let mut source = self.source.to_owned();
            for (short, long) in SHORT_FORMS {
                source = source.replace(short, long);
            }
            let regex = RegexBuilder::new(&source).unicode(false).ignore_whitespace(true).build();
            regex.expect("the tests compile every rule's pattern")
        })
    }
}
