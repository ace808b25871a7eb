//! Which lines of a command's output state an error.
//!
//! Most of a failed command's output says nothing of what went wrong. Some lines only sum up, such
//! as "2 tests failed", and are the same whatever the cause. The few that are left identify the
//! error, in the form that `neutral` gives them.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::neutral;
use crate::memory::turn;

/// An error is known by its first so many lines. Later ones mostly follow from those.
const MOST_LINES: usize = 8;
/// Only this many bytes of a line are looked at. A longer one is data, or minified code.
const LONGEST_LINE: usize = 400;
/// An output of at most so many different lines is taken for a message as a whole.
const MOST_LINES_OF_MESSAGE: usize = 2;
/// A line needs so many lasting words to tell one error from another.
const FEWEST_WORDS: usize = 2;
/// Test runners put one of these before the name of a test that failed.
const CROSSES: [char; 4] = ['✕', '×', '✗', '✘'];

/// White space in a pattern is ignored, so a space is written `\s`.
fn compiled(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern).unicode(false).ignore_whitespace(true).build();
    built.expect("the pattern is sound")
}

/// Warnings, hints, frames of a stack, quoted source code, and tests that passed.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?i) ^(warn(ing)?|hint|note|help|info|debug)\b | :\s(warning|note)\b | ^at\s
        | ^>?\s*\d*\s*\| | ^(\xe2\x9c[\x93\x94]|ok\s|pass|\(pass\)|---\spass) | ^exit\s(code|status)\s\d+$",
    )
});

/// Lines that show that something failed, but not what.
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?i) (exited\swith(\sexit)?|failed\swith\sexit)\s(code|status):?\s[1-9]\d*\.?$ | (task|script)\sfailed
        | ^\W*(elifecycle|err_pnpm_recursive) | ^fail(ed|ures?)?:?$ | ^traceback\s
        | ^fail\s+\S+(\s+[(\[]?([\d.]+\s?s|\w+\sfailed)[)\]]?)?$ | ^test\sresult:\sfailed
        | ^error:\s(could\snot\scompile|aborting\sdue\sto|test\sfailed) | ^g?make.*\*\*\*.*error\s\d
        | ^(\W*|test(s|\sfiles|\ssuites):?\s+|found\s|\W*\d+\sproblems?\s\()[1-9]\d*\s(fail|error)
        | build\s(failed(\sin\s.*|\swith\s\d+\serrors?)?|error\soccurred)[.:]?$ | ^error\sduring\sbuild:$
        | ^npm\s(err!|error)\s(code|errno|path|command|a\scomplete|lifecycle|workspace|location)
        | ^(error:\s)?expect\(",
    )
});

/// What a compiler, a linter or a test says of the code.
static OF_CODE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"^\S+[:(]\d+([:,]\d+)?\)?:?(\s-)?\s+(fatal\s)?error\b | ^\S+\.\w+:\d+:\d+:\s | ^\d+:\d+\s+error\s
        | ^error\[\w+\]: | ^---\sFAIL: | ^\(fail\)\s | ^FAIL(ED)?:?\s | ^test\s\S+\s\.\.\.\sFAILED
        | ^not\sok\s\d | ^\d+\)\s\[ | ^\xe2\x97\x8f\s.*\xe2\x80\xba | ^thread\s.*\spanicked\sat
        | ^(E\s+)?AssertionError",
    )
});

/// What a shell or a program says of how it was called.
static OF_USAGE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?i) command\snot\sfound | ^\S*sh:\s.*:\snot\sfound$ | no\smatches\sfound: | missing\sscript
        | (unknown|invalid|illegal|unrecognized|unexpected|no\ssuch)\s(\w+\s)?(flag|option|(sub)?command|argument)
        | accepts\s.*\sarg\(s\) | externally-managed",
    )
});

/// Any other line that is plainly an error.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"^(\S+:\s)?(?i:fatal(\serror)?|error|panic)(\s[A-Z]+\d+)?:\s*\S | ^(\[?ERROR\]?|FATAL|E:)\s
        | ^npm\s(ERR!|error)\s | ^\W*ERR_[A-Z_]+\s | ^level=(error|fatal) | ^Module\snot\sfound:
        | ^(E\s+|Uncaught\s|Caused\sby:\s|Exception\sin\sthread\s"[^"]*"\s)?[\w.$]*(Error|Exception)(\s\[\w+\])?:\s
        | :\s(?i:permission\sdenied|no\ssuch\sfile\sor\sdirectory|connection\srefused|address\salready\sin\suse)
        | Segmentation\sfault | undefined\sreference\sto | ^CONFLICT\s\("#,
    )
});

/// Words that mark an error only in the output of a command that is known to have failed.
static LIKELY: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?i) \b(cannot|can't|could\snot|couldn't|unable\sto|failed|invalid|unknown|missing|no\ssuch
        |denied|refused|rejected|ignored\sby|error|must\sbe|is\srequired|already\s(exists|in\suse)
        |not\s(found|set|allowed|installed|running|supported))\b",
    )
});

/// Faults of the network, which pass by themselves.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?i) https?://.*:\s(unexpected\s)?eof$ | connection\s(was\s)?reset | econnreset | handshake\stimeout
        | i/o\stimeout | bad\sgateway | service\sunavailable | temporary\sfailure | rate\slimit",
    )
});

/// What an error finds fault with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Subject {
    /// A test failed, or the code does not compile.
    Code,
    /// The command was written wrongly, or its program is missing.
    Usage,
    Other,
}

