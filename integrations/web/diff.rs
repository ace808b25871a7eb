//! An edit as a diff.

use std::time::{Duration, Instant};

use maud::{Markup, Render, html};
use similar::{ChangeTag, TextDiff};

use super::parts::visible;
use crate::integrations::agents::{Edit, edits_in};

/// After this, two texts that have little in common get a diff that is right but not the shortest.
const PATIENCE: Duration = Duration::from_millis(20);
/// So many lines that are unchanged stand around each change.
const CONTEXT_LINES: usize = 4;

#[derive(Default)]
pub(super) struct Diff {
    lines: Vec<Line>,
}

struct Line {
    kind: Kind,
    /// Each piece of its text, after whether that is the part that has changed.
    pieces: Vec<(bool, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Same,
    Added,
    Removed,
    /// It names a file, or stands for lines that are left out.
    Heading,
}

impl Diff {
    /// That of a call of `tool` with this `text`, if it is an edit.
    pub(super) fn of(tool: &str, text: &str) -> Option<Self> {
        let mut diff = Self::default();
        for edit in edits_in(tool, text)? {
            match edit {
                Edit::Replacement { old, new } => diff.add_replacement(old, new),
                Edit::Patch(patch) => patch.lines().for_each(|line| diff.add_line_of_patch(line)),
            }
        }
        Some(diff)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn add_replacement(&mut self, old: &str, new: &str) {
        // An edit seldom ends with its line, and a last line would then differ from the same one in the middle.
        let [old, new] = [old, new].map(|text| match text.is_empty() || text.ends_with('\n') {
            true => visible(text),
            false => visible(text) + "\n",
        });
        let deadline = Instant::now() + PATIENCE;
        let diff = TextDiff::configure().deadline(deadline).diff_lines(&old, &new);
        for group in diff.grouped_ops(CONTEXT_LINES) {
            if !self.lines.is_empty() {
                self.add(Kind::Heading, "⋯");
            }
            for change in
                group.iter().flat_map(|op| diff.iter_inline_changes_deadline(op, Some(deadline)))
            {
                let kind = match change.tag() {
                    ChangeTag::Equal => Kind::Same,
                    ChangeTag::Insert => Kind::Added,
                    ChangeTag::Delete => Kind::Removed,
                };
                let pieces = change
                    .iter_strings_lossy()
                    .map(|(is_marked, text)| (is_marked, text.replace('\n', "")));
                self.lines.push(Line { kind, pieces: pieces.collect() });
            }
        }
    }

    fn add_line_of_patch(&mut self, line: &str) {
        match line.split_at_checked(1) {
            Some(("+", text)) => self.add(Kind::Added, text),
            Some(("-", text)) => self.add(Kind::Removed, text),
            Some((" ", text)) => self.add(Kind::Same, text),
            _ if line.is_empty() => self.add(Kind::Same, ""),
            _ => self.add(Kind::Heading, line.trim_start_matches("*** ")),
        }
    }

    fn add(&mut self, kind: Kind, text: &str) {
        self.lines.push(Line { kind, pieces: vec![(false, visible(text))] });
    }

    /// How many lines it adds and removes.
    pub(super) fn counts(&self) -> [usize; 2] {
        [Kind::Added, Kind::Removed]
            .map(|kind| self.lines.iter().filter(|it| it.kind == kind).count())
    }

    /// Keeps about the first so many `bytes`, and returns whether that has left anything out.
    pub(super) fn cut_to(&mut self, mut bytes: usize) -> bool {
        /// An empty line still takes its markup.
        const LINE_BYTES: usize = 16;
        let all = self.lines.len();
        let fits = |line: &&Line| {
            let own = LINE_BYTES + line.pieces.iter().map(|(_, text)| text.len()).sum::<usize>();
            bytes.checked_sub(own).map(|left| bytes = left).is_some()
        };
        self.lines.truncate(self.lines.iter().take_while(fits).count());
        self.lines.len() < all
    }
}

impl Render for Diff {
    fn render(&self) -> Markup {
        html! {
            div.diff {
                @for line in &self.lines {
                    @let text = html! {
                        @for (is_marked, text) in &line.pieces {
                            @if *is_marked { b { (text) } } @else { (text) }
                        }
                    };
                    @match line.kind {
                        Kind::Same => div { (text) },
                        Kind::Added => ins { (text) },
                        Kind::Removed => del { (text) },
                        Kind::Heading => div.hunk { (text) },
                    }
                }
            }
        }
    }
}
