//! The one cheap pass over a text that tells which rules are worth running on it.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{kubernetes, names, shapes};

/// A DFA searches twice as fast as an NFA, but takes more than a millisecond longer to build. That
/// pays once a process has searched this many bytes, which an import does and a hook does not.
const BYTES_WORTH_A_DFA: usize = 256 * 1024;

/// What the sight of a keyword calls for.
#[derive(Clone, Copy)]
pub(super) enum Trigger {
    /// The name around the keyword may be given a secret.
    Name,
    /// The rule at this position in [`shapes::RULES`] may match.
    Shape(usize),
    /// The text may hold a manifest of Kubernetes secrets.
    Manifest,
}

/// A keyword that was seen in a text.
pub(super) struct Keyword {
    pub(super) span: Range<usize>,
    pub(super) trigger: Trigger,
}

struct Finder {
    automaton: AhoCorasick,
    /// There is one trigger for each of the automaton's patterns, in the same order.
    triggers: Vec<Trigger>,
}

impl Finder {
    fn new(kind: AhoCorasickKind) -> Self {
        let mut keywords = names::KEYWORDS.to_vec();
        let mut triggers = vec![Trigger::Name; keywords.len()];
        for (position, rule) in shapes::RULES.iter().enumerate() {
            keywords.extend(rule.keywords);
            triggers.resize(keywords.len(), Trigger::Shape(position));
        }
        keywords.push(kubernetes::KEYWORD);
        triggers.push(Trigger::Manifest);
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(kind))
            .prefilter(false)
            .build(keywords)
            .expect("the keywords are few and short");
        Self { automaton, triggers }
    }
}

/// Finds every keyword of every rule in `text`, in the order in which they end.
pub(super) fn find(text: &str) -> impl Iterator<Item = Keyword> {
    static NFA: LazyLock<Finder> = LazyLock::new(|| Finder::new(AhoCorasickKind::ContiguousNFA));
    static DFA: LazyLock<Finder> = LazyLock::new(|| Finder::new(AhoCorasickKind::DFA));
    static BYTES_SEARCHED: AtomicUsize = AtomicUsize::new(0);

    let searched = BYTES_SEARCHED.fetch_add(text.len(), Ordering::Relaxed) + text.len();
    let finder: &Finder = if searched < BYTES_WORTH_A_DFA { &NFA } else { &DFA };
    finder
        .automaton
        .find_overlapping_iter(text)
        .map(|found| Keyword { span: found.range(), trigger: finder.triggers[found.pattern()] })
}