#[derive(Clone, Debug)]
pub(in crate::memory) struct ErrorLine {
    /// As it was printed.
    pub(super) text: String,
    pub(super) subject: Subject,
    /// It is the same for the same error, wherever and whenever that is met.
    pub(in crate::memory) signature: u64,
}

impl ErrorLine {
    pub(super) fn passes_by_itself(&self) -> bool {
        PASSING.is_match(self.text.as_bytes())
    }

    /// Whether it is a shell's way to say that no file has such a name.
    pub(super) fn is_empty_glob(&self) -> bool {
        self.text.contains("no matches found:")
    }
}

/// What an output shows of errors.
#[derive(Default)]
pub(in crate::memory) struct Errors {
    /// Each once, in the order printed.
    pub(in crate::memory) lines: Vec<ErrorLine>,
    /// Whether a line says that something failed, without saying what.
    pub(super) has_summary: bool,
}

impl Errors {
    /// The errors that `output` states plainly.
    pub(super) fn stated_in(output: &str) -> Self {
        let mut errors = Self::default();
        let mut lines = lines_of(output).peekable();
        while let Some(line) = lines.next()
            && errors.lines.len() < MOST_LINES
        {
            if ASIDE.is_match(line.as_bytes()) {
                continue;
            }
            if SUMMARY.is_match(line.as_bytes()) {
                errors.has_summary = true;
            } else if let Some(subject) = subject_of(line) {
                errors.add(line, subject, lines.peek().copied().unwrap_or_default());
            }
        }
        errors
    }

    /// The errors in the output of a command that is known to have failed. If it states none
    /// plainly, less sure signs will do.
    pub(super) fn of_failure(output: &str) -> Self {
        let mut errors = Self::stated_in(output);
        if !errors.lines.is_empty() {
            return errors;
        }
        let says_something =
            |line: &&str| !ASIDE.is_match(line.as_bytes()) && !SUMMARY.is_match(line.as_bytes());
        let mut lines: Vec<_> = lines_of(output).filter(says_something).collect();
        lines.dedup();
        let likely = lines.iter().find(|line| LIKELY.is_match(line.as_bytes()));
        let message = lines.last().filter(|_| lines.len() <= MOST_LINES_OF_MESSAGE);
        if let Some(line) = likely.or(message) {
            errors.add(line, Subject::Other, "");
        }
        errors
    }

    /// Whether `line` only gives an exit code, which every failure has.
    pub(super) fn is_exit_code(line: &str) -> bool {
        line.to_lowercase()
            .strip_prefix("exit code ")
            .is_some_and(|code| code.parse::<i32>().is_ok())
    }

    fn add(&mut self, line: &str, subject: Subject, next_line: &str) {
        let words = neutral::words_of(line);
        if words.split(' ').count() < FEWEST_WORDS {
            return;
        }
        // "mismatched types" is said of a thousand faults. Where a compiler names nothing, only
        // the same file makes it the same error.
        let names_nothing = subject == Subject::Code && !line.contains(['`', '\'', '"', '‘']);
        let position = next_line.strip_prefix("--> ").or(line.split(' ').next());
        let file = position.and_then(neutral::file_of_position).filter(|_| names_nothing);
        let signature = turn::hash(&[&words, file.unwrap_or_default()]);
        if !self.has(signature) {
            self.lines.push(ErrorLine { text: line.into(), subject, signature });
        }
    }

    pub(super) fn has(&self, signature: u64) -> bool {
        self.lines.iter().any(|line| line.signature == signature)
    }

    pub(super) fn concern(&self, subject: Subject) -> bool {
        self.lines.iter().any(|line| line.subject == subject)
    }

    /// Whether these and `other` are the same error: at least half of the lines of both together
    /// are lines that they share.
    pub(super) fn are_same_as(&self, other: &Self) -> bool {
        let shared = self.lines.iter().filter(|line| other.has(line.signature)).count();
        shared > 0 && 2 * shared >= self.lines.len() + other.lines.len() - shared
    }
}

fn subject_of(line: &str) -> Option<Subject> {
    let is_crossed = line.strip_prefix(CROSSES).is_some_and(|name| name.starts_with(' '));
    if is_crossed || OF_CODE.is_match(line.as_bytes()) {
        Some(Subject::Code)
    } else if OF_USAGE.is_match(line.as_bytes()) {
        Some(Subject::Usage)
    } else {
        STATED.is_match(line.as_bytes()).then_some(Subject::Other)
    }
}

/// The lines that are not blank, each cut short, and without what a logger has put before it.
pub(super) fn lines_of(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.split(['\n', '\r']).map(|line| without_tags(start_of(line.trim())));
    lines.filter(|line| !line.is_empty())
}

fn start_of(line: &str) -> &str {
    let end = (0..=LONGEST_LINE).rev().find(|&end| line.is_char_boundary(end));
    line.get(..end.unwrap_or(0)).unwrap_or(line)
}

/// `line` without a leading time, or a task's name in brackets. `[ERROR]` is no such name.
fn without_tags(mut line: &str) -> &str {
    while let Some((first, rest)) = line.split_once(' ') {
        let is_name = first.starts_with('[') && first.ends_with(']') && first != "[ERROR]";
        let is_time = first.len() >= "00:00:00".len()
            && first.starts_with(|char: char| char.is_ascii_digit())
            && first.bytes().all(|byte| b"0123456789-:.,+/TZ".contains(&byte));
        if !is_name && !is_time {
            break;
        }
        line = rest.trim_start();
    }
    line
}
